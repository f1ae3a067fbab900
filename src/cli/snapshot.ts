// Reads a cluster once, for the commands that do not watch it.
import { makesRoutes, type Config, type FeatureName } from '../core/config.ts';
import { messageOf } from '../core/errors.ts';
import type { Kind } from '../core/kind.ts';
import { MemoryView } from '../core/memory-view.ts';
import { plannerFor } from '../features/index.ts';
import { ConfigMap, Ingress, IngressClass, Namespace, Service } from '../kinds/index.ts';
import { hasCode } from '../kube/api-error.ts';
import type { Client } from '../kube/client.ts';
import { Credentials } from '../kube/credentials.ts';
import { loadKubeConfig, type ClusterFlags } from '../kube/kubeconfig.ts';
import { listAll } from '../kube/list.ts';
import { RetryingClient } from '../kube/retrying-client.ts';
import { SharedValues } from '../kube/shared-values.ts';
import type { Progress } from './progress.ts';

/** A report that lacked one of these would say too little to be of use. Any other kind may be left unchecked. */
const REQUIRED_KINDS: readonly Kind[] = [Namespace, ConfigMap, Service, Ingress, IngressClass];

export interface Snapshot {
  view: MemoryView;
  /** The kinds that the cluster serves and the user may not list. The view has no objects of them. */
  forbidden: Kind[];
}

export function connect(flags: ClusterFlags): Client {
  return new RetryingClient(new Credentials(() => loadKubeConfig(flags)));
}

/**
 * Lists what allowlists and routes depend on, and nothing else. The caller
 * must tell the user of the forbidden kinds: see `notCheckedWarning`.
 */
export async function readSnapshot(client: Client, config: Config, progress?: Progress): Promise<Snapshot> {
  const features = new Set<FeatureName>(makesRoutes(config) ? ['allowlist', 'routes'] : ['allowlist']);
  const unserved = new Set<Kind>();
  const forbidden = new Set<Kind>();
  const view = new MemoryView([], { unserved });
  const shared = new SharedValues();
  let count = 0;

  for (const { kind, selector } of plannerFor({ ...config, features }).features.watches) {
    progress?.show(`Reading ${resourceOf(kind)} (${count} objects so far)`);
    try {
      const list = await listAll(client, kind, selector, { shared });
      if (!list) unserved.add(kind);
      for (const object of list?.objects ?? []) view.set(object);
      count += list?.objects.length ?? 0;
    } catch (error) {
      if (hasCode(error, 403) && !REQUIRED_KINDS.includes(kind)) {
        forbidden.add(kind);
        continue;
      }
      progress?.clear();
      const remedy = hasCode(error, 403)
        ? 'this command needs the right to list them in every namespace, which examples/allowlist/audit-role.yaml grants'
        : 'check the kubeconfig and the connection';
      throw new Error(`cannot list ${kind.plural} (${messageOf(error)}); ${remedy}`, { cause: error });
    }
  }
  progress?.clear();
  return { view, forbidden: [...forbidden] };
}

/** The name that kubectl and RBAC errors use, such as `grpcroutes.gateway.networking.k8s.io`. */
export function resourceOf({ plural, group }: Kind): string {
  return group ? `${plural}.${group}` : plural;
}

/** A line for standard error, or the empty string if every kind was read. */
export function notCheckedWarning({ forbidden }: Snapshot): string {
  if (forbidden.length === 0) return '';
  return (
    `Warning: NOT CHECKED, because you may not list them: ${forbidden.map(resourceOf).join(', ')}. ` +
    'Such objects are missing here, and what depends on them may be wrong. ' +
    'examples/allowlist/audit-role.yaml grants the rights.\n'
  );
}
