// Real packets through kube-proxy to a game's own Service.
import { expect, inject, test } from 'vitest';
import { packagePath, readManifests } from '../support/sandbox/index.js';
import { slicesOf } from '../support/copies.js';
import { eventually, useCluster } from '../support/index.js';
import { useNode } from '../support/node/index.js';
import { gamePod, stepsOn } from '../support/routing.js';

const cluster = useCluster({ usher: { args: ['--allowed-service-types=ClusterIP,NodePort,LoadBalancer'] } });
const node = useNode(cluster);
const { stored, marked, reported, annotate } = stepsOn(cluster);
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
