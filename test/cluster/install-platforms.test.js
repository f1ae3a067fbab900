// The chart as managed platforms need it, installed by Helm with a generated certificate.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { chart } from '../../scripts/manifests.js';
import { isolatedEnv } from '../../src/demo/sandbox/daemon.ts';
import { applyAll, awaitWebhook, kubeconfigFor, mustRun, ref, tokenOf } from '../support/sandbox/index.js';
import { loopbackService } from '../../src/demo/sandbox/loopback-service.ts';
import { Replica } from '../support/sandbox/replica.js';
import { standIn } from '../../src/demo/sandbox/stand-in.ts';
import { eventually, ingress, ingressClass, useCluster } from '../support/index.js';
import { post, reviewOf } from '../support/reviews.js';
import { helm, podOf, render, skipWithoutHelm } from '../unit/install/chart.js';

const cluster = useCluster({ usher: false, controllerManager: false });

const SECRET = ref('Secret', 'kube-usher-generated-tls', 'edge');
const WEBHOOKS = {
  apiVersion: 'admissionregistration.k8s.io/v1',
  ...ref('MutatingWebhookConfiguration', 'kube-usher'),
};
const runHelm = (...args) =>
  mustRun(helm, [...args, '--namespace=edge'], { env: isolatedEnv({ KUBECONFIG: cluster.sandbox.kubeconfig }) });
const authorities = async () =>
  new Set((await cluster.api.get(WEBHOOKS)).webhooks.map(({ clientConfig }) => clientConfig.caBundle));
const pathSecrets = async () => [
  ...new Set(
    (await cluster.api.get(WEBHOOKS)).webhooks.map(({ clientConfig }) => clientConfig.service.path.split('/')[2]),
  ),
];

const install = () => runHelm('install', 'usher', chart, '--create-namespace', '--set=certificate.generate=true');

beforeEach(skipWithoutHelm);
beforeAll(() => helm && install());

test('an upgrade keeps the certificate, and makes a new one once the Secret is deleted', async () => {
  const { api } = cluster;
  const { data } = await api.get(SECRET);
  await runHelm('upgrade', 'usher', chart, '--reset-then-reuse-values', '--set=networkPolicy.enabled=true');
  expect(await api.get(ref('NetworkPolicy', 'kube-usher', 'edge'))).toBeDefined();
  expect((await api.get(SECRET)).data).toEqual(data);
  expect(await authorities()).toEqual(new Set([data['ca.crt']]));

  await api.delete(SECRET);
  await runHelm('upgrade', 'usher', chart, '--reset-then-reuse-values');
  const renewed = (await api.get(SECRET)).data;
  expect(renewed['ca.crt']).not.toBe(data['ca.crt']);
  expect(await authorities()).toEqual(new Set([renewed['ca.crt']]));
});

test("an upgrade keeps the paths' secret, takes the one in the values, and makes one where a release had none", async () => {
  const upgrade = (...args) => runHelm('upgrade', 'usher', chart, '--reset-then-reuse-values', ...args);
  const made = await pathSecrets();
  expect(made).toEqual([expect.stringMatching(/^[a-z0-9]{32}$/)]);
  await upgrade();
  expect(await pathSecrets()).toEqual(made);

  const chosen = 's'.repeat(40);
  await upgrade(`--set=webhook.pathSecret=${chosen}`);
  expect(await pathSecrets()).toEqual([chosen]);

  const configuration = await cluster.api.get(WEBHOOKS);
  for (const { clientConfig } of configuration.webhooks) clientConfig.service.path = '/guard';
  await cluster.api.apply(
    {
      ...WEBHOOKS,
      metadata: {
        name: 'kube-usher',
        labels: configuration.metadata.labels,
        annotations: configuration.metadata.annotations,
      },
      webhooks: configuration.webhooks,
    },
    { force: true, fieldManager: 'helm' },
  );
  await upgrade('--set=webhook.pathSecret=');
  expect(await pathSecrets()).toEqual([expect.stringMatching(/^[a-z0-9]{32}$/)]);
});

test.for(['endpoints', 'endpointslices.discovery.k8s.io'])('Usher may create %s/restricted', async (resource) => {
  const asked = ['auth', 'can-i', 'create', resource, '--subresource=restricted', '--all-namespaces'];
  const { stdout } = await cluster.kubectl([...asked, '--as=system:serviceaccount:edge:kube-usher']);
  expect(stdout.trim()).toBe('yes');
});

