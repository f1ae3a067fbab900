// Finds the cluster and the credentials for it.
import { existsSync, readFileSync } from 'node:fs';
import type { OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
// The package's index loads every typed API, which costs some 40 MiB and 0.4 s.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { messageOf } from '../core/errors.ts';
import { ExecPlugin } from './exec-plugin.ts';
import { readContext, type ClusterEntry, type UserEntry } from './kubeconfig-files.ts';

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

export interface ClusterFlags {
  kubeconfig?: string;
  context?: string;
}

/** Throws an error that says what to do. The library's own search would fall back to `localhost:8080`. */
export function loadKubeConfig({ kubeconfig, context }: ClusterFlags): KubeConfig {
  const files = kubeconfigFiles(kubeconfig);
  if (files.length === 0) return inClusterConfig(context);
  const { cluster, user } = readContext(files, context);
  return new ContextConfig({ ...cluster, server: serverUrl(cluster, user) }, user);
}

/** Whether there is a kubeconfig or a pod's ServiceAccount to load, or a flag that asks for one. */
export function hasCluster({ kubeconfig, context }: ClusterFlags): boolean {
  return context !== undefined || kubeconfigFiles(kubeconfig).length > 0 || podNamespace() !== undefined;
}

/** Returns the namespace of the pod that this process runs in, or undefined outside a pod. */
export function podNamespace(): string | undefined {
  const file = `${SERVICE_ACCOUNT}/namespace`;
  return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
}

function kubeconfigFiles(flag: string | undefined): string[] {
  if (flag !== undefined) return [flag];
  const listed = (process.env.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
  const candidates = listed.length > 0 ? listed : [join(homedir(), '.kube', 'config')];
  const present = candidates.filter((file) => existsSync(file));
  // If KUBECONFIG lists only missing files, reading them fails. Falling back could reach the wrong cluster.
  return present.length > 0 ? present : listed;
}

function inClusterConfig(context: string | undefined): KubeConfig {
  if (!process.env.KUBERNETES_SERVICE_HOST || !existsSync(`${SERVICE_ACCOUNT}/token`)) {
    throw new Error('no kubeconfig found; pass --kubeconfig, set KUBECONFIG, or run in a pod with a service account');
  }
  const config = new KubeConfig();
  config.loadFromCluster();
  if (context !== undefined && context !== config.getCurrentContext())
    throw new Error(`no kubeconfig found for --context ${context}; pass --kubeconfig or set KUBECONFIG`);
  return config;
}

/** As in kubectl, a server without a scheme uses HTTPS only if the context has some TLS setting. */
function serverUrl(cluster: ClusterEntry, user: UserEntry): string {
  const hasCa = Boolean(cluster['certificate-authority'] ?? cluster['certificate-authority-data']);
  const scheme = hasCa || hasClientCertificate(user) || cluster['insecure-skip-tls-verify'] ? 'https' : 'http';
  const url = cluster.server.includes('://') ? cluster.server : `${scheme}://${cluster.server}`;
  if (!/^https?:/.test(url) || !URL.canParse(url))
    throw new Error(`the kubeconfig's server "${cluster.server}" is not a valid HTTP or HTTPS address`);
  return url;
}

function hasClientCertificate(user: UserEntry): boolean {
  return [user['client-certificate'], user['client-certificate-data']].some(Boolean);
}

/** The library's configuration for one context, plus the parts of a kubeconfig that the library does not support. */
class ContextConfig extends KubeConfig {
  private readonly impersonation: OutgoingHttpHeaders;
  private readonly plugin?: ExecPlugin;
  private readonly tokenFile?: string;
  private token?: string;

  constructor(cluster: ClusterEntry, user: UserEntry) {
    super();
    const isPlainHttp = cluster.server.startsWith('http:');
    // Like kubectl, send no credentials in clear text, unless the kubeconfig says that it is insecure on purpose.
    const credentials: UserEntry = isPlainHttp && !cluster['insecure-skip-tls-verify'] ? {} : user;
    const { exec, token, tokenFile, ...supported } = credentials;
    const hasStaticCredentials = [token, tokenFile, user.username].some(Boolean) || hasClientCertificate(user);
    if (exec && !hasStaticCredentials) this.plugin = new ExecPlugin(exec, cluster);
    this.impersonation = impersonationHeaders(user);
    this.tokenFile = tokenFile;
    this.token = token;
    this.readTokenFile();

    const name = 'current';
    const adapted: ClusterEntry = {
      ...cluster,
      // The library refuses an http:// server without this setting.
      ...(isPlainHttp && { 'insecure-skip-tls-verify': true }),
      // kubectl lets a SOCKS proxy resolve the server's name. The library does so only for socks5h.
      'proxy-url': cluster['proxy-url']?.replace(/^socks5:/, 'socks5h:'),
    };
    this.loadFromString(
      JSON.stringify({
        clusters: [{ name, cluster: adapted }],
        users: [{ name, user: supported }],
        contexts: [{ name, context: { cluster: name, user: name } }],
        'current-context': name,
      }),
    );
  }

  override async applyToHTTPSOptions(options: RequestOptions): Promise<void> {
    this.readTokenFile();
    const credential = await this.plugin?.credential();
    const token = credential?.token ?? this.token;
    options.headers = { ...this.impersonation, ...(token && { Authorization: `Bearer ${token}` }) };
    options.cert = credential?.clientCertificateData;
    options.key = credential?.clientKeyData;
    await super.applyToHTTPSOptions(options);
  }

  /** Picks up a rotated token. While the file cannot be read, the last known token stays in use. */
  private readTokenFile(): void {
    if (!this.tokenFile) return;
    try {
      this.token = readFileSync(this.tokenFile, 'utf8').trim();
    } catch (error) {
      if (!this.token)
        throw new Error(`cannot read the kubeconfig's tokenFile (${messageOf(error)})`, { cause: error });
    }
  }
}

function impersonationHeaders(user: UserEntry): OutgoingHttpHeaders {
  const headers: OutgoingHttpHeaders = {};
  if (user.as) headers['Impersonate-User'] = user.as;
  if (user['as-uid']) headers['Impersonate-Uid'] = user['as-uid'];
  if (user['as-groups']?.length) headers['Impersonate-Group'] = user['as-groups'];
  for (const [key, values] of Object.entries(user['as-user-extra'] ?? {}))
    headers[`Impersonate-Extra-${encodeURIComponent(key)}`] = values;
  return headers;
}
