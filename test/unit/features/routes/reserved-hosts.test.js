import { describe, expect, test } from 'vitest';
import { appConfig, entry } from '../../../support/app-configs.js';
import { admit } from '../../../support/config.js';
import { service } from '../../../support/objects.js';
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
const start = (...objects) => new Rehearsal().add(...gateway('infra'), istioGateway('infra'), ...objects);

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
    ['other', '', ALLOWED],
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

  test('two Namespaces on one host are both warned, until they reserve it', () => {
    const cluster = start(source('a', 'shop.test', '/a'));
    const late = SOURCES.ingress('b', 'shop.test', '/b');
    const warned = () =>
      new Set(cluster.findings.map(({ subject, problem }) => `${problem.reason} ${/ (\w+)\//.exec(subject)[1]}`));
    expect(
      admit(source('c', 'shop.test', '/c'), { ...cluster.context(), admission: { nonce: '' } }).warnings,
    ).toMatchObject([{ reason: 'HostShared' }]);
    expect([routesIn(cluster.add(late)).length, warned()]).toEqual([2, new Set(['HostShared a', 'HostShared b'])]);
    expect(outcomeOf(cluster.put(reserving('a', 'shop.test'), reserving('b', 'shop.test')))).toEqual([2, []]);
  });

  test('routes of one Namespace, and routes without a host, share nothing', () => {
    const neighbour = routed(
      { route: 'ingress', host: 'shop.test', path: '/b' },
      { name: 'neighbour', namespace: 'a' },
    );
    expect(outcomeOf(start(source('a', 'shop.test', '/a'), neighbour))).toEqual([2, []]);
    expect(outcomeOf(start(source('a', '', '/a'), source('b', '', '/b')))).toEqual([2, []]);
  });
});

test('a pod hears that its host is shared', () => {
  const cluster = start(SOURCES.pod('a', 'shop.test', '/a'), SOURCES.ingress('b', 'shop.test', '/b'));
  expect(cluster.problems).toContain('HostShared game');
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
