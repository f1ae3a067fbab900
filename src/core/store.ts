import { keyOf, refOf } from './metadata.ts';
import type { KubeObject } from './objects.ts';
import type { Index } from './view.ts';

interface Table {
  index: Index;
  /** Most keys have a single object. Storing its key without a Set saves most of the memory. */
  members: Map<string, string | Set<string>>;
}

/** Objects of one kind by `namespace/name`. An index is built when it is first read, and kept current from then on. */
export class Store {
  private readonly objects = new Map<string, KubeObject>();
  private readonly tables = new Map<string, Table>();

  get(key: string): KubeObject | undefined {
    return this.objects.get(key);
  }

  values(): IterableIterator<KubeObject> {
    return this.objects.values();
  }

  list(index: Index, indexKeys: readonly string[]): KubeObject[] {
    const { members } = this.tableFor(index);
    const found: KubeObject[] = [];
    for (const indexKey of members.size > 0 ? indexKeys : []) {
      const keys = members.get(indexKey);
      if (typeof keys === 'string') found.push(this.objects.get(keys) as KubeObject);
      else if (keys) for (const key of keys) found.push(this.objects.get(key) as KubeObject);
    }
    return found;
  }

  /** The indexes that have been read so far. */
  indexes(): Index[] {
    return [...this.tables.values()].map((table) => table.index);
  }

  set(object: KubeObject): void {
    const key = keyOf(refOf(object));
    this.removeFromIndexes(key);
    this.objects.set(key, object);
    for (const table of this.tables.values()) addToIndex(table, key, object);
  }

  delete(key: string): void {
    this.removeFromIndexes(key);
    this.objects.delete(key);
  }

  private removeFromIndexes(key: string): void {
    const object = this.objects.get(key);
    if (!object) return;
    for (const { index, members } of this.tables.values()) {
      for (const indexKey of index.keysOf(object)) {
        const keys = members.get(indexKey);
        if (keys === key || (typeof keys === 'object' && keys.delete(key) && keys.size === 0)) members.delete(indexKey);
      }
    }
  }

  private tableFor(index: Index): Table {
    let table = this.tables.get(index.name);
    if (!table) {
      table = { index, members: new Map() };
      for (const [key, object] of this.objects) addToIndex(table, key, object);
      this.tables.set(index.name, table);
    }
    return table;
  }
}

function addToIndex({ index, members }: Table, key: string, object: KubeObject): void {
  for (const indexKey of index.keysOf(object)) {
    const keys = members.get(indexKey) ?? key;
    if (typeof keys === 'object') keys.add(key);
    else members.set(indexKey, keys === key ? key : new Set([keys, key]));
  }
}
