// Who else is on a gateway's pods, and what a list does to them.
import { describe, expect, test } from 'vitest';
import { AuthorizationPolicy } from '../../../../../src/kinds/index.ts';
import { ALLOW, PRIVATE } from '../../../../support/allowlist.js';
import {
  authorizationPolicy,
  gatewayClass,
  gatewayNamed,
  istioDenies,
  istioGateway,
  listener,
  routeOn,
  server,
  targeting,
  virtualService,
} from '../../../../support/gateways.js';
import { ISTIO_PAIRS, istioPairs, knativeRoutes } from '../../../../support/istio-pairs.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN, settle } from '../../../../support/memory-cluster.js';

const [SHOP, BLOG] = ['shop.example.com', 'blog.example.com'];
const policiesIn = (cluster) => cluster.view.select(AuthorizationPolicy, {});
const denies = (cluster, request) => istioDenies(policiesIn(cluster), request);
const gateway = gatewayNamed('istio');
const withListeners = (...listeners) => gatewayNamed('istio', { spec: { listeners } });
const rules = [{ backendRefs: [{ name: 'web', port: 80 }] }];
const route = (name, hostnames, allow, spec) => routeOn(gateway, { name, allow, spec: { hostnames, rules, ...spec } });
const service = (metadata, spec) => ({ apiVersion: 'v1', kind: 'Service', metadata, spec });

/** Makes the writes of an admission whose object is then not stored. */
function reject(cluster, object) {
  const stored = cluster.get(object);
  const { refused } = cluster.write(object);
  if (stored) cluster.view.set(stored);
  else if (!refused) cluster.view.delete(object);
}

test.each(ISTIO_PAIRS)('%s, %s', (name, _, isReversed) => {
  const { given, pair, refused, denied = [], passed = [] } = istioPairs('shop')[name];
  const [first, second] = isReversed ? pair.toReversed() : pair;
  const cluster = settle(new MemoryCluster(given), first);
  if (refused) return expect(cluster.write(second).refused).toContain(refused);
  settle(cluster, second);
  expect(denied.filter((request) => !denies(cluster, request))).toEqual([]);
  expect(passed.filter((request) => denies(cluster, request))).toEqual([]);
  expect(denied.filter((request) => denies(cluster, { ...request, from: OFFICE }))).toEqual([]);
  const listed = pair.findLast(({ metadata }) => metadata.annotations?.[ALLOW]);
  expect(cluster.inspect(listed)).toMatchObject({ state: 'protected', addresses: OFFICE });
});

