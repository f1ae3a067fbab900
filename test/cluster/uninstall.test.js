// Upgrades from 0.2.0, uninstalls and installs again. Usher's pods outlive an uninstall by seconds, and here for longer.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { chart } from '../../scripts/manifests.js';
import { isolatedEnv } from '../../src/demo/sandbox/daemon.ts';
import { startFeedServer } from '../../src/demo/sandbox/feed-server.ts';
import { mustRun, packagePath, readManifests } from '../support/sandbox/index.js';
import { asking, NGINX } from '../support/allowlist.js';
import { addressFeed, feedWhenReadyIs } from '../support/feeds.js';
import { eventually, ingressClass, providers, ref, scratchFolder, useCluster } from '../support/index.js';
import { helm, skipWithoutHelm } from '../unit/install/chart.js';

const INSTALL = packagePath('webhook-config/install.yaml');
const RELEASED = packagePath('test/releases/0.2.0/install.yaml');
const NAMESPACE = ref('Namespace', 'kube-usher');
const FEEDS = ref('CustomResourceDefinition', 'addressfeeds.kube-usher.io');
const PRUNE = [
  '--prune',
  '--selector=app.kubernetes.io/name=kube-usher',
  '--prune-allowlist=core/v1/Namespace',
  '--prune-allowlist=apiextensions.k8s.io/v1/CustomResourceDefinition',
];

const isRetained = ({ metadata }) => metadata.labels['app.kubernetes.io/component'] === 'retained';

async function kubectl(cluster, ...args) {
  const { code, stderr } = await cluster.kubectl(args);
  expect(code, stderr).toBe(0);
}

function runHelm({ sandbox }, ...args) {
  return mustRun(helm, [...args, '--namespace=kube-usher'], { env: isolatedEnv({ KUBECONFIG: sandbox.kubeconfig }) });
}

/** A chart with the objects that the released one renders by default. */
function releasedChart() {
  const folder = scratchFolder();
  const objects = readManifests(RELEASED).filter(({ kind }) => kind !== 'Namespace');
  mkdirSync(join(folder, 'templates'));
  writeFileSync(join(folder, 'Chart.yaml'), 'apiVersion: v2\nname: kube-usher\nversion: 0.2.0\n');
  writeFileSync(join(folder, 'templates/all.yaml'), objects.map((each) => JSON.stringify(each)).join('\n---\n'));
  return folder;
}

/** Without the manual's selector, which spares what is retained. */
async function deleteAllOfInstallYaml(cluster) {
  const rehearsal = ['delete', 'namespace', 'kube-usher', '--dry-run=server'];
  await eventually(async () => expect((await cluster.kubectl(rehearsal)).stderr).toContain('is kept'));
  const { stderr } = await cluster.kubectl(['delete', '--ignore-not-found', '--wait=false', '-f', INSTALL]);
  expect(stderr.match(/is kept/g)).toHaveLength(2);
  expect(await cluster.api.list('MutatingWebhookConfiguration')).toEqual([]);
}

const WAYS = {
  kubectl: {
    installReleased: (cluster) => kubectl(cluster, 'apply', '-f', RELEASED),
    upgrade: (cluster) => kubectl(cluster, 'apply', '-f', INSTALL, ...PRUNE),
    async uninstall(cluster) {
      const manual = readFileSync(packagePath('docs/install.md'), 'utf8');
      const [, command] = /^kubectl (delete .*install\.yaml.*)$/m.exec(manual);
      const args = command.replaceAll("'", '').split(' ');
      await kubectl(cluster, ...args.map((each) => (each.endsWith('install.yaml') ? INSTALL : each)));
    },
    install: (cluster) => kubectl(cluster, 'apply', '-f', INSTALL),
    uninstallCarelessly: deleteAllOfInstallYaml,
  },
  Helm: {
    needs: skipWithoutHelm,
    installReleased: (cluster) => runHelm(cluster, 'install', 'kube-usher', releasedChart(), '--create-namespace'),
    async upgrade(cluster) {
      // Each of these would have deleted the feeds, the first while their CRD is still that of the release.
      for (const values of ['crd.addressFeeds=false', 'features={routes}', 'features={allowlist}'])
        await runHelm(cluster, 'upgrade', 'kube-usher', chart, `--set=${values}`);
    },
    uninstall: (cluster) => runHelm(cluster, 'uninstall', 'kube-usher'),
    install: (cluster) => runHelm(cluster, 'install', 'kube-usher', chart),
  },
};

