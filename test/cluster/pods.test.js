import { beforeEach, describe, expect, inject, test } from 'vitest';
import { standIn } from '../../src/demo/sandbox/stand-in.ts';
import { applyAll, packagePath, readManifests } from '../support/sandbox/index.js';
import { eventually, pod, ref, service, useCluster } from '../support/index.js';
import {
  agonesPod,
  gamePod,
  gameServer,
  gateway,
  keys,
  mappingsOf,
  stepsOn,
  verdictOn,
  WHITELIST,
} from '../support/routing.js';

const cluster = useCluster({ crds: ['agones', 'gateway-api'] });
const { stored, gone, marked, reported, annotate, label, allocate, callReady } = stepsOn(cluster);
const withControllers = test.skipIf(!inject('binaries').controllerManager);

let namespace;
beforeEach(async () => {
  // This permits routes with no host beside the other tests' routes.
  namespace = await cluster.namespace({ annotations: keys({ 'reserved-hosts': '*' }) });
});

const here = (manifest) => ({ ...manifest, metadata: { ...manifest.metadata, namespace } });
const create = async (manifest) => (await cluster.api.create(here(manifest))).object;
const example = (name) => readManifests(packagePath(`examples/game-servers/${name}.yaml`))[0];
const game = (id, kind = 'Service') => ref(kind, `game-${id}`, namespace);
const readyAs = (id) => ({ ready: id, url: `/game/${id}` });
const ownersOf = ({ metadata }) => metadata.ownerReferences.map(({ name }) => name);
const ownedBy = (id, names) => eventually(async () => expect(ownersOf(await stored(game(id)))).toEqual(names));

describe('the Service of a pod', () => {
  test('comes with the pod, follows its label, and goes when it finishes', async () => {
    const match = await create(example('pod'));
    const made = await stored(game('m42'), {
      metadata: {
        labels: { synth: 'm42', 'app.kubernetes.io/managed-by': 'kube-usher' },
        annotations: keys({ source: expect.stringContaining('m42') }),
        ownerReferences: [{ kind: 'Pod', uid: match.metadata.uid }],
      },
      spec: { selector: { synth: 'm42' }, ports: [{ name: 'http', port: 80, targetPort: 7654 }] },
    });
    expect(mappingsOf(made)[0]).toMatchObject({ name: 'game-mapping-m42', service: `game-m42.${namespace}:80` });
    await marked(match, readyAs('m42'));

    await label(match, { synth: 'next' });
    await marked(match, readyAs('next'));
    await gone(game('m42'));

    await cluster.api.status(match, { phase: 'Succeeded' });
    await gone(game('next'));
    await marked(match, {});
  });

  test('is shared by the pods of one id, and lives until the last has finished', async () => {
    const pods = [];
    for (const name of 'abcdefg') pods.push(await create(gamePod('shared', { route: 'ingress' }, { name })));
    await ownedBy('shared', [...'abcde']);
    const { uid } = (await stored(game('shared'))).metadata;
    await marked(pods[6], readyAs('shared'));

    await cluster.api.delete(pods[0]);
    await cluster.api.status(pods[1], { phase: 'Failed' });
    await ownedBy('shared', [...'cdefg']);
    await marked(pods[1], {});
    for (const each of pods.slice(2, 6)) await cluster.api.delete(each);
    await ownedBy('shared', ['g']);
    await stored(game('shared'), { metadata: { uid } });

    await cluster.api.delete(pods[6]);
    await gone(game('shared'));
    await gone(game('shared', 'Ingress'));
  });

  test('is repaired after an edit, keeps what others added, and returns after a deletion', async () => {
    await create(gamePod('mended'));
    const { spec } = await stored(game('mended'));
    await cluster.api.patch(game('mended'), {
      metadata: { labels: { team: 'red' }, ownerReferences: null, annotations: keys({ path: '/other' }) },
      spec: { type: 'NodePort', selector: { synth: 'other' }, ports: [{ name: 'http', port: 81, nodePort: 30_042 }] },
    });
    const { metadata } = await stored(game('mended'), {
      metadata: { labels: { team: 'red' }, ownerReferences: [{}], annotations: keys({ path: '/game/mended' }) },
      spec: { clusterIP: spec.clusterIP, selector: { synth: 'mended' }, ports: [{ port: 80, nodePort: 30_042 }] },
    });
    await cluster.api.delete(game('mended'));
    await stored(game('mended'), { metadata: { uid: expect.not.stringContaining(metadata.uid) } });
  });

  test('is adopted where it exists, with its clusterIP', async () => {
    const selector = { synth: 'old' };
    const { spec } = await create(service({ name: 'game-old', labels: selector, spec: { selector } }));
    await marked(await create(gamePod('old')), readyAs('old'));
    await stored(game('old'), { spec: { clusterIP: spec.clusterIP, ports: [{ targetPort: 7654 }] } });
  });

  test("is not made over someone else's, until that is gone", async () => {
    const theirs = await create(service({ name: 'game-taken' }));
    await cluster.idle();
    const { object, warnings } = await cluster.api.create(here(gamePod('taken')));
    expect(warnings).toEqual([expect.stringContaining('NameConflict')]);
    await reported(object, 'NameConflict');
    expect(await cluster.api.get(theirs)).toEqual(theirs);
    await cluster.api.delete(theirs);
    await marked(object, readyAs('taken'));
  });
});

