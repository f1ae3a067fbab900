import { describe, expect, test } from 'vitest';
import { service } from '../../../support/objects.js';
import { Rehearsal } from '../../../support/rehearsal.js';
import { CONFIG, gamePod, mappingsOf, WHITELIST } from '../../../support/routing.js';

const NGINX = { route: 'ingress', 'ingress-class': 'nginx' };
const game = (cluster) => cluster.get('Service', 'game-abc');
const container = (name, ...ports) => ({ name, ports });
const UDP = { name: 'voice', containerPort: 7000, protocol: 'UDP' };
const containers = [
  container('sidecar'),
  container('metrics', { containerPort: 9090 }),
  container('server', UDP, { name: 'ws', containerPort: 7654, protocol: 'TCP' }),
];

test.each([
  [{}, 9090],
  [{ 'agones.dev/container': 'server' }, 7654],
  [{ 'agones.dev/container': 'sidecar' }, 9090],
  [{ 'agones.dev/container': 'server', 'target-port': '8000' }, 8000],
  [{ 'target-port': 'ws' }, 'ws'],
])('%j gives the target port %j', (asks, targetPort) => {
  const { spec } = game(new Rehearsal().add(gamePod('abc', asks, { spec: { containers } })));
  expect(spec.ports).toEqual([{ name: 'http', protocol: 'TCP', port: 80, targetPort }]);
});

test.each([undefined, 'voice', 'missing', '0', '65536'])('a UDP pod with target-port %s has NoPort', (port) => {
  const spec = { containers: [container('server', UDP)] };
  const cluster = new Rehearsal().add(gamePod('abc', port ? { 'target-port': port } : {}, { spec }));
  expect([game(cluster), cluster.problems]).toEqual([undefined, ['NoPort game']]);
});

test('{id} is replaced in host and path, and strip-prefix can be turned off', () => {
  const asks = { host: '{id}.play.test', path: '/{id}/{id}', 'strip-prefix': 'false' };
  const [mapping] = mappingsOf(game(new Rehearsal().add(gamePod('abc', asks))));
  expect(mapping).toMatchObject({ hostname: 'abc.play.test', prefix: '/abc/abc/', rewrite: '' });
});

test("--default-route applies, and the pod's own kind comes first", () => {
  const cluster = new Rehearsal('--default-route', 'istio').add(gamePod('abc'));
  expect(cluster.get('VirtualService', 'game-abc').spec.http[0].rewrite).toEqual({ uri: '/' });
  cluster.annotate(cluster.get('Pod', 'game'), { route: 'none' });
  expect([cluster.all('VirtualService'), mappingsOf(game(cluster))]).toEqual([[], []]);
});

test('the settings come from the oldest pod, preferring one that asks for a list', () => {
  const asking = (name, asks) => gamePod('abc', { ...NGINX, host: `${name}.test`, ...asks }, { name });
  const cluster = new Rehearsal().add(asking('z'), asking('a'));
  expect(cluster.get('Ingress', 'game-abc').spec.rules[0].host).toBe('z.test');
  cluster.add(asking('y', { allow: '192.0.2.1' }), asking('b', { allow: '192.0.2.2' }));
  const { metadata, spec } = cluster.get('Ingress', 'game-abc');
  expect([spec.rules[0].host, metadata.annotations[WHITELIST]]).toEqual(['y.test', '192.0.2.1/32']);
});

test('a request too large for the Service closes the route', () => {
  const cluster = new Rehearsal().add(gamePod('abc', NGINX));
  cluster.annotate(cluster.get('Pod', 'game'), { allow: `192.0.2.1 #${'x'.repeat(261_900)}` });
  expect(game(cluster).metadata.annotations).toMatchObject({ 'kube-usher.io/route': 'none' });
  expect(cluster.all('Ingress')).toEqual([]);
  expect(cluster.problems).toContain('InvalidRoute game');
});

test('five pods own the Service, and those that stay come first', () => {
  const leaving = { deletionTimestamp: '2026-01-02T00:00:00Z' };
  const pods = [...'abcdef'].map((name) => gamePod('abc', {}, { name, ...leaving }));
  const { ownerReferences } = game(new Rehearsal().add(...pods, gamePod('abc', {}, { name: 'new' }))).metadata;
  expect(ownerReferences.map(({ name }) => name)).toEqual(['new', 'a', 'b', 'c', 'd']);
});

describe('an existing Service', () => {
  const existing = (metadata) =>
    service({ name: 'game-abc', labels: { synth: 'abc' }, spec: { selector: { synth: 'abc' } }, ...metadata });

  test.each([
    'kind: Mapping\nhostname: a.test\nname: game-mapping-abc\n',
    'kind: Mapping\nmetadata:\n  name: "game-mapping-abc"\n',
    '{"kind":"Mapping","name":"game-mapping-abc"}',
  ])('is adopted, and its earlier Mapping %j replaced', (earlier) => {
    const annotations = { [CONFIG]: `kind: Mapping\nname: game-mapping-abcd\n---\n${earlier}` };
    const mappings = mappingsOf(game(new Rehearsal().add(existing({ annotations }), gamePod('abc'))));
    expect(mappings.map(({ name, prefix }) => prefix ?? name)).toEqual([
      'game-mapping-abcd',
      '/game/abc/',
      '/game/abc',
    ]);
  });

  test.each([
    { labels: {} },
    { spec: { selector: { synth: 'abc', app: 'other' } } },
    { ownerReferences: [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'x', uid: 'x', controller: true }] },
    { annotations: { 'flagger.kubernetes.io/original-configuration': '{}' } },
  ])("with %j is someone else's", (metadata) => {
    const cluster = new Rehearsal().add(existing(metadata));
    const theirs = game(cluster);
    expect(cluster.add(gamePod('abc')).problems).toEqual(['NameConflict game']);
    expect(game(cluster.remove(cluster.get('Pod', 'game')))).toEqual(theirs);
  });
});

test('{id} is replaced in tls-secret and route-annotations', () => {
  const asks = { ...NGINX, 'tls-secret': 'tls-{id}', 'route-annotations': '{"cert-manager.io/common-name":"{id}"}' };
  const [{ metadata, spec }] = new Rehearsal().add(gamePod('ABC', asks)).all('Ingress');
  expect([spec.tls[0].secretName, metadata.annotations['cert-manager.io/common-name']]).toEqual(['tls-abc', 'ABC']);
});
