import type { Kind } from './kind.ts';
import type { KubeObject } from './objects.ts';

/**
 * Synchronous reads of the cluster. A read finds an object, finds none, or throws `Unknown`. A kind that the cluster
 * does not serve has no objects; `serves` tells the two apart. What is returned is shared and must not be changed.
 */
export interface View {
  /** Reads from the watches. An object that no watch selects, such as a pod without Usher's labels, reads as absent. */
  get<T extends KubeObject>(kind: Kind<T>, namespace: string, name: string): T | undefined;
  /** Like `get`, but asks the API server before it answers "absent". */
  fetch<T extends KubeObject>(kind: Kind<T>, namespace: string, name: string): T | undefined;
  /** Always asks the API server. It is for the rare plan that must know whether a cache is behind. */
  getLatest<T extends KubeObject>(kind: Kind<T>, namespace: string, name: string): T | undefined;
  /** The watched objects that have a key in the index, in no particular order. One that has several may repeat. */
  list<T extends KubeObject>(kind: Kind<T>, index: Index<NoInfer<T>>, keys: Keys): readonly T[];
  /** Every object that matches. It is watched for as long as some plan goes on reading it. */
  select<T extends KubeObject>(kind: Kind<T>, selector: Selector): readonly T[];
  serves(kind: Kind): boolean;
}

export interface Index<T extends KubeObject = KubeObject> {
  /** Identifies the index among those of one kind. */
  name: string;
  keysOf(object: T): readonly string[];
}

/** One key of an index, or several. */
export type Keys = string | readonly string[];

export function eachOf(keys: Keys): readonly string[] {
  return typeof keys === 'string' ? [keys] : keys;
}

/** Lists a whole kind, under the key `''`. */
export const EVERYTHING: Index = { name: 'everything', keysOf: () => [''] };

export interface Selector {
  namespace?: string;
  name?: string;
  /** For each label: its value, `true` for "present" or `false` for "absent". */
  labels?: Readonly<Record<string, string | boolean>>;
}

export function matches({ metadata }: KubeObject, { namespace, name, labels = {} }: Selector): boolean {
  if (namespace !== undefined && metadata.namespace !== namespace) return false;
  if (name !== undefined && metadata.name !== name) return false;
  return Object.entries(labels).every(([key, wanted]) => {
    const value = metadata.labels?.[key];
    return typeof wanted === 'string' ? value === wanted : (value !== undefined) === wanted;
  });
}

/**
 * Aborts a plan that reads something which is not known yet. To treat it as absent would write deny-all lists and
 * delete copies.
 */
export class Unknown extends Error {}

/** Finds nothing where a read is `Unknown`. It is only for a search that no list and no deletion depends on. */
export function unlessUnknown<L extends readonly unknown[]>(read: () => L): L | never[] {
  try {
    return read();
  } catch (error) {
    if (error instanceof Unknown) return [];
    throw error;
  }
}