describe('ids', () => {
  test('an annotation becomes the label in the first stored version', async () => {
    expect((await create(pod({ annotations: { synth: 'noted' } }))).metadata.labels).toEqual({ synth: 'noted' });
  });

  withControllers("a ReplicaSet's pods each get their own", async () => {
    const recorder = await cluster.record('Pod', { namespace });
    await create(example('replica-set'));
    const selection = { namespace, labelSelector: 'kube-usher.io/route-ready' };
    await eventually(async () => expect(await cluster.api.list('Pod', selection)).toHaveLength(3));
    const ids = new Set((await recorder.versions()).map(({ metadata }) => metadata.labels.synth));
    expect([...ids]).toEqual(Array(3).fill(expect.stringMatching(/^arena-./)));
    for (const id of ids) await stored(game(id, 'Ingress'), { spec: { rules: [{ host: `${id}.play.example.com` }] } });
  });

  test('a ULID is an id', async () => {
    const id = '01ARZ3NDEKTSV4RRFFQ69G5FAV';
    await marked(await create(gamePod(id, { route: 'ingress', host: '{id}.test' })), {
      ready: id,
      url: `${id.toLowerCase()}.test/game/${id}`,
    });
  });

  test('an annotation that is not a label value only warns', async () => {
    const { object, warnings } = await cluster.api.create(here(pod({ annotations: { synth: 'not valid!' } })));
    expect([object.metadata.labels, warnings]).toEqual([undefined, [expect.stringContaining('InvalidId')]]);
  });
});

test.each([
  ['InvalidId', gamePod(''), 0],
  ['NoPort', gamePod('mute', {}, { spec: { containers: [{ name: 'server', image: 'server' }] } }), 0],
  ['InvalidRoute', gamePod('lost', { host: 'https://a.test' }), 1],
  ['CannotProtect', gamePod('closed', { allow: '192.0.2.1' }), 1],
  ['MissingApi', gamePod('early', { route: 'istio' }), 1],
])('a pod with %s is admitted with a warning and an Event, and gets no route', async (reason, manifest, services) => {
  const { object, warnings } = await cluster.api.create(here(manifest));
  expect(warnings).toEqual([expect.stringContaining(reason)]);
  await reported(object, reason);
  await cluster.idle();
  expect((await cluster.api.list('Service', { namespace })).map(mappingsOf)).toEqual(Array(services).fill([]));
  await marked(object, {});
});

test('target-port takes a name or a number, and one that names nothing costs the Service', async () => {
  const ports = [{ containerPort: 9090 }, { name: 'play', containerPort: 7654 }];
  const spec = { containers: [{ name: 'server', image: 'server', ports }] };
  const object = await create(gamePod('ported', { 'target-port': 'play' }, { spec }));
  await stored(game('ported'), { spec: { ports: [{ port: 80, targetPort: 'play' }] } });
  await annotate(object, { 'target-port': '7000' });
  await stored(game('ported'), { spec: { ports: [{ port: 80, targetPort: 7000 }] } });
  await annotate(object, { 'target-port': 'typo' });
  await reported(object, 'NoPort');
  await gone(game('ported'));
});

