import { describe, expect, test } from 'vitest';
import { whyNotExact } from '../../../../../src/adopt/rehearse.ts';
import { withAnnotations } from '../../../../../src/core/metadata.ts';
import { readEntry } from '../../../../../src/features/allowlist/index.ts';
import {
  ALLOW,
  asking,
  EVERYONE,
  gateway,
  httpRoute,
  loadBalancer,
  NOBODY,
  PRIVATE,
  TRAEFIK,
} from '../../../../support/allowlist.js';
import { auditRows } from '../../../../support/audit-rows.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { ingress, ingressClass, providers, service } from '../../../../support/objects.js';
import { httpProxy, ingressRoute, ingressRouteTcp, middleware } from '../../../../support/vendors.js';

const VIA = 'kube-usher.io/via';
const [CDN, OTHER] = ['100.64.0.0/24', '100.65.0.0/24'];
const PROVIDERS = { office: OFFICE, vpn: VPN, cdn: CDN, other: OTHER };
const namespace = 'shop';

const home = (annotations, labels) => namespaceNamed(namespace, { annotations, labels });
const limited = (annotations) =>
  home({ [ALLOW]: 'office', 'kube-usher.io/allow-at-most': 'office', ...annotations }, PRIVATE);
const traefikClass = (annotations) =>
  withAnnotations(ingressClass({ name: 'traefik', controller: 'traefik.io/ingress-controller' }), annotations);
const web = (annotations, rest) => asking('office', { namespace, className: 'traefik', annotations, ...rest });

function clusterWith(...objects) {
  const backend = service({ name: 'web', namespace });
  return new MemoryCluster([providers(PROVIDERS), home(), backend, ...objects]);
}

/** What Traefik would check for the one route: the connection's address, and the forwarded one. */
function checks(cluster) {
  const byName = new Map(cluster.middlewares().map((each) => [each.metadata.name, each.spec]));
  const [, main] = [...byName].find(([name]) => /-[0-9a-f]{10}$/.test(name));
  const specs = main.chain?.middlewares.map(({ name }) => byName.get(name)) ?? [main];
  return Object.fromEntries(
    specs.map(({ ipAllowList: { sourceRange, ipStrategy } }) => [
      ipStrategy?.depth === 1 ? 'forwarded' : 'connection',
      sourceRange.join(),
    ]),
  );
}

function rowOf(cluster, name, ip) {
  const rows = auditRows(cluster.view.all(), cluster.context, readEntry(ip).cidrs[0]);
  return rows.find((row) => row.name === name && row.kind !== 'Middleware');
}

describe('the nearest wins', () => {
  test.for([
    ['the route', { own: 'cdn', home: 'other', class: 'other' }, { connection: CDN, forwarded: OFFICE }],
    ['its Namespace', { home: 'cdn', class: 'other' }, { connection: CDN, forwarded: OFFICE }],
    ['its class', { class: 'cdn' }, { connection: CDN, forwarded: OFFICE }],
    ['none on the route', { own: 'none', class: 'cdn' }, { connection: OFFICE }],
    ['none on its Namespace', { home: 'none', class: 'cdn' }, { connection: OFFICE }],
  ])('%s', ([, via, expected]) => {
    const cluster = clusterWith(home({ ...(via.home && { [VIA]: via.home }) }), traefikClass({ [VIA]: via.class }));
    expect(cluster.write(web(via.own && { [VIA]: via.own }))).toMatchObject({ refused: undefined, reasons: [] });
    expect(checks(cluster)).toEqual(expected);
    cluster.reconcile();
    expect(checks(cluster)).toEqual(expected);
    expect(cluster.inspect(web())).toMatchObject({ state: 'protected', addresses: OFFICE });
  });

  test("a route takes its Gateway's, and is refused where two Gateways disagree", () => {
    const [gatewayClass, plain] = gateway({ namespace });
    const behind = { ...plain, metadata: { name: 'behind', namespace, annotations: { [VIA]: 'cdn' } } };
    const cluster = clusterWith(gatewayClass, plain, behind);
    const on = (...names) =>
      httpRoute({
        namespace,
        annotations: { [ALLOW]: 'office' },
        spec: { parentRefs: names.map((name) => ({ name })) },
      });
    expect(cluster.write(on('behind', 'traefik')).refused).toContain('write a route for each Gateway');
    expect(cluster.write(on('behind')).refused).toBeUndefined();
    expect(checks(cluster)).toEqual({ connection: CDN, forwarded: OFFICE });
  });

  test('one that is inherited leaves other proxies, TCP and routes without a list as they are', () => {
    const cluster = clusterWith(home({ [VIA]: 'cdn' }));
    const annotations = { [ALLOW]: 'office' };
    for (const object of [
      web(undefined, { className: 'nginx', host: 'a.test' }),
      loadBalancer({ name: 'db', namespace, annotations }),
      ingressRouteTcp({ namespace, annotations }),
      ingress({ name: 'open', namespace, className: 'traefik', host: 'b.test' }),
    ])
      expect(cluster.write(object).refused).toBeUndefined();
    expect(cluster.middlewares()).toEqual([]);
  });
});

