import { describe, expect, test } from 'vitest';
import { AuthorizationPolicy } from '../../../../../src/kinds/index.ts';
import { ALLOW, EVERYONE, gateway as traefikGateway, MANAGED_KEYS, PRIVATE } from '../../../../support/allowlist.js';
import {
  authorizationPolicy,
  ENVOY,
  gatewayClass,
  gatewayNamed,
  ISTIO,
  istioGateway,
  listener,
  listenerSet,
  parentRef,
  routeOn,
  server,
  targeting,
  virtualService,
} from '../../../../support/gateways.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN } from '../../../../support/memory-cluster.js';

const HOST = 'shop.example.com';
const DRY_RUN = 'istio.io/dry-run';
const CLAIM = { [MANAGED_KEYS]: 'security.istio.io/AuthorizationPolicy' };
const istio = gatewayNamed('istio');
const withListeners = (...listeners) => gatewayNamed('istio', { spec: { listeners } });
const clusterWith = (objects = [], options) =>
  new MemoryCluster([gatewayClass('istio', ISTIO), istio, istioGateway(), ...objects], options);
const generated = (cluster) =>
  cluster.view.select(AuthorizationPolicy, { labels: { 'app.kubernetes.io/managed-by': true } });
const hostsIn = (cluster) =>
  generated(cluster).flatMap(({ spec }) => spec.rules[0].to[0].operation.hosts.filter((host) => !host.endsWith(':*')));
const denying = (notRemoteIpBlocks, operation = { hosts: [HOST, `${HOST}:*`] }) => ({
  action: 'DENY',
  rules: [{ from: [{ source: { notRemoteIpBlocks } }], to: [{ operation }] }],
});
const privately = (name) => namespaceNamed(name, { labels: PRIVATE, annotations: { [ALLOW]: 'office' } });
const SELECTOR = { selector: { matchLabels: { istio: 'ingressgateway' } } };

const gatewayRoute =
  (kind) =>
  ({ hosts = [HOST], ...rest } = {}) =>
    routeOn(istio, { kind, spec: { hostnames: hosts }, ...rest });
const service = ({ hosts = [HOST], ...rest } = {}) => virtualService({ spec: { hosts }, ...rest });

