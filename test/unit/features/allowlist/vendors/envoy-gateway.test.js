import { describe, expect, test } from 'vitest';
import { SecurityPolicy } from '../../../../../src/kinds/index.ts';
import { ALLOW, EVERYONE, MANAGED_KEYS, NOBODY, PRIVATE } from '../../../../support/allowlist.js';
import {
  allowing,
  ENVOY,
  gatewayClass,
  gatewayNamed,
  GROUP,
  listener,
  listenerSet,
  LOGIN,
  parentRef,
  routeOn,
  securityPolicy,
  targeting,
} from '../../../../support/gateways.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN } from '../../../../support/memory-cluster.js';

const envoy = gatewayNamed('envoy', {
  labels: { tier: 'edge' },
  spec: { listeners: [listener(), listener('admin', { hostname: 'admin.example.com' })] },
});
const more = listenerSet(envoy);
const clusterWith = (objects = [], options) =>
  new MemoryCluster([gatewayClass('envoy', ENVOY), envoy, more, ...objects], options);

const rules = [{ name: 'pay' }, {}];
const route = (rest, parent = envoy) => routeOn(parent, { labels: { app: 'shop' }, spec: { rules }, ...rest });
const web = route({ allow: 'office' });
const onGateway = (spec, section) => securityPolicy({ ...targeting(envoy, section), ...spec }, { namespace: 'edge' });
const generated = (cluster) =>
  cluster.view.select(SecurityPolicy, { labels: { 'app.kubernetes.io/managed-by': true } });
const privately = (annotations) =>
  namespaceNamed('shop', { labels: PRIVATE, annotations: { [ALLOW]: 'office', ...annotations } });

const DESK = '198.51.100.7/32';
/** Rules that do more than admit addresses. */
const BLOCKING = {
  authorization: {
    rules: [{ action: 'Deny', principal: { clientCIDRs: [DESK] } }, ...allowing(VPN).authorization.rules],
  },
};
const CORS = { cors: { allowOrigins: ['https://www.example.com'] } };
const bothOrders = (a, b) => [
  [a, b],
  [b, a],
];

const OLD_CRD = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'securitypolicies.gateway.envoyproxy.io' },
  spec: { versions: [{ name: 'v1alpha1', schema: { openAPIV3Schema: { properties: { spec: { properties: {} } } } } }] },
};
const grant = {
  apiVersion: `${GROUP}/v1beta1`,
  kind: 'ReferenceGrant',
  metadata: { name: 'edge', namespace: 'shop' },
  spec: {
    from: [{ group: 'gateway.envoyproxy.io', kind: 'SecurityPolicy', namespace: 'edge' }],
    to: [{ group: GROUP, kind: 'HTTPRoute' }],
  },
};
const selecting = (selector, metadata) =>
  securityPolicy({ targetSelectors: [{ kind: 'HTTPRoute', ...selector }], ...LOGIN }, metadata);
const fromAfar = selecting({ namespaces: { from: 'All' } }, { namespace: 'edge' });

test.each(['HTTPRoute', 'GRPCRoute'])('a %s gets a SecurityPolicy, which leaves with the request', (kind) => {
  const cluster = clusterWith();
  const asked = route({ kind, allow: 'office' });
  const { object } = cluster.write(asked);
  expect(object.spec).toEqual(asked.spec);
  expect(generated(cluster).map(({ spec }) => spec)).toEqual([
    { ...targeting(asked), mergeType: 'StrategicMerge', ...allowing(OFFICE) },
  ]);
  cluster.reconcile();
  expect(cluster.inspect(asked)).toMatchObject({ state: 'protected', addresses: OFFICE });

  expect(cluster.edit(asked, { [ALLOW]: undefined }).reasons).toEqual(['NowPublic']);
  cluster.reconcile();
  expect(generated(cluster)).toEqual([]);
});

test("nobody is the deny-all range, since a policy without rules would inherit the Gateway's", () => {
  const cluster = clusterWith();
  cluster.write(route({ allow: '' }));
  expect(generated(cluster)[0].spec).toMatchObject(allowing(NOBODY));
});

test('a CRD from before 1.8 gets no mergeType', () => {
  const cluster = clusterWith([OLD_CRD]);
  cluster.write(web);
  expect(generated(cluster)[0].spec).toEqual({ ...targeting(web), ...allowing(OFFICE) });
});

