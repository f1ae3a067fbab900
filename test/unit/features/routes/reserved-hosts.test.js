import { describe, expect, test } from 'vitest';
import { racesForHost } from '../../../../src/features/routes/index.ts';
import { appConfig, entry } from '../../../support/app-configs.js';
import { admit } from '../../../support/config.js';
import { ingress, ingressClass, service } from '../../../support/objects.js';
import { Rehearsal } from '../../../support/rehearsal.js';
import {
  gamePod,
  gateway,
  istioGateway,
  KIND_OF,
  mappingsOf,
  namespaceWith,
  routed,
} from '../../../support/routing.js';

const reserving = (name, hosts) => namespaceWith(name, { 'reserved-hosts': hosts });
const routesIn = (cluster) => [
  ...Object.values(KIND_OF).flatMap((kind) => cluster.all(kind)),
  ...cluster.all('Service').filter((each) => mappingsOf(each).length > 0),
];
const reasonsIn = ({ findings }) => [...new Set(findings.map(({ problem }) => problem.reason))];
const outcomeOf = (cluster) => [routesIn(cluster).length, reasonsIn(cluster)];
const [ALLOWED, REFUSED] = [
  [1, []],
  [0, ['HostNotAllowed']],
];
const FOR_ALL = [{ name: 'web', protocol: 'HTTP', port: 80, allowedRoutes: { namespaces: { from: 'All' } } }];
const start = (...objects) =>
  new Rehearsal().add(...gateway('infra', { listeners: FOR_ALL }), istioGateway('infra'), ...objects);

const SOURCES = {
  istio: (namespace, host, path) => routed({ route: 'istio', gateway: 'infra/edge', host, path }, { namespace }),
  httproute: (namespace, host, path) =>
    routed({ route: 'httproute', gateway: 'infra/edge', host, path }, { namespace }),
  ingress: (namespace, host, path) => routed({ route: 'ingress', host, path }, { namespace }),
  emissary: (namespace, host, path) => routed({ route: 'emissary', host, path }, { namespace }),
  pod: (namespace, host, path) => gamePod('abc', { host, path }, { namespace }),
  app: (namespace, host, path) => appConfig([entry('web', { ingress: { host, path } })], { namespace }),
};

