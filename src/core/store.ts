import { same } from './diff.ts';
import { unique } from './maps.ts';
import { addMember, listMembers, removeMember, type Members } from './members.ts';
import { keyOf, refOf } from './metadata.ts';
import type { KubeObject } from './objects.ts';
import type { Index } from './view.ts';

interface Table {
  index: Index;
  /** The keys of the objects, by each key that the index gives them. */
  members: Map<string, Members>;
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
    for (const indexKey of indexKeys)
      for (const key of listMembers(members.get(indexKey))) found.push(this.objects.get(key) as KubeObject);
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
      for (const indexKey of old) if (removeMember(members.get(indexKey), key)) members.delete(indexKey);
      fileUnder(members, next, key);
      return { index, keys: unique([...old, ...next]) };
    });
  }

  private tableFor(index: Index): Table {
    let table = this.tables.get(index.name);
    if (!table) {
      table = { index, members: new Map() };
      for (const [key, object] of this.objects) fileUnder(table.members, index.keysOf(object), key);
      this.tables.set(index.name, table);
    }
    return table;
  }
}

function fileUnder(members: Table['members'], indexKeys: readonly string[], key: string): void {
  for (const indexKey of indexKeys) members.set(indexKey, addMember(members.get(indexKey), key));
}