describe('a route on a ListenerSet', () => {
  const crdFor = (kinds) => {
    const rule = `has(self.targetRef) ? self.targetRef.kind in [${kinds}] : true`;
    const spec = { properties: { mergeType: { type: 'string' } }, 'x-kubernetes-validations': [{ rule }] };
    const versions = [{ name: 'v1alpha1', schema: { openAPIV3Schema: { properties: { spec } } } }];
    return { ...OLD_CRD, spec: { versions } };
  };
  const [v18, v19] = [crdFor("'Gateway', 'HTTPRoute'"), crdFor("'Gateway', 'ListenerSet', 'HTTPRoute'")];
  const asked = route({ allow: 'office' }, more);

  test('is refused before 1.9, which would ignore its policy', () => {
    expect(clusterWith([v18]).write(asked).refused).toContain('before 1.9 ignores');
    expect(clusterWith([v18]).write(web).refused).toBeUndefined();
    expect(clusterWith([v19]).write(asked).refused).toBeUndefined();
  });

  test("is not protected by the user's own policy before 1.9", () => {
    const mine = securityPolicy({ ...targeting(asked), ...allowing(OFFICE) }, { allow: 'office' });
    const open = route({}, more);
    expect(clusterWith([v18, open]).write(mine).refused).toContain('before 1.9 ignores');
    expect([v18, v19].map((crd) => clusterWith([crd, open, mine]).inspect(open).addresses)).toEqual([
      undefined,
      OFFICE,
    ]);
  });

  test('that has a policy already is reported before 1.9', () => {
    const cluster = clusterWith([v19]);
    cluster.write(asked);
    cluster.view.set(v18);
    expect(cluster.reconcile().reasons).toEqual(['CannotProtect']);
    expect(cluster.inspect(asked)).toMatchObject({ state: 'unprotectable', addresses: undefined });
  });
});

test('without the CRD a request is refused', () => {
  expect(clusterWith([], { unserved: ['SecurityPolicy'] }).write(web).refused).toContain('install the CRD');
});

describe.each([
  ['a login on the route', securityPolicy({ ...targeting(web), ...LOGIN })],
  ['the older targetRef', securityPolicy({ targetRef: targeting(web).targetRefs[0], ...LOGIN })],
  ['a policy for one rule', securityPolicy({ ...targeting(web, 'pay'), ...LOGIN })],
  ['a selector', selecting({ matchLabels: { app: 'shop' } })],
  ['an expression', selecting({ matchExpressions: [{ key: 'public', operator: 'DoesNotExist' }] })],
  ['a selector in another namespace, with a grant', fromAfar, [grant]],
  ["the Gateway's own rules", onGateway(BLOCKING)],
  ["a listener's own rules", onGateway(BLOCKING, 'web')],
  ["the Gateway's Deny rules", onGateway({ authorization: { defaultAction: 'Allow', rules: [{ action: 'Deny' }] } })],
  [
    'rules that select the Gateway',
    securityPolicy(
      { targetSelectors: [{ kind: 'Gateway', matchLabels: { tier: 'edge' } }], ...BLOCKING },
      { namespace: 'edge' },
    ),
  ],
  ["the Gateway's list before 1.8", onGateway(allowing(VPN)), [OLD_CRD]],
  ["the Gateway's login before 1.8", onGateway(LOGIN), [OLD_CRD]],
  ["a ListenerSet's rules", securityPolicy({ ...targeting(more), ...BLOCKING }), [], more],
  ["the Gateway's rules above a ListenerSet", onGateway(BLOCKING), [], more],
])('%s', (_, policy, others = [], parent = envoy) => {
  const asked = route({ allow: 'office' }, parent);

  test('refuses a later request', () => {
    const cluster = clusterWith(others);
    expect(cluster.write(policy).refused).toBeUndefined();
    expect(cluster.write(asked).refused).toMatch(/^CannotProtect: SecurityPolicy \w+\/mine .* on that policy/);
  });

  test('is refused after the request', () => {
    const cluster = clusterWith(others);
    expect(cluster.write(asked).refused).toBeUndefined();
    expect(cluster.write(policy).refused).toMatch(/^CannotProtect: .*HTTPRoute shop\/web/);
  });

  test('is reported if it got past admission, and can still be edited', () => {
    const cluster = clusterWith(others);
    cluster.write(asked);
    cluster.view.set(policy);
    expect(cluster.reconcile().reasons).toContain('CannotProtect');
    expect(cluster.inspect(asked).state).toBe('unprotectable');
    expect(cluster.edit(policy, { note: 'edited' }).refused).toBeUndefined();
    cluster.provide({ office: VPN });
    expect(generated(cluster)[0].spec).toMatchObject(allowing(VPN));
  });
});

