// The settings that the leader publishes and the commands read, so that a command expects the lists that Usher writes.
import type { Config } from '../core/config.ts';
import { messageOf } from '../core/errors.ts';
import { isRecord } from '../core/fields.ts';
import { USHER } from '../core/keys.ts';
import { ConfigMap } from '../kinds/index.ts';
import { hasCode } from '../kube/api-error.ts';
import type { Client } from '../kube/client.ts';
import { listAll } from '../kube/list.ts';
import { readLease, settingsOn } from '../reconciler/lease.ts';
import { configFlags, configFrom, type ConfigFlags } from './flags.ts';
import { UsageError } from './usage-error.ts';

export interface InstalledFlags extends ConfigFlags {
  /** The names of the flags that the command line or the environment gave. The program sets this for every command. */
  givenFlags: ReadonlySet<string>;
}

interface Binding {
  subjects?: { kind: string; name: string; namespace?: string }[];
}

/** The text of each policy flag, as a JSON object. Defaults are included, since another version may have other ones. */
export function settingsToPublish(given: ReadonlyMap<string, string>): string {
  const texts = configFlags().map((option) => [
    option.name(),
    given.get(option.name()) ?? option.defaultValueDescription,
  ]);
  return JSON.stringify({ ...Object.fromEntries(texts), namespace: undefined });
}

/**
 * The installed Usher's settings where the user may read them, under the user's own flags and variables. It says on
 * standard error where they came from. It throws a `UsageError` if `--namespace` is evidently not Usher's namespace.
 */
export async function installedConfig(client: Client, flags: InstalledFlags): Promise<Config> {
  const installedNamespace = await findNamespace(client);
  const usualNamespace = installedNamespace ?? USHER;
  const namespace = flags.namespace ?? usualNamespace;
  const published = await readSettings(client, namespace);
  const given = Object.entries(flags).filter(([name]) => flags.givenFlags.has(name));
  const config = configFrom({ ...flags, ...published.settings, ...Object.fromEntries(given), namespace });

  const isOverridden = namespace !== usualNamespace;
  if (isOverridden && (installedNamespace || (await lacksProviders(client, config, usualNamespace)))) {
    throw new UsageError(
      `--namespace names Usher's own namespace, which is ${usualNamespace} and not ${namespace}. It is not a ` +
        `filter: leave it out, and to audit one namespace use --only-namespace ${namespace}`,
    );
  }
  const warning = `Warning: --namespace is not a filter. Unless Usher runs in ${namespace}, the results are wrong`;
  process.stderr.write(`${[...published.notes, ...(isOverridden ? [warning] : [])].join('\n')}\n`);
  return config;
}

/** Any tenant can make a Lease of Usher's name, so only a cluster-scoped object is trusted to say which one counts. */
async function findNamespace(client: Client): Promise<string | undefined> {
  const path = `/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/${USHER}`;
  const binding = await client.find<Binding>({ path }).catch(() => undefined);
  return binding?.subjects?.find(({ kind, name }) => kind === 'ServiceAccount' && name === USHER)?.namespace;
}

async function readSettings(client: Client, namespace: string): Promise<{ settings: object; notes: string[] }> {
  const source = `the Lease ${namespace}/${USHER}`;
  try {
    const lease = await readLease(client, namespace);
    const texts: unknown = JSON.parse((lease && settingsOn(lease)) ?? 'null');
    if (!isRecord(texts)) throw new Error(`none are published on ${source}, as with Usher 0.2.0 and older`);
    const { settings, unread } = parseSettings(texts);
    const warnings = unread.map(
      (flag) => `Warning: this version cannot read the leader's ${flag}; use the leader's version`,
    );
    return { settings, notes: [`Using the settings published on ${source}`, ...warnings] };
  } catch (error) {
    // The command's own first request reports a broken connection, with its remedy.
    const reason = hasCode(error, 403) ? `you may not read ${source}` : messageOf(error);
    const remedy = `using flags and defaults, with ${namespace} as Usher's namespace. Pass the policy flags that \`usher run\` has`;
    return { settings: {}, notes: [`Could not read the installed Usher's settings (${reason}); ${remedy}`] };
  }
}

/** Reads each text as its flag does. `unread` has the flags and values that this version does not know. */
function parseSettings(texts: Readonly<Record<string, unknown>>): { settings: object; unread: string[] } {
  const options = new Map(configFlags().map((option) => [option.name(), option]));
  const settings: Record<string, unknown> = {};
  const unread: string[] = [];
  for (const [name, text] of Object.entries(texts)) {
    try {
      const option = options.get(name);
      if (!option || typeof text !== 'string') throw new Error('not a policy flag');
      const value = option.parseArg?.<unknown>(text, undefined);
      if (value !== '') settings[option.attributeName()] = value;
    } catch {
      unread.push(JSON.stringify(`--${name}=${String(text)}`));
    }
  }
  return { settings, unread };
}

/**
 * Whether the default namespace has providers and the configured one has none. That reveals a wrong `--namespace` to a
 * user who may not read the ClusterRoleBinding.
 */
async function lacksProviders(client: Client, config: Config, usualNamespace: string): Promise<boolean> {
  const list = await listAll(client, ConfigMap, { name: config.providersConfigMap }).catch(() => undefined);
  const withProviders = new Set(list?.objects.map(({ metadata }) => metadata.namespace));
  return withProviders.has(usualNamespace) && !withProviders.has(config.namespace);
}
