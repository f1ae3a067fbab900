import { describe, expect, test } from 'vitest';
import { withAnnotations } from '../../../../src/core/metadata.ts';
import { planService } from '../../../../src/features/service.ts';
import { appConfig, entry, readyOf } from '../../../support/app-configs.js';
import { ingressClass } from '../../../support/objects.js';
import { Rehearsal } from '../../../support/rehearsal.js';
import { gateway, istioGateway, keys, KIND_OF, mappingsOf, routed } from '../../../support/routing.js';

function routedNames(cluster) {
  const inline = cluster.all('Service').filter((each) => mappingsOf(each).length > 0);
  const routes = Object.values(KIND_OF).flatMap((kind) => cluster.all(kind));
  return [...inline, ...routes].map(({ metadata }) => metadata.name).sort();
}

describe.each(['istio', 'httproute', 'ingress', 'emissary'])('%s', (route) => {
  const attached = ['istio', 'httproute'].includes(route) && { gateway: 'infra/edge' };
  const claimant = (name, asks, metadata) =>
    routed({ route, ...attached, host: 'a.test', ...asks }, { name, ...metadata });
  const start = () => new Rehearsal().add(...gateway('infra'), istioGateway('infra'));

  test('with no stored route the older wins, across namespaces', () => {
    const cluster = start().add(claimant('z', {}, { namespace: 'z' }), claimant('a'));
    expect([routedNames(cluster), cluster.problems]).toEqual([['z'], ['RouteConflict a']]);
  });

  test('at one age the namespace decides, then the name', () => {
    const twin = (namespace, name) => claimant(name, {}, { namespace, creationTimestamp: '2026-01-01T00:00:00Z' });
    expect(routedNames(start().add(twin('y', 'a'), twin('x', 'c'), twin('x', 'b')))).toEqual(['b']);
  });

  test('a stored route keeps its claim against an older Service, until it leaves', () => {
    const cluster = start().add(claimant('old', { path: '/old' }), claimant('young'));
    cluster.annotate(cluster.get('Service', 'old'), { path: undefined });
    expect([routedNames(cluster), cluster.problems]).toEqual([['young'], ['RouteConflict old']]);
    cluster.annotate(cluster.get('Service', 'young'), { route: 'none' });
    expect([routedNames(cluster), cluster.problems]).toEqual([['old'], []]);
  });

  test('a Service gets its deleted route back, however many older ones wait', () => {
    const cluster = start().add(claimant('a', { path: '/a' }), claimant('b', { path: '/b' }), claimant('young'));
    for (const name of ['a', 'b']) cluster.annotate(cluster.get('Service', name), { path: undefined });
    if (KIND_OF[route]) cluster.remove(cluster.get(KIND_OF[route], 'young'));
    expect(routedNames(cluster)).toEqual(['young']);
    cluster.remove(cluster.get('Service', 'young'));
    expect([routedNames(cluster), cluster.problems]).toEqual([['a'], ['RouteConflict b']]);
    expect(cluster.get('Service', 'b').metadata.annotations).not.toHaveProperty(['kube-usher.io/claim']);
  });

  test('records of waiting, whoever wrote them, never leave a claim unused', () => {
    const waiter = (name, other) => claimant(name, { claim: JSON.stringify({ waitsFor: `default/${other}` }) });
    expect(routedNames(start().add(waiter('a', 'b'), waiter('b', 'a')))).toHaveLength(1);
    expect(routedNames(start().add(waiter('a', 'c'), claimant('b'), claimant('c')))).toHaveLength(1);
  });

  test('a Service whose annotations turn invalid keeps its claim', () => {
    const cluster = start().add(claimant('a'), claimant('b'));
    cluster.annotate(cluster.get('Service', 'a'), { host: 'not a host' });
    expect(routedNames(cluster)).toEqual(['a']);
  });

  test('two Services can swap paths', () => {
    const cluster = start().add(claimant('a', { path: '/a' }), claimant('b', { path: '/b' }));
    const moved = (name, path) => withAnnotations(cluster.get('Service', name), keys({ path }));
    cluster.put(moved('a', '/b'), moved('b', '/a'));
    expect([routedNames(cluster), cluster.problems]).toEqual([['a', 'b'], []]);
  });

  test('an older Service that can have no route blocks nobody', () => {
    const leaving = claimant('leaving', {}, { deletionTimestamp: '2026-01-02T00:00:00Z' });
    const rivals = [claimant('invalid', { port: '81' }), claimant('closed', { allow: '192.0.2.1' }), leaving];
    const aged = rivals.map((each) => ({
      ...each,
      metadata: { ...each.metadata, namespace: 'default', creationTimestamp: '2020-01-01T00:00:00Z' },
    }));
    const young = claimant('young', {}, { namespace: 'default' });
    const cluster = new Rehearsal().add(
      ...gateway('infra', { controllerName: 'example.com/other' }),
      // Neither Gateway can take a list.
      { ...istioGateway('infra'), spec: { ...istioGateway('infra').spec, selector: {} } },
    );
    expect(planService(young, cluster.context(...aged)).problems).toEqual([]);
  });

  test('one shared host is a conflict, and the loser blocks nobody else', () => {
    const both = claimant('b', { host: 'a.test, c.test' });
    expect(routedNames(start().add(claimant('a'), both, claimant('c', { host: 'c.test' })))).toEqual(['a', 'c']);
  });

  test.each([{ host: 'b.test' }, { host: '' }, { path: '/cart' }])('%j is no conflict', (asks) => {
    expect(routedNames(start().add(claimant('a'), claimant('b', asks)))).toEqual(['a', 'b']);
  });

  test.each(['/cart/', '/cart/*'])('another spelling of the host, and %s, is a conflict', (path) => {
    const respelled = claimant('b', { host: 'A.TEST', path });
    expect(routedNames(start().add(claimant('a', { path: '/cart' }), respelled))).toEqual(['a']);
  });
});

