import { writeCertificates } from '../certs/folder.ts';
import type { KeyPair } from '../certs/issue.ts';
import type { Api, Manifest, Ref } from './api.ts';
import { startBalancer } from './balancer.ts';
import { kubeconfigFor, type Credentials } from './connection.ts';
import { CERTIFICATE_DAYS } from './control-plane.ts';
import { localize, webhooksIn, withSecret } from './localize.ts';
import { applyAll, packagePath, readManifests } from './manifests.ts';
import { LOOPBACK } from './ports.ts';
import { Replica, type ReplicaOptions } from './replica.ts';
import type { Sandbox } from './sandbox.ts';
import { waitFor } from './wait.ts';

export interface InstallOptions extends ReplicaOptions {
  /** Default: webhook-config/install.yaml. */
  manifests?: Manifest[];
  /** Default: one, which the API server calls directly. For several, also pass `--leader-elect` in `args`. */
  replicas?: number;
  /** Start the replicas. Default: true. */
  start?: boolean;
  /** Wait until the API server calls the webhook. Default: true if the webhook's rules include Ingresses. */
  awaitWebhook?: boolean;
}

export interface Installation {
  /** The first replica. */
  usher: Replica;
  replicas: Replica[];
  namespace: string;
  /** The credentials of Usher's ServiceAccount. The `kubeconfig` file holds the same ones. */
  credentials: Credentials;
  kubeconfig: string;
  /** The folder with the webhook's tls.crt and tls.key. */
  certPath: string;
  /** The CA that signed that certificate, and that the API server trusts. */
  authority: KeyPair;
  /** The names in that certificate. */
  hosts: string[];
  /** What ends the webhooks' paths. Undefined if the manifests have no such paths. */
  secret: string | undefined;
}

/** Installs Usher from its manifests, and runs it as local processes under its own ServiceAccount. */
export async function installUsher(sandbox: Sandbox, options: InstallOptions = {}): Promise<Installation> {
  const { api, workspace } = sandbox;
  const manifests = withSecret(options.manifests ?? readManifests(packagePath('webhook-config/install.yaml')));
  const account = manifests.find(({ kind }) => kind === 'ServiceAccount');
  const namespace = account?.metadata.namespace;
  if (!account || !namespace) throw new Error('the manifests need a ServiceAccount with a namespace');

  const webhooks = webhooksIn(manifests);
  const services = webhooks.map(({ clientConfig: { service } }) => `${service.name}.${service.namespace}.svc`);
  const hosts = [...new Set(services), 'localhost', LOOPBACK];
  const certPath = workspace.newPath('webhook-certs');
  const authority = await writeCertificates(certPath, hosts, CERTIFICATE_DAYS);

  // A rendered chart has no Namespace, because Helm creates it.
  await api.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
  await api.apply(account);
  const credentials = { ...sandbox.admin, token: await tokenOf(api, account) };
  const kubeconfig = workspace.write('usher.kubeconfig', kubeconfigFor(credentials));

  const args = ['--kubeconfig', kubeconfig, '--namespace', namespace, '--webhook-cert-path', certPath];
  const newReplica = async (): Promise<Replica> => {
    const ports = { webhook: await workspace.port(), metrics: await workspace.port(), health: await workspace.port() };
    return new Replica(workspace, ports, { ...options, args: [...args, ...(options.args ?? [])] });
  };
  const usher = await newReplica();
  const replicas = [usher];
  while (replicas.length < (options.replicas ?? 1)) replicas.push(await newReplica());
  const port = replicas.length > 1 ? await startBalancer(workspace, replicas) : usher.ports.webhook;
  await applyAll(api, localize(manifests, port, authority.cert));

  if (options.start ?? true) {
    await Promise.all(replicas.map((replica) => replica.start()));
    const seesIngresses = webhooks.some(({ rules }) => rules?.some((rule) => rule.resources?.includes('ingresses')));
    if (options.awaitWebhook ?? seesIngresses) await awaitWebhook(api);
  }
  const secret = webhooks[0]?.clientConfig.service.path.split('/')[2];
  return { usher, replicas, namespace, credentials, kubeconfig, certPath, authority, hosts, secret };
}

/** Requests a token for a ServiceAccount, valid for a week. */
export async function tokenOf(api: Api, account: Ref): Promise<string> {
  const body = { apiVersion: 'authentication.k8s.io/v1', kind: 'TokenRequest', spec: { expirationSeconds: 604_800 } };
  const path = `${await api.pathOf(account)}/token`;
  const { object } = await api.connection.request<{ status: { token: string } }>(path, { method: 'POST', body });
  return object.status.token;
}

/** The API server takes a moment to load a webhook configuration, and until then does not call the webhook. */
export async function awaitWebhook(api: Api): Promise<void> {
  const canary = {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: {
      generateName: 'canary-',
      annotations: { 'kube-usher.io/allow': '192.0.2.1', 'kube-usher.io/dialect': 'ingress-nginx' },
    },
    spec: { defaultBackend: { service: { name: 'canary', port: { number: 80 } } } },
  };
  await waitFor('the API server to call the webhook', async () => {
    const { object } = await api.create(canary, { dryRun: true });
    return object.metadata.annotations?.['kube-usher.io/managed-keys'];
  });
}