describe.each(Object.entries(SOURCES))('%s', (_, source) => {
  const reservations = [
    reserving('shop', 'Shop.example.test, *.shop.example.test'),
    reserving('payments', 'pay.shop.example.test\nshop.example.test'),
  ];

  test.each([
    ['shop', 'shop.example.test', ALLOWED],
    ['shop', 'a.b.shop.example.test', ALLOWED],
    ['shop', '*.eu.shop.example.test', ALLOWED],
    ['payments', 'shop.example.test', ALLOWED],
    ['payments', 'pay.shop.example.test', ALLOWED],
    ['shop', 'pay.shop.example.test', REFUSED],
    ['shop', '*.shop.example.test', REFUSED],
    ['shop', 'blog.example.test', REFUSED],
    ['shop', '', REFUSED],
    ['other', 'SHOP.example.test', REFUSED],
    ['other', 'a.shop.example.test', REFUSED],
    ['other', '*.example.test', REFUSED],
    ['other', 'myshop.example.test', ALLOWED],
    ['other', '*.blog.example.test', ALLOWED],
    ['other', '', REFUSED],
  ])('in %s, the host %j gives %j', (namespace, host, expected) => {
    expect(outcomeOf(start(...reservations, source(namespace, host, '/checkout')))).toEqual(expected);
  });

  test('a later reservation removes the route, and lifting it brings the route back', () => {
    const cluster = start(source('other', 'shop.test', '/'));
    expect(outcomeOf(cluster.put(reserving('shop', 'shop.test')))).toEqual(REFUSED);
    expect(outcomeOf(cluster.put(reserving('shop', '')))).toEqual(ALLOWED);
  });

  test('a reservation warns of routes with no host elsewhere, which go once their own Namespace has one', () => {
    const cluster = start(source('other', '', '/checkout'));
    const shop = reserving('shop', 'shop.test');
    const warnings = (previous) => admit(shop, { ...cluster.context(), admission: { previous, nonce: '' } }).warnings;
    expect(warnings()).toMatchObject([{ reason: 'HostShared', message: expect.stringContaining('other') }]);
    expect(warnings(shop)).toEqual([]);
    expect(outcomeOf(cluster.put(shop))).toEqual(ALLOWED);
    expect(outcomeOf(cluster.put(reserving('other', 'other.test')))).toEqual(REFUSED);
    expect(warnings()).toEqual([]);
  });

  const namespacesIn = (cluster) =>
    routesIn(cluster)
      .map(({ metadata }) => metadata.namespace)
      .sort();
  const neighbour = (namespace, host, path) => {
    const object = source(namespace, host, path);
    return { ...object, metadata: { ...object.metadata, name: 'neighbour' } };
  };

  test.each([
    ['shop.test', 'shop.test'],
    ['shop.test', '*.test'],
    ['*.test', 'shop.test'],
    ['shop.test', ''],
    ['', 'shop.test'],
    ['', ''],
  ])("beside another Namespace's route for %j, there is none for %j", (first, second) => {
    const cluster = start(source('z', first, '/'));
    const late = source('a', second, '/checkout');
    const { warnings } = admit(late, { ...cluster.context(), admission: { nonce: '' } });
    expect(warnings).toMatchObject([{ reason: 'HostNotAllowed', message: expect.stringContaining(' z/') }]);
    expect([namespacesIn(cluster.add(late)), reasonsIn(cluster)]).toEqual([['z'], ['HostNotAllowed']]);
  });

  test('two Namespaces share a host once both reserve it', () => {
    const cluster = start(source('a', 'shop.test', '/a')).add(source('b', 'shop.test', '/b'));
    expect(outcomeOf(cluster.put(reserving('a', 'shop.test'), reserving('b', '*.other.test, shop.test')))).toEqual([
      2,
      [],
    ]);
  });

  test('routes that are stored stay, when the reservations that let them share a host go', () => {
    const both = (hosts) => ['a', 'b'].map((name) => reserving(name, hosts));
    const cluster = start(...both('shop.test'), source('a', 'shop.test', '/a'), source('b', 'shop.test', '/b'));
    expect(outcomeOf(cluster.put(...both('')))).toEqual([2, []]);
  });

  test('"*" permits a route with no host, and takes no host from anyone', () => {
    const cluster = start(reserving('games', '*'), reserving('shop', 'shop.test'), source('shop', 'shop.test', '/'));
    cluster.add(source('games', '', '/play')).add(source('blog', 'blog.test', '/'));
    expect(outcomeOf(cluster)).toEqual([3, []]);
    cluster.add(reserving('more', '*'), source('more', 'blog.test', '/more'));
    expect(outcomeOf(cluster)).toEqual([3, ['HostNotAllowed']]);
  });

  test('a route with no host does not keep a Namespace off the host that it has reserved', () => {
    const cluster = start(source('a', '', '/a')).add(reserving('shop', 'shop.test'), source('shop', 'shop.test', '/'));
    expect(outcomeOf(cluster)).toEqual([2, []]);
  });

  test('routes of one Namespace share a host', () => {
    const second = neighbour('a', 'shop.test', '/b');
    if (second.kind === 'Pod') second.metadata.labels = { ...second.metadata.labels, synth: 'def' };
    expect(outcomeOf(start(source('a', 'shop.test', '/a'), second))).toEqual([2, []]);
  });
});

describe.each(['istio', 'httproute', 'ingress', 'emissary', 'app'])('the write of a new route by %s', (kind) => {
  const empty = start();
  function writeFor(namespace, host) {
    const source = SOURCES[kind](namespace, host, `/${namespace}`);
    return { source, change: { action: 'create', after: routesIn(start(source))[0] } };
  }

  test.each([
    ['b', 'shop.test', true],
    ['b', '*.test', true],
    ['b', 'blog.test', false],
    ['a', 'shop.test', false],
  ])('beside one under way in %s for %s, waits: %s', (namespace, host, waits) => {
    const [own, other] = [writeFor('a', 'shop.test'), writeFor(namespace, host)];
    expect(racesForHost(own.change, [other.change], empty.context(own.source, other.source))).toBe(waits);
  });

  test('does not wait if it keeps its hosts, as a revocation does', () => {
    const [{ source, change }, other] = [writeFor('a', 'shop.test'), writeFor('b', 'shop.test')];
    const update = { ...change, action: 'update', before: change.after };
    expect(racesForHost(update, [other.change], empty.context(source, other.source))).toBe(false);
  });
});

