// The API servers' address, with Usher installed for endpoint copies alone.
import { afterEach, beforeEach, describe, expect, inject, test } from 'vitest';
import { packagePath, readManifests } from '../support/sandbox/index.js';
import {
  addressesOf,
  copyOf,
  everywhere,
  operators,
  readyIn,
  SERVICE_NAME,
  slice,
  slicesOf,
} from '../support/copies.js';
import { eventually, ref, service, useCluster } from '../support/index.js';
import { helm, ofKind, render } from '../unit/install/chart.js';

const manifests = helm && render({ features: ['endpoints'] });
const args = [
  '--features=endpoints',
  '--webhook-cert-path=no-such-folder',
  '--apiserver-port=1',
  '--apiserver-protocol=UDP',
];
const cluster = useCluster({ usher: helm ? { manifests, args } : false });

const [vip] = readManifests(packagePath('examples/endpoint-copies/kubernetes-vip.yaml'));
const [A, B, C, STALE] = ['10.0.0.1', '10.0.0.2', '10.0.0.3', '10.0.0.99'];
const apiServers = (ips, name) => slice('kubernetes', ips, { name, ports: [{ name: 'https', port: 6443 }] });
const serves = (target, ...ips) =>
  eventually(async () => expect(await addressesOf(cluster.api, target)).toEqual(everywhere(...ips)));

/** Runs the action, and gives the ready addresses that the VIP had after each write to any of its slices. */
async function statesDuring(action) {
  const recorder = await cluster.record('EndpointSlice', { labelSelector: `${SERVICE_NAME}=kubernetes-vip` });
  const before = (await recorder.changes()).length;
  await action();
  const slices = new Map();
  const states = (await recorder.changes()).map(({ type, object }) => {
    if (type === 'DELETED') slices.delete(object.metadata.name);
    else slices.set(object.metadata.name, object);
    return readyIn([...slices.values()]);
  });
  return states.slice(before);
}