test.each([
  ["the Gateway's login, which is merged", onGateway(LOGIN)],
  ['a list on a listener for another host', onGateway(allowing(VPN), 'admin')],
  ['a policy for a rule that does not exist', securityPolicy({ ...targeting(web, 'gone'), ...LOGIN })],
  [
    'a selector for other labels',
    selecting({ matchExpressions: [{ key: 'app', operator: 'NotIn', values: ['shop'] }] }),
  ],
  ['a selector in another namespace, without a grant', fromAfar],
  ['a policy for a namesake elsewhere', securityPolicy({ ...targeting(web), ...LOGIN }, { namespace: 'blog' })],
])('%s goes with a list in both orders', (_, policy) => {
  for (const order of [
    [policy, web],
    [web, policy],
  ]) {
    const cluster = clusterWith();
    expect(order.map((object) => cluster.write(object).refused)).toEqual([undefined, undefined]);
    cluster.reconcile();
    expect(cluster.inspect(web)).toMatchObject({ state: 'protected', addresses: OFFICE });
  }
});

test('a label that brings a Gateway or a route under a policy is refused', () => {
  const matchLabels = { locked: 'yes' };
  const cluster = clusterWith([
    securityPolicy({ targetSelectors: [{ kind: 'Gateway', matchLabels }], ...BLOCKING }, { namespace: 'edge' }),
    selecting({ matchLabels }),
  ]);
  const labelled = (object) => ({ ...object, metadata: { ...object.metadata, labels: matchLabels } });
  const { object } = cluster.write(web);
  expect(cluster.write(labelled(envoy)).refused).toContain('SecurityPolicy edge/mine would not hold');
  expect(cluster.write(labelled(object)).refused).toContain('SecurityPolicy shop/mine applies');
});

test("a public route gets no policy, so the Gateway's list goes on holding", () => {
  const cluster = clusterWith([onGateway(allowing(VPN))]);
  const copy = route({ allow: EVERYONE, annotations: { [MANAGED_KEYS]: 'gateway.envoyproxy.io/SecurityPolicy' } });
  expect(cluster.write(copy).refused).toBeUndefined();
  cluster.reconcile();
  expect([generated(cluster), cluster.inspect(copy).addresses]).toEqual([[], VPN]);
});

test("a route that only claims to have a policy gets none that switches off the Gateway's rules", () => {
  const copy = route({ allow: 'office', annotations: { [MANAGED_KEYS]: 'gateway.envoyproxy.io/SecurityPolicy' } });
  const cluster = clusterWith([onGateway(BLOCKING), copy]);
  expect([cluster.reconcile().reasons, generated(cluster)]).toEqual([['CannotProtect'], []]);
});

test.each([
  [{ type: 'Accepted', status: 'False', reason: 'Conflicted' }, 'unprotectable', undefined],
  [{ type: 'Overridden', status: 'True', reason: 'Overridden' }, 'unprotectable', undefined],
  [{ type: 'Merged', status: 'True', reason: 'Merged' }, 'protected', OFFICE],
])('the status %j makes the route %s', (condition, state, addresses) => {
  const cluster = clusterWith();
  cluster.write(web);
  cluster.view.set({ ...generated(cluster)[0], status: { ancestors: [{ conditions: [condition] }] } });
  expect(cluster.reconcile().reasons).toEqual(addresses ? [] : ['CannotProtect']);
  expect(cluster.inspect(web)).toMatchObject({ state, addresses });
  expect(cluster.edit(web, { [ALLOW]: 'vpn' }).refused).toBeUndefined();
});

