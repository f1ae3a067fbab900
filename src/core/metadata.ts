// Reading and editing metadata. Objects are shared with the caches, so an edit copies and never mutates.
import type { V1OwnerReference } from '@kubernetes/client-node';
import { unique } from './maps.ts';
import type { KubeObject, Strings } from './objects.ts';

/** All annotations of an object share this many bytes, keys included. */
export const MAX_ANNOTATION_BYTES = 262_144;

export interface Ref {
  /** Empty for a cluster-scoped object. */
  namespace: string;
  name: string;
}

/** New values by key; `undefined` removes the key. */
export type Edits = Readonly<Record<string, string | undefined>>;

export function refOf({ metadata }: KubeObject): Ref {
  return { namespace: metadata.namespace ?? '', name: metadata.name ?? '' };
}

export function keyOf({ namespace, name }: Ref): string {
  return `${namespace}/${name}`;
}

/** Such as `Ingress shop/web`, for messages. */
export function describe(object: KubeObject): string {
  const ref = refOf(object);
  return `${object.kind} ${ref.namespace ? keyOf(ref) : ref.name}`;
}

export function annotation(object: KubeObject | undefined, key: string): string | undefined {
  return object?.metadata.annotations?.[key];
}

export function label(object: KubeObject | undefined, key: string): string | undefined {
  return object?.metadata.labels?.[key];
}

export function isTrue(value: string | undefined): boolean {
  return value?.toLowerCase() === 'true';
}

/** The parts of a comma-separated value, trimmed, without empty or repeated ones. */
export function commaList(value: string | undefined): string[] {
  if (!value) return [];
  return unique(value.split(',').map((part) => part.trim())).filter(Boolean);
}

export function controllerOf(object: KubeObject): V1OwnerReference | undefined {
  return object.metadata.ownerReferences?.find((owner) => owner.controller);
}

export function isDeleting(object: KubeObject | undefined): boolean {
  return Boolean(object?.metadata.deletionTimestamp);
}

/** Oldest first, then by namespace and name. An object that is not stored yet is the youngest. */
export function byAge({ metadata: a }: KubeObject, { metadata: b }: KubeObject): number {
  return (
    compareText(a.creationTimestamp ?? '~', b.creationTimestamp ?? '~') ||
    compareText(a.namespace ?? '', b.namespace ?? '') ||
    compareText(a.name ?? '', b.name ?? '')
  );
}

/** Orders by code unit, so that the result is the same in every locale. */
export function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

export function annotationBytes({ metadata }: KubeObject): number {
  const { annotations } = metadata;
  let bytes = metadata.omittedAnnotationBytes ?? 0;
  for (const key in annotations) bytes += key.length + Buffer.byteLength(annotations[key] ?? '');
  return bytes;
}

/** Returns the same object if the edits change nothing. */
export function withAnnotations<T extends KubeObject>(object: T, edits: Edits): T {
  const annotations = edited(object.metadata.annotations, edits);
  return annotations ? { ...object, metadata: { ...object.metadata, annotations } } : object;
}

/** The same for one key. */
export function withAnnotation<T extends KubeObject>(object: T, key: string, value: string | undefined): T {
  return annotation(object, key) === value ? object : withAnnotations(object, { [key]: value });
}

/** Returns the same object if the edits change nothing. */
export function withLabels<T extends KubeObject>(object: T, edits: Edits): T {
  const labels = edited(object.metadata.labels, edits);
  return labels ? { ...object, metadata: { ...object.metadata, labels } } : object;
}

function edited(current: Strings | undefined, edits: Edits): Strings | undefined {
  let next: Record<string, string> | undefined;
  for (const key in edits) {
    const value = edits[key];
    if (current?.[key] === value) continue;
    next ??= { ...current };
    if (value === undefined) Reflect.deleteProperty(next, key);
    else next[key] = value;
  }
  return next;
}
