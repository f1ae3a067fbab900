import { writeCertificates } from '../../certs/folder.ts';
import type { KeyPair } from '../../certs/issue.ts';
import type { Api, Manifest, Ref } from './api.ts';
import { kubeconfigFor, type Credentials } from './connection.ts';
import { CERTIFICATE_DAYS } from './control-plane.ts';
import type { Launch } from './daemon.ts';
import { visit } from './http.ts';
import { localize, webhooksIn, withSecret } from './localize.ts';
import { applyAll, packagePath, readManifests } from './manifests.ts';
import { LOOPBACK } from './ports.ts';
import type { Sandbox } from './sandbox.ts';
import { waitFor } from './wait.ts';
import type { Workspace } from './workspace.ts';

/** What a pod would be given, for a local process. */
interface Preparation {
  /** The manifests, with a secret in place of the placeholder. They are still to be applied. */
  manifests: Manifest[];
  /** The flags that name the namespace and the files below. */
  args: string[];
  namespace: string;
  /** The credentials of Usher's ServiceAccount. The `kubeconfig` file holds the same ones. */
  credentials: Credentials;
  kubeconfig: string;
  /** The folder with the webhook's tls.crt and tls.key. */
  certPath: string;
  /** The CA that signed that certificate. */
  authority: KeyPair;
  /** The names in that certificate. */
  hosts: string[];
}

type Ports = Record<'webhook' | 'metrics' | 'health', number>;

/** Installs Usher from webhook-config/install.yaml, and runs it as a local process under its own ServiceAccount. */
export async function runUsher(sandbox: Sandbox, env: NodeJS.ProcessEnv): Promise<void> {
  const { api, workspace } = sandbox;
  const { manifests, args, authority } = await prepareUsher(sandbox);
  const ports = await reservePorts(workspace);
  await applyAll(api, localize(manifests, ports.webhook, authority.cert));
  const usher = workspace.spawn('usher', { ...usherLaunch(ports, args), env });
  await usher.until('Usher to be ready', () => isReady(ports));
  await awaitWebhook(api);
}

/** Creates Usher's Namespace and ServiceAccount, and writes its kubeconfig and its certificate. */
export async function prepareUsher(
  { api, workspace, admin }: Sandbox,
  given = readManifests(packagePath('webhook-config/install.yaml')),
): Promise<Preparation> {
  const manifests = withSecret(given);
  const account = manifests.find(({ kind }) => kind === 'ServiceAccount');
  const namespace = account?.metadata.namespace;
  if (!account || !namespace) throw new Error('the manifests need a ServiceAccount with a namespace');

  const services = webhooksIn(manifests).map(
    ({ clientConfig: { service } }) => `${service.name}.${service.namespace}.svc`,
  );
  const hosts = [...new Set(services), 'localhost', LOOPBACK];
  const certPath = workspace.newPath('webhook-certs');
  const authority = await writeCertificates(certPath, hosts, CERTIFICATE_DAYS);

  // A rendered chart has no Namespace, because Helm creates it.
  await api.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
  await api.apply(account);
  const credentials = { ...admin, token: await tokenOf(api, account) };
  const kubeconfig = workspace.write('usher.kubeconfig', kubeconfigFor(credentials));
  const args = ['--kubeconfig', kubeconfig, '--namespace', namespace, '--webhook-cert-path', certPath];
  return { manifests, args, namespace, credentials, kubeconfig, certPath, authority, hosts };
}

export async function reservePorts(workspace: Workspace): Promise<Ports> {
  return { webhook: await workspace.port(), metrics: await workspace.port(), health: await workspace.port() };
}

/** `args` come last, so they override the sandbox's own flags. */
export function usherLaunch(ports: Ports, args: string[], script = packagePath('dist/usher.js')): Launch {
  const flags = [
    ['--webhook-bind-address', `${LOOPBACK}:${ports.webhook}`],
    ['--metrics-bind-address', `${LOOPBACK}:${ports.metrics}`],
    ['--health-probe-bind-address', `${LOOPBACK}:${ports.health}`],
    ['--shutdown-delay', '0s'],
  ];
  return { program: process.execPath, args: [script, 'run', ...flags.flat(), ...args] };
}

export async function isReady(ports: Ports): Promise<boolean> {
  const page = await visit(ports.health, { path: '/readyz' }).catch(() => undefined);
  return page?.status === 200;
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