test('names are cluster-wide, and _revoked cuts clients and not proxies', () => {
  const cluster = clusterWith(providers({ cdn: OTHER }, namespace));
  cluster.write(web({ [VIA]: 'cdn' }));
  cluster.provide({ ...PROVIDERS, _revoked: '198.51.100.128/25, 100.64.0.1' });
  expect(checks(cluster)).toEqual({ connection: CDN, forwarded: '198.51.100.0/25' });
});

test('each path has the proxies before its own list', () => {
  const cluster = clusterWith();
  const annotations = { [ALLOW]: 'office', 'kube-usher.io/allow-paths': '/hooks: vpn', [VIA]: 'cdn' };
  const hooks = { match: 'Host(`shop.test`) && (Path(`/hooks`) || PathPrefix(`/hooks/`))' };
  expect(cluster.write(ingressRoute({ namespace, annotations, routes: [{}, hooks] })).refused).toBeUndefined();
  cluster.reconcile();
  const { paths } = auditRows(cluster.view.all(), cluster.context).find(({ kind }) => kind === 'IngressRoute');
  expect(paths.map(({ path, addresses, via }) => [path, ...addresses, ...via])).toEqual([
    ['/', OFFICE, CDN],
    ['/hooks', VPN, CDN],
    ['/hooks/', VPN, CDN],
  ]);
});

describe('refusals', () => {
  test.for([
    ['ingress-nginx', web({ [VIA]: 'cdn' }, { className: 'nginx' }), 'use-forwarded-headers'],
    [
      'a LoadBalancer',
      loadBalancer({ namespace, annotations: { [ALLOW]: 'office', [VIA]: 'cdn' } }),
      'would be ignored',
    ],
    ['Contour', httpProxy({ namespace, annotations: { [ALLOW]: 'office', [VIA]: 'cdn' } }), 'network.num-trusted-hops'],
    ['TCP', ingressRouteTcp({ namespace, annotations: { [ALLOW]: 'office', [VIA]: 'cdn' } }), 'would be ignored'],
    ['no list', ingress({ namespace, className: 'traefik', annotations: { [VIA]: 'cdn' } }), 'needs a list'],
    ['an empty value', web({ [VIA]: ' ' }), 'or write none'],
    ['everyone', web({ [VIA]: '0.0.0.0/0' }), 'claim any address'],
    ['a bad range', web({ [VIA]: '100.64.0.0/33' }), 'InvalidRange'],
    ['a near miss', web({ 'kube-usher.io/vai': 'cdn' }), 'did you mean the annotation kube-usher.io/via'],
    [
      'a ListenerSet',
      {
        ...gateway({ namespace })[1],
        kind: 'ListenerSet',
        metadata: { name: 'more', namespace, annotations: { [VIA]: 'cdn' } },
      },
      'the kind "ListenerSet"',
    ],
    ['a GatewayClass', withAnnotations(gateway({ namespace })[0], { [VIA]: 'cdn' }), 'the kind "GatewayClass"'],
    ['a Namespace', home({ [VIA]: EVERYONE }), 'claim any address'],
    ['an edit to an unknown name', traefikClass({ [VIA]: 'cnd' }), 'UnknownProvider'],
    ['a class', traefikClass({ [VIA]: '' }), 'is empty'],
    [
      "another proxy's class",
      withAnnotations(ingressClass({ name: 'nginx', controller: 'k8s.io/ingress-nginx' }), { [VIA]: 'cdn' }),
      'proxy-real-ip-cidr',
    ],
  ])('%s', ([, object, expected]) => expect(clusterWith().write(object).refused).toContain(expected));
});

test('a mistake in the proxies keeps those that are stored, and an unknown name admits no connection', () => {
  const cluster = clusterWith();
  cluster.write(web({ [VIA]: 'cdn' }));
  cluster.provide({ ...PROVIDERS, cdn: '0.0.0.0/0' });
  expect(checks(cluster).connection).toBe(CDN);
  expect(cluster.provide({ office: OFFICE }).reasons).toContain('UnknownProvider');
  expect(checks(cluster)).toEqual({ connection: NOBODY, forwarded: OFFICE });
});

test('under a limit a route has no say, and the limit holds for the client', () => {
  const cluster = clusterWith(limited({ [VIA]: 'cdn' }));
  for (const value of ['other', 'none'])
    expect(cluster.write(web({ [VIA]: value })).refused).toContain('allow-at-most');
  cluster.view.set(web({ [VIA]: 'other', [ALLOW]: 'office, vpn' }));
  cluster.reconcile();
  expect(checks(cluster)).toEqual({ connection: CDN, forwarded: OFFICE });
});

