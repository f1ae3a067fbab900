// `allow-paths` on Envoy Gateway and Istio. Neither runs here, so `reaches` follows their rules for matching.
import { describe, expect, test } from 'vitest';
import { withAnnotations } from '../../../../../src/core/metadata.ts';
import { inWriteOrder, isUnblocked } from '../../../../../src/core/write-order.ts';
import { contestedPathsOf, inspect, routesAnswering, withPaths } from '../../../../../src/features/allowlist/index.ts';
import { AuthorizationPolicy, SecurityPolicy } from '../../../../../src/kinds/index.ts';
import { ALLOW, PRIVATE } from '../../../../support/allowlist.js';
import { allowing, ENVOY, envoyAdmits, gatewayClass, gatewayNamed, istioDenies } from '../../../../support/gateways.js';
import { istioGateway, LOGIN, routeOn, ruleAt, securityPolicy, targeting } from '../../../../support/gateways.js';
import { virtualService } from '../../../../support/gateways.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN, settle } from '../../../../support/memory-cluster.js';
import { routed } from '../../../../support/routing.js';

const PATHS = 'kube-usher.io/allow-paths';
const [HOST, STRANGER, ALL] = ['shop.example.com', '192.0.2.1/32', '0.0.0.0/0, ::/0'];
const CLIENTS = { office: OFFICE, vpn: VPN, stranger: STRANGER };
const [envoy, istio] = [gatewayNamed('envoy'), gatewayNamed('istio')];
const given = [gatewayClass('envoy', ENVOY), envoy, istio, istioGateway()];

const asks = (allow, lines) => ({ allow, annotations: lines && { [PATHS]: lines.join('\n') } });
const serviceFor = (path) => path.slice(1).replaceAll('/', '-') || 'web';
const httpRouteOn =
  (gateway) =>
  (request, paths, hostnames = [HOST]) =>
    routeOn(gateway, { ...request, spec: { hostnames, rules: paths.map((path) => ruleAt(path, serviceFor(path))) } });
const to = (uri, host, more) => ({ match: [{ uri, ...more }], route: [{ destination: { host } }] });
const service = (request, paths, hosts = [HOST]) =>
  virtualService({ ...request, spec: { hosts, http: paths.map((prefix) => to({ prefix }, serviceFor(prefix))) } });
const [onEnvoy, onIstio] = [httpRouteOn(envoy), httpRouteOn(istio)];

const policiesIn = (cluster) => [SecurityPolicy, AuthorizationPolicy].flatMap((kind) => cluster.view.select(kind, {}));

/** The clients that get in at the path. */
function reaches(cluster, route, path, host = HOST) {
  const stored = cluster.get(route);
  const policies = policiesIn(cluster);
  const admits = (from) =>
    stored.spec.parentRefs?.[0].name === 'envoy'
      ? envoyAdmits(policies, stored, { path, from })
      : !istioDenies(policies, { host, path, from });
  return Object.keys(CLIENTS)
    .filter((name) => admits(CLIENTS[name]))
    .join(' ');
}

const clusterWith = (...objects) => settle(new MemoryCluster(given), ...objects);

function audit(cluster, route) {
  const [stored, { context }] = [cluster.get(route), cluster];
  const whole = inspect(stored, context);
  const { state, paths } = withPaths(whole, contestedPathsOf(stored, whole, context), context);
  return {
    state,
    ...Object.fromEntries(
      paths.map((each) => [each.rule.path, each.state === 'public' ? 'public' : each.enforced?.text]),
    ),
  };
}

const EVERYBODY = 'office vpn stranger';
const RULES = ['/hooks/test', '/hooks', '/status', '/'];
const usual = asks('office', ['/hooks: vpn', `/status: ${ALL}`]);

