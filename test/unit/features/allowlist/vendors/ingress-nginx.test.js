import { expect, test } from 'vitest';
import { ALLOW, asking, NGINX, NGINX_NEWER, PRIVATE } from '../../../../support/allowlist.js';
import { MemoryCluster, namespaceNamed, VPN } from '../../../../support/memory-cluster.js';
import { ingress } from '../../../../support/objects.js';
import { admitUnder, expectOutputs } from './dialect.js';

const admit = (options, others) => admitUnder('k8s.io/ingress-nginx', options, others);
const setting = (key, value) => ({ annotations: { [`nginx.ingress.kubernetes.io/${key}`]: value } });
const place = { namespace: 'shop', host: 'shop.test' };

test('writes its key, and the one that would overrule it', () => {
  expectOutputs(admit(), NGINX);
  expectOutputs(admit({ annotations: { [NGINX_NEWER]: '' } }), NGINX, NGINX_NEWER);
});

test.each([
  ['satisfy', 'any', 'all'],
  ['ssl-passthrough', 'true', 'false'],
  ['ssl-passthrough', '1', '0'],
  ['canary', 'True', 'false'],
])('refuses %s: %s, and not %s', (key, bad, good) => {
  expect(admit(setting(key, bad)).refused).toContain(`CannotProtect: nginx.ingress.kubernetes.io/${key}`);
  expect(admit(setting(key, good)).refused).toBeUndefined();
});

test.each([
  ['the same request', { [ALLOW]: 'office, vpn' }, true],
  ['the same addresses in other words', { [ALLOW]: `${VPN}, office` }, true],
  ['fewer addresses', { [ALLOW]: 'office' }, true],
  ['a hand-written list of fewer', { [NGINX]: VPN }, true],
  ['more addresses', { [ALLOW]: 'office, vpn, 10.0.0.1' }, false],
  ['no list', {}, false],
])('a canary beside a main Ingress with %s', (_, annotations, isAccepted) => {
  const { refused } = admit({ ...place, ...setting('canary', 'true') }, [
    ingress({ ...place, name: 'main', annotations }),
  ]);
  expect(refused).toEqual(isAccepted ? undefined : expect.stringContaining('Ingress shop/main admits more'));
});

test("in a private Namespace, a canary without a request goes by its main Ingress's list, in an audit too", () => {
  const cluster = new MemoryCluster([namespaceNamed('shop', { labels: PRIVATE, annotations: { [ALLOW]: 'office' } })]);
  const canary = ingress({ ...place, ...setting('canary', 'true') });
  expect(cluster.write(canary).refused).toContain('first create that one');
  const main = cluster.write(asking('vpn', { ...place, name: 'main' })).object;
  expect(cluster.write(canary)).toMatchObject({ refused: undefined, reasons: [] });
  expect(cluster.inspect(canary)).toMatchObject({ state: 'protected', addresses: VPN });

  cluster.edit(main, { [ALLOW]: '0.0.0.0/0, ::/0' });
  expect(cluster.inspect(canary).state).toBe('public');
});

test.each([
  [
    'a controller',
    'office, vpn',
    { ownerReferences: [{ kind: 'Canary', name: 'web', controller: true }] },
    'protected',
  ],
  [
    'a controller',
    '0.0.0.0/0, ::/0',
    { ownerReferences: [{ kind: 'Rollout', name: 'web', controller: true }] },
    'public',
  ],
  ["Flagger's name", 'office, vpn', { name: 'main-canary' }, 'protected'],
  ["Flagger's name", '0.0.0.0/0, ::/0', { name: 'main-canary' }, 'unprotectable'],
])('a canary with %s, whose main Ingress is widened to %s', (_, request, metadata, state) => {
  const cluster = new MemoryCluster();
  const main = cluster.write(asking('office', { ...place, name: 'main' })).object;
  const canary = cluster.write(asking('office', { ...place, ...metadata, ...setting('canary', 'true') })).object;
  cluster.edit(main, { [ALLOW]: request });
  expect(cluster.inspect(canary).state).toBe(state);
  expect(cluster.write(canary).reasons).toEqual([state === 'unprotectable' ? 'CannotProtect' : 'NotEnforced']);
});
