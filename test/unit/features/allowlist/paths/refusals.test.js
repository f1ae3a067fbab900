// What `allow-paths` refuses, and what it does beside other routes and on generated ones.
import { describe, expect, test } from 'vitest';
import { withAnnotations } from '../../../../../src/core/metadata.ts';
import { pathsOpened } from '../../../../../src/features/allowlist/decide/list-removed.ts';
import { parsePaths } from '../../../../../src/features/allowlist/request/paths.ts';
import { appConfig, entry } from '../../../../support/app-configs.js';
import {
  ALLOW,
  asking,
  EVERYONE,
  gateway,
  httpRoute,
  loadBalancer,
  middlewareFilter,
  solver,
  solverService,
} from '../../../../support/allowlist.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { providers, service } from '../../../../support/objects.js';
import { ALLOW_PATHS, askingByPath, ROUTES_BY_PATH } from '../../../../support/paths.js';
import { Rehearsal } from '../../../../support/rehearsal.js';
import { gamePod, istioGateway, keys, routed } from '../../../../support/routing.js';
import { httpProxy, ingressRoute, ingressRouteTcp, ipPolicy, middleware } from '../../../../support/vendors.js';

const namespace = 'shop';
const ASKS = { '/': 'office', '/hooks': 'vpn' };
const annotations = askingByPath(ASKS);
const clusterWith = (objects = [], options) =>
  new MemoryCluster([...gateway({ namespace }), service({ namespace }), ...objects], options);
const refusalOf = (object, ...others) => clusterWith(others).write(object).refused;

test('the text takes comments, a closing slash, IPv6 and lines that go on', () => {
  const { requests, mistake } = parsePaths(
    '# Hooks\n/a/: vpn,\n  2001:db8::/32\r\n\n  /a/b : ::/0 # see /c: x\n/none:',
  );
  expect(mistake).toBeUndefined();
  expect([...requests].map(([path, { text }]) => [path, text])).toEqual([
    ['/none', ''],
    ['/a/b', '::/0 # see /c: x'],
    ['/a', 'vpn,\n2001:db8::/32'],
  ]);
});

test.each([
  ['', 'names no path'],
  ['hooks: vpn', 'write "/hooks: office"'],
  ['/hooks vpn', 'write "/hooks: office"'],
  ['/hooks:\n  - vpn', 'write "/hooks: office"'],
  ['/: vpn', `write that in ${ALLOW}`],
  ...['/hooks/*', '//hooks', '/a/../b', '/a%2Fb', '/a;b', '/a,b'].map((path) => [`${path}: vpn`, 'not a plain prefix']),
  ['/a: vpn\n/a/: office', 'is there twice'],
  ['/a: vpn /b: office', 'names two paths'],
  [Array.from({ length: 33 }, (_, i) => `/p${i}: vpn`).join('\n'), 'more than 32 paths'],
  ['/hooks: vpn, deny 203.0.113.7', `${ALLOW_PATHS} at /hooks`],
])('%j is refused', (text, message) => {
  const route = ROUTES_BY_PATH.HTTPRoute(ASKS, undefined, { namespace });
  route.metadata.annotations[ALLOW_PATHS] = text;
  expect(refusalOf(route)).toContain(message);
});

test.each(['allow-path', 'allowpaths', 'alow-paths', 'allowed-paths', 'path-allow', 'allow_paths'])(
  'the near miss %s is refused',
  (name) => {
    const route = httpRoute({ namespace, annotations: { [`kube-usher.io/${name}`]: '/a: vpn' } });
    expect(refusalOf(route)).toContain(`did you mean the annotation ${ALLOW_PATHS}?`);
  },
);

test.each([
  ['an Ingress', asking('office', { annotations }), 'give each path an Ingress of its own'],
  ["Traefik's Ingress", asking(undefined, { className: 'traefik', annotations }), 'or use an HTTPRoute'],
  ['a LoadBalancer', loadBalancer({ annotations }), 'this Service holds one list'],
  ['a GRPCRoute', { ...httpRoute({ namespace, annotations }), kind: 'GRPCRoute' }, 'this GRPCRoute holds one list'],
  ['an IngressRouteTCP', ingressRouteTcp({ annotations }), 'holds one list'],
  ['a Middleware', middleware({ annotations }), 'holds one list'],
  ['a Namespace', namespaceNamed('new', { annotations: { [ALLOW_PATHS]: '/a: vpn' } }), 'put the paths on its routes'],
  [
    'a ConfigMap',
    { ...providers({}), metadata: { name: 'x', namespace, annotations: { [ALLOW_PATHS]: '/a: vpn' } } },
    'cannot put a list',
  ],
])('%s is refused', (_, object, message) => {
  expect(refusalOf(object)).toContain(message);
});