describe('a list for every host', () => {
  const [all, blog] = [route('all', undefined, 'office'), route('blog', [BLOG])];
  const closed = (...objects) => settle(new MemoryCluster([gateway]), ...objects, all);

  test('is stored before its route', () => {
    const cluster = new MemoryCluster([gateway, blog]);
    cluster.write(all);
    expect([SHOP, BLOG].map((host) => denies(cluster, { host }))).toEqual([true, false]);
  });

  test('takes back the name of a deleted route, and is not called protected until then', () => {
    const cluster = closed(blog);
    cluster.view.delete(blog);
    expect(cluster.inspect(all).addresses).toBeUndefined();
    cluster.reconcile();
    expect([denies(cluster, { host: BLOG }), cluster.inspect(all).state]).toEqual([true, 'protected']);
  });

  test.each([
    ['is deleted', (cluster, listed) => cluster.view.delete(listed)],
    ['moves to another host', (cluster) => cluster.view.set(route('blog', ['new.test'], 'vpn'))],
  ])('never leaves a name open to all when its route, which has a list too, %s', (_, leave) => {
    const listed = route('blog', [BLOG], 'vpn');
    const cluster = closed(listed);
    leave(cluster, listed);
    // The route that leaves is planned before the wildcard's.
    const controller = cluster.planner.features.controllers.find(({ name }) => name === 'httproute');
    const { changes = [] } = controller.plan(controller.subjectOf(listed), cluster.context) ?? {};
    for (const { action, before, after } of changes)
      if (action === 'delete') cluster.view.delete(before);
      else cluster.view.set(after);
    expect(denies(cluster, { host: BLOG })).toBe(true);
    cluster.pass(() => expect(denies(cluster, { host: BLOG })).toBe(true));
    cluster.reconcile();
    expect([OFFICE, VPN].map((from) => denies(cluster, { host: BLOG, from }))).toEqual([false, true]);
  });

  test('keeps the Gateway from a new listener on which a name that it spares would reach it', () => {
    const parentRefs = [{ name: 'istio', namespace: 'edge', sectionName: 'web' }];
    const wider = withListeners(listener(), listener('other', { port: 8000 }));
    const cluster = closed(route('blog', [BLOG], undefined, { parentRefs }));
    expect(cluster.write(wider).refused).toContain('shop/all would be served at a host');
    expect(closed(blog).write(wider).refused).toBeUndefined();
  });

  test.each([
    ['a new route', [], blog],
    ['a new route with another list', [], route('blog', [BLOG], 'vpn')],
    ["another route's move to a new host", [blog], route('blog', [SHOP])],
    ['its own move to a name', [blog], route('all', [SHOP], 'office')],
    ["its own claim to another route's name", [blog], route('all', ['*.example.com', BLOG], 'office')],
  ])('stays as it is when %s is rejected', (_, others, write) => {
    const cluster = closed(...others);
    const access = () =>
      [SHOP, BLOG, 'any.test'].flatMap((host) =>
        [OFFICE, VPN, undefined].map((from) => denies(cluster, { host, from })),
      );
    const before = access();
    reject(cluster, write);
    expect(access()).toEqual(before);
    cluster.reconcile();
    expect(access()).toEqual(before);
  });

  test('whose route is rejected gives way to a route that comes under it', () => {
    const cluster = new MemoryCluster([gateway]);
    reject(cluster, all);
    expect(cluster.write(blog).refused).toBeUndefined();
    cluster.reconcile();
    expect(policiesIn(cluster)).toEqual([]);
  });

  test("goes on following other routes on its pods while its route's Gateway is gone", () => {
    const own = istioGateway({ namespace: 'shop' });
    const cluster = new MemoryCluster([istioGateway(), own]);
    settle(cluster, virtualService({ allow: 'office', spec: { hosts: ['*'], gateways: ['public'] } }));
    cluster.view.delete(own);
    settle(cluster, virtualService({ namespace: 'blog', spec: { hosts: [BLOG] } }));
    expect([SHOP, BLOG].map((host) => denies(cluster, { host }))).toEqual([true, false]);
  });

  test('is not prepared for a rejected route over the clients of a stored one', () => {
    const cluster = new MemoryCluster([gateway, route('all', undefined)]);
    reject(cluster, all);
    expect(denies(cluster, { host: SHOP })).toBe(false);
  });

  test("can follow a list for a name, and is stored before the route's edit", () => {
    const cluster = settle(new MemoryCluster([gateway]), route('all', [SHOP], 'office'));
    expect([cluster.write(all).refused, denies(cluster, { host: BLOG })]).toEqual([undefined, true]);
  });

  test('takes a route with another list in two steps, since its own clients would reach that one meanwhile', () => {
    const cluster = closed();
    expect(cluster.write(route('blog', [BLOG], 'vpn')).refused).toContain('without its backends');
    settle(cluster, route('blog', [BLOG], 'vpn', { rules: [{}] }), route('blog', [BLOG], 'vpn'));
    expect([VPN, OFFICE].map((from) => denies(cluster, { host: BLOG, from }))).toEqual([false, true]);
  });

  test('is refused a listener on which a name that it spares would reach it', () => {
    const on = (sectionName) => ({ parentRefs: [{ name: 'istio', namespace: 'edge', sectionName }] });
    const cluster = new MemoryCluster([withListeners(listener(), listener('other', { port: 8000 }))]);
    settle(cluster, route('blog', [BLOG], undefined, on('web')), route('all', undefined, 'office', on('web')));
    expect(cluster.write(all).refused).toContain('shop/blog serves');
  });

  test('spares no name that is served on its port, but at another address of the pods', () => {
    const bound = istioGateway({ namespace: 'blog', servers: [server('HTTP', 80, { bind: '127.0.0.1' })] });
    const other = virtualService({ namespace: 'blog', spec: { hosts: [BLOG], gateways: ['public'] } });
    const cluster = new MemoryCluster([istioGateway(), bound]);
    settle(cluster, virtualService({ allow: 'office', spec: { hosts: ['*'] } }));
    expect(cluster.write(other).refused).toContain('has a list for a wildcard');
    cluster.view.set(other);
    expect([cluster.reconcile().reasons, denies(cluster, { host: BLOG })]).toEqual([['CannotProtect'], true]);
  });

  test.each([
    ['a filter that Istio lacks', { spec: { ...blog.spec, rules: [{ filters: [{ type: 'ExtensionRef' }] }] } }],
    ['an empty list of rules', { spec: { ...blog.spec, rules: [] } }],
    ['no rule for gRPC', { kind: 'GRPCRoute', spec: { ...blog.spec, rules: undefined } }],
    ['another revision', { metadata: { ...blog.metadata, labels: { 'istio.io/rev': 'old' } } }],
    ['a host that a policy would read as a pattern', { spec: { ...blog.spec, hostnames: ['blog*'] } }],
  ])('spares no route with %s that gets past admission, and reports it', (_, fields) => {
    const cluster = closed();
    cluster.view.set({ ...blog, ...fields });
    expect([cluster.reconcile().reasons, denies(cluster, { host: BLOG })]).toEqual([['CannotProtect'], true]);
  });
});