describe.each(Object.entries(WAYS))('with %s', (_, way) => {
  const cluster = useCluster({ usher: false, controllerManager: false, crds: ['cert-manager'] });
  const revoked = {
    ...providers({ _revoked: '192.0.2.2' }),
    metadata: { name: 'kube-usher-revoked', namespace: 'kube-usher' },
  };
  const data = [providers({ office: '192.0.2.3' }), revoked];

  /** With no controller manager, a deleted Namespace would keep its objects, so it is checked itself. */
  async function expectNothingLost() {
    for (const object of [NAMESPACE, FEEDS, ref('AddressFeed', 'vendor')])
      expect((await cluster.api.get(object)).metadata).not.toHaveProperty('deletionTimestamp');
    for (const object of data) expect((await cluster.api.get(object)).data).toEqual(object.data);
  }

  test(
    'an upgrade, an uninstall and a new install lose nothing, and change no list',
    { timeout: 300_000 },
    async (context) => {
      way.needs?.(context);
      const { api, sandbox } = cluster;
      const server = await startFeedServer(sandbox.workspace);
      const env = { NODE_EXTRA_CA_CERTS: server.caFile };
      // The entries lead to a Service that nothing serves, until the sandbox points them at its own process.
      const start = () =>
        cluster.installUsher({ env, manifests: readManifests(INSTALL).filter((each) => !isRetained(each)) });
      await way.installReleased(cluster);
      await kubectl(cluster, 'delete', 'mutatingwebhookconfiguration', 'kube-usher');
      for (const object of data) await api.create(object);
      await eventually(() => api.create(addressFeed('vendor', { url: server.serve('list', '192.0.2.1') })));
      await way.upgrade(cluster);
      await expectNothingLost();

      await start();
      await feedWhenReadyIs(api, 'vendor', 'True');
      await api.create(ingressClass());
      const { object: web } = await api.create(asking('vendor, office'));
      expect(web.metadata.annotations[NGINX]).toBe('192.0.2.1/32,192.0.2.3/32');

      await way.uninstall(cluster);
      expect(await api.list('MutatingWebhookConfiguration')).toEqual([]);
      await expectNothingLost();
      await cluster.usher.stop();
      const dropList = () => api.patch(web, { metadata: { annotations: { [NGINX]: null } } }, { dryRun: true });
      await eventually(() => expect(dropList()).rejects.toThrow(/kube-usher-lists/));

      // The list must not depend on a new fetch.
      server.serve('list', '');
      await way.install(cluster);
      await start();
      await cluster.idle();
      expect(await api.get(web)).toEqual(web);
      await expectNothingLost();

      await way.uninstallCarelessly?.(cluster);
      await expectNothingLost();
    },
  );
});

test('the manifest still has all that the release had, and tells Argo CD and Flux what to keep', () => {
  const identify = ({ kind, metadata }) => `${kind}/${metadata.name}`;
  const today = readManifests(INSTALL);
  const holdsData = ({ kind }) => kind === 'Namespace' || kind === 'CustomResourceDefinition';
  expect(today.filter(holdsData).map(identify)).toEqual(readManifests(RELEASED).filter(holdsData).map(identify));
  for (const { metadata } of today.filter(holdsData)) {
    expect(metadata.annotations).toMatchObject({
      'argocd.argoproj.io/sync-options': 'Delete=false,Prune=false',
      'kustomize.toolkit.fluxcd.io/prune': 'disabled',
    });
  }
});