describe('the rules', () => {
  const path = (value, type = 'PathPrefix', more) => ({ path: { type, value }, ...more });
  const gatewayRoute = (...rules) =>
    httpRoute({ namespace, annotations, spec: { rules: rules.map((matches) => ({ matches: [matches].flat() })) } });
  const traefikRoute = (...routes) =>
    ingressRoute({ annotations, routes: routes.map((each) => (each.length ? { match: each } : each)) });
  const contourRoute = (...conditions) =>
    httpProxy({ annotations, routes: conditions.map((each) => ({ conditions: [each].flat() })) });
  const HOOKS = '(Path(`/hooks`) || PathPrefix(`/hooks/`))';
  const headers = [{ name: 'x', value: 'y' }];
  const TWO = 'would need two lists';

  test.each([
    ['no rule for the path', gatewayRoute(path('/app')), 'has no rule for /hooks; correct the path, or add'],
    ['only a broader rule', gatewayRoute(path('/')), '{type: PathPrefix, value: /hooks}'],
    ['a rule with both', gatewayRoute([path('/hooks'), path('/app')]), `spec.rules[0] ${TWO}`],
    ['an exact rule beside a broader', gatewayRoute(path('/hooks', 'Exact'), path('/')), `spec.rules[1] ${TWO}`],
    ['a rule for GET only', gatewayRoute(path('/hooks', undefined, { method: 'GET' }), path('/')), TWO],
    ['a rule with a header', gatewayRoute(path('/hooks', undefined, { headers }), path('/')), TWO],
    ['a pattern that may match anywhere', gatewayRoute(path('/hooks'), path('.*[.]css', 'RegularExpression')), TWO],
    ["Traefik's prefix of text", traefikRoute('PathPrefix(`/hooks`)'), HOOKS],
    [
      'a broader rule with a higher priority',
      traefikRoute(HOOKS, { match: 'PathPrefix(`/`)', priority: 99 }),
      'with a higher priority',
    ],
    [
      'a broader rule that is longer',
      traefikRoute(HOOKS, 'Host(`a-rather-long-name-for-the-same-shop.example.test`)'),
      TWO,
    ],
    [
      'a rule for one of two hosts',
      traefikRoute(`Host(\`a.test\`) && ${HOOKS}`, 'Host(`a.test`) || Host(`b.test`)'),
      TWO,
    ],
    ["Contour's prefix of text", contourRoute({ prefix: '/hooks' }), '"exact: /hooks" and "prefix: /hooks/"'],
    ['a prefix without its exact path', contourRoute({ prefix: '/hooks/' }, { prefix: '/' }), TWO],
  ])('are refused with %s', (_, route, message) => {
    expect(refusalOf(route)).toContain(message);
  });

  test('are refused where Traefik would put a shorter prefix with a method first', () => {
    const route = gatewayRoute(path('/api/x'), path('/api', undefined, { method: 'POST' }));
    route.metadata.annotations = askingByPath({ '/api/x': 'vpn' });
    expect(refusalOf(route)).toContain(TWO);
  });

  test.each([
    ['only a part of the path', gatewayRoute(path('/hooks/github', 'Exact'), path('/app'))],
    [
      'a special rule beside the plain one',
      gatewayRoute(path('/hooks', undefined, { headers }), path('/hooks/'), path('/')),
    ],
    ['a neighbour that starts alike', gatewayRoute(path('/hooks'), path('/hooksmith'))],
    ['an anchored pattern elsewhere', gatewayRoute(path('/hooks'), path('^/static/.*', 'RegularExpression'))],
    ['a short rule with a priority', traefikRoute({ match: HOOKS, priority: 999 }, {})],
    ['a prefix with nothing broader', contourRoute({ prefix: '/hooks/' }, { prefix: '/app' })],
  ])('may have %s', (_, route) => {
    expect(refusalOf(route)).toBeUndefined();
  });

  test('keep their Middlewares when they are reordered, so nothing else is written', () => {
    const cluster = clusterWith();
    const { object } = cluster.write(gatewayRoute(path('/'), path('/hooks')));
    cluster.reconcile();
    const rules = object.spec.rules.toReversed();
    expect(cluster.write(gatewayRoute(path('/hooks'), path('/'))).object.spec.rules).toEqual(rules);
    expect(cluster.reconcile().changes).toEqual([]);
  });
});

