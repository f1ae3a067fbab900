// An apply removes the fields that the same manager applied before and now leaves out. So a manifest that sets one
// annotation must also repeat every field that kubectl, or an earlier adoption, has applied. A new field manager does
// not avoid this: `kubectl apply --server-side` first gives it the fields of earlier plain applies. Flux's and Helm's
// fields are not repeated, because to share them would make their next change a conflict.
import { parseJson } from '../core/json.ts';
import { LAST_APPLIED } from '../core/keys.ts';
import { annotation } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import { isMapping } from '../yaml/parse.ts';

export const FIELD_MANAGER = 'usher-adopt';

const MANAGERS = new Set(['kubectl', 'kubectl-client-side-apply', FIELD_MANAGER]);

const WRITABLE_METADATA = new Set(['labels', 'annotations', 'finalizers', 'ownerReferences']);

/** A tree of field names. A node without children stands for the whole value. */
type Shape = Map<string, Shape>;

/**
 * The object's identity and its applied fields, with the values that they have now. It has the resourceVersion, so the
 * API server refuses it after any later edit. `stored` must not be trimmed.
 */
export function appliedFields(stored: KubeObject): KubeObject {
  const shape: Shape = new Map();
  addManifest(shape, parseJson(annotation(stored, LAST_APPLIED)));
  for (const { manager = '', subresource, fieldsV1 } of stored.metadata.managedFields ?? [])
    if (MANAGERS.has(manager) && !subresource) addManagedFields(shape, fieldsV1);
  shape.delete('status');

  const { metadata, ...rest } = (shape.size > 0 ? pick(stored, shape) : {}) as { metadata?: object };
  const { name, namespace, uid, resourceVersion } = stored.metadata;
  const written = Object.entries(metadata ?? {}).filter(([key]) => WRITABLE_METADATA.has(key));
  const { apiVersion, kind } = stored;
  return {
    apiVersion,
    kind,
    metadata: { name, namespace, uid, resourceVersion, ...Object.fromEntries(written) },
    ...rest,
  };
}

function addManifest(shape: Shape, value: unknown): void {
  for (const [key, child] of isMapping(value) ? Object.entries(value) : []) addManifest(childOf(shape, key), child);
}

/** The keys of fields start with `f:`. The others name items of a list, which is repeated whole. */
function addManagedFields(shape: Shape, fields: unknown): void {
  for (const [key, child] of isMapping(fields) ? Object.entries(fields) : [])
    if (key.startsWith('f:')) addManagedFields(childOf(shape, key.slice(2)), child);
}

function childOf(shape: Shape, key: string): Shape {
  const child = shape.get(key) ?? new Map<string, Shape>();
  shape.set(key, child);
  return child;
}

function pick(value: unknown, shape: Shape): unknown {
  if (!isMapping(value) || shape.size === 0) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, child]) => {
      const part = shape.get(key);
      // A selector is replaced whole by a server-side apply, so a part of it would drop the rest.
      return part ? [[key, /selector$/i.test(key) ? child : pick(child, part)]] : [];
    }),
  );
}
