// JSON merge patches (RFC 7386). fast-json-patch makes JSON Patches, whose paths fail on a field that a cache left out.
import { isRecord } from './fields.ts';

export type MergePatch = Record<string, unknown>;

/** Equality as JSON sees it, except that `null` and a missing field are the same. */
export function same(a: unknown, b: unknown): boolean {
  if (a === b || (a == null && b == null)) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => same(item, b[i]));
  if (!isRecord(a) || !isRecord(b)) return false;
  for (const key in a) if (!same(a[key], b[key])) return false;
  for (const key in b) if (a[key] === undefined && b[key] != null) return false;
  return true;
}

/** The patch that turns `before` into `after`, or undefined if they are the same. */
export function mergePatch(before: object, after: object): MergePatch | undefined {
  if (before === after) return undefined;
  const [old, next] = [before as MergePatch, after as MergePatch];
  let patch: MergePatch | undefined;
  for (const key of Object.keys({ ...old, ...next })) {
    const [a, b] = [old[key], next[key]];
    const change = isRecord(a) && isRecord(b) ? mergePatch(a, b) : same(a, b) ? undefined : (b ?? null);
    if (change !== undefined) (patch ??= {})[key] = change;
  }
  return patch;
}

/** Whether `stored` has every value that the patch sets, and none that it removes. */
export function satisfies(stored: unknown, patch: unknown): boolean {
  if (!isRecord(patch)) return same(stored, patch);
  const fields = isRecord(stored) ? stored : {};
  return Object.entries(patch).every(([key, value]) => satisfies(fields[key], value));
}