test("Middlewares are stored deepest path first, since Traefik drops a rule until it has seen that rule's", () => {
  const cluster = clusterWith();
  const route = ROUTES_BY_PATH.HTTPRoute({ '/': EVERYONE, '/a': 'vpn', '/a/b': 'office' }, undefined, { namespace });
  const { prerequisites } = cluster.planner.features.admit(route, { ...cluster.context, admission: { nonce: '' } });
  expect(prerequisites.map(({ after }) => after.spec.ipAllowList.sourceRange[0])).toEqual([OFFICE, VPN, '0.0.0.0/0']);
});

test("a path goes back to the route's list only once that list is in force", () => {
  const route = (asks) => ROUTES_BY_PATH.HTTPRoute(asks, ['/', '/admin'], { namespace });
  const cluster = clusterWith();
  cluster.write(route({ '/': EVERYONE, '/admin': 'office' }));
  cluster.reconcile();
  expect(cluster.write(route({ '/': 'office' })).refused).toContain(
    'take two steps: first change only kube-usher.io/allow and the lists',
  );
  expect(cluster.write(route({ '/': 'office', '/admin': 'office' })).refused).toBeUndefined();
  cluster.reconcile();
  expect(cluster.write(route({ '/': 'office' })).refused).toBeUndefined();
});

describe('the advice to take two steps', () => {
  const route = (asks, prefixes) => ROUTES_BY_PATH.HTTPRoute(asks, prefixes, { namespace });

  test('is not given where the write is refused for its paths anyway', () => {
    const asks = { ...ASKS, '/status': EVERYONE };
    const cluster = clusterWith();
    cluster.write(route(asks));
    cluster.reconcile();
    const { refused, said } = cluster.write(route(asks, ['/', '/status']));
    expect(refused).toContain('would need two lists');
    expect(refused + said).not.toContain('two steps');
  });

  test('still refuses a write whose only other mistake is stored already', () => {
    const stored = route({ '/': EVERYONE, '/hooks': EVERYONE }, ['/app']);
    expect(refusalOf(stored)).toContain('no rule for /hooks');
    const cluster = clusterWith([stored]);
    cluster.reconcile();
    const { refused } = cluster.write(route({ '/': 'office', '/hooks': EVERYONE }, ['/app', '/new']));
    expect(refused).toContain('take two steps');
    expect(refused).not.toContain('no rule for /hooks');
  });
});

test.each([
  ['a line that cannot be read', 'hooks: vpn'],
  ['a path without a rule', '/hook: vpn'],
])('%s is not blamed on the request', (_, paths) => {
  const route = withAnnotations(ROUTES_BY_PATH.HTTPRoute(ASKS, undefined, { namespace }), { [ALLOW_PATHS]: paths });
  expect(clusterWith().write(route).said).toBe(
    `${ALLOW_PATHS} cannot be applied, so the list is 192.0.2.0/32; correct it`,
  );
});

test.each([
  ['allow is removed', ASKS, { '/hooks': 'vpn' }, `at all that ${ALLOW_PATHS} does not name;`],
  ['a line is removed', { '/hooks': 'vpn', '/admin': 'office' }, { '/hooks': 'vpn' }, 'at /admin;'],
  ['a path asks to be public', { '/hooks': 'vpn' }, { '/hooks': EVERYONE }],
  ['a public path is removed', { '/hooks': 'vpn', '/admin': EVERYONE }, { '/hooks': 'vpn' }],
])('NowPublic names what opens unasked when %s', (_, from, to, expected) => {
  const [before, after] = [from, to].map((asks) =>
    ROUTES_BY_PATH.HTTPRoute(asks, ['/', '/hooks', '/admin'], { namespace }),
  );
  const cluster = clusterWith();
  cluster.write(before);
  cluster.reconcile();
  const { reasons, said } = cluster.write(after);
  expect([reasons, said]).toEqual(expected ? [['NowPublic'], expect.stringContaining(expected)] : [[], '']);
  expect(pathsOpened.appliesTo(before, after)).toBe(true);
  expect(pathsOpened.problemsOf(before, after, cluster.context).map(({ reason }) => reason)).toEqual(reasons);
});