describe.each([
  ["Envoy Gateway's HTTPRoute", onEnvoy],
  ["Istio's HTTPRoute", onIstio],
  ["Istio's VirtualService", service],
])('%s', (_, route) => {
  const web = route(usual, RULES);
  const at = (cluster, ...paths) => paths.map((path) => reaches(cluster, web, path));

  test('has the list of each path when it is stored, and is not written to', () => {
    const cluster = new MemoryCluster(given);
    expect(cluster.write(web)).toMatchObject({ object: web, reasons: [], refused: undefined });
    const expected = ['office', 'vpn', 'vpn', EVERYBODY, EVERYBODY];
    expect(at(cluster, '/', '/hooks', '/hooks/test/1', '/status', '/status/')).toEqual(expected);
    expect(cluster.reconcile().reasons).toEqual([]);
    expect(cluster.get(web)).toEqual(web);
    expect(audit(cluster, web)).toEqual({
      state: 'partial',
      '/': OFFICE,
      '/hooks': VPN,
      '/hooks/test': VPN,
      '/status': 'public',
    });
  });

  test('answers a URL with the list of its longest prefix alone', () => {
    const { context } = clusterWith(web);
    const listsAt = (path) => [
      ...new Set(routesAnswering({ host: HOST, path }, context).map(({ admits }) => admits.text)),
    ];
    expect(['/hooks/1', '/other'].map(listsAt)).toEqual([[VPN], [OFFICE]]);
  });

  test('opens a path in no other spelling', () => {
    const odd = ['//status', '/Status', '/status;x', '/status%2Fx', '/statusx', '/x/status', '//hooks', '/HOOKS'];
    expect(at(clusterWith(web), ...odd)).toEqual(odd.map(() => 'office'));
  });

  test('follows _revoked at each path that is not public', () => {
    const cluster = clusterWith(web);
    cluster.provide({ office: OFFICE, vpn: VPN, _revoked: VPN });
    expect(at(cluster, '/', '/hooks', '/status')).toEqual(['office', '', EVERYBODY]);
  });

  test("gives the other paths its Namespace's list, and every path its limit", () => {
    const annotations = { [ALLOW]: 'office', 'kube-usher.io/allow-at-most': 'office, vpn' };
    const cluster = new MemoryCluster([...given, namespaceNamed('shop', { labels: PRIVATE, annotations })]);
    settle(cluster, route({ ...usual, allow: undefined }, RULES));
    expect(at(cluster, '/', '/hooks', '/status')).toEqual(['office', 'vpn', 'office vpn']);
  });

  test('gives a new host the list of each path before it is stored', () => {
    const cluster = clusterWith(web);
    expect(cluster.write(route(usual, RULES, [HOST, 'new.test'])).refused).toBeUndefined();
    const paths = ['/', '/hooks', '/status'];
    expect(paths.map((path) => reaches(cluster, web, path, 'new.test'))).toEqual(['office', 'vpn', EVERYBODY]);
  });

  test('leaves no policy behind', () => {
    const cluster = clusterWith(web, route(asks('office'), RULES));
    expect(policiesIn(cluster)).toHaveLength(1);
    settle(cluster, web).view.delete(web);
    cluster.reconcile();
    expect(policiesIn(cluster)).toEqual([]);
  });

  const VERSIONS = [
    [asks(), RULES],
    [asks('office'), ['/']],
    [usual, ['/status', '/hooks', '/'], [HOST, 'new.test']],
    [asks(undefined, ['/hooks: office']), RULES],
    [asks('vpn', ['/hooks: office', `/hooks/test: ${ALL}`]), RULES],
  ];
  const expected = ([{ allow = ALL, annotations }], path) => {
    const lines = (annotations?.[PATHS].split('\n') ?? []).map((line) => line.split(': '));
    const [, list = allow] = lines.findLast(([prefix]) => path.startsWith(prefix)) ?? [];
    return list === ALL ? EVERYBODY : list.replace(',', '');
  };
  const edits = VERSIONS.flatMap((from, i) => VERSIONS.flatMap((next, j) => (i === j ? [] : [[i, j, from, next]])));

  test.each(edits)('from version %i to %i lets nobody new in, whichever write fails', (_i, _j, from, next) => {
    const [before, after] = [route(...from), route(...next)];
    const cluster = clusterWith(before);
    const { refused } = cluster.write(after);
    const written = cluster.get(after);
    cluster.view.set(before);
    expect(at(cluster, ...RULES), 'a rejected write').toEqual(RULES.map((path) => expected(from, path)));
    if (refused) {
      expect(refused).toContain('take two steps');
      return expect(after.spec, 'a new request alone is never refused').not.toEqual(before.spec);
    }

    cluster.view.set(written);
    const expectNobodyNew = () => {
      for (const path of RULES) {
        const allowed = `${expected(from, path)} ${expected(next, path)}`;
        expect(
          reaches(cluster, web, path)
            .split(' ')
            .filter((name) => !allowed.includes(name)),
          path,
        ).toEqual([]);
      }
    };
    expectNobodyNew();
    const controller = cluster.planner.features.controllers.find((each) => each.subjectOf(web));
    const changes = inWriteOrder(controller.plan(controller.subjectOf(web), cluster.context).changes);
    for (const failing of changes) {
      const done = new Set();
      for (const change of changes) {
        if (change === failing || !isUnblocked(change, done)) continue;
        done.add(change);
        if (change.after) cluster.view.set(change.after);
        else cluster.view.delete(change.before);
        expectNobodyNew();
      }
      for (const change of done)
        if (change.before) cluster.view.set(change.before);
        else cluster.view.delete(change.after);
    }
    cluster.now += 60_000;
    cluster.reconcile();
    cluster.now += 60_000;
    cluster.reconcile();
    expect(at(cluster, ...RULES)).toEqual(RULES.map((path) => expected(next, path)));
  });
});

