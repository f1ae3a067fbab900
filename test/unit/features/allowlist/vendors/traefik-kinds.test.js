import { describe, expect, test } from 'vitest';
import { ALLOW, PRIVATE } from '../../../../support/allowlist.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { ingressRoute, ingressRouteTcp, middleware } from '../../../../support/vendors.js';

const PRIVATE_SHOP = namespaceNamed('shop', { labels: PRIVATE, annotations: { [ALLOW]: 'office' } });
const namesIn = ({ spec }) => spec.routes.map(({ middlewares }) => middlewares?.map(({ name }) => name));

describe.each([
  ['Middleware', ingressRoute],
  ['MiddlewareTCP', ingressRouteTcp],
])('a route that takes a %s', (kind, make) => {
  const policiesIn = (cluster) => cluster.view.all().filter((each) => each.kind.startsWith('Middleware'));
  const users = (options) =>
    middleware({ kind, name: 'mine', spec: { ipAllowList: { sourceRange: [VPN] } }, ...options });

  test("refers to it first on every route, and gets back the user's own references", () => {
    const cluster = new MemoryCluster();
    const route = make({ allow: 'office', routes: [{}, { middlewares: [{ name: 'auth@file' }] }] });
    const { object } = cluster.write(route);
    const [policy, ...others] = policiesIn(cluster);
    const { name } = policy.metadata;
    expect([policy.kind, policy.spec, others]).toEqual([kind, { ipAllowList: { sourceRange: [OFFICE] } }, []]);
    expect(namesIn(object)).toEqual([[name], [name, 'auth@file']]);

    const reordered = [
      { middlewares: [{ name: 'auth@file' }, { name, namespace: 'shop' }] },
      { middlewares: [{ name, namespace: 'other' }] },
    ];
    expect(namesIn(cluster.edit(route, {}, { routes: reordered }).object)).toEqual([
      [name, 'auth@file'],
      [name, name],
    ]);

    cluster.write(object);
    expect(cluster.edit(route, { [ALLOW]: undefined }).object.spec).toEqual(route.spec);
    cluster.reconcile();
    cluster.now += 60_000;
    cluster.reconcile();
    expect(policiesIn(cluster)).toEqual([]);
  });

  test("that is a copy loses the original's reference", () => {
    const cluster = new MemoryCluster();
    const { object } = cluster.write(make({ allow: 'office' }));
    const copy = cluster.write({ ...object, metadata: { ...object.metadata, name: 'copy' } }).object;
    expect(namesIn(copy)).toEqual([[expect.stringMatching(/^usher-allow-copy-/)]]);
  });

  test('is refused while that CRD is missing', () => {
    expect(new MemoryCluster([], { unserved: [kind] }).write(make({ allow: 'office' })).refused).toContain(
      'install the CRD',
    );
  });

  test.each([
    [[[{ name: 'mine' }]], VPN],
    [[[{ name: 'shop-mine@kubernetescrd' }]], VPN],
    [[[{ name: 'shared', namespace: 'edge' }]], VPN],
    [[[{ name: 'mine@file' }]], OFFICE],
    [[[{ name: 'missing' }]], OFFICE],
    [[[{ name: 'mine' }], []], OFFICE],
  ])('with the references %j admits %s in a private Namespace', (references, addresses) => {
    const cluster = new MemoryCluster([PRIVATE_SHOP, users(), users({ name: 'shared', namespace: 'edge' })]);
    const route = make({ routes: references.map((middlewares) => ({ middlewares })) });
    cluster.write(route);
    cluster.reconcile();
    expect(cluster.inspect(route)).toMatchObject({ state: 'protected', addresses });
  });
});

test("behind a CDN, an audit shows the clients' list and not the CDN's", () => {
  const cdn = middleware({ name: 'cdn', spec: { ipAllowList: { sourceRange: [VPN] } } });
  const clients = middleware({
    name: 'clients',
    spec: { ipAllowList: { sourceRange: [OFFICE], ipStrategy: { depth: 1 } } },
  });
  const route = ingressRoute({ routes: [{ middlewares: [{ name: 'cdn' }, { name: 'clients' }] }] });
  expect(new MemoryCluster([cdn, clients, route]).inspect(route)).toMatchObject({
    state: 'protected',
    addresses: OFFICE,
  });
});
