/** Gathers the values that have the same key, in order. `Map.groupBy` needs Node 21. */
export function grouped<K, V>(pairs: Iterable<readonly [K, V]>): Map<K, V[]> {
  const groups = new Map<K, V[]>();
  for (const [key, value] of pairs) {
    const group = groups.get(key);
    if (group) group.push(value);
    else groups.set(key, [value]);
  }
  return groups;
}

/** Each item once, in order. Most lists here have one item, for which a Set would be the greater part of the work. */
export function unique<T>(items: readonly T[] = []): T[] {
  return items.length < 2 ? [...items] : Array.from(new Set(items));
}

/** Returns a function that computes on its first call, if there is one. */
export function once<V>(compute: () => V): () => V {
  let result: { value: V } | undefined;
  return () => (result ??= { value: compute() }).value;
}

/** Returns a function that computes once for each argument. Unlike `cached`, it is for one plan, and may read the view. */
export function memoized<K, V>(compute: (key: K) => V): (key: K) => V {
  const results = new Map<K, V>();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return results.get(key) as V;
  };
}