describe("an audit of the user's own policies", () => {
  const onRoute = (spec, section, metadata) => securityPolicy({ ...targeting(web, section), ...spec }, metadata);
  const rejected = { ancestors: [{ conditions: [{ type: 'Accepted', status: 'False' }] }] };
  test.each([
    ['a list on the route', [onRoute(allowing(VPN))], VPN],
    ['a list on the Gateway', [onGateway(allowing(VPN))], VPN],
    ["a login that replaces the Gateway's list", [onGateway(allowing(VPN)), onRoute(LOGIN)], undefined],
    ['a login that is merged with it', [onGateway(allowing(VPN)), onRoute({ ...LOGIN, mergeType: 'JSONMerge' })], VPN],
    ['a list on one rule only', [onRoute(allowing(VPN), 'pay')], undefined],
    ['a login on one rule', [onRoute(allowing(VPN)), onRoute(LOGIN, 'pay', { name: 'login' })], undefined],
    [
      'a list that loses to an older policy',
      [onRoute(allowing(VPN)), onRoute(LOGIN, undefined, { name: 'old', creationTimestamp: '2020-01-01T00:00:00Z' })],
      undefined,
    ],
    ['a list that was not accepted', [{ ...onRoute(allowing(VPN)), status: rejected }], undefined],
    [
      'a default of Allow',
      [onRoute({ authorization: { ...allowing(VPN).authorization, defaultAction: 'Allow' } })],
      undefined,
    ],
    [
      'an Allow rule without addresses',
      [onRoute({ authorization: { rules: [...allowing(VPN).authorization.rules, { action: 'Allow', cel: 'true' }] } })],
      undefined,
    ],
  ])('%s', (_, policies, addresses) => {
    expect(clusterWith([...policies, route()]).inspect(web)).toMatchObject({
      state: addresses ? 'protected' : 'public',
      addresses,
    });
  });

  test('a list on one listener does not cover a route on two', () => {
    const spec = { parentRefs: [parentRef(envoy)], hostnames: undefined };
    expect(clusterWith([onGateway(allowing(VPN), 'web'), route({ spec })]).inspect(web).state).toBe('public');
  });
});

describe('in a private Namespace', () => {
  const mine = securityPolicy({ ...targeting(web), ...LOGIN }, { allow: 'vpn' });

  test("a policy with a list takes the place of Usher's, and one without is refused", () => {
    const cluster = clusterWith([privately()]);
    cluster.write(route());
    expect(generated(cluster)).toHaveLength(1);
    expect(cluster.write(securityPolicy(mine.spec)).refused).toContain(`put ${ALLOW} on it`);
    expect(cluster.write(mine).refused).toBeUndefined();
    cluster.reconcile();
    expect([generated(cluster), cluster.inspect(web).addresses]).toEqual([[], VPN]);
  });

  test("a Gateway's later rules do not widen a route", () => {
    const cluster = clusterWith([privately()]);
    cluster.write(route());
    cluster.view.set(onGateway(BLOCKING));
    cluster.reconcile();
    expect(cluster.inspect(web)).toMatchObject({ state: 'unprotectable', addresses: OFFICE });
  });

  test("a Gateway's list does not take the place of the Namespace's, in either order", () => {
    for (const order of bothOrders(route(), onGateway(allowing(DESK, VPN)))) {
      const cluster = clusterWith([privately()]);
      expect(order.map((each) => cluster.write(each).refused)).toEqual([undefined, undefined]);
      cluster.reconcile();
      expect(cluster.inspect(web)).toMatchObject({ state: 'protected', addresses: DESK });
    }
  });

  test.each([undefined, 'StrategicMerge'])(
    "a CORS policy with mergeType %s never opens a route under a Gateway's list",
    (mergeType) => {
      const cors = securityPolicy({ ...targeting(web), ...CORS, mergeType });
      const above = [privately(), onGateway(allowing(OFFICE))];
      for (const [first, second] of bothOrders(route(), cors)) {
        const cluster = clusterWith(above);
        expect(cluster.write(first).refused).toBeUndefined();
        expect(cluster.write(second).refused).toContain('takes only one');
      }
      // This route has no policy of Usher's.
      expect(clusterWith([...above, route()]).write(cors).refused).toContain('takes only one');
    },
  );

  test("the user's policy cannot drop the list that its route relies on", () => {
    const cluster = clusterWith([privately(), route()]);
    cluster.write(mine);
    expect(cluster.write(securityPolicy(mine.spec)).refused).toContain('takes only one');
  });

  test("under a limit no policy takes the place of Usher's, in either order", () => {
    for (const [first, second] of [
      [route(), mine],
      [mine, route()],
    ]) {
      const cluster = clusterWith([privately({ 'kube-usher.io/allow-at-most': 'office, vpn' })]);
      expect(cluster.write(first).refused).toBeUndefined();
      expect(cluster.write(second).refused).toContain('takes only one');
    }
  });
});

