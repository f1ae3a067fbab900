import { format } from '../core/problem.ts';
import { eject as ejectManifests, type EjectOptions } from '../eject/eject.ts';
import { hasCluster, type ClusterFlags } from '../kube/kubeconfig.ts';
import { readPaths } from '../render/files.ts';
import { printYaml } from '../yaml/print.ts';
import { configFrom } from './flags.ts';
import { installedConfig, type InstalledFlags } from './installed-settings.ts';
import { say } from './say.ts';
import { connect, readSnapshot, resourceOf } from './snapshot.ts';

export interface EjectFlags extends ClusterFlags, InstalledFlags {
  filename: string[];
  local?: boolean;
  now?: number;
  defaultNamespace: string;
}

type Surroundings = Pick<EjectOptions, 'config' | 'cluster'>;

export async function eject(flags: EjectFlags): Promise<number> {
  const files = await readPaths(flags.filename);
  const surroundings = flags.local || !hasCluster(flags) ? withoutCluster(flags) : await readCluster(flags);
  const { manifests, errors, warnings } = ejectManifests(files.manifests, {
    ...surroundings,
    now: flags.now ?? Date.now(),
    defaultNamespace: flags.defaultNamespace,
  });

  for (const warning of files.warnings) say(`Warning: ${warning}`);
  for (const { subject, problem } of warnings) say(`Warning: ${subject}: ${format(problem)}`);
  for (const { subject, problem } of errors) say(`Error: ${subject}: ${format(problem)}`);
  if (errors.length > 0) {
    say('Nothing was printed, because a list or a route would be missing or wrong');
    return 1;
  }
  process.stdout.write(manifests.map(printYaml).join('---\n'));
  return 0;
}

function withoutCluster(flags: EjectFlags): Surroundings {
  say('Warning: no cluster was read, so only the revocations, feeds and private Namespaces in the files count');
  return { config: configFrom(flags), cluster: [] };
}

async function readCluster(flags: EjectFlags): Promise<Surroundings> {
  const client = connect(flags);
  const config = await installedConfig(client, flags);
  const { view, forbidden } = await readSnapshot(client, config);
  if (forbidden.length > 0) {
    const kinds = forbidden.map(resourceOf).join(', ');
    throw new Error(`you may not list ${kinds}; examples/allowlist/audit-role.yaml grants the rights`);
  }
  return { config, cluster: view.all() };
}
