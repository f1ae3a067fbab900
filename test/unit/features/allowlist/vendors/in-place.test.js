import { describe, expect, test } from 'vitest';
import { simulate } from '../../../../../src/render/simulate.ts';
import { ALLOW, manyAddresses, NOBODY, PRIVATE } from '../../../../support/allowlist.js';
import { configWith, plannerOf } from '../../../../support/config.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { ingress, ingressClass, providers } from '../../../../support/objects.js';
import { f5Policy, kongPlugin, middleware, NETWORK_SETS, networkPolicy } from '../../../../support/vendors.js';
import { networkSet, virtualServer } from '../../../../support/vendors.js';

const flagFor = (...entries) => ['--extra-fields', JSON.stringify(entries)];
const clusterWith = (objects, path = NETWORK_SETS.path) =>
  new MemoryCluster(objects, { flags: flagFor({ ...NETWORK_SETS, path }) });
const PRIVATE_SHOP = namespaceNamed('shop', { labels: PRIVATE, annotations: { [ALLOW]: 'office' } });
const bodyOf = (object) => ({ ...object, metadata: undefined });
const pods = { podSelector: { matchLabels: { app: 'front' } } };
const blocks = (list = []) => list.map((cidr) => ({ ipBlock: { cidr } }));

/** Each takes a request and the list that the object holds. */
const POLICIES = {
  Middleware: (allow, sourceRange) =>
    middleware({ allow, spec: { ipAllowList: { ipStrategy: { depth: 1 }, sourceRange } } }),
  'Middleware with the older field': (allow, sourceRange) =>
    middleware({ allow, spec: { ipWhiteList: { sourceRange } } }),
  MiddlewareTCP: (allow, sourceRange) =>
    middleware({ kind: 'MiddlewareTCP', allow, spec: sourceRange && { ipAllowList: { sourceRange } } }),
  NetworkPolicy: (allow, list) =>
    networkPolicy({
      allow,
      spec: {
        ingress: [
          { ports: [{ port: 80 }], from: blocks(list) },
          { from: [pods, ...blocks(list ?? [NOBODY])] },
          { ports: [{ port: 5432 }], from: [pods] },
        ],
      },
    }),
  'NetworkPolicy without a rule': (allow, list) =>
    networkPolicy({ allow, spec: list && { ingress: [{ from: blocks(list) }] } }),
  KongPlugin: (allow, list) =>
    kongPlugin({ allow, fields: { config: { status: 404, deny: ['10.0.0.1'], allow: list } } }),
  "F5's Policy": (allow, list) =>
    f5Policy({ allow, spec: { ingressClassName: 'f5', accessControl: list && { allow: list } } }),
  GlobalNetworkSet: (allow, nets) => networkSet({ allow, spec: nets && { nets } }),
};

describe.each(Object.entries(POLICIES))('a %s', (_, make) => {
  test('is filled, follows the providers, and keeps its list when the request goes', () => {
    const [cluster, policy] = [clusterWith([]), make('office, vpn')];
    const expectList = (...list) => expect(bodyOf(cluster.get(policy))).toEqual(bodyOf(make(undefined, list)));
    expect(cluster.write(policy)).toMatchObject({ refused: undefined, reasons: [] });
    expectList(OFFICE, VPN);
    expect(cluster.inspect(policy)).toMatchObject({ state: 'protected', addresses: `${OFFICE},${VPN}` });

    expect(cluster.write(providers({ office: OFFICE, vpn: VPN, _revoked: VPN })).reasons).toContain('ListsChanged');
    expect(cluster.inspect(policy).state).toBe('out-of-step');
    cluster.reconcile();
    expectList(OFFICE);
    cluster.provide({});
    expectList(NOBODY);

    expect(cluster.edit(policy, { [ALLOW]: undefined })).toMatchObject({ annotations: {}, reasons: ['ListKept'] });
    cluster.provide({ office: OFFICE });
    expectList(NOBODY);
  });

  test('is left alone by a private Namespace', () => {
    const [cluster, policy] = [clusterWith([PRIVATE_SHOP]), make()];
    expect(cluster.write(policy).object).toEqual(policy);
    expect(cluster.reconcile()).toEqual({ changes: [], reasons: [] });
    expect(cluster.inspect(policy)).toBeUndefined();
  });
});

