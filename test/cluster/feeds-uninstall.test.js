// Uninstalling deletes the feeds. Usher's pods outlive that by a few seconds, and here for good.
import { describe, expect, test } from 'vitest';
import { chart } from '../../scripts/manifests.js';
import { isolatedEnv } from '../../src/demo/sandbox/daemon.ts';
import { startFeedServer } from '../../src/demo/sandbox/feed-server.ts';
import { mustRun, packagePath, readManifests } from '../support/sandbox/index.js';
import { addressFeed, feedWhenReadyIs } from '../support/feeds.js';
import { eventually, ingress, ingressClass, samples, total, useCluster } from '../support/index.js';
import { helm, skipWithoutHelm } from '../unit/install/chart.js';

const INSTALL = packagePath('webhook-config/install.yaml');
const LIST = 'nginx.ingress.kubernetes.io/whitelist-source-range';

const WAYS = {
  'kubectl delete': {
    async uninstall(cluster) {
      // The sandbox has no Deployment, and no controller that would finish deleting the Namespace.
      const { code, stderr } = await cluster.kubectl(['delete', '--ignore-not-found', '--wait=false', '-f', INSTALL]);
      expect(code, stderr).toBe(0);
    },
  },
  'helm uninstall': {
    needs: skipWithoutHelm,
    // The sandbox then points the release's Service and webhook entries at its own process.
    install: (cluster) => runHelm(cluster, 'install', 'kube-usher', chart, '--create-namespace'),
    uninstall: (cluster) => runHelm(cluster, 'uninstall', 'kube-usher'),
  },
};

function runHelm({ sandbox }, ...args) {
  return mustRun(helm, [...args, '--namespace=kube-usher'], { env: isolatedEnv({ KUBECONFIG: sandbox.kubeconfig }) });
}

describe.each(Object.entries(WAYS))('%s', (_, { needs, install, uninstall }) => {
  const cluster = useCluster({ usher: false, controllerManager: false, crds: ['cert-manager'] });

  test('leaves a list that came from a feed', async (context) => {
    needs?.(context);
    const { api, sandbox } = cluster;
    const server = await startFeedServer(sandbox.workspace);
    await install?.(cluster);
    await cluster.installUsher({ manifests: readManifests(INSTALL), env: { NODE_EXTRA_CA_CERTS: server.caFile } });
    await api.create(addressFeed('vendor', { url: server.serve('list', '192.0.2.1') }));
    await feedWhenReadyIs(api, 'vendor', 'True');
    await api.create(ingressClass());
    const { object: web } = await api.create(ingress({ annotations: { 'kube-usher.io/allow': 'vendor' } }));
    expect(web.metadata.annotations[LIST]).toBe('192.0.2.1/32');
    await cluster.idle();

    const attempts = async () =>
      total(await cluster.usher.metrics(), 'controller_runtime_reconcile_total', { controller: 'ingress' });
    const followed = async () => samples(await cluster.usher.metrics(), 'usher_feed_interval_seconds');
    expect(await followed()).toHaveLength(1);
    await uninstall(cluster);
    await eventually(async () => expect(await api.list('CustomResourceDefinition')).not.toContainEqual(feedsCrd));
    // The feed leaves Usher's cache when its grace period ends. Usher then tries the Ingress again and again.
    await eventually(async () => expect(await followed()).toEqual([]));
    const before = await attempts();
    await eventually(async () => expect(await attempts()).toBeGreaterThan(before), { timeout: 60_000 });
    expect(await api.get(web)).toEqual(web);
  });
});

const feedsCrd = expect.objectContaining({ spec: expect.objectContaining({ group: 'kube-usher.io' }) });