test.each([
  [{ route: 'httproute', gateway: 'edge' }, { gateway: 'x/edge' }, 1],
  [{ route: 'httproute', gateway: 'edge' }, {}, 2],
  [{ route: 'ingress', 'ingress-class': 'inner' }, { 'ingress-class': 'outer' }, 2],
  [{ route: 'ingress' }, { route: 'emissary' }, 2],
])('%j, and in another namespace the same with %j, give %i routes', (asks, others, count) => {
  const first = routed(asks, { name: 'a', namespace: 'x' });
  expect(routedNames(new Rehearsal().add(first, routed({ ...asks, ...others })))).toHaveLength(count);
});

test.each([{}, { path: 'invalid' }])('a copy of a Service with Mappings, with %j, does not share its claim', (asks) => {
  const cluster = new Rehearsal().add(routed({ route: 'emissary' }));
  cluster.add(routed({ ...cluster.get('Service', 'web').metadata.annotations, ...keys(asks) }, { name: 'copy' }));
  expect(routedNames(cluster)).toEqual(['web']);
});

test.each(['{', 'null', '{"kind":"constructor","gateways":[""],"hosts":[],"path":"/"}'])(
  'the damaged claim %s is dropped',
  (claim) => {
    const cluster = new Rehearsal().add(routed({ route: 'emissary', path: 'invalid', claim }));
    expect(cluster.get('Service', 'web').metadata.annotations).toEqual(keys({ route: 'emissary', path: 'invalid' }));
  },
);

test.each([
  ['wss', 'ws', 2],
  ['wss', 'wss', 1],
  ['wss', '', 1],
])('the listeners %j and %j of one Gateway give %i routes', (a, b, count) => {
  const on = (name, listener) => routed({ route: 'httproute', gateway: 'edge', listener }, { name });
  expect(routedNames(new Rehearsal().add(on('a', a), on('b', b)))).toHaveLength(count);
});

