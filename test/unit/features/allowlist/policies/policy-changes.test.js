import { describe, expect, test } from 'vitest';
import { withAnnotations } from '../../../../../src/core/metadata.ts';
import { AuthorizationPolicy, HTTPRoute, SecurityPolicy } from '../../../../../src/kinds/index.ts';
import { ALLOW, asking, NOBODY, TRAEFIK, traefikObject } from '../../../../support/allowlist.js';
import { allowing, ENVOY, gatewayClass, gatewayNamed, ISTIO, istioGateway } from '../../../../support/gateways.js';
import { routeOn, securityPolicy, targeting, virtualService } from '../../../../support/gateways.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { ingress } from '../../../../support/objects.js';
import { routed } from '../../../../support/routing.js';

const PENDING = 'kube-usher.io/pending-write';
const web = (request, metadata) => asking(request, { namespace: 'shop', className: 'traefik', ...metadata });
const rangesIn = (cluster) => cluster.middlewares().map(({ spec }) => spec.ipAllowList.sourceRange);
const inVersion = (object, resourceVersion) => ({ ...object, metadata: { ...object.metadata, resourceVersion } });

/** Admits a write and stores what it needs first. The write itself is still on its way, or was rejected. */
function prepare(cluster, object, previous = cluster.get(object)) {
  const context = { ...cluster.context, admission: { previous, nonce: 'request' } };
  const verdict = cluster.planner.features.admit(object, context);
  if (verdict.refusals.length === 0) for (const { after } of verdict.prerequisites) cluster.view.set(after);
  return { ...verdict, refused: verdict.refusals.map(({ message }) => message).join() };
}

function stored(route, objects) {
  const cluster = new MemoryCluster(objects);
  const { object, refused } = cluster.write(inVersion(route, '1'));
  expect(refused).toBeUndefined();
  cluster.reconcile();
  return { cluster, object };
}

test.each([
  ['narrower', 'office, vpn', 'vpn', [OFFICE, VPN], [VPN]],
  ['wider', 'office', 'office, vpn', [OFFICE], [OFFICE, VPN]],
  ['unrelated', 'office', 'vpn', [OFFICE], [VPN]],
])('a %s list applies only once its write is stored', (_, before, after, meanwhile, finally_) => {
  const { cluster, object } = stored(web(before));
  const verdict = prepare(cluster, withAnnotations(object, { [ALLOW]: after }));
  expect([verdict.prerequisites, verdict.refused]).toEqual([[], '']);
  expect(rangesIn(cluster)).toEqual([meanwhile]);

  cluster.view.set(inVersion(verdict.object, '2'));
  cluster.reconcile();
  expect(rangesIn(cluster)).toEqual([finally_]);
});

test.each([0, 45_000, -45_000, 86_400_000])(
  'a policy object whose route never comes goes after 40 s, with a clock that is %i ms off at admission',
  (skew) => {
    const cluster = new MemoryCluster();
    cluster.now += skew;
    prepare(cluster, web('office'));
    cluster.now -= skew;
    cluster.reconcile();
    cluster.now += 39_000;
    cluster.reconcile();
    expect(rangesIn(cluster)).toEqual([[OFFICE]]);
    cluster.now += 1000;
    cluster.reconcile();
    expect(rangesIn(cluster)).toEqual([]);
  },
);

test('a second attempt starts the wait again', () => {
  const cluster = new MemoryCluster();
  for (let attempt = 0; attempt < 2; attempt++) {
    prepare(cluster, web('office'));
    cluster.reconcile();
    cluster.now += 39_000;
  }
  cluster.reconcile();
  expect(rangesIn(cluster)).toEqual([[OFFICE]]);
});

test.each(['not JSON', 'null'])('the note %s holds nothing up', (note) => {
  const cluster = new MemoryCluster();
  prepare(cluster, web('office'));
  cluster.view.set(withAnnotations(cluster.middlewares()[0], { [PENDING]: note }));
  cluster.reconcile();
  expect(rangesIn(cluster)).toEqual([]);
});