describe("the user's own SecurityPolicy", () => {
  const mine = (spec) => securityPolicy({ ...targeting(web), ...LOGIN, ...spec }, { allow: 'office' });
  const jwt = { provider: 'sso', scopes: ['admin'] };
  const deny = { action: 'Deny', principal: { clientCIDRs: ['198.51.100.7/32'] } };

  test('gets a rule if it has none, and keeps it when the request goes', () => {
    const cluster = clusterWith([route()]);
    const filled = { ...mine().spec, ...allowing(OFFICE) };
    expect(cluster.write(mine()).object.spec).toEqual(filled);
    expect(cluster.inspect(web).addresses).toBe(OFFICE);
    const { object, reasons } = cluster.edit(mine(), { [ALLOW]: undefined });
    expect([object.spec, reasons]).toEqual([filled, ['ListKept']]);
  });

  test('has each Allow rule filled, and the others left alone', () => {
    const written = [deny, { action: 'Allow', principal: { jwt } }, { name: 'get', action: 'Allow' }];
    expect(clusterWith().write(mine({ authorization: { rules: written } })).object.spec.authorization.rules).toEqual([
      deny,
      { action: 'Allow', principal: { jwt, clientCIDRs: [OFFICE] } },
      { name: 'get', action: 'Allow', principal: { clientCIDRs: [OFFICE] } },
    ]);
  });

  test.each([
    ["a token's scopes", [{ action: 'Allow', principal: { jwt } }]],
    ['blocked addresses', [deny, ...allowing(OFFICE).authorization.rules]],
  ])("is refused where its first rule would replace the Gateway's check of %s, until it repeats that", (_, rules) => {
    const cluster = clusterWith([route(), onGateway({ authorization: { rules } })]);
    const merged = { mergeType: 'StrategicMerge' };
    expect(cluster.write(mine(merged)).refused).toContain('inherits from SecurityPolicy edge/mine');
    expect(cluster.write(mine({ ...merged, authorization: { rules } })).refused).toBeUndefined();
  });

  test("is merged with a Gateway's login, and takes the place of its list", () => {
    const cluster = clusterWith([route(), onGateway({ ...LOGIN, ...allowing(VPN) })]);
    expect(cluster.write(mine({ mergeType: 'StrategicMerge' })).refused).toBeUndefined();
    expect(cluster.inspect(web).addresses).toBe(OFFICE);
  });

  test('follows its provider while its status is against it', () => {
    const cluster = clusterWith([route()]);
    const status = { ancestors: [{ conditions: [{ type: 'Overridden', status: 'True' }] }] };
    cluster.view.set({ ...cluster.write(mine()).object, status });
    expect(cluster.provide({ office: VPN }).reasons).toContain('CannotProtect');
    expect(cluster.get(mine()).spec.authorization).toEqual(allowing(VPN).authorization);
  });

  test('is refused with a default of Allow', () => {
    expect(clusterWith().write(mine({ authorization: { defaultAction: 'Allow' } })).refused).toContain(
      'set it to Deny',
    );
  });
});

test('a ListenerSet takes no request, and needs its Gateway', () => {
  const cluster = clusterWith();
  expect(cluster.write(listenerSet(envoy, { allow: 'office' })).refused).toContain('"ListenerSet"');
  cluster.view.delete(envoy);
  expect(cluster.write(route({ allow: 'office' }, more)).refused).toContain('names a Gateway that does not exist');
});

describe.each([
  ['a Gateway', (spec) => onGateway(spec), envoy],
  ['a listener', (spec) => onGateway(spec, 'web'), envoy],
  ['a ListenerSet', (spec) => securityPolicy({ ...targeting(more), ...spec }), more],
])('under the plain list of %s', (_, above, parent) => {
  const asked = route({ allow: 'office' }, parent);

  test.each([
    [[OFFICE, VPN], OFFICE, []],
    [[DESK, VPN], DESK, []],
    [[VPN], NOBODY, ['NobodyAllowed']],
  ])('%j, a route for the office admits %s, in both orders', (list, addresses, reasons) => {
    for (const order of bothOrders(asked, above({ ...LOGIN, ...allowing(...list) }))) {
      const cluster = clusterWith();
      expect(order.map((each) => cluster.write(each).refused)).toEqual([undefined, undefined]);
      expect(cluster.reconcile().reasons).toEqual(reasons);
      expect(generated(cluster)[0].spec).toMatchObject({ mergeType: 'StrategicMerge', ...allowing(addresses) });
      expect(cluster.inspect(asked)).toMatchObject({ state: 'protected', addresses });
    }
  });

  test('a route follows that list, and falls back to it without its request', () => {
    const cluster = clusterWith([above(allowing(DESK)), route({}, parent)]);
    cluster.write(asked);
    cluster.reconcile();
    cluster.write(above(allowing(OFFICE, VPN)));
    cluster.reconcile();
    expect(cluster.inspect(asked).addresses).toBe(OFFICE);
    expect(cluster.edit(asked, { [ALLOW]: undefined }).reasons).toEqual([]);
    cluster.reconcile();
    expect([generated(cluster), cluster.inspect(asked).addresses]).toEqual([[], `${OFFICE},${VPN}`]);
  });
});