describe('on Envoy Gateway', () => {
  const web = onEnvoy(usual, RULES);
  const withRules = (request, ...rules) => routeOn(envoy, { ...request, spec: { rules } });
  const [hooks, rest] = [ruleAt('/hooks'), ruleAt('/')];
  const hooksOnly = asks('office', ['/hooks: vpn']);
  const withStatus = (cluster, isFor, condition) => {
    const policy = policiesIn(cluster).find(({ spec }) => spec.targetRefs[0].sectionName === isFor);
    cluster.view.set({ ...policy, status: { ancestors: [{ conditions: [condition] }] } });
  };

  test.each([
    ['no rule', [rest], 'would need two lists'],
    ['a rule without a name', [{ ...hooks, name: undefined }, rest], 'set spec.rules[0].name'],
    ['a rule whose name another has', [hooks, { ...rest, name: hooks.name }], 'set spec.rules[0].name'],
    ['a rule for other paths too', [{ ...hooks, matches: [...hooks.matches, ...rest.matches] }], 'split it'],
  ])('a path with %s is refused, and gets the clients of all lists if it is stored', (_, rules, message) => {
    const cluster = clusterWith(web);
    const mistaken = withRules(asks('office, vpn', ['/hooks: vpn']), ...rules);
    expect(cluster.write(mistaken).refused).toContain(message);
    cluster.view.set(mistaken);
    expect(cluster.reconcile().reasons).toEqual(['CannotProtect']);
    expect(['/', '/hooks'].map((path) => reaches(cluster, web, path))).toEqual(['vpn', 'vpn']);
  });

  test('paths are refused before 1.5', () => {
    const spec = { 'x-kubernetes-validations': [{ rule: 'self.targetRefs.all(ref, !has(ref.sectionName))' }] };
    const crd = {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: 'securitypolicies.gateway.envoyproxy.io' },
      spec: { versions: [{ name: 'v1alpha1', schema: { openAPIV3Schema: { properties: { spec } } } }] },
    };
    expect(new MemoryCluster([...given, crd]).write(web).refused).toContain('before 1.5');
  });

  test('a generated route names its rules, and is never stored without their lists', () => {
    const cluster = new MemoryCluster(given, { flags: ['--features', 'allowlist,routes'] });
    const seen = new Set();
    for (const lines of ['/hooks: vpn', '/admin: vpn']) {
      const settings = { route: 'httproute', gateway: 'edge/envoy', host: HOST, allow: 'office', 'allow-paths': lines };
      cluster.write(routed(settings, { namespace: 'shop', uid: '1' }));
      for (let pass = 0; pass < 4; pass++)
        cluster.pass(() => {
          if (cluster.get(web)) seen.add(['/', '/hooks', '/admin'].map((path) => reaches(cluster, web, path)).join());
        });
    }
    expect([...seen]).toEqual(['office,vpn,office', 'office,office,vpn']);
  });

  test('a renamed rule has its list before it is stored', () => {
    const cluster = clusterWith(withRules(hooksOnly, hooks, rest));
    expect(cluster.write(withRules(hooksOnly, { ...hooks, name: 'other' }, rest)).refused).toBeUndefined();
    expect(reaches(cluster, web, '/hooks')).toBe('vpn');
  });

  test('a rule cannot take its list along to another path', () => {
    const cluster = clusterWith(withRules(hooksOnly, hooks, rest));
    const moved = withRules(asks('office'), { ...ruleAt('/admin'), name: hooks.name }, rest);
    expect(cluster.write(moved).refused).toContain('take two steps');
  });

  test('what a rejected write prepared for a rule opens no later rule of that name', () => {
    const closed = withRules(asks('office'), rest);
    const cluster = clusterWith(closed);
    cluster.write(withRules(asks('office', [`/hooks: ${ALL}`]), hooks, rest));
    cluster.view.set(closed);
    const later = withRules(asks('office'), hooks, rest);
    expect(cluster.write(later).refused).toMatch(/^TryAgain: .* is left from a write/);
    for (let round = 0; round < 2; round++) {
      cluster.reconcile();
      cluster.now += 40_000;
    }
    expect([cluster.write(later).refused, reaches(cluster, web, '/hooks')]).toEqual([undefined, 'office']);
  });

  test("a public path stays under its Gateway's list and login", () => {
    const above = securityPolicy({ ...targeting(envoy), ...allowing(OFFICE, VPN), ...LOGIN }, { namespace: 'edge' });
    const cluster = settle(new MemoryCluster([...given, above]), web);
    expect(reaches(cluster, web, '/status')).toBe('office vpn');
    expect(cluster.view.select(SecurityPolicy, { namespace: 'shop' }).map(({ spec }) => spec.mergeType)).toEqual(
      Array(4).fill('StrategicMerge'),
    );
  });

  test("a policy of the user's is refused beside a path's, also where the rest is public", () => {
    const cluster = clusterWith(withRules(asks(undefined, ['/hooks: vpn']), hooks, rest));
    expect(cluster.write(securityPolicy({ ...targeting(web), ...LOGIN })).refused).toContain('takes only one');
  });

  test("the route's policy may be overridden, and a rule's must be accepted", () => {
    const cluster = clusterWith(web);
    withStatus(cluster, undefined, { type: 'Overridden', status: 'True' });
    expect([cluster.reconcile().reasons, audit(cluster, web)['/hooks']]).toEqual([[], VPN]);
    withStatus(cluster, hooks.name, { type: 'Accepted', status: 'False' });
    expect([cluster.reconcile().reasons, audit(cluster, web).state]).toEqual([['CannotProtect'], 'unprotectable']);
  });

  test('a write can be sent again after Envoy Gateway has reported that its new rule is missing', () => {
    const closed = withRules(asks('office'), rest);
    const cluster = clusterWith(closed);
    cluster.write(withRules(hooksOnly, hooks, rest));
    cluster.view.set(closed);
    withStatus(cluster, hooks.name, { type: 'Accepted', status: 'False', reason: 'TargetNotFound' });
    expect(cluster.write(withRules(hooksOnly, hooks, rest))).toMatchObject({ refused: undefined, reasons: [] });
  });
});