describe('a hand-written route', () => {
  const TRAEFIK = ingressClass({ name: 'traefik', controller: 'traefik.io/ingress-controller' });
  const site = (fields) =>
    ingress({ namespace: 'shop', name: 'site', host: 'shop.test', className: 'traefik', ...fields });
  const tenant = (asks) =>
    routed(
      { route: 'ingress', 'ingress-class': 'traefik', host: 'shop.test', path: '/checkout', ...asks },
      { namespace: 'tenant' },
    );
  const isMade = (cluster) => routesIn(cluster).some(({ metadata }) => metadata.namespace === 'tenant');
  const manifest = (apiVersion, kind, spec) => ({
    apiVersion,
    kind,
    metadata: { name: 'site', namespace: 'shop' },
    spec,
  });
  const onEdge = (spec) =>
    manifest('gateway.networking.k8s.io/v1', 'HTTPRoute', {
      parentRefs: [{ namespace: 'infra', name: 'edge' }],
      ...spec,
    });
  const toWeb = [{ backendRefs: [{ name: 'web', port: 80 }] }];
  const viaEdge = { route: 'httproute', gateway: 'infra/edge' };
  const solver = [{ matches: [{ path: { type: 'Exact', value: '/.well-known/acme-challenge/a' } }], ...toWeb[0] }];

  test.each([
    ['an Ingress of the class', site(), {}, false],
    ['an Ingress of another class', site({ className: 'other' }), {}, true],
    ['an Ingress, where the new one has no class', site(), { 'ingress-class': '' }, false],
    ["an Ingress of the Gateway's Traefik", site(), viaEdge, false],
    [
      'an IngressRoute',
      manifest('traefik.io/v1alpha1', 'IngressRoute', { routes: [{ match: 'Host(`shop.test`)' }] }),
      {},
      false,
    ],
    ['an HTTPRoute', onEdge({ hostnames: ['shop.test'], rules: toWeb }), viaEdge, false],
    ['an HTTPRoute with no host', onEdge({ rules: toWeb }), viaEdge, false],
    ['a redirect for every host', onEdge({ rules: [{ filters: [{ type: 'RequestRedirect' }] }] }), viaEdge, true],
    ['an ACME solver', onEdge({ hostnames: ['shop.test'], rules: solver }), viaEdge, true],
    [
      'a VirtualService',
      manifest('networking.istio.io/v1', 'VirtualService', {
        hosts: ['shop.test'],
        gateways: ['infra/edge'],
        http: [{}],
      }),
      { route: 'istio', gateway: 'infra/edge' },
      false,
    ],
  ])('that is %s', (_, route, asks, expected) => {
    const cluster = start(TRAEFIK, route, tenant(asks));
    expect([isMade(cluster), reasonsIn(cluster).includes('HostNotAllowed')]).toEqual([expected, !expected]);
  });

  test('is not given up for a reservation on one side', () => {
    expect(isMade(start(TRAEFIK, site(), reserving('tenant', 'shop.test'), tenant()))).toBe(false);
  });

  test('that comes later takes no stored route down, and keeps it from moving to another path', () => {
    const cluster = start(TRAEFIK, tenant({ path: '/old' })).add(site());
    expect([isMade(cluster), reasonsIn(cluster)]).toEqual([true, []]);
    cluster.annotate(cluster.get('Service', 'web'), { path: '/checkout' });
    expect(cluster.get('Ingress', 'web').spec.rules[0].http.paths[0].path).toBe('/old/');
    expect(reasonsIn(cluster)).toEqual(['HostNotAllowed']);
  });
});

test('a Service keeps its host when its route is deleted, and gives it up with its request', () => {
  const cluster = start(routed({}, { namespace: 'tenant' })).add(SOURCES.ingress('shop', 'shop.test', '/'));
  const serviceIn = (namespace) => cluster.all('Service').find(({ metadata }) => metadata.namespace === namespace);
  cluster.annotate(serviceIn('tenant'), { route: 'ingress', host: 'shop.test', path: '/checkout' });
  expect(routesIn(cluster.remove(...routesIn(cluster)))).toMatchObject([{ metadata: { namespace: 'shop' } }]);
  expect(routesIn(cluster.annotate(serviceIn('shop'), { route: 'none' }))).toMatchObject([
    { metadata: { namespace: 'tenant' } },
  ]);
});

test("games keep their default Mappings beside other Namespaces' hosts, and hold none", () => {
  const cluster = start(reserving('shop', 'shop.test'), SOURCES.emissary('shop', 'shop.test', '/'));
  cluster.add(gamePod('a', {}, { namespace: 'a' }), gamePod('b', {}, { namespace: 'b' }));
  expect(outcomeOf(cluster.add(SOURCES.emissary('blog', 'blog.test', '/')))).toEqual([4, []]);
});

test('a move to a reserved host leaves the last good route', () => {
  const cluster = start(reserving('shop', 'shop.test'), SOURCES.ingress('other', 'other.test', '/'));
  cluster.annotate(cluster.get('Service', 'web'), { host: 'shop.test' });
  expect([cluster.get('Ingress', 'web').spec.rules[0].host, reasonsIn(cluster)]).toEqual([
    'other.test',
    ['HostNotAllowed'],
  ]);
});

