import { expect, test } from 'vitest';
import { gameController } from '../../../../src/features/pods/game-controller.ts';
import { Rehearsal } from '../../../support/rehearsal.js';
import { gamePod, gateway, istioGateway, marksOf, verdictOn } from '../../../support/routing.js';

const READY = { ready: 'abc', url: '/game/abc' };
const marks = (cluster, name = 'game') => marksOf(cluster.get('Pod', name));
const withMetadata = (object, metadata) => ({ ...object, metadata: { ...object.metadata, ...metadata } });

test.each([
  [{}, READY],
  [{ host: '*.a.test, {id}.b.test' }, { ready: 'abc', url: 'abc.b.test/game/abc' }],
  [{ route: 'none' }, {}],
  [{ path: 'invalid' }, {}],
  [{ allow: '192.0.2.1' }, {}],
])('%j gives the marks %j', (asks, expected) => {
  expect(marks(new Rehearsal().add(gamePod('abc', asks)))).toEqual(expected);
});

test('the marks go on naming the last good route', () => {
  const cluster = new Rehearsal().add(gamePod('abc'));
  expect(marks(cluster.annotate(cluster.get('Pod', 'game'), { path: 'invalid' }))).toEqual(READY);
});

test('the pod that loses a conflict has none', () => {
  const cluster = new Rehearsal().add(gamePod('abc')).add(gamePod('abc', {}, { name: 'late', namespace: 'other' }));
  expect([marks(cluster), marks(cluster, 'late')]).toEqual([READY, {}]);
});

test.each([
  ['Ingress', 'game-abc'],
  ['Service', 'game-abc'],
])('they go while a finalizer holds up the deletion of the %s', (kind, name) => {
  const cluster = new Rehearsal().add(gamePod('abc', { route: 'ingress' }));
  expect(marks(cluster)).toEqual(READY);
  cluster.put(withMetadata(cluster.get(kind, name), { deletionTimestamp: '2026-01-02T00:00:00Z' }));
  expect(marks(cluster)).toEqual({});
});

test('a new URL is announced once the Gateway has accepted that version', () => {
  const cluster = new Rehearsal().add(gamePod('abc', { route: 'httproute', gateway: 'edge' }));
  const route = (generation) => withMetadata(cluster.get('HTTPRoute', 'game-abc'), { generation });
  cluster.put({ ...route(1), status: verdictOn(route(1)) }).put(route(2));
  expect(marks(cluster.annotate(cluster.get('Pod', 'game'), { path: '/new' }))).toEqual(READY);
  expect(marks(cluster.put({ ...route(2), status: verdictOn(route(2)) })).url).toBe('/new');
  expect(marks(cluster.annotate(cluster.get('Pod', 'game'), { gateway: 'other' }))).toEqual({});
});

test('an Istio route is ready only while its Gateway exists', () => {
  const cluster = new Rehearsal().add(gamePod('abc', { route: 'istio', gateway: 'infra/edge' }));
  expect([marks(cluster), cluster.problems]).toEqual([{}, expect.arrayContaining(['RouteNotAccepted game'])]);
  expect(marks(cluster.add(istioGateway('infra')))).toEqual(READY);
  expect(marks(cluster.remove(cluster.get('Gateway', 'edge')))).toEqual({});
});

test('a pod that asks for a list is not called ready while the route is still open', () => {
  const asks = { route: 'ingress', 'ingress-class': 'nginx' };
  const cluster = new Rehearsal().add(gamePod('abc', asks));
  const closed = gamePod('abc', { ...asks, allow: '192.0.2.1' }, { name: 'closed', namespace: 'default' });
  const changes = (...objects) =>
    gameController.plan({ namespace: 'default', name: 'abc' }, cluster.context(closed, ...objects)).changes;
  expect(changes()).toMatchObject([{ after: { kind: 'Service' } }]);
  expect(changes(changes()[0].after)).toEqual([]);
});

test('a terminating pod loses its marks, and keeps its Service and route', () => {
  const cluster = new Rehearsal().add(
    ...['game', 'twin'].map((name) => gamePod('abc', { route: 'ingress' }, { name })),
  );
  const drain = (name) =>
    cluster.put(withMetadata(cluster.get('Pod', name), { deletionTimestamp: '2026-01-02T00:00:00Z' }));
  expect([marks(drain('game')), marks(cluster, 'twin')]).toEqual([{}, READY]);
  expect([marks(drain('twin'), 'twin'), cluster.all('Service').length, cluster.all('Ingress').length]).toEqual([
    {},
    1,
    1,
  ]);
});

const publicUrl = (cluster) => cluster.get('Pod', 'game').metadata.annotations['kube-usher.io/public-url'];

test.each([
  [{ route: 'ingress', host: 'a.test' }, 'http://a.test/game/abc'],
  [{ route: 'ingress', host: '*.a.test, {id}.b.test', path: '/', 'tls-secret': 'tls' }, 'https://abc.b.test/'],
  [{ route: 'ingress' }, undefined],
  [{ route: 'emissary', host: 'a.test' }, undefined],
])('%j has the public URL %s', (asks, expected) => {
  expect(publicUrl(new Rehearsal().add(gamePod('abc', asks)))).toBe(expected);
});

test.each([
  [{ host: '{id}.play.test' }, 'https://abc.play.test:8443/game/abc'],
  [{ host: '{id}.play.test', listener: 'web' }, 'http://abc.play.test/game/abc'],
  [{ host: 'other.test' }, 'http://other.test/game/abc'],
  [{ listener: 'lobby' }, 'https://lobby.test/game/abc'],
  [{ listener: 'web' }, 'http://[2001:db8::1]/game/abc'],
  [{ listener: 'wss' }, undefined],
])('an HTTPRoute with %j has the public URL %s', (asks, expected) => {
  const listeners = [
    { name: 'web', protocol: 'HTTP', port: 80 },
    { name: 'closed', protocol: 'HTTPS', port: 9443, allowedRoutes: { namespaces: { from: 'None' } } },
    { name: 'wss', protocol: 'HTTPS', port: 8443, hostname: '*.play.test' },
    { name: 'lobby', protocol: 'HTTPS', port: 443, hostname: 'lobby.test' },
  ].map((each) => ({ allowedRoutes: { namespaces: { from: 'All' } }, ...each }));
  const [, edge] = gateway('infra', { listeners });
  const cluster = new Rehearsal().add(
    { ...edge, status: { addresses: [{ value: '2001:db8::1' }] } },
    gamePod('abc', { route: 'httproute', gateway: 'infra/edge', ...asks }),
  );
  const route = cluster.get('HTTPRoute', 'game-abc');
  expect(publicUrl(cluster.put({ ...route, status: verdictOn(route) }))).toBe(expected);
});