test.each([
  [middleware, { spec: { basicAuth: { secret: 'users' } } }, 'spec.basicAuth cannot share a Middleware'],
  [middleware, { spec: { ipAllowList: {}, ipWhiteList: {} } }, 'spec.ipWhiteList cannot share'],
  [networkPolicy, { spec: { policyTypes: ['Egress'] } }, 'lacks Ingress'],
  [
    networkPolicy,
    { spec: { ingress: [{ from: [{ ipBlock: { cidr: OFFICE, except: ['198.51.100.7/32'] } }] }] } },
    'except',
  ],
  [networkPolicy, { spec: { ingress: [{ from: [pods] }] } }, 'names only pods or namespaces'],
  [kongPlugin, { fields: { plugin: 'key-auth' } }, 'takes no addresses'],
  [kongPlugin, { fields: { disabled: true } }, 'switches the list off'],
  [kongPlugin, { fields: { configFrom: { secretKeyRef: {} } } }, 'configFrom'],
  [kongPlugin, { fields: { configPatches: [{ path: '/allow/0' }] } }, 'configPatches'],
  [f5Policy, { spec: { accessControl: { deny: [VPN] } } }, 'spec.accessControl.deny cannot share'],
  [f5Policy, { spec: { jwt: {} } }, 'spec.jwt cannot share'],
  [networkSet, { spec: { nets: 'text' } }, 'is not a list of strings'],
  [networkSet, { spec: { nets: [{ cidr: VPN }] } }, 'is not a list of strings'],
])('%o with %j is refused, and is not written if it is stored', (make, options, message) => {
  const policy = make({ allow: 'office', ...options });
  expect(clusterWith([]).write(policy).refused).toContain(message);
  const cluster = clusterWith([policy]);
  expect(cluster.reconcile()).toEqual({ changes: [], reasons: ['CannotProtect'] });
  expect(cluster.inspect(policy).state).toBe('unprotectable');
});

test('applying a NetworkPolicy again takes the list out of a rule that names only pods', () => {
  const withRules = (open, database) =>
    networkPolicy({ allow: 'office', spec: { ingress: [{ from: open }, { from: [pods, ...database] }] } });
  const cluster = clusterWith([]);
  cluster.write(withRules([], blocks([OFFICE])));
  expect(cluster.write(withRules([], [])).object.spec).toEqual(withRules(blocks([OFFICE]), []).spec);
});

test('a NetworkPolicy is refused where a copy of the list in each rule would not fit', () => {
  const cluster = new MemoryCluster();
  cluster.provide({ many: manyAddresses(3000, 2) });
  const withRules = (count) =>
    cluster.write(networkPolicy({ allow: 'many', spec: { ingress: Array(count).fill({}) } })).refused;
  expect([withRules(1), withRules(10)]).toEqual([undefined, expect.stringContaining('ListTooLarge')]);
});

