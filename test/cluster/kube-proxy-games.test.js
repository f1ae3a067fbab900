// Real packets through kube-proxy to a game's own Service.
import { describe, expect, inject, test } from 'vitest';
import { packagePath, readManifests } from '../support/sandbox/index.js';
import { slicesOf } from '../support/copies.js';
import { eventually, ref, useCluster } from '../support/index.js';
import { useNode } from '../support/node/index.js';
import { agonesPod, gamePod, gameServer, keys, stepsOn } from '../support/routing.js';

const cluster = useCluster({
  crds: ['agones'],
  usher: { args: ['--allowed-service-types=ClusterIP,NodePort,LoadBalancer'] },
});
const node = useNode(cluster);
const { stored, marked, reported, annotate, allocate, callReady } = stepsOn(cluster);
const withControllers = test.skipIf(!inject('binaries').controllerManager);
const [TESTER, OUTSIDER] = ['198.51.100.7', '203.0.113.7'];

/** Runs the pod in a fresh namespace, and waits until its Service has it as an endpoint. */
async function start(manifest) {
  const namespace = await cluster.namespace();
  const recorder = await cluster.record('Service', { namespace });
  const pod = await node.runPod({ ...manifest, metadata: { ...manifest.metadata, namespace } });
  const service = await eventually(async () => {
    const [found] = await cluster.api.list('Service', { namespace });
    expect((await slicesOf(cluster.api, found)).flatMap(({ endpoints }) => endpoints ?? [])).toHaveLength(1);
    return found;
  });
  return { pod, service, recorder };
}

withControllers("a listed client's datagram reaches the example's playtest, and another's does not", async () => {
  const { pod, service, recorder } = await start(readManifests(packagePath('examples/game-servers/playtest.yaml'))[0]);
  await cluster.idle();
  await marked(pod, {});
  const { IPv4: to } = await node.assignAddresses(service);
  await stored(pod, {
    metadata: { labels: { 'kube-usher.io/route-ready': 'QX7K' }, annotations: { 'kube-usher.io/address': to } },
  });
  const outcomes = async (port) => {
    await node.synced();
    return Object.values(await node.probeFrom([TESTER, OUTSIDER], { to, port, protocol: 'UDP' }));
  };
  for (const port of [7777, 27_015]) expect(await outcomes(port)).toEqual(['playtest', 'dropped']);

  await annotate(pod, { allow: OUTSIDER });
  await eventually(async () =>
    expect((await cluster.api.get(service)).spec.loadBalancerSourceRanges).toContain(`${OUTSIDER}/32`),
  );
  expect(await outcomes(7777)).toEqual(['dropped', 'playtest']);
  for (const { spec } of await recorder.versions()) expect(spec.loadBalancerSourceRanges).not.toBeUndefined();
  expect(await cluster.events(pod)).toEqual([]);
  expect(await cluster.writesDuring(() => cluster.usher.restart())).toEqual([]);

  await annotate(pod, { 'service-type': null });
  await stored(service, { spec: { type: 'ClusterIP' } });
  expect(await outcomes(7777)).toEqual(['dropped', 'dropped']);
});

withControllers(
  'plain TCP reaches a game on its own port, and a list turns its NodePort into a ClusterIP',
  async () => {
    const { pod, service } = await start(gamePod('tcp', { route: 'none', ports: 'all', 'service-type': 'NodePort' }));
    await marked(pod, { ready: 'tcp' });
    await node.synced();
    expect(await node.probe({ from: TESTER, to: await node.clusterAddresses(service), port: 7654 })).toBe('game');
    expect(await cluster.writesDuring(() => cluster.usher.restart())).toEqual([]);

    await annotate(pod, { allow: TESTER });
    await stored(service, { spec: { type: 'ClusterIP' } });
    await reported(pod, 'CannotProtect');
    await marked(pod, {});
  },
);