describe('a route on listeners with different lists', () => {
  const onBoth = (allow) => route({ allow, spec: { hostnames: undefined } });
  const forAdmin = (...list) => onGateway(allowing(...list), 'admin');

  test('is refused in both orders, unless all of them admit its clients', () => {
    for (const [allow, refused] of [
      ['office', expect.stringContaining('different lists')],
      [DESK, undefined],
    ])
      for (const order of bothOrders(onBoth(allow), forAdmin(DESK))) {
        const cluster = clusterWith();
        expect(order.map((each) => cluster.write(each).refused)).toEqual([undefined, refused]);
      }
  });

  test('does not keep a list from being narrowed, and follows it', () => {
    const cluster = clusterWith([forAdmin(OFFICE)]);
    cluster.write(onBoth('office'));
    expect(cluster.write(forAdmin(DESK))).toMatchObject({ refused: undefined, reasons: ['CannotProtect'] });
    cluster.reconcile();
    expect(cluster.inspect(web)).toMatchObject({ state: 'unprotectable', addresses: DESK });
  });
});

describe("a rule of the user's for some paths", () => {
  const rule = (path, ...clientCIDRs) => ({ action: 'Allow', operation: { path }, principal: { clientCIDRs } });
  const mine = (written, allow = 'office') =>
    securityPolicy({ ...targeting(web), authorization: { rules: written } }, { allow });
  const rulesIn = ({ spec }) => spec.authorization.rules;
  const hook = { value: '/webhook' };

  test('that admits everyone is left alone, and its route is not called protected', () => {
    const open = rule(hook, '0.0.0.0/0');
    for (const written of [[open], [open, { action: 'Allow' }]]) {
      const cluster = clusterWith([route()]);
      const { object, reasons } = cluster.write(mine(written));
      expect([rulesIn(object), reasons]).toEqual([[open, ...allowing(OFFICE).authorization.rules], []]);
      expect(cluster.inspect(web).state).toBe('public');
    }
  });

  test.each([
    [{ value: '/' }, '0.0.0.0/0'],
    [{ type: 'RegularExpression', value: '/.*' }, '0.0.0.0/0'],
    [{ ...hook, invert: true }, '0.0.0.0/0'],
    [hook, VPN],
  ])('is filled if it has %j and %s', (path, range) => {
    expect(rulesIn(clusterWith().write(mine([rule(path, range)])).object)).toEqual([rule(path, OFFICE)]);
  });

  test('that a public request filled is closed with that request', () => {
    const cluster = clusterWith();
    const { object } = cluster.write(mine([rule(hook, VPN)], EVERYONE));
    expect(cluster.reconcile().reasons).toEqual([]);
    expect(rulesIn(cluster.edit(object, { [ALLOW]: 'office' }).object)).toEqual([rule(hook, OFFICE)]);
  });
});