describe.each([
  ['HTTPRoute', gatewayRoute('HTTPRoute'), 'edge', targeting(istio), istio],
  ['GRPCRoute', gatewayRoute('GRPCRoute'), 'edge', targeting(istio), istio],
  ['VirtualService', service, 'istio-system', SELECTOR, istioGateway()],
])('a %s', (kind, route, namespace, attachment, parent) => {
  const web = route({ allow: 'office' });
  const mine = (spec, metadata) => authorizationPolicy({ ...attachment, ...spec }, { namespace, ...metadata });

  test('gets a DENY policy for its host with any port, which leaves with the request', () => {
    const cluster = clusterWith();
    cluster.write(web);
    expect(generated(cluster)).toEqual([
      expect.objectContaining({
        metadata: expect.objectContaining({ namespace }),
        spec: { ...attachment, ...denying([OFFICE]) },
      }),
    ]);
    cluster.reconcile();
    expect(cluster.inspect(web)).toMatchObject({ state: 'protected', addresses: OFFICE });
    expect(cluster.edit(web, { [ALLOW]: undefined }).reasons).toEqual(['NowPublic']);
    cluster.reconcile();
    expect(generated(cluster)).toEqual([]);
  });

  test('keeps its old host closed until the write that changes it is stored', () => {
    const cluster = clusterWith();
    cluster.write(web);
    cluster.write(route({ allow: 'office', hosts: ['new.example.com'] }));
    expect(hostsIn(cluster)).toEqual(['new.example.com', HOST]);
    cluster.now += 60_000;
    cluster.reconcile();
    expect(hostsIn(cluster)).toEqual(['new.example.com']);
  });

  test('keeps its policy, and follows its provider, while its Gateway is gone', () => {
    const cluster = clusterWith();
    cluster.write(web);
    cluster.now += 60_000;
    cluster.view.delete(parent);
    expect(cluster.provide({ office: VPN }).reasons).toEqual(['CannotProtect']);
    expect(generated(cluster).map(({ spec }) => spec)).toEqual([{ ...attachment, ...denying([VPN]) }]);
  });

  test('has the dry-run annotation taken off its policy', () => {
    const cluster = clusterWith();
    cluster.write(web);
    cluster.now += 60_000;
    cluster.reconcile();
    const [policy] = generated(cluster);
    cluster.view.set({
      ...policy,
      metadata: { ...policy.metadata, annotations: { ...policy.metadata.annotations, [DRY_RUN]: 'true' } },
    });
    expect(cluster.inspect(web)).toMatchObject({ state: 'out-of-step', addresses: undefined });
    cluster.reconcile();
    expect(generated(cluster)).toEqual([policy]);
  });

  test.each([[['*.example.com']], [[HOST, '*.example.org']], [kind === 'VirtualService' ? ['*'] : []]])(
    'with the hosts %j closes every host',
    (hosts) => {
      const cluster = clusterWith();
      expect(cluster.write(route({ allow: 'office', hosts })).refused).toBeUndefined();
      expect(generated(cluster)[0].spec.rules[0].to.at(-1)).toEqual({ operation: { hosts: ['*'] } });
    },
  );

  describe.each([
    ['an open route', { name: 'open' }],
    ['a route with another list', { name: 'other', allow: 'vpn' }],
    ["another team's route", { namespace: 'blog' }],
    ["another team's route with the same request", { namespace: 'blog', allow: 'office' }],
  ])('beside %s on its host', (_, metadata) => {
    const other = route(metadata);

    test('whichever comes second is refused', () => {
      for (const [first, second] of [
        [other, web],
        [web, other],
      ]) {
        const cluster = clusterWith();
        expect(cluster.write(first).refused).toBeUndefined();
        expect(cluster.write(second).refused).toMatch(
          new RegExp(`^CannotProtect: ${kind} ${first.metadata.namespace}/${first.metadata.name} `),
        );
      }
    });

    test('a list that was there first stays, and reports it', () => {
      const cluster = clusterWith();
      cluster.write(web);
      cluster.view.set(other);
      cluster.now += 60_000;
      expect(cluster.reconcile().reasons).toEqual(['CannotProtect']);
      expect([hostsIn(cluster), cluster.inspect(web).addresses]).toEqual([[HOST], OFFICE]);
    });
  });

  test("cannot close another team's host by claiming to have had a list", () => {
    const cluster = clusterWith([route({ namespace: 'blog' }), route({ allow: 'office', annotations: CLAIM })]);
    expect([cluster.reconcile().reasons, generated(cluster)]).toEqual([['CannotProtect'], []]);
  });

  test("cannot close another team's host by being public first", () => {
    const cluster = clusterWith([route({ namespace: 'blog' })]);
    expect(cluster.write(route({ allow: EVERYONE, annotations: CLAIM })).refused).toBeUndefined();
    expect(cluster.edit(web, { [ALLOW]: 'office' }).refused).toContain('blog/web serves');
    expect(generated(cluster)).toEqual([]);
  });

  test('shares its host with a route that has the same request, and each can be edited in turn', () => {
    const [cluster, api] = [clusterWith(), route({ name: 'api', allow: 'office' })];
    expect([web, api].map((each) => cluster.write(each).refused)).toEqual([undefined, undefined]);
    expect(cluster.edit(web, { [ALLOW]: 'vpn' })).toMatchObject({
      refused: undefined,
      reasons: expect.arrayContaining(['CannotProtect']),
    });
    expect(cluster.edit(api, { [ALLOW]: 'vpn' })).toMatchObject({ refused: undefined, reasons: [] });
  });

  test.each([
    ['203.0.113.7,198.51.100.0/24', true],
    ['198.51.100.0/24\n203.0.113.7', true],
    ['203.0.113.7', false],
    ['203.0.113.7, office', false],
  ])('beside a route for two addresses, the request %j is the same: %s', (allow, isSame) => {
    const [cluster, first] = [clusterWith(), route({ allow: '203.0.113.7, 198.51.100.0/24' })];
    cluster.write(first);
    cluster.reconcile();
    const { refused } = cluster.write(route({ name: 'api', allow }));
    expect(refused).toEqual(isSame ? undefined : expect.stringContaining('the same request'));
    expect([cluster.reconcile().reasons, hostsIn(cluster).length]).toEqual([[], isSame ? 2 : 1]);
  });

  test('shares its host in a private Namespace, and goes with a wildcard or another host', () => {
    const routes = [
      route(),
      route({ name: 'api' }),
      route({ namespace: 'blog', hosts: ['*.example.com'] }),
      route({ namespace: 'wiki', hosts: ['wiki.example.com'] }),
    ];
    const cluster = clusterWith([privately('shop')]);
    expect(routes.flatMap((each) => cluster.write(each).refused ?? [])).toEqual([]);
    expect(hostsIn(cluster)).toEqual([HOST, HOST]);
    expect(cluster.reconcile().reasons).toEqual([]);
  });

  const allowingOnly = (remoteIpBlocks, to) => ({ rules: [{ from: [{ source: { remoteIpBlocks } }], to }] });
  test.each([
    ['DENY for the host', [mine(denying([VPN]))], VPN],
    ['DENY for the HTTP port', [mine(denying([VPN], { ports: ['80'] }))], kind === 'VirtualService' ? undefined : VPN],
    ['ALLOW for the gateway', [mine(allowingOnly([VPN]))], VPN],
    [
      'an open ALLOW for another host',
      [
        mine(allowingOnly([VPN])),
        mine({ rules: [{ to: [{ operation: { hosts: ['blog.example.com'] } }] }] }, { name: 'blog' }),
      ],
      VPN,
    ],
    ['DENY for the host without its ports', [mine(denying([VPN], { hosts: [HOST] }))], undefined],
    ['DENY for a wildcard', [mine(denying([VPN], { hosts: ['*.example.com'] }))], undefined],
    ['DENY for some paths', [mine(denying([VPN], { paths: ['/admin*'] }))], undefined],
    [
      'DENY with a condition',
      [mine({ action: 'DENY', rules: [{ ...denying([VPN]).rules[0], when: [{}] }] })],
      undefined,
    ],
    ['a dry run', [mine(denying([VPN]), { annotations: { [DRY_RUN]: 'true' } })], undefined],
    ['a policy in another namespace', [mine(denying([VPN]), { namespace: 'shop' })], undefined],
    [
      'a second ALLOW that admits everyone',
      [mine(allowingOnly([VPN])), authorizationPolicy({ ...SELECTOR, rules: [{}] }, { name: 'all' })],
      undefined,
    ],
  ])("an audit reads the user's own %s", (_, policies, addresses) => {
    expect(clusterWith([...policies, route()]).inspect(web)).toMatchObject({
      state: addresses ? 'protected' : 'public',
      addresses,
    });
  });

  test('in a private Namespace a list for the host counts as hand-written, and one for the gateway does not', () => {
    const forHost = clusterWith([privately('shop'), mine(denying([VPN]))]);
    expect([forHost.write(route()).refused, generated(forHost)]).toEqual([undefined, []]);
    const forGateway = clusterWith([privately('shop'), mine(allowingOnly([OFFICE, VPN]))]);
    forGateway.write(route());
    expect(forGateway.inspect(web).addresses).toBe(OFFICE);
  });
});