test("a solver's path is closed again once the solver is gone, and a rejected solver opens none", () => {
  const { given, pair, passed } = istioPairs('shop')['a list, and a solver'];
  const [listed, solver] = pair;
  const cluster = settle(new MemoryCluster(given), listed);
  reject(cluster, solver);
  expect(denies(cluster, passed[0])).toBe(true);
  settle(cluster, solver).view.delete(solver);
  cluster.reconcile();
  expect(denies(cluster, passed[0])).toBe(true);
});

test("a route that takes its listeners' hosts gets a new one only by its own edit, which is prepared", () => {
  const [shop, blog] = [listener('shop', { hostname: SHOP }), listener('blog', { hostname: BLOG })];
  const anywhere = route('web', undefined, 'office');
  const cluster = settle(new MemoryCluster([withListeners(shop)]), anywhere);
  expect(cluster.write(withListeners(shop, blog)).refused).toContain('first keep it off these listeners');
  settle(cluster, route('web', [SHOP], 'office'), withListeners(shop, blog));
  expect([cluster.write(anywhere).refused, denies(cluster, { host: BLOG })]).toEqual([undefined, true]);
});

test('a spared TCP port turns into an HTTP one only in two steps', () => {
  const [tcp, http] = ['TCP', 'HTTP'].map((protocol) =>
    withListeners(listener(), listener('more', { protocol, port: 81 })),
  );
  const cluster = settle(new MemoryCluster([tcp]), route('shop', [SHOP], 'office'));
  expect(cluster.write(http).refused).toContain('first remove that listener');
  expect(denies(settle(cluster, gateway, http), { host: SHOP, port: 81 })).toBe(true);
});

test.each([
  [
    'remaps a TCP port',
    {},
    { name: 'istio-istio', labels: { 'gateway.istio.io/managed': 'istio' } },
    'TCP or passthrough',
  ],
  [
    "is the user's",
    { 'gateway.istio.io/name-override': 'mine' },
    { name: 'mine' },
    'does not deploy (Service edge/mine)',
  ],
])('a list is refused on a Gateway whose Service %s', (_, annotations, metadata, message) => {
  const listeners = [listener(), listener('ssh', { protocol: 'TCP', port: 22 })];
  const cluster = new MemoryCluster([
    gatewayNamed('istio', { annotations, spec: { listeners } }),
    service({ namespace: 'edge', ...metadata }, { ports: [{ port: 22, targetPort: 2222 }] }),
  ]);
  expect(cluster.write(route('shop', [SHOP], 'office')).refused).toContain(message);
});

test('an Ingress counts by its IngressClass, and a rejected list never closes its host', () => {
  const { given, pair } = istioPairs('shop')['a list, and an Ingress for its host'];
  const [annotated, listed] = pair;
  const ingress = {
    ...annotated,
    metadata: { name: 'blog', namespace: 'blog' },
    spec: { ...annotated.spec, ingressClassName: 'mesh' },
  };
  const withController = (controller) =>
    new MemoryCluster([
      ...given,
      ingress,
      { ...ingress, kind: 'IngressClass', metadata: { name: 'mesh' }, spec: { controller } },
    ]);
  const cluster = withController('istio.io/ingress-controller');
  expect([cluster.write(listed).refused, policiesIn(cluster)]).toEqual([
    expect.stringContaining('Ingress blog/blog serves'),
    [],
  ]);
  expect(withController('example.com/other').write(listed).refused).toBeUndefined();
});