test('of two writes that either may be stored, neither admits whom the other keeps out, unless they get in now', () => {
  const created = new MemoryCluster();
  for (const request of ['office', 'vpn']) prepare(created, web(request));
  expect(rangesIn(created)).toEqual([[NOBODY]]);

  const { cluster, object } = stored(ingress({ namespace: 'shop', className: 'traefik' }));
  for (const request of ['0.0.0.0/0', 'vpn']) prepare(cluster, withAnnotations(object, { [ALLOW]: request }));
  expect(rangesIn(cluster)).toEqual([[VPN]]);
});

test('a create under a name that is taken is refused as the API server would', () => {
  const { cluster } = stored(web('office'));
  const { refusals, prerequisites } = prepare(cluster, web('vpn'), null);
  expect([refusals, prerequisites]).toMatchObject([[{ status: 'AlreadyExists' }], []]);
});

test("a Middleware that another route refers to is not written, even for a route that doesn't exist", () => {
  const name = prepare(new MemoryCluster(), web('office')).prerequisites[0].after.metadata.name;
  const routes = [{ match: 'Host(`other.test`)', middlewares: [{ name }] }];
  const cluster = new MemoryCluster([traefikObject('IngressRoute', { namespace: 'shop', name: 'other' }, { routes })]);
  expect(prepare(cluster, web('0.0.0.0/1'))).toMatchObject({
    prerequisites: [],
    refused: expect.stringMatching(/first remove the references/),
  });
});

test('another namespace cannot keep a route from being created by naming its Middleware', () => {
  const reference = prepare(new MemoryCluster(), web('office')).object.metadata.annotations[TRAEFIK];
  const cluster = new MemoryCluster([ingress({ namespace: 'other', annotations: { [TRAEFIK]: reference } })]);
  expect(cluster.write(web('office')).refused).toBeUndefined();
});

test('a new host waits until a narrower list applies', () => {
  const { cluster, object } = stored(web('office, vpn'));
  const addHost = () => cluster.edit(object, {}, { rules: web('vpn', { host: 'new.test' }).spec.rules }).refused;
  cluster.edit(object, { [ALLOW]: 'vpn' });
  expect([cluster.edit(object, { note: 'fine' }).refused, addHost()]).toEqual([
    undefined,
    expect.stringMatching(/^TryAgain/),
  ]);
  cluster.reconcile();
  expect(addHost()).toBeUndefined();
});

test('reviews for Namespaces that do not exist share one maximum', () => {
  const cluster = new MemoryCluster();
  for (let i = 0; i < 210; i++) prepare(cluster, web('office', { namespace: `made-up-${i}` }));
  expect(cluster.middlewares()).toHaveLength(200);
});

test('a namespace has at most 200 policy objects that wait for a route', () => {
  const cluster = new MemoryCluster(['shop', 'blog'].map((name) => namespaceNamed(name)));
  const attempts = Array.from({ length: 210 }, (_, i) => prepare(cluster, web('office', { name: `web-${i}` })));
  expect(cluster.middlewares()).toHaveLength(200);
  expect(attempts.at(-1).refusals).toMatchObject([{ status: 'TooManyRequests' }]);
  expect(prepare(cluster, web('office', { namespace: 'blog' })).refused).toBe('');
  // One whose route is stored no longer counts, even while no replica leads.
  cluster.view.set(attempts[0].object);
  expect(prepare(cluster, web('office')).refused).toBe('');
});