describe.skipIf(!helm)('with the feature endpoints alone', () => {
  beforeEach(async () => {
    const { api, usher } = cluster;
    if (!usher.running) await usher.start();
    await api.delete(vip);
    await cluster.idle();
    for (const each of await api.list('EndpointSlice', { namespace: 'default' })) await api.delete(each);
    await api.create(apiServers([A, B]));
  });

  test('kubernetes-vip follows the API servers on its own ports, with no webhook and no certificate', async () => {
    const { api } = cluster;
    expect([...(await api.list('MutatingWebhookConfiguration')), ...ofKind(manifests, 'Certificate')]).toEqual([]);
    await api.create(vip);
    await serves(vip, A, B);
    expect((await slicesOf(api, vip))[0].ports).toEqual([
      { name: 'k8s-api', protocol: 'TCP', port: 6443 },
      { name: 'rke2-api', protocol: 'TCP', port: 9345 },
    ]);
    await api.replace(apiServers([B, C]));
    await serves(vip, B, C);
  });

  test('it keeps its last addresses while the source has none, also over a restart', async () => {
    const { api, usher } = cluster;
    await api.create(vip);
    await serves(vip, A, B);

    const writes = await cluster.writesDuring(async () => {
      await api.replace(apiServers([]));
      await cluster.idle();
      await api.delete(apiServers([]));
      await api.delete(ref('Service', 'kubernetes'));
      await cluster.idle();
      await usher.restart();
    });
    expect(writes).toEqual([]);
    await serves(vip, A, B);

    const states = await statesDuring(async () => {
      await api.create(apiServers([C], 'kubernetes-new'));
      await serves(vip, C);
    });
    expect(states).toEqual([[A, B, C], [C]]);
  });

  test.for([[['endpoints']], [['slice']], [['endpoints', 'slice']]])(
    "taking over endpoint-copier-operator's %j leaves no stale address, and no moment with none",
    async ([generations], { skip }) => {
      skip(!inject('binaries').controllerManager, 'it takes the mirroring controller');
      const { api, usher } = cluster;
      await usher.stop();
      await api.create(vip);
      for (const generation of generations) await api.create(operators[generation]('kubernetes-vip', [A, STALE]));
      await eventually(async () => expect(await slicesOf(api, vip)).toHaveLength(generations.length));
      const before = await api.get(ref('Endpoints', 'kubernetes-vip'));

      const states = await statesDuring(async () => {
        await usher.start();
        await serves(vip, A, B);
      });

      expect(states.at(-1)).toEqual([A, B]);
      expect(states.filter((addresses) => !addresses.includes(A))).toEqual([]);
      expect(await slicesOf(api, vip)).toHaveLength(1);
      if (before) expect((await api.get(before)).metadata.uid).toBe(before.metadata.uid);
      expect(await cluster.writesDuring(() => usher.restart())).toEqual([]);
    },
  );

  test('the old slice stays for as long as the new one is refused', async () => {
    const { api } = cluster;
    const quota = { ...ref('ResourceQuota', 'no-slices', 'default'), apiVersion: 'v1' };
    const hard = { 'count/endpointslices.discovery.k8s.io': '0' };
    await api.create(operators.slice('kubernetes-vip', [A, STALE]));
    await api.create({ ...quota, spec: { hard } });
    await api.status(quota, { hard, used: hard });
    await eventually(() => expect(api.create(slice('probe', [A]), { dryRun: true })).rejects.toThrow(/quota/));

    await api.create(vip);
    await eventually(async () => expect(await cluster.events(vip, 'WriteFailed')).not.toEqual([]));
    expect(readyIn(await slicesOf(api, vip))).toEqual([A, STALE]);

    await api.delete(quota);
    await serves(vip, A, B);
  });

  test('the flags name a pair that needs no consent', async () => {
    const { api, usher } = cluster;
    const [from, to] = [await cluster.namespace(), await cluster.namespace()];
    await api.create(service({ namespace: from }));
    await api.create(slice('web', [C], { namespace: from }));
    const { object: target } = await api.create(service({ namespace: to, name: 'front' }));
    const source = ['--default-endpoint-name=web', `--default-endpoint-namespace=${from}`];
    await usher.restart({ args: [...source, '--managed-endpoint-name=front', `--managed-endpoint-namespace=${to}`] });
    await serves(target, C);

    await usher.restart();
    await serves(target);
  });

  test('only the endpoints that a copy needs are read, and only for as long as it lasts', async () => {
    const { api } = cluster;
    const namespace = await cluster.namespace();
    for (const name of ['web', 'unrelated']) {
      await api.create(service({ namespace, name }));
      await api.create(slice(name, [A], { namespace }));
    }
    const { object: target } = await api.create(copyOf('web', { namespace }));
    await serves(target, A);

    const selectionsIn = (scope) => {
      const reads = cluster
        .requests()
        .filter((each) => each.resource?.startsWith('endpoint') && ['list', 'watch'].includes(each.verb))
        .filter((each) => each.namespace === scope);
      const queries = reads.map(({ uri }) => new URLSearchParams(uri.split('?')[1]));
      return [...new Set(queries.map((query) => query.get('labelSelector') ?? query.get('fieldSelector')))].sort();
    };
    expect(selectionsIn(undefined)).toEqual(['endpointslice.kubernetes.io/managed-by=kube-usher']);
    expect(selectionsIn(namespace)).toEqual([`${SERVICE_NAME}=copy`, `${SERVICE_NAME}=web`, 'metadata.name=copy']);

    const watchesOnDemand = async () => (await cluster.usher.metrics()).includes('watch="on-demand"');
    expect(await watchesOnDemand()).toBe(true);
    await api.delete(target);
    await eventually(async () => expect(await watchesOnDemand()).toBe(false), { timeout: 90_000, interval: 500 });
  });

  // The chart's RBAC is enough for each test.
  afterEach(() => {
    const forbidden = cluster.requests().filter(({ status }) => status === 403);
    // Creates are refused with the same status by the quota above.
    expect(forbidden.filter(({ verb, resource }) => `${verb} ${resource}` !== 'create endpointslices')).toEqual([]);
  });
});
