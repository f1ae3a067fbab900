import { same } from './diff.ts';
import { unique } from './maps.ts';
import { keyOf, refOf } from './metadata.ts';
import type { KubeObject } from './objects.ts';
import type { Index } from './view.ts';

interface Table {
  index: Index;
  /** Most keys have a single object. Storing its key without a Set saves most of the memory. */
  members: Map<string, string | Set<string>>;
}

/** The keys of an index under which a search may now find something else. */
export interface Touched {
  index: Index;
  keys: readonly string[];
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
    if (members.size === 0) return found;
    for (const indexKey of indexKeys) {
      const keys = members.get(indexKey);
      if (typeof keys === 'string') found.push(this.objects.get(keys) as KubeObject);
      else if (keys) for (const key of keys) found.push(this.objects.get(key) as KubeObject);
    }
    return found;
  }

  /** Returns the keys that the object had or has in each index that has been read so far. */
  set(object: KubeObject): Touched[] {
    return this.replace(keyOf(refOf(object)), object);
  }

  delete(key: string): Touched[] {
    return this.replace(key, undefined);
  }

  private replace(key: string, after: KubeObject | undefined): Touched[] {
    const before = this.objects.get(key);
    if (after) this.objects.set(key, after);
    else this.objects.delete(key);
    return [...this.tables.values()].map(({ index, members }) => {
      const [old, next] = [before ? index.keysOf(before) : [], after ? index.keysOf(after) : []];
      if (same(old, next)) return { index, keys: next };
      removeMember(members, old, key);
      addMember(members, next, key);
      return { index, keys: unique([...old, ...next]) };
    });
  }

  private tableFor(index: Index): Table {
    let table = this.tables.get(index.name);
    if (!table) {
      table = { index, members: new Map() };
      for (const [key, object] of this.objects) addMember(table.members, index.keysOf(object), key);
      this.tables.set(index.name, table);
    }
    return table;
  }
}

function addMember(members: Table['members'], indexKeys: readonly string[], key: string): void {
  for (const indexKey of indexKeys) {
    const keys = members.get(indexKey) ?? key;
    if (typeof keys === 'object') keys.add(key);
    else members.set(indexKey, keys === key ? key : new Set([keys, key]));
  }
}

function removeMember(members: Table['members'], indexKeys: readonly string[], key: string): void {
  for (const indexKey of indexKeys) {
    const keys = members.get(indexKey);
    if (typeof keys === 'object') keys.delete(key);
    const isEmpty = typeof keys === 'object' ? keys.size === 0 : keys === key;
    if (isEmpty) members.delete(indexKey);
  }
}
