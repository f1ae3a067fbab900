// Cuts an object down to the fields that its kind describes, before a cache keeps it. Writes are patches of what a plan
// changed, so what is left out here is never lost.
import { sourceOf } from '../children/index.ts';
import { LAST_APPLIED, MANAGED_BY, USHER } from '../core/keys.ts';
import type { Kind } from '../core/kind.ts';
import { label } from '../core/metadata.ts';
import type { KubeObject, Metadata } from '../core/objects.ts';
import { contestedManagers } from './managed-fields.ts';
import { limitNesting } from './nesting.ts';
import type { SharedValues } from './shared-values.ts';

/** The result reuses parts of `raw`, so the caller must not use that again. An item of a list has no `kind` of its own. */
export function trim<T extends KubeObject>(kind: Kind<T>, raw: object, shared: SharedValues): T {
  // Cluster-scoped objects are few, and many plans read each, so their values stay whole.
  const values = kind.clusterScoped ? undefined : shared;
  const object = { ...kind.type, metadata: trimMetadata(kind, (raw as KubeObject).metadata, values) };
  const generated = label(object, MANAGED_BY) === USHER || sourceOf(object) !== undefined;
  const fields = kind.fields.trim(raw, { generated, share: (list) => shared.list(list) });
  limitNesting(object.metadata.managedFields ?? []);
  const wasCut = limitNesting(fields);
  // Plans copy an object with a spread, which would expand a chunked top-level field. So only the lists below one are
  // chunked.
  if (!wasCut) for (const field of Object.values(fields)) values?.chunkLongLists(field);
  return { ...object, ...fields } as T;
}

function trimMetadata(kind: Kind, metadata: Metadata, shared: SharedValues | undefined): Metadata {
  let annotations: Record<string, string> | undefined;
  let omittedAnnotationBytes: number | undefined;
  for (const [key, value] of Object.entries(metadata.annotations ?? {})) {
    annotations ??= {};
    if (key === LAST_APPLIED) omittedAnnotationBytes = key.length + Buffer.byteLength(value);
    else if (shared) shared.setText(annotations, key, value);
    else annotations[key] = value;
  }
  return {
    name: metadata.name,
    namespace: metadata.namespace,
    uid: metadata.uid,
    resourceVersion: metadata.resourceVersion,
    generation: metadata.generation,
    creationTimestamp: metadata.creationTimestamp,
    deletionTimestamp: metadata.deletionTimestamp,
    labels: metadata.labels,
    annotations,
    ownerReferences: metadata.ownerReferences,
    managedFields: contestedManagers(kind, metadata),
    omittedAnnotationBytes,
  };
}