describe("beside a Middleware of the user's", () => {
  const spec = { ipAllowList: { sourceRange: [OFFICE] } };
  const mine = traefikObject('Middleware', { namespace: 'shop', name: 'mine' }, spec);
  const annotations = { [TRAEFIK]: 'shop-mine@kubernetescrd' };

  test('dropping it and narrowing the list takes two steps', () => {
    const { cluster, object } = stored(web('office, vpn', { annotations }), [mine]);
    expect(cluster.edit(object, { [ALLOW]: 'office', [TRAEFIK]: undefined }).refused).toMatch(/first change only/);
    expect(cluster.edit(object, { [ALLOW]: 'office' }).refused).toBeUndefined();
    expect(cluster.edit(object, { [TRAEFIK]: undefined }).refused).toMatch(/^TryAgain/);
    cluster.reconcile();
    expect(cluster.edit(object, { [TRAEFIK]: undefined }).refused).toBeUndefined();
  });

  test('a Middleware that was handed over outlasts a request that is not stored', () => {
    const { cluster, object } = stored(ingress({ namespace: 'shop', className: 'traefik', uid: '1', annotations }), [
      mine,
    ]);
    cluster.edit(object, { [ALLOW]: 'office' });
    cluster.reconcile();
    cluster.edit(object, { [TRAEFIK]: undefined });
    expect(cluster.edit(object, { [ALLOW]: undefined }).reasons).toEqual(['ListKept']);
    cluster.reconcile();
    const before = cluster.middlewares();
    expect(prepare(cluster, withAnnotations(cluster.get(object), { [ALLOW]: 'vpn' })).refused).toBe('');
    cluster.reconcile();
    cluster.now += 60_000;
    cluster.reconcile();
    expect(cluster.middlewares()).toEqual(before);
    expect(cluster.inspect(object).addresses).toBe(OFFICE);
  });
});

const backends = { rules: [{ backendRefs: [{ name: 'web', port: 80 }] }] };

describe('on Envoy Gateway', () => {
  const [inner, outer] = ['inner', 'outer'].map((name) => gatewayNamed(name, { spec: { gatewayClassName: 'envoy' } }));
  const gateways = [gatewayClass('envoy', ENVOY), inner, outer];
  const innerList = securityPolicy({ ...targeting(inner), ...allowing(VPN) }, { namespace: 'edge' });
  const route = (parents, allow, spec = backends) => routeOn(parents, { allow, spec });
  const generated = (cluster) => cluster.view.select(SecurityPolicy, { namespace: 'shop' });

  test('a public route is closed only once its request is stored', () => {
    const { cluster, object } = stored(route(inner), gateways);
    expect(cluster.write(route(inner, 'office')).refused).toBeUndefined();
    expect(generated(cluster)).toEqual([]);
    cluster.reconcile();
    expect(cluster.inspect(object).addresses).toBe(OFFICE);
  });

  test('a public route gets its request before a new Gateway', () => {
    const { cluster } = stored(route(inner), gateways);
    expect(cluster.write(route(outer, 'office')).refused).toMatch(/first change only kube-usher.io.allow/);
    cluster.write(route(inner, 'office'));
    expect(cluster.write(route(outer, 'office')).refused).toMatch(/^TryAgain/);
    cluster.reconcile();
    expect(cluster.write(route(outer, 'office')).refused).toBeUndefined();
  });

  const admin = { matches: [{ path: { value: '/admin' } }], backendRefs: [{ name: 'admin', port: 80 }] };
  test.each([
    ['a new host', { hostnames: ['shop.example.com', 'admin.example.org'] }],
    ['every host', { hostnames: undefined }],
    ['a new backend', { rules: [...backends.rules, admin] }],
  ])('a public route gets its request before %s', (_, spec) => {
    const { cluster } = stored(route(inner), gateways);
    const edited = route(inner, 'office', { ...backends, ...spec });
    expect(cluster.write(edited).refused).toMatch(/first change only kube-usher.io.allow/);
    cluster.write(route(inner, 'office'));
    expect(cluster.write(edited).refused).toMatch(/^TryAgain/);
    cluster.reconcile();
    expect(cluster.write(edited).refused).toBeUndefined();
  });

  test('a public route may serve less in the write that brings its request', () => {
    const { cluster } = stored(route(inner, undefined, { ...backends, hostnames: ['*.example.com'] }), gateways);
    expect(cluster.write(route(inner, 'office', { rules: [{ ...admin, ...backends.rules[0] }] })).refused).toBe(
      undefined,
    );
  });

  test('a route that leaves a Gateway with a list gets its request first', () => {
    const { cluster, object } = stored(route(inner), [...gateways, innerList]);
    expect(prepare(cluster, route(outer, 'office')).refused).toMatch(/first change only kube-usher.io.allow/);
    expect(generated(cluster)).toEqual([]);
    expect(cluster.write(route(inner, 'office')).refused).toBeUndefined();
    expect(cluster.write(route(outer, 'office')).refused).toMatch(/^TryAgain/);
    cluster.reconcile();
    expect(cluster.write(route(outer, 'office')).refused).toBeUndefined();
    cluster.reconcile();
    expect(cluster.inspect(object).addresses).toBe(OFFICE);
  });

  test('a route with a list joins such a Gateway in one step, and is cut down once that is stored', () => {
    const { cluster, object } = stored(route(outer, 'office, vpn'), [...gateways, innerList]);
    expect(prepare(cluster, route(inner, 'office, vpn')).refused).toBe('');
    expect(cluster.inspect(object).addresses).toBe(`${OFFICE},${VPN}`);
    cluster.write(route(inner, 'office, vpn'));
    cluster.reconcile();
    expect(cluster.inspect(object).addresses).toBe(VPN);
  });

  test("a generated route that leaves such a Gateway is made anew, and never replaces that Gateway's list", () => {
    const cluster = new MemoryCluster([...gateways, innerList], { flags: ['--features', 'allowlist,routes'] });
    const seen = new Set();
    for (const settings of [{ gateway: 'edge/inner' }, { gateway: 'edge/outer', allow: 'office' }]) {
      cluster.write(routed({ route: 'httproute', host: 'a.test', ...settings }, { namespace: 'shop', uid: '1' }));
      for (let pass = 0; pass < 4; pass++)
        cluster.pass(() => {
          const [route] = cluster.view.select(HTTPRoute, {});
          if (route) seen.add(`${route.spec.parentRefs[0].name} ${cluster.inspect(route).addresses}`);
        });
    }
    expect([...seen]).toEqual([`inner ${VPN}`, `outer ${OFFICE}`]);
  });

  test("what a rejected create left never replaces a Gateway's list", () => {
    const cluster = new MemoryCluster([...gateways, innerList]);
    prepare(cluster, route(outer, 'office'));
    cluster.reconcile();
    expect(cluster.write(route(inner)).refused).toMatch(/^TryAgain: SecurityPolicy .* is left from a write/);
    cluster.now += 40_000;
    cluster.reconcile();
    expect(cluster.write(route(inner)).refused).toBeUndefined();
  });
});

