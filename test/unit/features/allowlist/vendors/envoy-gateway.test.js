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
  ["the Gateway's own list", onGateway(allowing(VPN))],
  ["a listener's own list", onGateway(allowing(VPN), 'web')],
  ["the Gateway's Deny rules", onGateway({ authorization: { defaultAction: 'Allow', rules: [{ action: 'Deny' }] } })],
  [
    'a list that selects the Gateway',
    securityPolicy(
      { targetSelectors: [{ kind: 'Gateway', matchLabels: { tier: 'edge' } }], ...allowing(VPN) },
      { namespace: 'edge' },
    ),
  ],
  ["the Gateway's login before 1.8", onGateway(LOGIN), [OLD_CRD]],
  ["a ListenerSet's list", securityPolicy({ ...targeting(more), ...allowing(VPN) }), [], more],
  ["the Gateway's list above a ListenerSet", onGateway(allowing(VPN)), [], more],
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
    securityPolicy({ targetSelectors: [{ kind: 'Gateway', matchLabels }], ...allowing(VPN) }, { namespace: 'edge' }),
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

test("a route that only claims to have a policy gets none that switches off the Gateway's list", () => {
  const copy = route({ allow: 'office', annotations: { [MANAGED_KEYS]: 'gateway.envoyproxy.io/SecurityPolicy' } });
  const cluster = clusterWith([onGateway(allowing(VPN)), copy]);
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

  test("a Gateway's later list does not widen a route", () => {
    const cluster = clusterWith([privately()]);
    cluster.write(route());
    cluster.view.set(onGateway(allowing(VPN)));
    cluster.reconcile();
    expect(cluster.inspect(web)).toMatchObject({ state: 'unprotectable', addresses: OFFICE });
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
