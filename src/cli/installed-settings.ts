// Takes the settings of the Usher that is installed in a cluster, so that a command expects the lists that it writes.
import type { Config } from '../core/config.ts';
import { messageOf } from '../core/errors.ts';
import { USHER } from '../core/keys.ts';
import { ConfigMap } from '../kinds/index.ts';
import { hasCode } from '../kube/api-error.ts';
import type { Client } from '../kube/client.ts';
import { listAll } from '../kube/list.ts';
import { settingsOf, type UsherDeployment } from './deployment-settings.ts';
import { configFrom, type ConfigFlags } from './flags.ts';
import { UsageError } from './usage-error.ts';

export interface InstalledFlags extends ConfigFlags {
  /** The names of the flags that the command line or the environment gave. The program sets this for every command. */
  givenFlags: ReadonlySet<string>;
}

interface WebhookConfiguration {
  webhooks?: { clientConfig: { service?: { namespace: string } } }[];
}

interface Installation {
  /** The namespace that the API server sends admission requests to. */
  webhookNamespace?: string;
  deployment?: UsherDeployment;
  /** The API server's reason, if it refused a read. */
  refusal?: string;
}

/**
 * The installed Usher's settings where the user may read them, under the user's own flags and variables. It says on
 * standard error where they came from. It throws a `UsageError` if `--namespace` is evidently not Usher's namespace.
 */
export async function installedConfig(client: Client, flags: InstalledFlags): Promise<Config> {
  const { webhookNamespace, deployment, refusal } = await findInstallation(client, flags.namespace);
  const { settings, unread } = deployment ? settingsOf(deployment) : { settings: {}, unread: [] };
  const installedNamespace = settings.namespace ?? deployment?.metadata.namespace ?? webhookNamespace;
  const given = Object.entries(flags).filter(([name]) => flags.givenFlags.has(name));
  const config = configFrom({ ...flags, ...settings, ...Object.fromEntries(given) }, installedNamespace);

  const usualNamespace = installedNamespace ?? USHER;
  const isOverridden = config.namespace !== usualNamespace;
  if (isOverridden && (deployment || (await lacksProviders(client, config, usualNamespace)))) {
    throw new UsageError(
      `--namespace names Usher's own namespace, which is ${usualNamespace} and not ${config.namespace}. It is not a ` +
        `filter: leave it out, and to audit one namespace use --only-namespace ${config.namespace}`,
    );
  }

  const lines = deployment
    ? [`Using the settings of Deployment ${deployment.metadata.namespace}/${deployment.metadata.name}`]
    : [
        `Could not read the installed Usher's settings (${refusal ?? 'no Deployment of it was found'}); ` +
          `using flags and defaults, with ${config.namespace} as Usher's namespace`,
      ];
  if (isOverridden)
    lines.push(`Warning: --namespace is not a filter. Unless Usher runs in ${config.namespace}, the results are wrong`);
  for (const setting of unread) lines.push(`Warning: could not read ${setting}; pass it as a flag if it matters`);
  process.stderr.write(`${lines.join('\n')}\n`);
  return config;
}

async function findInstallation(client: Client, namespaceFlag: string | undefined): Promise<Installation> {
  let refusal: string | undefined;
  const read = <T>(path: string, what: string): Promise<T | undefined> =>
    client.find<T>({ path }).catch((error: unknown) => {
      // The command's own first request reports a broken connection, with its remedy.
      refusal ??= hasCode(error, 403) ? `you may not read ${what}` : messageOf(error);
      return undefined;
    });

  const configuration = await read<WebhookConfiguration>(
    `/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/${USHER}`,
    'its webhook configuration',
  );
  const webhookNamespace = configuration?.webhooks?.[0]?.clientConfig.service?.namespace;
  const namespace = webhookNamespace ?? namespaceFlag ?? USHER;
  const path = `/apis/apps/v1/namespaces/${namespace}/deployments/${USHER}`;
  // Only the name in that namespace is trusted. Any tenant could give a Deployment Usher's labels.
  const found = await read<UsherDeployment & { kind?: string }>(path, 'its Deployment');
  return { webhookNamespace, deployment: found?.kind === 'Deployment' ? found : undefined, refusal };
}

/**
 * Whether the default namespace has providers and the configured one has none. That reveals a wrong `--namespace` to a
 * user who may not read the Deployment.
 */
async function lacksProviders(client: Client, config: Config, usualNamespace: string): Promise<boolean> {
  const list = await listAll(client, ConfigMap, { name: config.providersConfigMap }).catch(() => undefined);
  const withProviders = new Set(list?.objects.map(({ metadata }) => metadata.namespace));
  return withProviders.has(usualNamespace) && !withProviders.has(config.namespace);
}
