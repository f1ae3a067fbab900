// Installs and uninstalls on a real API server. No test here writes an object that a webhook entry matches, because the
// API server would dial the Service's cluster address.
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { rootCertificates } from 'node:tls';
import { beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { chart } from '../../scripts/manifests.js';
import { isolatedEnv } from '../../src/demo/sandbox/daemon.ts';
import { mustRun, packagePath } from '../support/sandbox/index.js';
import { providers, ref, scratchFolder, useCluster } from '../support/index.js';
import { featureSets, helm, podOf, render, skipWithoutHelm } from '../unit/install/chart.js';

const useEmptyCluster = () => useCluster({ usher: false, controllerManager: false, crds: ['cert-manager'] });

const INSTALL = packagePath('webhook-config/install.yaml');
const CRD = 'customresourcedefinition.apiextensions.k8s.io/appenvconfigtemplatev2s.appconfigmgr.cft.dev';
const FEEDS_CRD = 'customresourcedefinition.apiextensions.k8s.io/addressfeeds.kube-usher.io';
const CLUSTER_WIDE =
  'mutatingwebhookconfigurations,clusterroles,clusterrolebindings,flowschemas,prioritylevelconfigurations';
const OURS = '--selector=app.kubernetes.io/name=kube-usher';

beforeEach(skipWithoutHelm);

describe('helm', () => {
  const cluster = useEmptyCluster();

  async function names(...args) {
    const { code, stdout, stderr } = await cluster.kubectl(['get', ...args, '-o', 'name']);
    if (code !== 0) throw new Error(stderr);
    return stdout.match(/.+/g) ?? [];
  }

  test('installs, upgrades and uninstalls, and leaves the CRDs and the providers', async () => {
    const env = isolatedEnv({ KUBECONFIG: cluster.sandbox.kubeconfig });
    const run = (...args) => mustRun(helm, [...args, '--namespace=edge'], { env });

    await cluster.api.create(providers({ office: '192.0.2.1' }, await cluster.namespace({ name: 'edge' })));
    await run('install', 'any-name', chart);
    await run('upgrade', 'any-name', chart, '--set=features={endpoints}');
    expect(await names('mutatingwebhookconfigurations')).toEqual([]);
    expect(await names('crd', OURS)).toEqual([FEEDS_CRD, CRD]);
    await run('upgrade', 'any-name', chart, '--reset-values');
    expect(await names(CLUSTER_WIDE, OURS)).toHaveLength(5);
    await run('uninstall', 'any-name');

    expect(await names(CLUSTER_WIDE, OURS)).toEqual([]);
    expect(await names('crd', OURS)).toEqual([FEEDS_CRD, CRD]);
    expect(await names('configmaps', '--namespace=edge')).toContain('configmap/dmz-controller');
  });
});

describe('install.yaml', () => {
  const cluster = useEmptyCluster();
  const dryRun = (items) =>
    cluster.kubectl(
      ['apply', '-f', '-', '--validate=strict', '--dry-run=server'],
      JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
    );
  const apply = () => cluster.kubectl(['apply', '--validate=strict', '-f', INSTALL]);
  let first;

  beforeAll(async () => {
    first = await apply();
  });

  test('applies in one pass without a warning, and again without a change', async () => {
    const versions = ['get', '-f', INSTALL, '-o', 'jsonpath={.items[*].metadata.generation}'];
    const before = await cluster.kubectl(versions);
    expect(await apply()).toMatchObject({ code: 0 });
    expect(first).toMatchObject({ code: 0, stderr: '' });
    expect((await cluster.kubectl(versions)).stdout).toBe(before.stdout);
  });

  test("gets its image and a secret from the manual's command", async () => {
    const { kubeconfig, binaries } = cluster.sandbox;
    const [command] = /^sed .*?kubectl apply -f -$/ms.exec(readFileSync(packagePath('docs/install.md'), 'utf8'));
    const PATH = `${dirname(binaries.kubectl)}:${process.env.PATH}`;
    const env = isolatedEnv({
      PATH,
      KUBECONFIG: kubeconfig,
      KUBECACHEDIR: scratchFolder(),
      IMAGE: 'example.com/usher',
    });
    onTestFinished(async () => expect(await apply()).toMatchObject({ code: 0 }));
    await mustRun('sh', ['-c', command], { env, cwd: packagePath('.') });

    const { webhooks } = await cluster.api.get(ref('MutatingWebhookConfiguration', 'kube-usher'));
    const endings = new Set(webhooks.map(({ clientConfig }) => clientConfig.service.path.split('/')[2]));
    expect([...endings]).toEqual([expect.stringMatching(/^[0-9a-f]{32}$/)]);
    const deployment = await cluster.api.get(ref('Deployment', 'kube-usher', 'kube-usher'));
    expect(podOf([deployment]).containers[0].image).toMatch(/^example.com\/usher:/);
  });

  test('its Namespace enforces the restricted profile, and admits its pod', async () => {
    const spec = podOf(render());
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'usher', namespace: 'kube-usher' }, spec };
    expect((await dryRun([pod])).stdout).toContain('pod/usher created');
    expect((await dryRun([{ ...pod, spec: { ...spec, securityContext: {} } }])).stderr).toContain(
      '"restricted:latest"',
    );
  });

  test.for([
    ['yes', 'watch configmaps/dmz-controller --all-namespaces'],
    ['yes', 'update leases/kube-usher --namespace=kube-usher'],
    ['no', 'get secrets/kube-usher-tls --namespace=kube-usher'],
    ['no', 'list secrets --all-namespaces'],
    ['no', 'watch secrets --namespace=kube-usher'],
    ['no', 'create secrets --namespace=kube-usher'],
    ['no', 'list configmaps --namespace=default'],
    ['no', 'patch configmaps/dmz-controller --namespace=kube-usher'],
    ['no', 'update leases/other --namespace=kube-usher'],
    ['no', 'create leases --namespace=kube-system'],
    ['no', 'create pods --namespace=default'],
    ['yes', 'watch mutatingwebhookconfigurations/kube-usher'],
    ['no', 'get mutatingwebhookconfigurations/other'],
    ['no', 'list mutatingwebhookconfigurations'],
    ['no', 'patch mutatingwebhookconfigurations/kube-usher'],
    ['no', 'update mutatingwebhookconfigurations/kube-usher'],
  ])('the API server says %s to Usher for: %s', async ([answer, request]) => {
    const args = ['auth', 'can-i', ...request.split(' '), '--as=system:serviceaccount:kube-usher:kube-usher'];
    const { stdout } = await cluster.kubectl(args);
    expect(stdout.trim()).toBe(answer);
  });

  test.for([
    ...featureSets.filter((features) => features.length === 1).map((features) => ({ features })),
    { certificate: { existingSecret: 'mine', caBundle: rootCertificates[0] } },
    {
      features: ['endpoints'],
      dashboard: { enabled: true },
      imagePullSecrets: [{ name: 'registry' }],
      priorityClassName: 'system-cluster-critical',
      tolerations: [{ operator: 'Exists' }],
      topologySpreadConstraints: [
        { topologyKey: 'rack', maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', labelSelector: {} },
      ],
      podLabels: { team: 'edge' },
      podAnnotations: { note: '1' },
      extraEnv: [{ name: 'TZ', value: 'UTC' }],
      extraVolumes: [{ name: 'other', secret: { secretName: 'other' } }],
      extraVolumeMounts: [{ name: 'other', mountPath: '/etc/other' }],
    },
  ])('can be upgraded to other values (%#)', async (values) => {
    const { stdout, stderr } = await dryRun(render({ ...values, crd: { install: false } }));
    expect(stdout).toContain('deployment.apps/kube-usher configured');
    expect(stderr).toBe('');
  });
});