const web = routeOn(istio, { allow: 'office' });
const shop = virtualService({ allow: 'office' });
const passthrough = server('HTTPS', 443, { tls: { mode: 'PASSTHROUGH' } });

test.each([
  [
    "a TLS listener on an HTTPS listener's port",
    web,
    withListeners(listener('web', { protocol: 'HTTPS', port: 443 }), listener('tls', { protocol: 'TLS', port: 443 })),
  ],
  [
    "a ListenerSet's TCP listener on an HTTP port",
    web,
    listenerSet(istio, { listeners: [listener('db', { protocol: 'TCP' })] }),
  ],
  ['a TCP server', shop, istioGateway({ servers: [server(), server('TCP', 5432)] })],
  ['HTTPS that is passed through', shop, istioGateway({ servers: [server(), passthrough] })],
  ['HTTPS without a mode', shop, istioGateway({ servers: [server(), server('HTTPS', 443, { tls: {} })] })],
  ['a server of another Gateway', shop, istioGateway({ namespace: 'db', servers: [passthrough] })],
  [
    'a server on pods that may be the same',
    shop,
    istioGateway({ name: 'db', selector: { app: 'edge' }, servers: [passthrough] }),
  ],
])('%s and a list refuse each other', (_, route, tcp) => {
  for (const [first, second] of [
    [tcp, route],
    [route, tcp],
  ]) {
    const cluster = clusterWith();
    expect(cluster.write(first).refused).toBeUndefined();
    expect(cluster.write(second).refused).toMatch(/^CannotProtect: .*TCP or passthrough/);
  }
});