test('invalid annotations do not keep a route on a host that has been reserved since', () => {
  const cluster = start(SOURCES.ingress('other', 'shop.test', '/'));
  cluster.annotate(cluster.get('Service', 'web'), { path: 'invalid' });
  expect(routesIn(cluster.put(reserving('shop', 'shop.test')))).toEqual([]);
});

test('an older Service that may not have the host does not block the owner', () => {
  const cluster = start(
    reserving('shop', 'shop.test'),
    ...['other', 'shop'].map((name) => SOURCES.ingress(name, 'shop.test', '/')),
  );
  expect(routesIn(cluster)).toMatchObject([{ metadata: { namespace: 'shop' } }]);
});

test('a reservation with only invalid entries is reported, and allows no host', () => {
  const cluster = start(reserving('shop', 'https://shop.test'), SOURCES.ingress('shop', 'shop.test', '/'));
  expect(outcomeOf(cluster)).toEqual([0, ['InvalidRoute', 'HostNotAllowed']]);
});

test.each([
  ['other', '', { from: 'All' }, REFUSED],
  ['other', 'games', { from: 'All' }, ALLOWED],
  ['other', '', { from: 'Selector', selector: { matchLabels: { team: 'shop' } } }, ALLOWED],
  ['other', '', { from: 'Selector', selector: { matchExpressions: [{ key: 'team', operator: 'Exists' }] } }, ALLOWED],
  [
    'other',
    '',
    { from: 'Selector', selector: { matchExpressions: [{ key: 'team', operator: 'DoesNotExist' }] } },
    REFUSED,
  ],
  ['shop', 'shop', { from: 'All' }, ALLOWED],
  ['shop', '', { from: 'All' }, REFUSED],
])(
  "an HTTPRoute without a host in %s on the listener %j takes its listeners' hosts (%j)",
  (namespace, listener, namespaces, expected) => {
    const listeners = [
      { name: 'shop', hostname: 'shop.test', protocol: 'HTTP', port: 80, allowedRoutes: { namespaces } },
      {
        name: 'games',
        hostname: 'games.test',
        protocol: 'HTTP',
        port: 80,
        allowedRoutes: { namespaces: { from: 'All' } },
      },
    ];
    const route = routed({ route: 'httproute', gateway: 'infra/edge', listener }, { namespace });
    const cluster = new Rehearsal().add(
      ...gateway('infra', { listeners }),
      reserving('shop', 'shop.test'),
      namespaceWith('other', {}),
      route,
    );
    expect(outcomeOf(cluster)).toEqual(expected);
  },
);

test.each([
  ['*.example.test', ['HostShared']],
  ['*.play.example.test', []],
])('reserving a host beside an HTTPRoute without one, on a listener for %s, warns %j', (hostname, expected) => {
  const listeners = [{ name: 'web', hostname, protocol: 'HTTP', port: 80 }];
  const route = routed({ route: 'httproute', gateway: 'edge' }, { namespace: 'other' });
  const cluster = new Rehearsal().add(...gateway('other', { listeners }), route);
  const shop = reserving('shop', 'shop.example.test');
  const { warnings } = admit(shop, { ...cluster.context(), admission: { nonce: '' } });
  expect([warnings.map(({ reason }) => reason), outcomeOf(cluster.put(shop))]).toEqual([expected, ALLOWED]);
});

test.each([
  ...[
    'cart.shop.svc.cluster.local',
    'later.shop.svc.cluster.local',
    'cart.shop.svc',
    'cart.shop.svc.cluster',
    'cart.shop',
  ].map((host) => [host, REFUSED]),
  ...['*.shop.svc.cluster.local', '*.svc.cluster.local', '*.cluster.local', '*.local', '*.svc', '*.shop'].map(
    (host) => [host, REFUSED],
  ),
  ...['', 'cart', 'cart.own.svc.cluster.local', 'cart.own.svc', 'example.shop', '*.example.test'].map((host) => [
    host,
    ALLOWED,
  ]),
])('a mesh route for %j gives %j', (host, expected) => {
  const route = routed({ route: 'istio', host }, { namespace: 'own' });
  expect(outcomeOf(start(namespaceWith('shop', {}), service({ name: 'cart', namespace: 'shop' }), route))).toEqual(
    expected,
  );
});

test('a reservation leaves a mesh route the names of its own Services', () => {
  expect(outcomeOf(start(reserving('shop', 'shop.test'), routed({ route: 'istio' }, { namespace: 'shop' })))).toEqual(
    ALLOWED,
  );
});