test('the label of a revision is taken off a policy, whose route is not protected until then', () => {
  const shop = route('shop', [SHOP], 'office');
  const cluster = settle(new MemoryCluster([gateway]), shop);
  const [policy] = policiesIn(cluster);
  cluster.view.set({
    ...policy,
    metadata: { ...policy.metadata, labels: { ...policy.metadata.labels, 'istio.io/rev': 'old' } },
  });
  expect(cluster.inspect(shop)).toMatchObject({ state: 'out-of-step', addresses: undefined });
  cluster.reconcile();
  expect(policiesIn(cluster)).toEqual([policy]);
});

describe("a user's policy that may not hold", () => {
  const root = { namespace: 'istio-system' };
  const selector = { matchLabels: { istio: 'ingressgateway' } };
  const denying = (operation) => ({
    action: 'DENY',
    rules: [
      {
        from: [{ source: { notRemoteIpBlocks: [VPN] } }],
        to: [{ operation: { hosts: [SHOP, `${SHOP}:*`], ...operation } }],
      },
    ],
  });
  const manual = gatewayNamed('istio', { spec: { addresses: [{ type: 'Hostname', value: 'mine' }] } });

  test.each([
    ["the Service's ports", virtualService(), [authorizationPolicy({ selector, ...denying({ ports: ['80'] }) }, root)]],
    [
      'one revision',
      virtualService(),
      [authorizationPolicy({ selector, ...denying() }, { ...root, labels: { 'istio.io/rev': 'old' } })],
    ],
    [
      'pods that Istio does not deploy',
      route('web', [SHOP]),
      [manual, authorizationPolicy({ ...targeting(manual), ...denying() })],
    ],
    [
      "a default that an ALLOW in the pods' namespace overrules",
      virtualService(),
      [
        authorizationPolicy({}, root),
        authorizationPolicy({ selector: { matchLabels: { app: 'ingress' } }, rules: [{}] }, { namespace: 'ingress' }),
      ],
    ],
  ])('is no list: one for %s', (_, subject, objects) => {
    expect(new MemoryCluster([istioGateway(), subject, ...objects]).inspect(subject).state).toBe('public');
  });

  test("does not take the place of a private Namespace's list", () => {
    const cluster = new MemoryCluster([
      istioGateway(),
      namespaceNamed('shop', { labels: PRIVATE, annotations: { [ALLOW]: 'office' } }),
      authorizationPolicy({ selector, ...denying({ ports: ['80'] }) }, root),
    ]);
    expect(denies(settle(cluster, virtualService()), { host: SHOP, port: 8080 })).toBe(true);
  });
});

describe('Knative', () => {
  const { given } = istioPairs('shop')["Knative's two VirtualServices"];
  const local = { host: 'web.shop.svc.cluster.local', port: 8081 };

  test('rolls out one revision after another, and finds nothing to put back', () => {
    const cluster = new MemoryCluster(given);
    for (const revision of ['web-1', 'web-2', 'web-3']) {
      const routes = knativeRoutes('shop', SHOP, revision);
      expect(routes.map((each) => cluster.write(each))).toMatchObject([
        { refused: undefined, reasons: ['NothingToProtect'] },
        { refused: undefined, reasons: [] },
      ]);
      cluster.reconcile();
      expect(routes.map((each) => cluster.get(each))).toEqual(routes);
      expect([denies(cluster, { host: SHOP }), denies(cluster, local)]).toEqual([true, false]);
    }
  });

  test.each([
    [
      'a load balancer leads to',
      service({ name: 'lb', namespace: 'edge' }, { type: 'LoadBalancer', ports: [{ port: 8081 }] }),
    ],
    ['is on the web', { ...given[1], spec: { ...given[1].spec, servers: [server()] } }],
  ])("has its Service's names closed too at a local Gateway that %s", (_, object) => {
    const cluster = settle(new MemoryCluster([...given, object]), knativeRoutes('shop', SHOP)[1]);
    expect(denies(cluster, local)).toBe(true);
  });
});

test.each([
  ['HBONE', undefined],
  ['HTTP', expect.stringContaining('CannotProtect')],
])('under a limit, a waypoint with an %s listener', (protocol, refused) => {
  const annotations = { [ALLOW]: 'office', 'kube-usher.io/allow-at-most': 'office' };
  const cluster = new MemoryCluster([
    namespaceNamed('edge', { labels: PRIVATE, annotations }),
    gatewayClass('istio-waypoint', 'istio.io/mesh-controller'),
  ]);
  const listeners = [listener('mesh', { protocol, port: 15008 })];
  expect(cluster.write(gatewayNamed('istio-waypoint', { spec: { listeners } })).refused).toEqual(refused);
});