test("with an HTTPRoute, the marks follow the Gateway's verdict", async () => {
  const object = await create(gamePod('gated', { route: 'httproute', gateway: 'edge', host: '{id}.test' }));
  const route = await stored(game('gated', 'HTTPRoute'));
  await cluster.idle();
  await marked(object, {});
  await cluster.api.status(route, verdictOn(route));
  await marked(object, { ready: 'gated', url: 'gated.test/game/gated' });
  await cluster.api.status(route, verdictOn(route, 'False'));
  await marked(object, {});
  const messages = async () => (await cluster.events(object, 'RouteNotAccepted')).map(({ message }) => message);
  expect(await messages()).toEqual([expect.stringContaining('there is no Gateway "edge"')]);
  await applyAll(cluster.api, gateway(namespace));
  await eventually(async () => expect(await messages()).toContainEqual(expect.stringContaining('rejects the route')));
});

describe('Agones', () => {
  test('a pod that is labelled only through its GameServer gets a route, and loses it with the label', async () => {
    const server = await create(gameServer({ name: 'gs' }));
    const object = await create(agonesPod(server));
    await label(server, { synth: 'm1' });
    await marked(server, readyAs('m1'));
    await marked(object, readyAs('m1'));
    await stored(game('m1'), { spec: { ports: [{ targetPort: 7654 }] } });

    await label(server, { synth: null });
    await gone(game('m1'));
    await marked(server, {});
    await eventually(async () =>
      expect((await cluster.api.get(object)).metadata.labels).toEqual(object.metadata.labels),
    );
  });

  test("the allocated id wins over the pod's own, which returns", async () => {
    const server = await create(gameServer({ name: 'gs' }));
    await create(agonesPod(server, { labels: { synth: 'own' } }));
    await marked(server, readyAs('own'));
    await label(server, { synth: 'm2' });
    await marked(server, readyAs('m2'));
    await gone(game('own'));
    await label(server, { synth: null });
    await marked(server, readyAs('own'));
    await gone(game('m2'));
  });

  test("an allocation's list is on the route's first version", async () => {
    const recorder = await cluster.record('Ingress', { namespace });
    const server = await create(gameServer({ name: 'gs' }));
    await create(agonesPod(server, { annotations: keys({ route: 'ingress', 'ingress-class': 'nginx' }) }));
    await cluster.api.patch(server, {
      metadata: { labels: { synth: 'm3' }, annotations: keys({ allow: '192.0.2.1' }) },
    });
    await marked(server, readyAs('m3'));
    expect((await recorder.versions()).map(({ metadata }) => metadata.annotations[WHITELIST])).toEqual([
      '192.0.2.1/32',
    ]);
  });

  test('a GameServer that is not watched gives its settings, hears of the problem, and can correct it', async () => {
    const server = await create(gameServer({ name: 'gs', annotations: keys({ allow: '192.0.2.1' }) }));
    await create(agonesPod(server, { labels: { synth: 'unwatched' } }));
    await reported(server, 'CannotProtect');
    expect(mappingsOf(await stored(game('unwatched')))).toEqual([]);
    await annotate(server, { allow: null });
    await marked(server, readyAs('unwatched'));
  });

  test('a server names itself through the SDK, in each of its matches', async () => {
    const server = await create(gameServer({ name: 'gs' }));
    await create(agonesPod(server));
    for (const id of ['room1', 'room2']) {
      await label(server, { 'agones.dev/sdk-synth': id });
      await marked(server, readyAs(id));
      await allocate(server);
      await marked(server, readyAs(id));
      expect((await callReady(server)).metadata.labels).toBeUndefined();
      await gone(game(id));
    }
  });

  test("after a match that Usher missed, a server has its Fleet's list again, or else a closed one", async () => {
    await applyAll(cluster.api, [standIn('agones.dev', 'GameServerSet', ['v1'])]);
    const annotations = keys({ allow: '192.0.2.1' });
    const type = { apiVersion: 'agones.dev/v1', kind: 'GameServerSet' };
    const set = await create({ ...type, metadata: { name: 'set' }, spec: { template: { metadata: { annotations } } } });
    const ownerReferences = [{ ...type, name: 'set', uid: set.metadata.uid, controller: true }];
    const inFleet = await create(gameServer({ name: 'in-fleet', annotations, ownerReferences }));
    const alone = await create(gameServer({ name: 'alone', annotations }));
    await cluster.whileUsherIsDown(async () => {
      for (const server of [inFleet, alone]) {
        await create(agonesPod(server));
        await allocate(server, { synth: server.metadata.name }, { allow: '192.0.2.2' });
        await callReady(server);
      }
    });
    expect((await stored(inFleet, { metadata: { annotations } })).metadata.labels).toBeUndefined();
    expect((await stored(alone, { metadata: { annotations: keys({ allow: '' }) } })).metadata.labels).toBeUndefined();
    await cluster.idle();
    expect(await cluster.api.list('Service', { namespace })).toEqual([]);
  });

  test("the example's allocation routes a server of the example's Fleet, whose pod comes late", async () => {
    const { spec } = example('fleet').spec.template;
    const server = await create(gameServer({ name: 'lobby-1', ...example('allocation').spec.metadata }, spec));
    await cluster.idle();
    await create(agonesPod(server));
    await marked(server, { ready: 'm43', url: 'play.example.com/game/m43' });
  });
});