test('a preview of a new limit names the routes that lose their own proxies', () => {
  const cluster = clusterWith();
  cluster.write(web({ [VIA]: 'cdn' }));
  expect(cluster.write(limited()).said).toContain('Ingress shop/web; clients then connect directly');
});

test('a Gateway under a limit has no say either', () => {
  const [gatewayClass, own] = gateway({ namespace });
  const cluster = clusterWith(limited(), gatewayClass, own);
  expect(cluster.edit(own, { [VIA]: 'other' }).refused).toContain('cannot be set here');
  cluster.view.set(withAnnotations(own, { [VIA]: 'other' }));
  expect(cluster.write(httpRoute({ namespace })).refused).toBeUndefined();
  expect(checks(cluster)).toEqual({ connection: OFFICE });
});

test('proxies that have no address are reported', () => {
  expect(clusterWith().write(web({ [VIA]: '# cdn' })).said).toContain('nobody may connect');
});

test.for([
  ['none', 'cdn'],
  ['cdn', 'none'],
  ['other', 'cdn'],
])('what a rejected write prepared for %s serves no route with %s', ([rejected, via]) => {
  const cluster = clusterWith();
  cluster.write(web({ [VIA]: rejected }));
  cluster.view.delete(web());
  expect(cluster.write(web({ [VIA]: via })).refused).toMatch(/^TryAgain: .* left from a write that was not stored/);
  cluster.pass();
  cluster.now += 120_000;
  cluster.reconcile();
  expect(cluster.write(web({ [VIA]: via })).refused).toBeUndefined();
  expect(checks(cluster).connection).toBe(via === 'cdn' ? CDN : OFFICE);
});

describe('switching', () => {
  const [DIRECT, BEHIND] = [{ connection: OFFICE }, { connection: CDN, forwarded: OFFICE }];

  test('admission changes nothing, and each write of the reconciler leaves the old checks or the new', () => {
    const cluster = clusterWith();
    cluster.write(web());
    cluster.reconcile();
    for (const [via, from, to, host] of [
      ['cdn', DIRECT, BEHIND, 'a.test'],
      [undefined, BEHIND, DIRECT, 'b.test'],
    ]) {
      const { spec } = web(undefined, { host });
      expect(cluster.edit(web(), { [VIA]: via }, spec).refused).toBeUndefined();
      expect(checks(cluster)).toEqual(from);
      while (cluster.pass(() => expect([from, to]).toContainEqual(checks(cluster))).changes.length > 0);
      expect(checks(cluster)).toEqual(to);
    }
    expect(cluster.middlewares()).toHaveLength(1);
  });

  test("the chain never refers to a tenant's Middleware", () => {
    const cluster = clusterWith(limited());
    cluster.write(web());
    cluster.reconcile();
    const [{ metadata }] = cluster.middlewares();
    const spec = { ipAllowList: { sourceRange: ['0.0.0.0/0'] } };
    cluster.view.set(middleware({ name: `${metadata.name}-clients`, namespace, spec }));
    cluster.view.set(limited({ [VIA]: 'cdn' }));
    expect(cluster.reconcile().reasons).toContain('CannotProtect');
    expect(checks(cluster)).toEqual(DIRECT);
    cluster.provide({ ...PROVIDERS, _revoked: '198.51.100.128/25' });
    expect(checks(cluster)).toEqual({ connection: '198.51.100.0/25' });
  });

  test('a preview names the routes whose proxies change', () => {
    const cluster = clusterWith();
    cluster.write(web());
    expect(cluster.write(traefikClass({ [VIA]: 'cdn' })).said).toBe(
      `this edit changes which proxies may connect to 1 object: Ingress shop/web; shuts out all but ${CDN}`,
    );
    expect(cluster.write(providers({ ...PROVIDERS, cdn: EVERYONE })).said).toMatch(
      /^[^\n]*"cdn" would let anyone claim any address[^\n]*$/,
    );
    cluster.provide(PROVIDERS);
    expect(cluster.write(providers({ ...PROVIDERS, cdn: OTHER })).said).toContain(`adds ${OTHER}; removes ${CDN}`);
    expect(cluster.write(home({ [VIA]: 'none' })).said).toContain('clients then connect directly');
  });
});

