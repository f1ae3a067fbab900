import { keyOf, refOf } from './metadata.ts';
import type { KubeObject } from './objects.ts';
import type { Index } from './view.ts';

interface Table {
  index: Index;
  members: Map<string, Set<string>>;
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

  list(index: Index, indexKey: string): KubeObject[] {
    const keys = this.tableFor(index).members.get(indexKey) ?? [];
    return [...keys].map((key) => this.objects.get(key) as KubeObject);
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
        if (keys?.delete(key) && keys.size === 0) members.delete(indexKey);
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
  for (const indexKey of index.keysOf(object)) members.set(indexKey, (members.get(indexKey) ?? new Set()).add(key));
}
