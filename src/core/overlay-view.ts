import type { Kind } from './kind.ts';
import { keyOf, refOf, type Ref } from './metadata.ts';
import type { KubeObject } from './objects.ts';
import { eachOf, matches, type Index, type View } from './view.ts';

/** A view in which one object is as a write would leave it: replaced by `after`, or deleted. */
export function withWrite(view: View, subject: KubeObject, after: KubeObject | undefined): View {
  const key = keyOf(refOf(subject));
  const isSubject = (kind: Kind, ref: Ref): boolean => kind.is(subject) && keyOf(ref) === key;
  const written = <T extends KubeObject>(kind: Kind<T>): T | undefined => (kind.is(after) ? after : undefined);
  const overlaid = <T extends KubeObject>(kind: Kind<T>, found: readonly T[], belongs: (object: T) => boolean): T[] => {
    const others = found.filter((each) => !isSubject(kind, refOf(each)));
    const own = written(kind);
    return own && belongs(own) ? [...others, own] : others;
  };
  // A plan may search one index once for each of thousands of hosts.
  const keysByIndex = new Map<string, Set<string>>();
  const keysIn = (index: Index, own: KubeObject): Set<string> => {
    const keys = keysByIndex.get(index.name) ?? new Set(index.keysOf(own));
    keysByIndex.set(index.name, keys);
    return keys;
  };
  return {
    get: (kind, namespace, name) =>
      isSubject(kind, { namespace, name }) ? written(kind) : view.get(kind, namespace, name),
    fetch: (kind, namespace, name) =>
      isSubject(kind, { namespace, name }) ? written(kind) : view.fetch(kind, namespace, name),
    getLatest: (kind, namespace, name) => view.getLatest(kind, namespace, name),
    list: (kind, index, keys) =>
      overlaid(kind, view.list(kind, index, keys), (own) => eachOf(keys).some((each) => keysIn(index, own).has(each))),
    select: (kind, selector) => overlaid(kind, view.select(kind, selector), (each) => matches(each, selector)),
    serves: (kind) => view.serves(kind),
  };
}
