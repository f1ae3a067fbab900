import { expect, test } from 'vitest';
import { ALLOW, asking, NGINX, PRIVATE } from '../../../../support/allowlist.js';
import { namespaceNamed, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { ingress, ingressClass, providers } from '../../../../support/objects.js';
import { Rehearsal } from '../../../../support/rehearsal.js';
import { gamePod, routed } from '../../../../support/routing.js';

const namespace = 'shop';
const route = (host, more) => ({ route: 'ingress', host, 'ingress-class': 'nginx', ...more });
const hooks = {
  apiVersion: 'kube-usher.io/v1alpha1',
  kind: 'AddressFeed',
  metadata: { name: 'hooks' },
  spec: { url: 'https://feed.test/' },
  status: { addresses: ['192.0.2.0/25'] },
};
const listsIn = (rehearsal) =>
  Object.fromEntries(rehearsal.all('Ingress').map(({ metadata }) => [metadata.name, metadata.annotations[NGINX]]));
const game = (asks) => gamePod('a', route('game.test', { 'target-port': '80', ...asks }), { namespace });

test("a tenant's providers redefine its own requests, and not its Namespace's", () => {
  const request = 'office, hooks, lab';
  const rehearsal = new Rehearsal().add(
    ingressClass(),
    hooks,
    providers({ office: OFFICE }),
    providers({ office: VPN, hooks: '10.0.0.2', lab: '10.0.0.1' }, namespace),
    namespaceNamed(namespace, { labels: PRIVATE, annotations: { [ALLOW]: request } }),
    ingress({ namespace, name: 'plain' }),
    routed(route('a.test'), { namespace, name: 'generated' }),
    game(),
    asking(request, { namespace, name: 'own' }),
    routed(route('b.test', { allow: request }), { namespace, name: 'generated-own' }),
  );
  const [inherited, own] = [`${OFFICE},192.0.2.0/25,10.0.0.1/32`, `${VPN},10.0.0.2/32,10.0.0.1/32`];
  expect(listsIn(rehearsal)).toEqual({
    plain: inherited,
    generated: inherited,
    'game-a': inherited,
    own,
    'generated-own': own,
  });
});

test.each([
  ['office', ['game-a', 'web']],
  ['office\ndeny:\n- 10.0.0.1', []],
  ['office, not, 10.0.0.1', []],
  ['198.51.100.7/3', []],
])('the request %j on a Service and a pod generates %j', (allow, names) => {
  const rehearsal = new Rehearsal().add(
    ingressClass(),
    providers({ office: OFFICE }),
    routed(route('a.test', { allow }), { namespace, name: 'web' }),
    game({ allow }),
  );
  expect(Object.keys(listsIn(rehearsal)).sort()).toEqual(names);
});