describe('a TCPRoute', () => {
  const listeners = [listener('db', { protocol: 'TCP', port: 5432 }), listener('tls', { protocol: 'TLS', port: 443 })];
  const tcp = gatewayNamed('tcp', { spec: { gatewayClassName: 'envoy', listeners } });
  const on = (sectionName, rest) =>
    routeOn(tcp, {
      kind: 'TCPRoute',
      name: 'db',
      spec: { parentRefs: [parentRef(tcp, { sectionName })], hostnames: undefined },
      ...rest,
    });
  const db = on('db', { allow: 'office' });
  const above = (spec) => securityPolicy({ ...targeting(tcp), ...spec }, { namespace: 'edge' });

  test.each([
    ['a login', LOGIN, OFFICE],
    ['a list', allowing(DESK, VPN), DESK],
  ])('under %s gets a policy that is not merged, in both orders', (_, spec, addresses) => {
    for (const order of bothOrders(db, above(spec))) {
      const cluster = clusterWith([tcp]);
      expect(order.map((each) => cluster.write(each).refused)).toEqual([undefined, undefined]);
      cluster.reconcile();
      expect(generated(cluster).map((each) => each.spec)).toEqual([{ ...targeting(db), ...allowing(addresses) }]);
      expect(cluster.inspect(db)).toMatchObject({ state: 'protected', addresses });
    }
  });

  test("takes its private Namespace's list, and keeps it while its Gateway is missing", () => {
    const cluster = clusterWith([tcp, privately()]);
    expect(cluster.write(on('db'))).toMatchObject({ refused: undefined, reasons: [] });
    cluster.view.delete(tcp);
    cluster.reconcile();
    expect(generated(cluster)[0].spec).toMatchObject(allowing(OFFICE));
  });

  test.each([
    ['another TCPRoute on its listener', db, on(undefined, { name: 'other' }), 'same listener'],
    ['a TLSRoute on its listener', on('tls', { allow: 'office' }), on('tls', { kind: 'TLSRoute' }), 'same listener'],
    ["the Gateway's Deny rules", db, above(BLOCKING), 'its authorization rules'],
    ["the user's policy", db, securityPolicy({ ...targeting(db), ...allowing(VPN) }), 'takes only one'],
  ])('does not go with %s, in either order', (_, asked, other, message) => {
    for (const [first, second] of bothOrders(asked, other)) {
      const cluster = clusterWith([tcp]);
      expect(cluster.write(first).refused).toBeUndefined();
      expect(cluster.write(second).refused).toContain(message);
    }
  });

  test('goes with a route on another listener', () => {
    expect(clusterWith([tcp, on('tls', { name: 'other' })]).write(db).refused).toBeUndefined();
  });

  test('is refused on another implementation, and before 1.6', () => {
    const spec = { 'x-kubernetes-validations': [{ rule: "self.targetRef.kind in ['Gateway', 'HTTPRoute']" }] };
    const crd = {
      ...OLD_CRD,
      spec: { versions: [{ name: 'v1alpha1', schema: { openAPIV3Schema: { properties: { spec } } } }] },
    };
    for (const other of [crd, gatewayClass('envoy', 'traefik.io/gateway-controller')]) {
      expect(clusterWith([tcp, other]).write(db).refused).toMatch(/^CannotProtect: .*only on Envoy Gateway 1.6/);
      expect(clusterWith([tcp, other, privately()]).write(on('db')).refused).toMatch(/^NotProtected/);
    }
  });

  test.each([
    ['only a list', {}, VPN],
    ['a login too', LOGIN, undefined],
    ["the Gateway's login merged in", { mergeType: 'StrategicMerge' }, undefined],
  ])("is judged by the user's policy with %s", (_, spec, addresses) => {
    const mine = (metadata) => securityPolicy({ ...targeting(db), ...allowing(VPN), ...spec }, metadata);
    const objects = [tcp, above(LOGIN), on('db')];
    expect(clusterWith([...objects, mine()]).inspect(db).addresses).toBe(addresses);
    expect(clusterWith(objects).write(mine({ allow: 'vpn' })).refused).toEqual(
      addresses ? undefined : expect.stringContaining('settings for HTTP'),
    );
  });
});

test("a route's request moves onto its policy, beside a login, with no gap", () => {
  const own = gatewayNamed('envoy');
  const cluster = new MemoryCluster([gatewayClass('envoy', ENVOY), own]);
  const route = routeOn(own, { allow: 'office' });
  const expectClosed = () => expect(cluster.inspect(route).addresses).toBe(OFFICE);
  const steps = [
    () => cluster.write(route),
    () => cluster.edit(route, { 'kube-usher.io/adopted': 'true' }),
    () => cluster.edit(route, { [ALLOW]: undefined }),
    () => cluster.edit(cluster.view.select(SecurityPolicy, {})[0], { [ALLOW]: 'office' }, LOGIN),
  ];
  for (const step of steps) {
    expect(step().refused).toBeUndefined();
    expectClosed();
    cluster.pass(expectClosed);
  }
  cluster.provide({ office: VPN });
  expect(cluster.inspect(route)).toMatchObject({ state: 'protected', addresses: VPN });
  expect(cluster.view.select(SecurityPolicy, {})).toMatchObject([{ spec: LOGIN }]);
});