describe('Agones', () => {
  const PLAYERS = [TESTER, OUTSIDER, '192.0.2.7'];
  const UDP = { name: 'game', portPolicy: 'None', containerPort: 7777 };

  /** Runs a server that asks for a LoadBalancer, and whose container declares a metrics port. */
  async function startServer(name, namespace, port = UDP, asks = {}) {
    const containers = [{ name: 'server', image: 'server', ports: [{ name: 'metrics', containerPort: 9000 }] }];
    const annotations = keys({ 'service-type': 'LoadBalancer', route: 'none', ...asks });
    const template = { metadata: { annotations }, spec: { containers } };
    const { object } = await cluster.api.create(gameServer({ name, namespace }, { ports: [port], template }));
    await node.runPod(agonesPod(object));
    return callReady(object);
  }

  /** Does the cloud's part for the server's match, and returns the address once the server is its only endpoint. */
  async function addressOf(server, id) {
    const { name, namespace } = server.metadata;
    const service = ref('Service', `game-${id}`, namespace);
    await stored(service, {
      metadata: { ownerReferences: expect.arrayContaining([expect.objectContaining({ name })]) },
    });
    const { IPv4: address } = await node.assignAddresses(service);
    await stored(server, { metadata: { labels: keys({ 'route-ready': id }), annotations: keys({ address }) } });
    await eventually(async () => {
      const endpoints = (await slicesOf(cluster.api, service)).flatMap((slice) => slice.endpoints ?? []);
      expect(endpoints.map(({ targetRef }) => targetRef.name)).toEqual([name]);
    });
    await node.synced();
    return address;
  }

  const outcomes = async (to, port = 7777, protocol = 'UDP') =>
    Object.values(await node.probeFrom(PLAYERS, { to, port, protocol }));
  const only = (player, name) => PLAYERS.map((each) => (each === player ? name : 'dropped'));

  withControllers('one server plays three matches in a row, each for its own player and on its game port', async () => {
    const server = await startServer('reused', await cluster.namespace());
    const earlier = [];
    for (const [i, player] of PLAYERS.entries()) {
      await allocate(server, { synth: `m${i}` }, { allow: player });
      const address = await addressOf(server, `m${i}`);
      expect(await outcomes(address)).toEqual(only(player, 'reused'));
      for (const port of [80, 9000]) expect(await outcomes(address, port, 'TCP')).toEqual(only());
      for (const each of earlier) expect(await outcomes(each)).toEqual(only());
      earlier.push(address);
      await callReady(server);
    }
  });

  withControllers('a TCPUDP port answers on both protocols', async () => {
    const port = { name: 'game', protocol: 'TCPUDP', containerPort: 7654 };
    const server = await startServer('both', await cluster.namespace(), port);
    await allocate(server, { synth: 'both' });
    const address = await addressOf(server, 'both');
    for (const protocol of ['TCP', 'UDP'])
      expect(await outcomes(address, 7654, protocol)).toEqual(Array(3).fill('both'));

    // Its default policy gives it a host port, which no list covers.
    await annotate(server, { allow: TESTER });
    await reported(server, 'CannotProtect');
    await marked(server, {});
  });

  withControllers("a room code that is used again during a drain takes only the new player's datagrams", async () => {
    const namespace = await cluster.namespace();
    const [first, second] = await Promise.all(
      ['first', 'second'].map((name) => startServer(name, namespace, UDP, { ports: 'game' })),
    );
    await allocate(first, { synth: 'room' }, { allow: TESTER });
    const before = await addressOf(first, 'room');
    expect(await outcomes(before)).toEqual(only(TESTER, 'first'));

    await cluster.api.delete(ref('Pod', 'first', namespace), { gracePeriodSeconds: 600 });
    await allocate(second, { synth: 'room' }, { allow: OUTSIDER });
    expect(await outcomes(await addressOf(second, 'room'))).toEqual(only(OUTSIDER, 'second'));
    expect(await outcomes(before)).toEqual(only());
    expect(await cluster.writesDuring(() => cluster.usher.restart())).toEqual([]);
  });
});