test.each([
  [
    'a TCP server on other pods',
    shop,
    istioGateway({ name: 'db', selector: { istio: 'eastwest' }, servers: [passthrough] }),
  ],
  [
    'HTTPS that ends at the gateway',
    shop,
    istioGateway({ servers: [server('HTTPS', 443, { tls: { mode: 'SIMPLE' } })] }),
  ],
  [
    "another Gateway's TCP listener",
    web,
    gatewayNamed('istio', { namespace: 'db', spec: { listeners: [listener('db', { protocol: 'TCP' })] } }),
  ],
  [
    'the redirect to HTTPS',
    web,
    routeOn(istio, { name: 'redirect', spec: { rules: [{ filters: [{ type: 'RequestRedirect' }] }] } }),
  ],
  ['the same host in the mesh', shop, virtualService({ name: 'inside', spec: { gateways: ['mesh'] } })],
])('%s goes with a list in both orders', (_, route, other) => {
  for (const order of [
    [other, route],
    [route, other],
  ]) {
    const cluster = clusterWith();
    expect(order.flatMap((each) => cluster.write(each).refused ?? [])).toEqual([]);
    expect(hostsIn(cluster)).toEqual([HOST]);
  }
});

test.each([
  [
    'a listener for its own namespace',
    web,
    withListeners(listener('web', { allowedRoutes: undefined })),
    'no HTTP listener',
  ],
  [
    'a listener for other labels',
    web,
    withListeners(
      listener('web', {
        allowedRoutes: { namespaces: { from: 'Selector', selector: { matchLabels: { team: 'blog' } } } },
      }),
    ),
    'no HTTP listener',
  ],
  [
    'a listener for another kind',
    web,
    withListeners(listener('web', { allowedRoutes: { namespaces: { from: 'All' }, kinds: [{ kind: 'GRPCRoute' }] } })),
    'no HTTP listener',
  ],
  [
    'a listener for another host',
    web,
    withListeners(listener('web', { hostname: '*.example.org' })),
    'no HTTP listener',
  ],
  [
    'a server for another namespace',
    shop,
    istioGateway({ servers: [server('HTTP', 80, { hosts: ['./*', 'blog/*'] })] }),
    'no HTTP listener',
  ],
  [
    'a Gateway with pods of your own',
    web,
    gatewayNamed('istio', { spec: { addresses: [{ type: 'Hostname' }] } }),
    'does not deploy',
  ],
  ['a selector that could name any workload', shop, istioGateway({ selector: { app: 'payments' } }), 'not gateways'],
  ['an empty selector', shop, istioGateway({ selector: {} }), 'not gateways'],
  [
    'pods of both APIs',
    web,
    istioGateway({ selector: { 'gateway.networking.k8s.io/gateway-name': 'istio' } }),
    'one API',
  ],
  [
    'a missing Gateway',
    virtualService({ allow: 'office', spec: { gateways: ['public'] } }),
    istio,
    'shop/public does not exist',
  ],
  ['the mesh alone', virtualService({ allow: 'office', spec: { gateways: undefined } }), istio, 'only the mesh'],
  ['a TLS route', virtualService({ allow: 'office', spec: { tls: [{}] } }), istio, 'spec.tls'],
])('%s is refused, and gets no policy', (_, route, gateway, message) => {
  const cluster = clusterWith([gateway]);
  expect(cluster.write(route).refused).toContain(message);
  cluster.view.set(route);
  expect([cluster.reconcile().reasons, generated(cluster)]).toEqual([['CannotProtect'], []]);
});

test('the class istio needs no GatewayClass, and one of that name decides', () => {
  const cluster = new MemoryCluster([istio]);
  expect([cluster.write(web).refused, hostsIn(cluster)]).toEqual([undefined, [HOST]]);
  const foreign = new MemoryCluster([gatewayClass('istio', 'example.com/other'), istio]);
  expect(foreign.write(web).refused).toContain('belongs to "example.com/other"');
});

test('a ListenerSet counts only where its Gateway accepts it', () => {
  const set = listenerSet(istio);
  const route = routeOn(set, { allow: 'office' });
  const closed = gatewayNamed('istio', { spec: { allowedListeners: undefined } });
  expect(clusterWith([set, closed]).write(route).refused).toContain('no HTTP listener');
  expect(clusterWith([set, routeOn(istio, { namespace: 'blog' })]).write(route).refused).toContain('blog/web serves');
  expect(clusterWith([set, routeOn(set, { namespace: 'blog' })]).write(web).refused).toContain('blog/web serves');
  const cluster = clusterWith([set]);
  cluster.write(route);
  expect(generated(cluster)).toMatchObject([
    { metadata: { namespace: 'edge' }, spec: { targetRefs: [{ name: 'istio' }] } },
  ]);
});

