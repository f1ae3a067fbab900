import { expect, test } from 'vitest';
import {
  ALLOW,
  asking,
  EVERYONE,
  loadBalancer,
  MANAGED_KEYS,
  NGINX,
  NOBODY,
  PRIVATE,
} from '../../../../support/allowlist.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { ingress, providers, service } from '../../../../support/objects.js';

const namespace = 'shop';
const LIMIT = 'kube-usher.io/allow-at-most';
const home = (limit, labels = PRIVATE) =>
  namespaceNamed(namespace, { labels, annotations: { [ALLOW]: 'office', [LIMIT]: limit } });
const limitedTo = (limit, ...others) => new MemoryCluster([home(limit), ...others]);

test.each([
  ['inside it', 'vpn', VPN, []],
  ['partly outside', '198.51.0.0/16, 10.0.0.1', OFFICE, ['Limited']],
  ['public', EVERYONE, `${OFFICE},${VPN}`, ['Limited']],
  ['wholly outside', '10.0.0.1', NOBODY, ['Limited', 'NobodyAllowed']],
])('a request %s', (_, request, list, reasons) => {
  expect(limitedTo('office, vpn').write(asking(request, { namespace }))).toMatchObject({
    annotations: { [NGINX]: list },
    reasons,
  });
});

test('its names are cluster-wide only, and _revoked is cut out of it', () => {
  const cluster = limitedTo('office, local', providers({ office: EVERYONE, local: EVERYONE }, namespace));
  cluster.provide({ office: OFFICE, _revoked: '198.51.100.128/25' });
  expect(cluster.write(asking(EVERYONE, { namespace })).annotations[NGINX]).toBe('198.51.100.0/25');
});

test('a hand-written list is cut in place and stays hand-written, also when the limit narrows later', () => {
  const cluster = limitedTo('office, vpn');
  const { object, annotations } = cluster.write(
    ingress({ namespace, annotations: { [NGINX]: `${VPN},${OFFICE},10.0.0.1` } }),
  );
  expect(annotations).toEqual({ [NGINX]: `${VPN},${OFFICE}` });
  cluster.view.set(home('office'));
  cluster.reconcile();
  expect([cluster.annotation(object, NGINX), cluster.annotation(object, MANAGED_KEYS)]).toEqual([OFFICE, undefined]);
});

test('a pattern file gives way to the limit, and a family without ranges is closed', () => {
  const cluster = limitedTo('office');
  const key = 'haproxy.org/allow-list';
  expect(
    cluster.write(ingress({ namespace, className: 'haproxytech', annotations: { [key]: 'patterns/all' } })).annotations[
      key
    ],
  ).toBe(OFFICE);
  const spec = { ipFamilyPolicy: 'RequireDualStack', loadBalancerSourceRanges: [OFFICE] };
  expect(cluster.write(loadBalancer({ namespace, spec })).object.spec.loadBalancerSourceRanges).toEqual([
    OFFICE,
    '2001:db8::/128',
  ]);
});

test.each([
  ['a second class', ingress({ namespace, annotations: { 'kubernetes.io/ingress.class': 'f5' } })],
  [
    "Azure's own list",
    loadBalancer({ namespace, annotations: { 'service.beta.kubernetes.io/azure-allowed-ip-ranges': OFFICE } }),
  ],
  [
    'a NodePort with a public request',
    service({ namespace, annotations: { [ALLOW]: EVERYONE }, spec: { type: 'NodePort' } }),
  ],
])('%s is refused only under a limit', (_, object) => {
  expect(limitedTo('office').write(object).refused).toContain('CannotProtect');
  expect(limitedTo(undefined).write(object).refused).toBeUndefined();
});

test('it is warned of where it does nothing, or names an unknown provider', () => {
  expect(new MemoryCluster().write(home('office', {})).said).toContain(
    `${LIMIT}: "office" is on a Namespace that is not private`,
  );
  expect(new MemoryCluster().write(home('ofice')).reasons).toContain('UnknownProvider');
});