describe("a route that refers to the user's policy object", () => {
  const kong = ingressClass({ name: 'kong', controller: 'ingress-controllers.konghq.com/kong' });
  const kongIngress = (plugins) =>
    ingress({ namespace: 'shop', className: 'kong', annotations: { 'konghq.com/plugins': plugins } });
  const plugin = (name, fields) => kongPlugin({ name, fields: { config: { allow: [VPN] }, ...fields } });
  const policies = [
    kong,
    plugin('vpn'),
    plugin('second'),
    plugin('off', { disabled: true }),
    plugin('tls', { protocols: ['https'] }),
    plugin('login', { plugin: 'key-auth' }),
    f5Policy({ name: 'vpn', spec: { accessControl: { allow: [VPN] } } }),
    f5Policy({ name: 'office', namespace: 'edge', spec: { accessControl: { allow: [OFFICE] } } }),
    f5Policy({ name: 'deny', spec: { accessControl: { deny: [OFFICE] } } }),
    f5Policy({ name: 'login', spec: { jwt: {} } }),
  ];
  const [vpn, office] = [{ name: 'vpn' }, { name: 'office', namespace: 'edge' }];
  const server = (spec) => virtualServer({ spec });

  test.each([
    [kongIngress('login, vpn'), VPN],
    [server({ policies: [vpn], routes: [{ policies: [{ name: 'login' }] }] }), VPN],
    [server({ policies: [office, vpn] }), `${OFFICE},${VPN}`],
    [server({ policies: [office], routes: [{ policies: [vpn] }] }), VPN],
  ])('is protected, and is accepted in a private Namespace (%#)', (route, addresses) => {
    expect(new MemoryCluster([...policies, route]).inspect(route)).toMatchObject({ state: 'protected', addresses });
    expect(new MemoryCluster([...policies, PRIVATE_SHOP]).write(route)).toMatchObject({
      object: route,
      refused: undefined,
      reasons: [],
    });
  });

  test.each([
    ...['missing', 'off', 'tls', 'login', 'vpn, second'].map(kongIngress),
    server({ policies: [vpn], routes: [{ policies: [{ name: 'deny' }] }] }),
    server({ policies: [vpn], routes: [{ route: 'team/blog' }] }),
    server({ routes: [{ policies: [vpn] }, {}] }),
  ])('is not protected where that may not hold (%#)', (route) => {
    expect(new MemoryCluster([...policies, PRIVATE_SHOP, route]).inspect(route).state).toMatch(/public|unprotectable/);
  });

  test("a request on Kong's Ingress is refused, and names the way out", () => {
    const route = ingress({ namespace: 'shop', className: 'kong', annotations: { [ALLOW]: 'office' } });
    expect(new MemoryCluster(policies).write(route).refused).toContain('Kong takes its list from a KongPlugin');
  });
});

describe('--extra-fields', () => {
  test.each([
    ['/spec/a~1b/c~0d,e.f', {}, { 'a/b': { 'c~d,e.f': [OFFICE] } }],
    ['/spec/rules/1/from', { rules: [{}, { port: 1 }] }, { rules: [{}, { port: 1, from: [OFFICE] }] }],
    ['/spec/constructor/nets', {}, { constructor: { nets: [OFFICE] } }],
  ])('%s is filled', (path, spec, expected) => {
    const cluster = clusterWith([], path);
    const { object } = cluster.write(networkSet({ allow: 'office', spec }));
    expect(JSON.stringify(object.spec)).toBe(JSON.stringify(expected));
    expect(cluster.edit(object, { [ALLOW]: undefined }).reasons).toEqual(['ListKept']);
  });

  test.each([
    ['/spec/rules/0/from', {}],
    ['/spec/rules/1/from', { rules: [{}] }],
    ['/spec/rules/-', { rules: [] }],
    ['/spec/rules/length', { rules: [] }],
  ])('%s adds no item to %j', (path, spec) => {
    expect(clusterWith([], path).write(networkSet({ allow: 'office', spec })).refused).toContain('CannotProtect');
  });

  test.each([
    ['{', /JSON list/],
    ['{}', /JSON list/],
    [[{ ...NETWORK_SETS, scope: 'Cluster' }], /just these keys/],
    [[{ ...NETWORK_SETS, plural: undefined }], /no valid plural/],
    [[{ ...NETWORK_SETS, plural: '*' }], /no valid plural/],
    [[{ ...NETWORK_SETS, group: '' }], /no valid group/],
    ...['spec.nets', '', '/spec//nets', '/spec/~2', '/metadata/finalizers', '/status/nets', '/spec/__proto__/nets'].map(
      (path) => [[{ ...NETWORK_SETS, path }], /no valid path/],
    ),
    [[NETWORK_SETS, NETWORK_SETS], /Entry 2 .* earlier entry/],
    [[{ ...NETWORK_SETS, group: 'traefik.io', kind: 'Middleware' }], /knows by itself/],
  ])('%j is wrong usage', (value, message) => {
    expect(() => configWith('--extra-fields', typeof value === 'string' ? value : JSON.stringify(value))).toThrow(
      message,
    );
  });

  test('render fills the kind, gives it no namespace, and refuses the request without the flag', () => {
    const inputs = [networkSet({ allow: 'office' }), providers({ office: OFFICE })];
    const [{ metadata, spec }] = simulate(inputs, plannerOf(configWith(...flagFor(NETWORK_SETS)))).objects;
    expect([metadata.namespace, spec]).toEqual([undefined, { nets: [OFFICE] }]);
    expect(simulate(inputs, plannerOf(configWith())).findings).toMatchObject([{ refused: true }]);
  });
});