describe('on Istio', () => {
  const withHttp = (request, ...http) => virtualService({ ...request, spec: { http } });
  const [rest, admin] = [to({ prefix: '/' }, 'web'), to({ prefix: '/admin' }, 'admin')];
  const adminOnly = asks(undefined, ['/admin: office']);
  const closed = asks('vpn', ['/admin: office']);

  test('a path needs no rule of its own', () => {
    const web = service(usual, ['/']);
    const cluster = clusterWith(web);
    expect(['/', '/hooks/1', '/hooksx'].map((path) => reaches(cluster, web, path))).toEqual([
      'office',
      'vpn',
      'office',
    ]);
    expect(audit(cluster, web)).toEqual({ state: 'partial', '/': OFFICE, '/hooks': VPN, '/status': 'public' });
  });

  test("a VirtualService's prefix is closed beyond whole segments, since its rule takes those too", () => {
    const web = withHttp(adminOnly, admin, rest);
    const cluster = clusterWith(web);
    const paths = ['/admin', '/adminusers', '/admin;x', '/admin%2Fusers'];
    expect(paths.map((path) => reaches(cluster, web, path))).toEqual(paths.map(() => 'office'));
  });

  test.each([
    ['one rule for all', withHttp(adminOnly, rest), 'would pass //admin through spec.http[0]'],
    ['one Service for both', withHttp(adminOnly, to({ prefix: '/admin' }, 'web'), rest), 'would pass //admin'],
    ['a rule that comes too late', withHttp(adminOnly, rest, admin), 'would pass //admin'],
    ['a rule for a part of it', withHttp(adminOnly, to({ exact: '/admin' }, 'admin'), rest), 'would pass //admin'],
    ['one rule of an HTTPRoute', onIstio(adminOnly, ['/']), 'would pass //admin through spec.rules[0]'],
    ['a public parent', withHttp(asks('vpn', [`/a: ${ALL}`, '/a/b: vpn']), rest), 'would pass //a/b'],
    [
      'any letter case',
      withHttp(closed, to({ prefix: '/Admin' }, 'admin', { ignoreUriCase: true })),
      'remove ignoreUriCase',
    ],
    ['a pattern', withHttp(usual, to({ regex: '.*/admin' }, 'admin'), rest), 'would need two lists'],
    ['a delegate', withHttp(closed, { delegate: { name: 'inner' } }), 'delegates both /admin and other paths'],
    [
      'a neighbour under its prefix',
      withHttp(closed, to({ prefix: '/admin-docs' }, 'docs'), admin),
      '{uri: {exact: /admin}}',
    ],
  ])('a list for a path is refused with %s', (_, web, message) => {
    expect(new MemoryCluster(given).write(web).refused).toContain(message);
  });

  test('a path that a public route did not serve comes in two steps', () => {
    const cluster = clusterWith(onIstio(asks(), ['/']));
    const web = onIstio(adminOnly, ['/admin', '/']);
    expect(cluster.write(web).refused).toContain('without backends, then the rest');
    settle(
      cluster,
      { ...web, spec: { ...web.spec, rules: [{ ...ruleAt('/admin'), backendRefs: [] }, ruleAt('/')] } },
      web,
    );
    expect(reaches(cluster, web, '/admin')).toBe('office');
  });

  test('routes share a host only with the same paths', () => {
    const cluster = clusterWith(onIstio(usual, ['/']));
    const other = (request) => onIstio({ ...request, name: 'other' }, ['/hooks']);
    for (const request of [asks('office'), asks('office', ['/hooks: office', `/status: ${ALL}`])])
      expect(cluster.write(other(request)).refused).toContain('CannotProtect');
    settle(cluster, other(asks('office', [`/status:  ${ALL}`, '/hooks/: vpn'])));
  });

  test("a wildcard's paths leave another route's name alone", () => {
    const web = onIstio(usual, ['/'], ['*.example.com']);
    const cluster = clusterWith(onIstio({ name: 'blog' }, ['/blog'], ['blog.example.com']), web);
    const at = (host) => ['/', '/hooks', '/status'].map((path) => reaches(cluster, web, path, host));
    expect(at(`${HOST}:1234`)).toEqual(['office', 'vpn', EVERYBODY]);
    expect(at('blog.example.com')).toEqual([EVERYBODY, EVERYBODY, EVERYBODY]);
  });

  test('the paths follow the request while the Gateway is gone', () => {
    const cluster = clusterWith(service(usual, ['/']));
    cluster.view.delete(istioGateway());
    const web = service(closed, ['/']);
    cluster.view.set(web);
    cluster.reconcile();
    const paths = ['/hooks', '/status', '/admin'];
    expect(paths.map((path) => reaches(cluster, web, path))).toEqual(['vpn', 'vpn', 'office']);
  });
});

const VIA = { 'kube-usher.io/via': 'vpn' };

test.each([
  ["Envoy Gateway's HTTPRoute", onEnvoy({ allow: 'office', annotations: VIA }, ['/']), 'ClientTrafficPolicy'],
  ["Envoy Gateway's Gateway", withAnnotations(envoy, VIA), 'ClientTrafficPolicy'],
  ["Istio's HTTPRoute", onIstio({ allow: 'office', annotations: VIA }, ['/']), 'numTrustedProxies'],
  ["Istio's VirtualService", service({ allow: 'office', annotations: VIA }, ['/']), 'numTrustedProxies'],
])('via on %s is refused with the setting to use', (_, object, setting) => {
  expect(clusterWith().write(object).refused).toContain(setting);
});