describe('beside other routes', () => {
  const route = (asks, prefixes, name) => ROUTES_BY_PATH.HTTPRoute(asks, prefixes, { namespace, name });

  test("a path is undercut by a closer route with the route's own list", () => {
    const cluster = clusterWith();
    cluster.write(route({ '/': 'office' }, ['/hooks/github'], 'other'));
    expect(cluster.write(route(ASKS, undefined, 'web')).said).toContain('other admits more and can answer');
  });

  test('other paths that would open a protected URL are refused, unless they ask to be public', () => {
    const cluster = clusterWith();
    cluster.write(asking('office', { namespace, host: 'shop.test' }));
    expect(cluster.write(route({ '/hooks': 'office' }, ['/', '/hooks'], 'web')).refused).toContain(
      'would let everyone in',
    );
    expect(cluster.write(route({ '/': EVERYONE, '/hooks': 'office' }, undefined, 'web')).refused).toBeUndefined();
  });

  test('a path whose rule Traefik drops is undercut by the broader rule of its own route', () => {
    const broken = route({ '/admin': 'office' }, ['/', '/admin'], 'web');
    broken.spec.rules[1].filters = [middlewareFilter('login')];
    const cluster = clusterWith();
    expect(cluster.write(broken).said).toMatch(/a broader rule admits more .*\/admin.* no Middleware "login"/);
    cluster.view.set(middleware({ name: 'login' }));
    expect(cluster.reconcile().reasons).toEqual([]);
  });

  test('a public path does not undercut the rest of its route while their Service is missing', () => {
    const early = route({ '/': 'office', '/status': EVERYONE }, ['/', '/status'], 'web');
    for (const rule of early.spec.rules) rule.backendRefs = [{ name: 'not-yet', port: 80 }];
    expect(clusterWith().write(early)).toMatchObject({ refused: undefined, reasons: [] });
  });
});

describe('on Contour', () => {
  const proxy = (asks, options) => ROUTES_BY_PATH.HTTPProxy(asks, ['/', '/hooks'], options);
  const listsOf = ({ spec }) => spec.routes.map(({ ipAllowPolicy }) => ipAllowPolicy.map(({ cidr }) => cidr).join());
  const including = (prefix, options) =>
    httpProxy({ name: 'root', ...options, spec: { includes: [{ name: 'web', conditions: [{ prefix }] }] } });

  test("an included HTTPProxy names the URL's paths, and stays within its root's list", () => {
    const cluster = clusterWith([including('/app', { allow: 'office, vpn', routes: [] })]);
    const child = (asks) => proxy(asks, { virtualhost: false });
    expect(cluster.write(child(ASKS)).refused).toContain('has no rule for /hooks');
    expect(listsOf(cluster.write(child({ '/app/hooks': 'vpn' })).object)).toEqual([`${OFFICE},${VPN}`, VPN, VPN]);
    expect(cluster.reconcile().reasons).toEqual([]);
    expect(listsOf(cluster.edit(child({}), { [ALLOW]: 'office', [ALLOW_PATHS]: undefined }).object)).toEqual([
      OFFICE,
      OFFICE,
      OFFICE,
    ]);
  });

  test('an include that may serve the path is refused', () => {
    const root = proxy(ASKS);
    const withInclude = (prefix) => ({
      ...root,
      spec: { ...root.spec, includes: [{ name: 'x', conditions: [{ prefix }] }] },
    });
    expect(refusalOf(withInclude('/hooks/x'))).toContain('spec.includes[0] may serve /hooks');
    expect(refusalOf(withInclude('/blog'))).toBeUndefined();
  });

  test("a solver's route stays open beside the lists, and goes with the solver", () => {
    const challenge = solver({ namespace, host: 'shop.test' });
    const cluster = clusterWith([challenge, solverService({ namespace, name: 'cm-acme-http-solver-x7k2p' })]);
    const root = cluster.write(proxy(ASKS)).object;
    cluster.reconcile();
    expect(listsOf(cluster.get(root))).toEqual([OFFICE, VPN, VPN, '0.0.0.0/0,::/0']);
    cluster.view.delete(challenge);
    cluster.reconcile();
    expect(listsOf(cluster.get(root))).toEqual([OFFICE, VPN, VPN]);
  });

  test('a direct response under the path is refused', () => {
    const root = proxy(ASKS);
    root.spec.routes[1].directResponsePolicy = { statusCode: 200 };
    expect(refusalOf(root)).toContain('spec.routes[1]: Contour ignores the list of /hooks');
  });

  test("a list of the user's is never replaced by a wider one", () => {
    const ipAllowPolicy = ipPolicy(OFFICE);
    expect(refusalOf(proxy({ '/hooks': 'vpn' }, { virtualhost: { ipAllowPolicy } }))).toContain(
      'spec.virtualhost.ipAllowPolicy would be',
    );
    const root = proxy(ASKS);
    root.spec.routes[2].ipAllowPolicy = ipAllowPolicy;
    expect(refusalOf(root)).toContain('spec.routes[2].ipAllowPolicy would be');
  });
});

