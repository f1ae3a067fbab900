import { expect, test } from 'vitest';
import { ALLOW, gateway, httpRoute, middlewareFilter } from '../../../../support/allowlist.js';
import { MemoryCluster, OFFICE } from '../../../../support/memory-cluster.js';

const namespace = 'shop';
const gateways = [
  ...gateway({ namespace }),
  ...gateway({ namespace, name: 'envoy', controllerName: 'example.com/envoy' }),
];
const web = (spec) => httpRoute({ namespace, annotations: { [ALLOW]: 'office' }, spec });
const login = middlewareFilter('login');

test('the Middleware is the first filter of every rule, and leaves with the request', () => {
  const cluster = new MemoryCluster(gateways);
  const rules = [{ filters: [login] }, {}];
  const { object } = cluster.write(web({ rules }));
  cluster.reconcile();
  const [{ metadata, spec }] = cluster.middlewares();
  const own = middlewareFilter(metadata.name);
  expect(spec).toEqual({ ipAllowList: { sourceRange: [OFFICE] } });
  expect(object.spec.rules).toEqual([{ filters: [own, login] }, { filters: [own] }]);
  expect(cluster.edit(object, {}, { rules: [{ filters: [login, own] }, {}] }).object).toEqual(object);

  const released = cluster.edit(object, { [ALLOW]: undefined });
  cluster.reconcile();
  expect([released.object.spec.rules, released.reasons, cluster.middlewares()]).toEqual([rules, ['NowPublic'], []]);
});

test.each([
  ['another implementation', { parentRefs: [{ name: 'traefik' }, { name: 'envoy' }] }, '"example.com/envoy"'],
  ['a missing Gateway', { parentRefs: [{ name: 'traefik', namespace: 'edge' }] }, 'edge/traefik does not exist'],
  ['a mesh parent', { parentRefs: [{ group: '', kind: 'Service', name: 'traefik' }] }, 'cannot enforce'],
  ["another API's Gateway", { parentRefs: [{ group: 'networking.istio.io', name: 'traefik' }] }, 'cannot enforce'],
  ['a rule with no room', { rules: [{ filters: Array(16).fill(login) }] }, '16 filters'],
])('%s is refused', (_, spec, message) => {
  expect(new MemoryCluster(gateways).write(web(spec)).refused).toContain(message);
});

test('one foreign parent is no licence to add another', () => {
  const object = web({ parentRefs: [{ name: 'envoy' }] });
  const parentRefs = [{ name: 'envoy' }, { name: 'other' }];
  expect(new MemoryCluster([...gateways, object]).edit(object, {}, { parentRefs }).refused).toContain('shop/other');
});