test('the default class conflicts with its own name, and the older Service wins', () => {
  const standard = ingressClass({ annotations: { 'ingressclass.kubernetes.io/is-default-class': 'true' } });
  const [z, a] = [
    routed({ route: 'ingress' }, { name: 'z' }),
    routed({ route: 'ingress', 'ingress-class': 'nginx' }, { name: 'a' }),
  ];
  const [older] = new Rehearsal().add(standard, z).all('Service');
  const plan = planService(
    { ...a, metadata: { ...a.metadata, namespace: 'default' } },
    new Rehearsal().add(standard).context(older),
  );
  expect(plan).toMatchObject({ children: [], problems: [{ reason: 'RouteConflict' }] });
});

test.each([
  ['mesh', ['a']],
  ['mesh, edge', ['a']],
  ['edge', ['a', 'b']],
])('two istio routes for one host with different paths on %j give %j', (gateway, expected) => {
  const on = (name) => routed({ route: 'istio', gateway, host: 'cart', path: `/${name}` }, { name });
  expect(routedNames(new Rehearsal().add(on('a'), on('b')))).toEqual(expected);
});

describe("an app's Ingress", () => {
  const CHECKOUT = { host: 'shop.test', path: '/checkout' };
  const app = (metadata) =>
    appConfig(
      [entry('pay', { ingress: CHECKOUT }), entry('web', { ingress: { path: `/${metadata.name}` } })],
      metadata,
    );
  const pathsIn = (cluster, name) => cluster.get('Ingress', name)?.spec.rules.map(({ http }) => http.paths[0].path);
  const web = routed({ route: 'ingress', ...CHECKOUT });

  test("loses the one rule that a Service's route has, until that goes", () => {
    const cluster = new Rehearsal().add(web).add(app({ name: 'app' }));
    expect(pathsIn(cluster, 'app')).toEqual(['/app']);
    expect(readyOf(cluster.get('AppEnvConfigTemplateV2', 'app'))).toMatchObject({
      reason: 'RouteConflict',
      message: expect.stringContaining('Service default/web'),
    });
    cluster.annotate(cluster.get('Service', 'web'), { route: 'none' });
    expect([pathsIn(cluster, 'app'), cluster.problems]).toEqual([['/checkout', '/app'], []]);
  });

  test('keeps its rule against a Service and against another app', () => {
    const cluster = new Rehearsal().add(app({ name: 'z' })).add(web, app({ name: 'a' }));
    expect(['z', 'a', 'web'].map((name) => pathsIn(cluster, name))).toEqual([['/checkout', '/z'], ['/a'], undefined]);
    expect(cluster.problems.sort()).toEqual(['RouteConflict a', 'RouteConflict web']);
  });

  test.each([
    ['2020-01-01T00:00:00Z', ['app']],
    ['2030-01-01T00:00:00Z', ['app', 'web']],
  ])('where both were stored at one moment, an app from %s leaves %j', (creationTimestamp, names) => {
    const stored = new Rehearsal().add(app({ name: 'app', creationTimestamp })).objects;
    const cluster = new Rehearsal().add(web).put(...stored);
    expect(routedNames(cluster)).toEqual(names);
    expect(pathsIn(cluster, 'app').includes('/checkout')).toBe(!names.includes('web'));
  });

  test('from release 0.1.0 stays beside a route that it overlaps, and blocks only new ones', () => {
    const released = new Rehearsal()
      .add(app({ name: 'app' }))
      .objects.map((each) => withAnnotations(each, keys({ claim: undefined, 'generated-keys': undefined })));
    const cluster = new Rehearsal().add(web).put(...released);
    expect([pathsIn(cluster, 'app'), routedNames(cluster), cluster.problems]).toEqual([
      ['/checkout', '/app'],
      ['app', 'web'],
      [],
    ]);
    expect(cluster.add(routed({ route: 'ingress', path: '/app' }, { name: 'late' })).problems).toEqual([
      'RouteConflict late',
    ]);
  });
});