describe('a generated route', () => {
  const asks = { route: 'httproute', gateway: 'traefik', host: 'shop.test', allow: 'office' };
  const rehearse = (...objects) =>
    new Rehearsal().add(providers({ office: OFFICE, vpn: VPN }), ...gateway({ namespace }), ...objects);
  function rulesIn(rehearsal) {
    const listOf = ({ extensionRef }) =>
      rehearsal.get('Middleware', extensionRef.name).spec.ipAllowList.sourceRange.join();
    return rehearsal
      .all('HTTPRoute')[0]
      .spec.rules.map(({ matches, filters: [first, rewrite] }) => [
        matches[0].path.value,
        listOf(first),
        rewrite?.urlRewrite.path.replacePrefixMatch,
      ]);
  }

  const flags = ['--features', 'allowlist,routes,apps'];

  test("gets a rule for each of its Service's paths, and keeps them beside a mistyped key", () => {
    const web = routed({ ...asks, 'allow-paths': '/hooks: vpn' }, { namespace });
    const rehearsal = rehearse(web);
    const rules = [
      ['/', OFFICE, undefined],
      ['/hooks', VPN, undefined],
    ];
    expect([rulesIn(rehearsal), rehearsal.problems]).toEqual([rules, []]);

    const cluster = clusterWith(rehearsal.objects, { flags });
    cluster.view.set(withAnnotations(cluster.get(web), keys({ allow: undefined, alow: 'office' })));
    expect(cluster.reconcile().changes).toEqual([]);
  });

  test('names the line of its Service that cannot be read', () => {
    const web = routed({ ...asks, 'allow-paths': '/hooks: vpn' }, { namespace });
    const cluster = clusterWith(rehearse(web).objects, { flags });
    expect(cluster.edit(web, { [ALLOW_PATHS]: '/hooks vpn' }).refused).toContain('write "/hooks: office"');
  });

  test('is not made for an app config, whose Ingress holds one list', () => {
    const app = appConfig([entry('api', { ingress: { host: 'app.test' } })], {
      namespace,
      annotations: keys({ 'ingress-class': 'nginx', ...annotations }),
    });
    const cluster = clusterWith([], { flags });
    expect(cluster.write(app).said).toContain(`no Ingress is made: ${ALLOW_PATHS}: this Ingress holds one list`);
    cluster.pass();
    cluster.pass();
    expect(cluster.view.all().filter(({ kind }) => kind === 'Ingress')).toEqual([]);
  });

  test('on Istio has a policy for each path', () => {
    const web = routed({ ...asks, route: 'istio', gateway: 'edge', 'allow-paths': '/hooks: vpn' }, { namespace });
    const rehearsal = rehearse(istioGateway(namespace), web);
    const lists = rehearsal
      .all('AuthorizationPolicy')
      .map(({ spec }) => spec.rules[0].from[0].source.notRemoteIpBlocks.join());
    expect([lists.sort(), rehearsal.problems]).toEqual([[OFFICE, VPN], []]);
  });

  test("of a pod has the id in its paths, and strips only the game's prefix", () => {
    const rehearsal = rehearse(gamePod('abc', { ...asks, 'allow-paths': '/game/{id}/admin: vpn' }, { namespace }));
    expect(rulesIn(rehearsal)).toEqual([
      ['/game/abc', OFFICE, '/'],
      ['/game/abc/admin', VPN, '/admin'],
    ]);
  });

  const source = (more) => routed({ ...asks, 'allow-paths': '/hooks: vpn', ...more }, { namespace, name: 'api' });
  test.each([
    ['a bad line', source({ 'allow-paths': 'hooks' }), 'is not a path and a request'],
    ['a path outside the route', source({ path: '/app' }), 'has no rule for /hooks'],
    ['an Ingress', source({ route: 'ingress', 'ingress-class': 'nginx' }), 'this Ingress holds one list'],
    ['a Mapping', source({ route: 'emissary' }), 'to httproute or istio'],
  ])('is refused at its source for %s', (_, object, message) => {
    expect(clusterWith([], { flags }).write(object).refused).toContain(message);
  });
});
