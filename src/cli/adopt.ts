import { FIELD_MANAGER } from '../adopt/applied-fields.ts';
import { planAdoption, type AdoptionPlan } from '../adopt/plan.ts';
import { clusterSource, fileSource, type Source } from '../adopt/sources.ts';
import { ANNOTATION } from '../core/keys.ts';
import { describe, refOf, withAnnotation } from '../core/metadata.ts';
import type { KubeObject, Strings } from '../core/objects.ts';
import { contextFor, type Planner } from '../core/planner.ts';
import { sample } from '../core/problem.ts';
import { TRAEFIK_2_GROUP } from '../features/allowlist/index.ts';
import { plannerFor } from '../features/index.ts';
import { ConfigMap, Namespace } from '../kinds/index.ts';
import type { ClusterFlags } from '../kube/kubeconfig.ts';
import { readPaths } from '../render/files.ts';
import { printYaml } from '../yaml/print.ts';
import { configFrom } from './flags.ts';
import { installedConfig, type InstalledFlags } from './installed-settings.ts';
import { Progress } from './progress.ts';
import { say } from './say.ts';
import { connect, notCheckedWarning, readSnapshot } from './snapshot.ts';
import { UsageError } from './usage-error.ts';

const READS_AT_ONCE = 8;

export interface AdoptFlags extends ClusterFlags, InstalledFlags {
  filename?: string[];
  onlyNamespace?: string[];
  defaultNamespace?: string;
  newProviders: boolean;
}

interface Input {
  planner: Planner;
  source: Source;
}

export async function adopt(flags: AdoptFlags): Promise<void> {
  const progress = new Progress();
  try {
    const input = await (flags.filename ? readFiles(flags.filename, flags) : readCluster(flags, progress));
    const { planner, source } = input;
    if (!planner.config.features.has('allowlist')) throw new Error('Usher runs without the feature allowlist');
    const objects = inScope(source, flags);
    progress.show(`Looking for hand-written lists in ${objects.length} objects`);
    const plan = planAdoption(objects, contextFor(planner, source.view, Date.now()), {
      features: planner.features,
      usesProposals: flags.newProviders && source.knowsProviders,
    });
    // The providers come first, so that each request finds those that it names.
    const manifests = [
      ...(await providersManifest(plan.newProviders, input)),
      ...(await requests(plan, source, progress)),
    ];
    progress.clear();
    if (manifests.length > 0) {
      const howToApply = `# Apply with: kubectl apply --server-side --field-manager ${FIELD_MANAGER} -f FILE\n`;
      process.stdout.write((flags.filename ? '' : howToApply) + manifests.map(printYaml).join('---\n'));
    }
    report(plan);
  } finally {
    progress.clear();
  }
}

async function readCluster(flags: AdoptFlags, progress: Progress): Promise<Input> {
  const client = connect(flags);
  const planner = plannerFor(await installedConfig(client, flags));
  const snapshot = await readSnapshot(client, planner.config, progress);
  process.stderr.write(notCheckedWarning(snapshot));
  if (await client.find({ path: `/apis/${TRAEFIK_2_GROUP}` }))
    say(
      `Warning: lists in ${TRAEFIK_2_GROUP}, the API group of Traefik 2, are not read; move them to traefik.io first`,
    );
  return { planner, source: clusterSource(client, snapshot.view, planner.features.scheme) };
}

async function readFiles(paths: readonly string[], flags: AdoptFlags): Promise<Input> {
  const planner = plannerFor(configFrom(flags));
  const { config, features } = planner;
  const { manifests, warnings } = await readPaths(paths);
  const source = fileSource(manifests, features.scheme, config, flags.defaultNamespace ?? 'default');
  if (!source.knowsProviders) {
    warnings.push(
      `ConfigMap ${config.namespace}/${config.providersConfigMap} is not among the files, so no cluster-wide provider ` +
        'is used and _revoked is not checked; pass it with -f too',
    );
  }
  for (const warning of warnings) say(`Warning: ${warning}`);
  return { planner, source };
}

function inScope({ view }: Source, { onlyNamespace, filename }: AdoptFlags): KubeObject[] {
  const missing = filename ? undefined : onlyNamespace?.find((name) => !view.get(Namespace, '', name));
  if (missing !== undefined) throw new UsageError(`--only-namespace: there is no Namespace ${missing}`);
  return view.all().filter((object) => onlyNamespace?.includes(refOf(object).namespace) ?? true);
}

async function providersManifest(added: Strings, { planner, source }: Input): Promise<ConfigMap[]> {
  if (Object.keys(added).length === 0) return [];
  const { namespace, providersConfigMap: name } = planner.config;
  const stored = source.view.get(ConfigMap, namespace, name);
  const manifest = stored ? ((await unchanged(stored, source)) as ConfigMap) : undefined;
  const metadata = { name, namespace, ...(source.versionOfNew && { resourceVersion: source.versionOfNew }) };
  return [{ ...ConfigMap.type, metadata, ...manifest, data: { ...manifest?.data, ...added } }];
}

async function requests({ adopted }: AdoptionPlan, source: Source, progress: Progress): Promise<KubeObject[]> {
  const manifests: KubeObject[] = [];
  while (manifests.length < adopted.length) {
    progress.show(`Preparing manifests (${manifests.length} of ${adopted.length})`);
    const batch = adopted
      .slice(manifests.length, manifests.length + READS_AT_ONCE)
      .map(async ({ object, request }) => withAnnotation(await unchanged(object, source), ANNOTATION.allow, request));
    manifests.push(...(await Promise.all(batch)));
  }
  return manifests;
}

async function unchanged(object: KubeObject, source: Source): Promise<KubeObject> {
  const manifest = await source.manifestOf(object);
  if (!manifest) throw new Error(`${describe(object)} changed while it was being read; run the command again`);
  return manifest;
}

function report({ adopted, skipped, proposals, newProviders }: AdoptionPlan): void {
  for (const { object, reason } of skipped) say(`Skipped ${describe(object)}: ${reason}`);
  for (const { name, entries, subjects } of proposals) {
    const what = name in newProviders ? `New provider ${name}` : 'Could be a provider';
    say(`${what}, on ${subjects.length} objects: ${sample(entries)}`);
  }
  const total = adopted.length + skipped.length;
  say(total === 0 ? 'Found no hand-written list' : `${adopted.length} of ${total} hand-written lists can be adopted`);
}
