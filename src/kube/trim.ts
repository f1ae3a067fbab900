// Cuts an object down to the fields that its kind describes, before a cache keeps it. Writes are patches of what a plan
// changed, so what is left out here is never lost.
import { sourceOf } from '../core/children.ts';
import { MANAGED_BY, USHER } from '../core/keys.ts';
import type { Kind } from '../core/kind.ts';
import { label } from '../core/metadata.ts';
import type { KubeObject, Metadata } from '../core/objects.ts';
import type { SharedValues } from './shared-values.ts';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** The result reuses parts of `raw`, so the caller must not use that again. An item of a list has no `kind` of its own. */
export function trim<T extends KubeObject>(kind: Kind<T>, raw: object, shared: SharedValues): T {
  const object = { ...kind.type, metadata: trimMetadata((raw as KubeObject).metadata, shared) };
  const generated = label(object, MANAGED_BY) === USHER || sourceOf(object) !== undefined;
  return { ...object, ...kind.fields.trim(raw, { generated, share: (list) => shared.list(list) }) } as T;
}

function trimMetadata(metadata: Metadata, shared: SharedValues): Metadata {
  let annotations: Record<string, string> | undefined;
  let omittedAnnotationBytes: number | undefined;
  for (const [key, value] of Object.entries(metadata.annotations ?? {})) {
    annotations ??= {};
    if (key === LAST_APPLIED) omittedAnnotationBytes = key.length + Buffer.byteLength(value);
    else annotations[key] = shared.text(value);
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
    omittedAnnotationBytes,
  };
}
