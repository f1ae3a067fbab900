// Reads a cluster once, for the commands that do not watch it.
import type { Unread } from '../audit/unverified.ts';
import { makesRoutes, type Config, type FeatureName } from '../core/config.ts';
import { messageOf } from '../core/errors.ts';
import type { Kind } from '../core/kind.ts';
import { unique } from '../core/maps.ts';
import { MemoryView } from '../core/memory-view.ts';
import type { KubeObject } from '../core/objects.ts';
import type { Selector } from '../core/view.ts';
import { plannerFor } from '../features/index.ts';
import { ConfigMap, Ingress, IngressClass, Namespace, Service } from '../kinds/index.ts';
import { hasCode } from '../kube/api-error.ts';
import type { Client } from '../kube/client.ts';
import { Credentials } from '../kube/credentials.ts';
import { loadKubeConfig, type ClusterFlags } from '../kube/kubeconfig.ts';
import { listAll } from '../kube/list.ts';
import { pathOf } from '../kube/paths.ts';
import { RetryingClient } from '../kube/retrying-client.ts';
import { SharedValues } from '../kube/shared-values.ts';
import { trim } from '../kube/trim.ts';
import type { Progress } from './progress.ts';

/** A report that lacked one of these would say too little to be of use. Any other kind may be left unchecked. */
const REQUIRED_KINDS: readonly Kind[] = [Namespace, ConfigMap, Service, Ingress, IngressClass];
const REQUIRED_IN_NAMESPACE: readonly Kind[] = [Service, Ingress];

export interface Snapshot {
  view: MemoryView;
  /** The kinds that the cluster serves and the user may not list in every namespace. */
  forbidden: Kind[];
  /** The same kinds, each with the namespaces in which it was read. The view has no other objects of them. */
  unread: Unread;
}

export function connect(flags: ClusterFlags): Client {
  return new RetryingClient(new Credentials(() => loadKubeConfig(flags)));
}

/**
 * Lists what allowlists and routes depend on, and nothing else. With `namespaces`, rights in those alone are enough. The
 * caller must tell the user of the forbidden kinds: see `notCheckedWarning`.
 */
export async function readSnapshot(
  client: Client,
  config: Config,
  progress?: Progress,
  namespaces?: readonly string[],
): Promise<Snapshot> {
  const features = new Set<FeatureName>(makesRoutes(config) ? ['allowlist', 'routes'] : ['allowlist']);
  const unserved = new Set<Kind>();
  const unread = new Map<Kind, Set<string>>();
  const view = new MemoryView([], { unserved });
  const shared = new SharedValues();
  let count = 0;

  /** Returns false if the user lacks the right, and can do without. */
  const read = async (kind: Kind, selector: Selector, isRequired: boolean): Promise<boolean> => {
    try {
      const objects = await objectsOf(client, kind, selector, shared);
      if (!objects) unserved.add(kind);
      for (const object of objects ?? []) view.set(object);
      count += objects?.length ?? 0;
      return true;
    } catch (error) {
      if (hasCode(error, 403) && !isRequired) return false;
      progress?.clear();
      throw new Error(`cannot list ${kind.plural} (${messageOf(error)}); ${remedyFor(error, selector)}`, {
        cause: error,
      });
    }
  };

  for (const { kind, selector } of plannerFor({ ...config, features }).features.watches) {
    progress?.show(`Reading ${resourceOf(kind)} (${count} objects so far)`);
    if (await read(kind, selector, !namespaces && REQUIRED_KINDS.includes(kind))) continue;
    const readIn = new Set<string>();
    for (const namespace of placesFor(kind, namespaces ?? [], config)) {
      const isRequired = REQUIRED_IN_NAMESPACE.includes(kind);
      // A kind with several watches counts as read only where all of them are.
      const isRead = await read(kind, { ...selector, namespace }, isRequired);
      if (isRead && unread.get(kind)?.has(namespace) !== false) readIn.add(namespace);
    }
    unread.set(kind, readIn);
  }
  progress?.clear();
  return { view, forbidden: [...unread.keys()], unread };
}

/** The namespaces to try one by one, for a kind that the user may not list everywhere. */
function placesFor(kind: Kind, namespaces: readonly string[], config: Config): readonly string[] {
  if (kind === ConfigMap && namespaces.length > 0) return unique([...namespaces, config.namespace]);
  return kind.clusterScoped && kind !== Namespace ? [] : namespaces;
}

/** Returns undefined if the cluster does not serve the kind. */
async function objectsOf(
  client: Client,
  kind: Kind,
  selector: Selector,
  shared: SharedValues,
): Promise<KubeObject[] | undefined> {
  if (kind !== Namespace || selector.namespace === undefined)
    return (await listAll(client, kind, selector, { shared }))?.objects;
  // A RoleBinding can let a user get its Namespace, but never list it.
  const found = await client.find<object>({ path: pathOf(kind, { name: selector.namespace }) });
  return found ? [trim(kind, found, shared)] : [];
}

function remedyFor(error: unknown, { namespace }: Selector): string {
  if (!hasCode(error, 403)) return 'check the kubeconfig and the connection';
  if (namespace !== undefined) return `check the name ${namespace}, and that you have the role view there`;
  return (
    'this command needs the right to list them in every namespace, which examples/allowlist/audit-role.yaml grants; ' +
    '`usher audit --only-namespace NAME` needs rights in that namespace alone'
  );
}

/** The name that kubectl and RBAC errors use, such as `grpcroutes.gateway.networking.k8s.io`. */
export function resourceOf({ plural, group }: Kind): string {
  return group ? `${plural}.${group}` : plural;
}

/** A line for standard error, or the empty string if every kind was read. */
export function notCheckedWarning({ unread }: Snapshot): string {
  if (unread.size === 0) return '';
  const resources = (isReadSomewhere: boolean): string =>
    [...unread].flatMap(([kind, readIn]) => (readIn.size > 0 === isReadSomewhere ? resourceOf(kind) : [])).join(', ');
  const [nowhere, elsewhere] = [resources(false), resources(true)];
  const what = [nowhere, elsewhere && `in other namespaces, ${elsewhere}`].filter(Boolean).join('; ');
  return (
    `Warning: NOT CHECKED, because you may not list them: ${what}. ` +
    'Such objects are missing here, and what depends on them is not verified. ' +
    'examples/allowlist/audit-role.yaml grants the rights.\n'
  );
}
