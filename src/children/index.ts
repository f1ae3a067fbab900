// Generated objects: whose they are, what they look like, and when they go.
import type { V1OwnerReference } from '@kubernetes/client-node';
import type { Config } from '../core/config.ts';
import { MANAGED_BY, POLICY_NAME_PREFIX, RECORD, USHER } from '../core/keys.ts';
import type { Kind } from '../core/kind.ts';
import {
  annotation,
  commaList,
  controllerOf,
  describe,
  isDeleting,
  label,
  refOf,
  withAnnotations,
  withLabels,
} from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import type { Change } from '../core/plan.ts';
import { warning, type Problem } from '../core/problem.ts';
import type { Index, View } from '../core/view.ts';
import { AppConfig, HTTPRoute } from '../kinds/index.ts';

/** What objects are generated for. A child is in its owner's namespace, unless it names another. */
export interface Owner {
  namespace: string;
  /** `Kind/name`. It holds no UID, so it outlasts a restore. */
  source: string;
  references: V1OwnerReference[];
}

export function ownerOf(object: KubeObject): Owner {
  const { namespace, name } = refOf(object);
  const references = referenceTo(object).map((reference) => ({ ...reference, controller: true }));
  return { namespace, source: `${object.kind}/${name}`, references };
}

/** Returns no reference for an object that has no UID yet. `blockOwnerDeletion` stays unset: it needs rights on finalizers. */
export function referenceTo({ apiVersion, kind, metadata: { name, uid } }: KubeObject): V1OwnerReference[] {
  return name && uid ? [{ apiVersion, kind, name, uid }] : [];
}

export function isManagedByFlagger(object: KubeObject): boolean {
  // Flagger makes no policy objects, and its marks must not be a way to take one out of Usher's hands.
  if (object.metadata.name?.startsWith(POLICY_NAME_PREFIX)) return false;
  return (
    annotation(object, 'flagger.kubernetes.io/original-configuration') !== undefined ||
    (object.metadata.ownerReferences ?? []).some((owner) => owner.kind === 'Canary') ||
    (HTTPRoute.is(object) && hasFlaggersMetadata(object))
  );
}

/** An HTTPRoute that Flagger takes over keeps its owner and its annotations. It loses its labels, and is hidden from Flux. */
function hasFlaggersMetadata(route: KubeObject): boolean {
  const keys = ['kustomize.toolkit.fluxcd.io/reconcile', 'helm.toolkit.fluxcd.io/driftDetection'];
  return label(route, MANAGED_BY) !== USHER && keys.every((key) => annotation(route, key) === 'disabled');
}

/**
 * What Usher generated the object for: `Kind/name`, or `Kind/namespace/name` for an owner in another namespace. Returns
 * undefined for an object that Usher did not generate.
 */
export function sourceOf(object: KubeObject): string | undefined {
  const recorded = annotation(object, RECORD.source);
  const controller = controllerOf(object);
  const controlledBy = controller && `${controller.kind}/${controller.name}`;
  if ((recorded ?? controlledBy) === undefined || isManagedByFlagger(object)) return undefined;

  // The annotation alone is not proof, since other controllers copy annotations to objects of their own.
  const labelled = label(object, MANAGED_BY) === USHER;
  const owned = object.metadata.ownerReferences?.some((owner) => recorded?.startsWith(`${owner.kind}/`));
  if (recorded !== undefined && (labelled || owned)) return recorded;
  // What an app config controls is Usher's, also where the config's earlier operator made it.
  return controller?.kind === AppConfig.kind ? controlledBy : undefined;
}

/** The owner that Usher generated the object for, as `childrenOf` takes it. */
export function recordedOwnerOf(object: KubeObject): Omit<Owner, 'references'> | undefined {
  const source = sourceOf(object);
  if (source === undefined) return undefined;
  const [kind = '', namespace = '', name] = source.split('/');
  return name === undefined ? { namespace: refOf(object).namespace, source } : { namespace, source: `${kind}/${name}` };
}

/** The value of `kube-usher.io/source` on a child of the owner in this namespace. */
function sourceIn(namespace: string, owner: Owner): string {
  return namespace === owner.namespace ? owner.source : owner.source.replace('/', `/${owner.namespace}/`);
}

/** Whether an object that has the name of one of the owner's children is that child, even if its label or annotation was removed. */
export function belongsTo(existing: KubeObject, owner: Owner): boolean {
  if (sourceOf(existing) === sourceIn(existing.metadata.namespace ?? owner.namespace, owner)) return true;
  const controller = controllerOf(existing);
  const controlled = controller !== undefined && `${controller.kind}/${controller.name}` === owner.source;
  return controlled && label(existing, MANAGED_BY) === USHER && !isManagedByFlagger(existing);
}

export function nameConflict(existing: KubeObject): Problem {
  return warning(
    'NameConflict',
    `${describe(existing)} exists and is not managed by Usher; delete it, or choose another name`,
  );
}

/**
 * The child as it should be stored. Each top-level field of `wanted`, such as `spec`, replaces the existing one whole.
 * Labels, annotations and owners that others added stay.
 */
export function draft<T extends KubeObject>(owner: Owner, wanted: T, existing: T | undefined, config: Config): T {
  const { name, namespace = owner.namespace, labels, annotations = {} } = wanted.metadata;
  const ownerKind = owner.source.slice(0, owner.source.indexOf('/'));
  const others = existing?.metadata.ownerReferences?.filter((other) => other.kind !== ownerKind && !other.controller);
  // An owner reference cannot cross namespaces.
  const references = [...(namespace === owner.namespace ? owner.references : []), ...(others ?? [])];
  const metadata = {
    ...existing?.metadata,
    name,
    namespace,
    ownerReferences: references.length > 0 ? references : undefined,
  };
  const outdated = commaList(annotation(existing, RECORD.generatedKeys));
  const child = withLabels<T>(
    // The cluster may serve the kind in another version than the preferred one.
    { ...existing, ...wanted, apiVersion: (existing ?? wanted).apiVersion, metadata },
    { ...config.generatedLabels, ...labels, [MANAGED_BY]: USHER },
  );
  return withAnnotations(child, {
    ...Object.fromEntries(outdated.map((key) => [key, undefined])),
    ...annotations,
    [RECORD.source]: sourceIn(namespace, owner),
    [RECORD.generatedKeys]: Object.keys(annotations).sort().join(',') || undefined,
  });
}

const BY_SOURCE: Index = {
  name: 'source',
  keysOf(object) {
    const owner = recordedOwnerOf(object);
    return owner ? [`${owner.namespace}/${owner.source}`] : [];
  },
};

export function childrenOf<T extends KubeObject>(
  view: View,
  owner: Omit<Owner, 'references'>,
  kinds: readonly Kind<T>[],
): T[] {
  return kinds.flatMap((kind) => view.list(kind, BY_SOURCE, `${owner.namespace}/${owner.source}`));
}

/** Deletes each of `children` that is not among `kept`. One of `kept` that names no namespace is in the child's. */
export function prune(children: readonly KubeObject[], kept: readonly KubeObject[] = []): Change[] {
  if (children.length === 0) return [];
  const identify = ({ kind, metadata }: KubeObject, namespace = ''): string =>
    `${kind}/${namespace}/${metadata.name ?? ''}`;
  const names = new Set(kept.map((each) => identify(each, each.metadata.namespace)));
  const isKept = (child: KubeObject): boolean =>
    names.has(identify(child, child.metadata.namespace)) || names.has(identify(child));
  return children
    .filter((child) => !isDeleting(child) && !isKept(child))
    .map((before) => ({ action: 'delete', before }));
}