test.each([
  ['a wildcard on another port', [listener(), listener('secure', { protocol: 'HTTPS', port: 443 })], ['*.example.com']],
  ["its listener's hostname", [listener(), listener('secure', { hostname: HOST })], undefined],
])("a route that has the host's clients through %s is not shut out", (_, listeners, hostnames) => {
  const on = (sectionName) => [parentRef(istio, { sectionName })];
  const theirs = routeOn(istio, { namespace: 'blog', spec: { parentRefs: on('secure'), hostnames } });
  const ours = routeOn(istio, { allow: 'office', spec: { parentRefs: on('web') } });
  for (const [first, second] of [
    [theirs, ours],
    [ours, theirs],
  ]) {
    const cluster = clusterWith([withListeners(...listeners)]);
    expect([first, second].map((each) => cluster.write(each).refused)).toEqual([
      undefined,
      expect.stringContaining(HOST),
    ]);
  }
});

test("a tenant's own Gateway on the same pods does not reach another team's host", () => {
  const cluster = clusterWith([
    virtualService({ namespace: 'blog' }),
    istioGateway({ namespace: 'shop', servers: [server('HTTP', 8080)] }),
  ]);
  expect(cluster.write(virtualService({ allow: 'office', spec: { gateways: ['public'] } })).refused).toContain(
    'blog/web serves',
  );
});

test.each(['edge/public', 'public.edge', 'public.edge.svc.cluster.local'])('%s names the Gateway', (name) => {
  const cluster = clusterWith([], { flags: ['--istio-root-namespace', 'mesh-root'] });
  cluster.write(
    virtualService({ allow: 'office', spec: { gateways: ['mesh', name], hosts: ['Shop.example.com', 'web'] } }),
  );
  expect([generated(cluster)[0].metadata.namespace, hostsIn(cluster)]).toEqual([
    'mesh-root',
    [HOST, 'web.shop.svc.cluster.local'],
  ]);
});

test("a Gateway's new selector moves the policy, unless it cannot be trusted", () => {
  const cluster = clusterWith();
  cluster.write(shop);
  cluster.now += 60_000;
  const after = (selector) => {
    cluster.view.set(istioGateway({ selector }));
    cluster.reconcile();
    return generated(cluster).map(({ spec }) => spec.selector.matchLabels);
  };
  expect([after({ istio: 'next' }), after({ app: 'edge' })]).toEqual([[{ istio: 'next' }], [{ istio: 'next' }]]);
});

describe('a delegate', () => {
  const delegate = (metadata) =>
    virtualService({ name: 'cart', spec: { hosts: undefined, gateways: undefined }, ...metadata });
  const root = (metadata) =>
    virtualService({ spec: { http: [{ delegate: { name: 'cart', namespace: 'shop' } }] }, ...metadata });

  test('takes no request, and is protected by its root', () => {
    const cluster = clusterWith([delegate()]);
    expect(cluster.write(delegate({ allow: 'office' })).refused).toContain('that delegates to it');
    cluster.write(root());
    expect(cluster.inspect(delegate()).state).toBe('public');
    cluster.write(root({ allow: 'office' }));
    cluster.reconcile();
    expect(cluster.inspect(delegate())).toMatchObject({ state: 'protected', addresses: OFFICE });
  });

  test('in a private Namespace needs a root with a list', () => {
    const outcomeWith = (metadata) => {
      const cluster = clusterWith([privately('shop')]);
      cluster.write(root(metadata));
      return cluster.write(delegate()).refused;
    };
    expect([outcomeWith(), outcomeWith({ namespace: 'edge', allow: 'vpn' })]).toEqual([undefined, undefined]);
    expect(outcomeWith({ namespace: 'edge' })).toContain('put the request on VirtualService edge/web');
  });
});

