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

/** Returns a function that computes on its first call, if there is one. */
export function once<V>(compute: () => V): () => V {
  const resultFor = memoized<undefined, V>(compute);
  return () => resultFor(undefined);
}

/** Returns a function that computes once for each argument. Unlike `cached`, it is for one plan, and may read the view. */
export function memoized<K, V>(compute: (key: K) => V): (key: K) => V {
  const results = new Map<K, V>();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return results.get(key) as V;
  };
}