withControllers('what happens while Usher is down is caught up with', async () => {
  const asks = { route: 'ingress' };
  const deleted = await create(gamePod('deleted', asks, { name: 'deleted' }));
  const unlabelled = await create(gamePod('unlabelled', asks, { name: 'unlabelled' }));
  const server = await create(gameServer({ name: 'gs', labels: { synth: 'freed' } }));
  await create(agonesPod(server));
  await marked(server, readyAs('freed'));
  for (const each of [deleted, unlabelled]) await marked(each, readyAs(each.metadata.name));

  await cluster.whileUsherIsDown(async () => {
    await create(gamePod('new', asks, { name: 'new' }));
    await create(pod({ name: 'exposed', labels: keys({ expose: 'true' }) }));
    await create(pod({ name: 'annotated', annotations: { synth: 'annotated' } }));
    await label(unlabelled, { synth: null });
    await label(server, { synth: null });
    await cluster.api.delete(deleted);
    // This is the garbage collector's doing.
    await gone(game('deleted', 'Ingress'));
  });

  for (const id of ['new', 'exposed']) await marked(ref('Pod', id, namespace), readyAs(id));
  for (const each of [unlabelled, server]) await marked(each, {});
  await cluster.idle();
  const services = await cluster.api.list('Service', { namespace });
  expect(services.map(({ metadata }) => metadata.name)).toEqual(['game-exposed', 'game-new']);
});

test('a restart writes nothing, and neither does an edit that does not concern Usher', async () => {
  const object = await create(gamePod('quiet'));
  await marked(object, readyAs('quiet'));
  expect(await cluster.writesDuring(() => annotate(object, { 'example.com/players': '3' }))).toEqual([]);
  expect(await cluster.writesDuring(() => cluster.usher.restart())).toEqual([]);
});

test('pods and GameServers that asked for nothing are never read', async () => {
  await create(pod({ name: 'bystander' }));
  await create(agonesPod(await create(gameServer({ name: 'bystander-gs' }))));
  await cluster.idle();
  const uris = cluster.requests().map(({ uri }) => new URL(uri, 'https://localhost'));
  expect(uris.filter(({ pathname }) => pathname.includes('bystander'))).toEqual([]);

  const collections = uris.filter(({ pathname }) => /\/(pods|gameservers)$/.test(pathname));
  expect(collections.length).toBeGreaterThan(0);
  for (const { searchParams } of collections) {
    const terms = searchParams.get('labelSelector').split(',');
    expect(terms).toContainEqual(
      expect.stringMatching(/^((agones\.dev\/sdk-)?synth|kube-usher\.io\/(expose|route-ready))$/),
    );
  }
});

test('Agones may be removed and installed again while Usher runs', async () => {
  await cluster.removeCrds('agones');
  await marked(await create(gamePod('plain')), readyAs('plain'));
  await cluster.installCrds('agones');
  const server = await create(gameServer({ name: 'gs' }));
  await create(agonesPod(server));
  await label(server, { synth: 'back' });
  await marked(server, readyAs('back'));
});