test("with hostNetwork, the chart's Namespace admits its pod", async () => {
  const objects = render({ hostNetwork: true, createNamespace: true }, 'on-host');
  await cluster.api.create(objects.find(({ kind }) => kind === 'Namespace'));
  const metadata = { name: 'usher', namespace: 'on-host' };
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata, spec: podOf(objects) };
  const { object, warnings } = await cluster.api.create(pod, { dryRun: true });
  expect(warnings).toEqual([]);
  expect(object.spec.containers[0].ports.map(({ hostPort }) => hostPort)).toEqual([9443, 8080, 8081]);
});

/** Runs Usher with the Secret's files, and leads the webhook to it on loopback. The caBundle stays Helm's. */
async function startUsher() {
  const { api, sandbox } = cluster;
  const { workspace, admin } = sandbox;
  const folder = workspace.newPath('certs');
  mkdirSync(folder);
  for (const [name, text] of Object.entries((await api.get(SECRET)).data))
    writeFileSync(join(folder, name), atob(text));
  const token = await tokenOf(api, ref('ServiceAccount', 'kube-usher', 'edge'));
  const kubeconfig = workspace.write('usher.kubeconfig', kubeconfigFor({ ...admin, token }));
  const ports = { webhook: await workspace.port(), metrics: await workspace.port(), health: await workspace.port() };
  const args = ['--kubeconfig', kubeconfig, '--namespace=edge', '--webhook-cert-path', folder];
  const usher = new Replica(workspace, ports, { args });
  await usher.start();
  onTestFinished(async () => {
    await usher.stop();
    await runHelm('uninstall', 'usher');
    await install();
  });

  await api.delete(ref('Service', 'kube-usher', 'edge'));
  await api.create(loopbackService('kube-usher', 'edge', ports.webhook));
  const configuration = await api.get(WEBHOOKS);
  for (const { clientConfig } of configuration.webhooks) clientConfig.service.port = ports.webhook;
  await api.replace(configuration);
  await awaitWebhook(api);
  return usher;
}

test("the API server trusts that certificate, nobody else is answered, and Usher knows each platform's controller", async () => {
  const { api } = cluster;
  const crd = standIn('eks.amazonaws.com', 'IngressClassParams', ['v1'], { scope: 'Cluster' });
  crd.spec.names.plural = 'ingressclassparams';
  crd.metadata.name = 'ingressclassparams.eks.amazonaws.com';
  await applyAll(api, [crd]);
  const usher = await startUsher();

  const installation = { authority: { cert: atob([...(await authorities())][0]) } };
  const statusWith = async (secret) =>
    (
      await post({ usher, installation }, '/guard', reviewOf(ingress({ namespace: 'default' })), {
        secret,
        servername: 'kube-usher.edge.svc',
      })
    ).status;
  expect(await Promise.all(['', 'a'.repeat(32), ...(await pathSecrets())].map(statusWith))).toEqual([403, 403, 200]);

  const admit = async (className) => {
    const asking = ingress({ className, annotations: { 'kube-usher.io/allow': '198.51.100.7' } });
    return (await api.create(asking, { dryRun: true })).object.metadata.annotations;
  };
  const nginx = 'nginx.ingress.kubernetes.io/whitelist-source-range';
  for (const [name, controller, key] of [
    ['aks', 'webapprouting.kubernetes.azure.com/nginx', nginx],
    ['aks-internal', 'approuting.kubernetes.azure.com/internal', nginx],
    ['rke2', 'rke2.cattle.io/ingress-nginx-migration', nginx],
    ['auto', 'eks.amazonaws.com/alb', 'alb.ingress.kubernetes.io/inbound-cidrs'],
  ]) {
    await api.create(ingressClass({ name, controller }));
    expect(await admit(name), name).toMatchObject({ [key]: '198.51.100.7/32' });
  }

  const parameters = { apiGroup: 'eks.amazonaws.com', kind: 'IngressClassParams', name: 'shared' };
  const spec = { group: { name: 'all' } };
  await api.create({ apiVersion: 'eks.amazonaws.com/v1', kind: parameters.kind, metadata: { name: 'shared' }, spec });
  await api.create({ ...ingressClass({ name: 'shared' }), spec: { controller: 'eks.amazonaws.com/alb', parameters } });
  await eventually(() => expect(admit('shared')).rejects.toThrow('spec.group of IngressClassParams shared'));
});