const istio = gatewayNamed('istio');
describe.each([
  ['HTTPRoute', (hostnames, rest, spec = backends) => routeOn(istio, { ...rest, spec: { hostnames, ...spec } }), {}],
  [
    'VirtualService',
    (hosts, rest, spec) => virtualService({ ...rest, spec: { hosts, ...spec } }),
    { http: [{ directResponse: { status: 503 } }] },
  ],
])("on Istio's %s", (_, route, noBackends) => {
  const gateways = [gatewayClass('istio', ISTIO), istio, istioGateway()];
  const office = { allow: 'office' };
  const closed = (cluster) =>
    cluster.view.select(AuthorizationPolicy, {}).map(({ spec: { rules } }) => ({
      hosts: rules[0].to[0].operation.hosts.filter((host) => !host.endsWith('*')),
      list: rules[0].from[0].source.notRemoteIpBlocks,
    }));

  test('a new host gets the list that the route has now, and revocations do not wait', () => {
    const { cluster } = stored(route(['a.test'], { allow: 'office, vpn' }), gateways);
    expect(prepare(cluster, route(['b.test'], { allow: '10.0.0.0/8' })).refused).toBe('');
    expect(closed(cluster)).toEqual([{ hosts: ['a.test', 'b.test'], list: [OFFICE, VPN] }]);
    cluster.provide({ office: OFFICE, vpn: VPN, _revoked: VPN });
    expect(closed(cluster)).toEqual([{ hosts: ['a.test', 'b.test'], list: [OFFICE] }]);
    cluster.now += 40_000;
    cluster.reconcile();
    expect(closed(cluster)).toEqual([{ hosts: ['a.test'], list: [OFFICE] }]);
  });

  test('a host that is public stays so until its request is stored', () => {
    const { cluster } = stored(route(['a.test']), gateways);
    expect(prepare(cluster, route(['a.test', 'b.test'], office)).refused).toBe('');
    cluster.reconcile();
    expect(closed(cluster)).toEqual([{ hosts: ['b.test'], list: [OFFICE] }]);
  });

  test("a public route gets its request before a host that another's public wildcard serves", () => {
    const { cluster } = stored(route(['a.test']), [...gateways, route(['*.org'], { namespace: 'blog' })]);
    expect(cluster.write(route(['a.test', 'b.org'], office)).refused).toMatch(/take two steps/);
  });

  test('what a rejected write left goes as soon as another route serves the host', () => {
    const cluster = new MemoryCluster(gateways);
    prepare(cluster, route(['a.test'], office));
    cluster.reconcile();
    expect(cluster.write(route(['a.test'], { namespace: 'blog' })).refused).toBeUndefined();
    cluster.reconcile();
    expect(closed(cluster)).toEqual([]);
  });

  test('rejected edits cannot make a policy grow without end', () => {
    const { cluster } = stored(route(['a.test'], office), gateways);
    const hosts = (round) => Array.from({ length: 1000 }, (_, i) => `host-${round}-${i}.example.com`);
    const answers = [1, 2, 3, 4, 5, 6].map((round) => prepare(cluster, route(hosts(round), office)).refused);
    expect([answers[0], answers.at(-1)]).toEqual(['', expect.stringMatching(/too much is prepared/)]);
    expect(closed(cluster)[0].hosts.length).toBeLessThan(4000);
  });

  test('a catch-all without backends does not stand in the way', () => {
    const { cluster } = stored(route(['*.test'], { namespace: 'blog' }, noBackends), gateways);
    expect(cluster.write(route(['a.test'], office)).refused).toBeUndefined();
    expect(closed(cluster)).toEqual([{ hosts: ['a.test'], list: [OFFICE] }]);
  });

  test('a host that a public wildcard serves is closed in two steps', () => {
    const { cluster } = stored(route(['*.test'], { namespace: 'blog' }), gateways);
    expect(cluster.write(route(['a.test'], office)).refused).toMatch(/without its backends/);
    expect(cluster.write(route(['a.test'], office, noBackends)).refused).toBeUndefined();
    expect(closed(cluster)).toEqual([]);
    cluster.reconcile();
    expect(cluster.write(route(['a.test'], office)).refused).toBeUndefined();
    expect(closed(cluster)).toEqual([{ hosts: ['a.test'], list: [OFFICE] }]);
  });
});

test('an object with generateName gets its name, which its policy object needs', () => {
  const { object, prerequisites } = prepare(new MemoryCluster(), web('office', { generateName: 'web-' }));
  expect(object.metadata.name).toMatch(/^web-[a-z0-9]{5}$/);
  expect(object.metadata.annotations[TRAEFIK]).toBe(`shop-${prerequisites[0].after.metadata.name}@kubernetescrd`);
  const plain = web('office', { generateName: 'web-', className: 'nginx' });
  expect(prepare(new MemoryCluster(), plain).object.metadata.name).toBeUndefined();
});

test('the reconciler stores a policy object before its route, and deletes it after', () => {
  const cluster = new MemoryCluster([web('office')]);
  const summary = () =>
    cluster
      .reconcile()
      .changes.map(({ action, before, after, dependsOn = [] }) => [action, (after ?? before).kind, dependsOn.length]);
  expect(summary()).toEqual([
    ['create', 'Middleware', 0],
    ['update', 'Ingress', 1],
  ]);
  cluster.view.set(withAnnotations(cluster.get(web()), { [ALLOW]: undefined }));
  expect(summary()).toEqual([
    ['update', 'Ingress', 0],
    ['delete', 'Middleware', 1],
  ]);
});