test('a route on several implementations gets the list from each, and a warning beside Traefik', () => {
  const [envoy, [traefikClass, traefik]] = [gatewayNamed('envoy'), traefikGateway({ namespace: 'shop' })];
  const cluster = clusterWith([gatewayClass('envoy', ENVOY), envoy, traefikClass, traefik]);
  const both = cluster.write(routeOn([envoy, istio], { allow: 'office' }));
  expect([both.annotations, both.reasons]).toEqual([{ [ALLOW]: 'office' }, []]);
  expect(cluster.view.all().filter(({ metadata }) => metadata.name.startsWith('usher-allow-'))).toHaveLength(2);
  cluster.reconcile();
  expect(cluster.inspect(web)).toMatchObject({ state: 'protected', addresses: OFFICE });
  cluster.view.delete(generated(cluster)[0]);
  expect(cluster.inspect(web).addresses).toBeUndefined();
  expect(cluster.write(routeOn([traefik, istio], { allow: 'office' })).reasons).toEqual(['CheckAllowedClients']);
});

describe("the user's own AuthorizationPolicy", () => {
  const write = (spec, annotations) => clusterWith().write(authorizationPolicy(spec, { allow: 'office', annotations }));
  const to = [{ operation: { paths: ['/admin*'] } }];

  test.each([
    [{}, [{ from: [{ source: { remoteIpBlocks: [OFFICE] } }] }]],
    [{ action: 'DENY', rules: [{ to }] }, [{ to, from: [{ source: { notRemoteIpBlocks: [OFFICE] } }] }]],
    [
      { rules: [{ from: [{ source: { requestPrincipals: ['*'] } }, { source: { remoteIpBlocks: [VPN] } }] }] },
      [
        {
          from: [
            { source: { requestPrincipals: ['*'], remoteIpBlocks: [OFFICE] } },
            { source: { remoteIpBlocks: [OFFICE] } },
          ],
        },
      ],
    ],
  ])('%j is filled', (spec, rules) => {
    expect(write(spec).object.spec).toEqual({ ...spec, rules });
  });

  test.each([
    [{ action: 'CUSTOM' }, {}, 'ALLOW or DENY'],
    [{ action: 'AUDIT' }, {}, 'ALLOW or DENY'],
    [{}, { [DRY_RUN]: 'true' }, DRY_RUN],
    [denying([], { hosts: [HOST] }), {}, 'HOST:*'],
    [denying([], { hosts: ['*.example.com', '*.example.com:*'] }), {}, 'HOST:*'],
  ])('%j with %j is refused', (spec, annotations, message) => {
    expect(write(spec, annotations).refused).toContain(message);
  });

  const from = (...sources) => ({ from: sources.map((source) => ({ source })) });
  const list = (...notRemoteIpBlocks) => from({ notRemoteIpBlocks });
  const login = from({ notRequestPrincipals: ['*'] });

  test.each([
    ['a login', [login], 'only one of notRequestPrincipals and the list'],
    ['blocked addresses', [from({ notRemoteIpBlocks: [VPN] }, { remoteIpBlocks: [OFFICE] })], 'remoteIpBlocks and'],
    ["a list for the peer's address", [from({ notIpBlocks: [VPN] })], 'notIpBlocks and'],
    ['a claim', [{ when: [{ key: 'request.auth.claims[group]', notValues: ['staff'] }] }], 'when and'],
    ['a path that is closed to all', [list(VPN), { to }], 'spec.rules[1] denies everyone'],
  ])('a DENY rule with %s is refused, and is not weakened if it is stored', (_, rules, message) => {
    expect(write({ action: 'DENY', rules }).refused).toContain(message);
    const cluster = clusterWith([authorizationPolicy({ action: 'DENY', rules }, { allow: 'office' })]);
    expect(cluster.reconcile()).toEqual({ changes: [], reasons: ['CannotProtect'] });
  });

  test('a DENY rule that gets past admission is left alone, while the list follows its provider', () => {
    const cluster = clusterWith();
    const { object } = cluster.write(authorizationPolicy({ action: 'DENY' }, { allow: 'office' }));
    cluster.view.set({ ...object, spec: { action: 'DENY', rules: [list(OFFICE), login, { to }] } });
    expect(cluster.provide({ office: VPN }).reasons).toContain('CannotProtect');
    expect(cluster.get(object).spec.rules).toEqual([list(VPN), login, { to }]);
    expect(cluster.reconcile().changes).toEqual([]);
  });

  test('is refused a change from ALLOW to DENY that keeps the filled sources, which would match nobody', () => {
    const cluster = clusterWith();
    const { object } = cluster.write(authorizationPolicy({}, { allow: 'office' }));
    expect(cluster.write({ ...object, spec: { ...object.spec, action: 'DENY' } }).refused).toContain('remoteIpBlocks');
  });
});