describe('audit', () => {
  test('speaks of clients, and calls a list that admits the proxies themselves public', () => {
    const cluster = clusterWith();
    cluster.write(web({ [VIA]: 'cdn' }));
    cluster.write(web({ [ALLOW]: 'cdn, office' }, { name: 'both', host: 'both.test' }));
    cluster.reconcile();
    expect(rowOf(cluster, 'web', '198.51.100.7')).toMatchObject({
      state: 'protected',
      notes: [`via ${CDN}`],
      admits: true,
      why: expect.stringContaining(`if it comes through ${CDN}`),
    });
    expect(rowOf(cluster, 'web', '100.64.0.7').admits).toBe(false);
    expect(rowOf(cluster, 'both', '192.0.2.7')).toMatchObject({ state: 'public', admits: true });
  });

  test('names each route that makes it take addresses for proxies', () => {
    const cluster = clusterWith();
    cluster.write(web({ [VIA]: 'cdn' }));
    cluster.write(web({ [VIA]: 'office' }, { name: 'mistake', host: 'mistake.test' }));
    cluster.write(web({ [ALLOW]: 'cdn, office' }, { name: 'both', host: 'both.test' }));
    cluster.reconcile();
    const [note] = rowOf(cluster, 'both', '192.0.2.7').notes;
    expect(note).toContain(`${CDN} of Ingress ${namespace}/web`);
    expect(note).toContain(`${OFFICE} of Ingress ${namespace}/mistake`);
  });

  test("knows that a limit shuts the proxies of the user's own Middlewares out", () => {
    const list = (name, ipAllowList) => middleware({ name, namespace: 'edge', spec: { ipAllowList } });
    const cluster = clusterWith(
      limited(),
      list('from-cdn', { sourceRange: [CDN] }),
      list('from-office', { sourceRange: [OFFICE], ipStrategy: { depth: 1 } }),
    );
    const annotations = { [TRAEFIK]: 'edge-from-cdn@kubernetescrd,edge-from-office@kubernetescrd' };
    cluster.write(ingress({ namespace, className: 'traefik', annotations }));
    cluster.reconcile();
    expect(rowOf(cluster, 'web', '198.51.100.7').admits).toBe(false);
  });
});

test('a hand-written list is not adopted where the request would send its clients through proxies', () => {
  const annotations = { [TRAEFIK]: 'shop-mine@kubernetescrd' };
  const object = ingress({ namespace, className: 'traefik', annotations });
  const mine = middleware({ name: 'mine', namespace, spec: { ipAllowList: { sourceRange: [OFFICE] } } });
  const whyNot = (...more) => {
    const cluster = clusterWith(object, mine, ...more);
    return whyNotExact(
      { object, list: cluster.inspect(object).enforced },
      'office',
      cluster.planner.features,
      cluster.context,
    );
  };
  expect(whyNot()).not.toContain('come through');
  expect(whyNot(home({ [VIA]: 'cdn' }))).toContain('come through the proxies');
});

test('a generated route takes the proxies of its Service, or is not made', () => {
  const exposed = (route) => {
    const annotations = {
      [ALLOW]: EVERYONE,
      [VIA]: 'cdn',
      'kube-usher.io/route': route,
      'kube-usher.io/host': 'a.test',
    };
    const classes = route === 'ingress' ? { 'kube-usher.io/ingress-class': 'traefik' } : {};
    const cluster = new MemoryCluster([providers(PROVIDERS), home()], { flags: ['--features', 'allowlist,routes'] });
    const { said } = cluster.write(service({ namespace, annotations: { ...annotations, ...classes } }));
    cluster.pass();
    return { cluster, said };
  };
  expect(checks(exposed('ingress').cluster)).toEqual({ connection: CDN, forwarded: '0.0.0.0/0,::/0' });
  expect(exposed('emissary').said).toContain('so none is made');
});

describe('a generated route that is stored', () => {
  const source = service({
    namespace,
    annotations: {
      [ALLOW]: 'office',
      [VIA]: 'cdn',
      'kube-usher.io/route': 'ingress',
      'kube-usher.io/host': 'a.test',
      'kube-usher.io/ingress-class': 'traefik',
    },
  });
  function routed() {
    const cluster = new MemoryCluster([providers(PROVIDERS), home()], { flags: ['--features', 'allowlist,routes'] });
    cluster.write(source);
    cluster.pass();
    cluster.pass();
    return cluster;
  }

  test.for(['', '0.0.0.0/0', '100.64.0.0/33', 'cnd'])('is spared the value %j on its Service', (via) => {
    expect(routed().edit(source, { [VIA]: via }).refused).toContain(VIA);
  });

  test.for([
    ['a mistake in the provider', providers({ ...PROVIDERS, cdn: EVERYONE }), CDN],
    ['a new limit', limited({ [VIA]: 'other' }), OTHER],
  ])('outlasts %s', ([, edited, connection]) => {
    const cluster = routed();
    cluster.view.set(edited);
    expect(cluster.reconcile().changes.filter(({ action }) => action === 'delete')).toEqual([]);
    expect(checks(cluster)).toEqual({ connection, forwarded: OFFICE });
  });
});
