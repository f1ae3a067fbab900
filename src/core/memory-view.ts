import { kindIdOf, type Kind } from './kind.ts';
import { keyOf, refOf } from './metadata.ts';
import type { KubeObject } from './objects.ts';
import { Store } from './store.ts';
import { eachOf, matches, type Index, type Keys, type Selector, type View } from './view.ts';

export interface MemoryViewOptions {
  /** The kinds whose CRD is not installed. */
  unserved?: ReadonlySet<Kind>;
  /** If given, reading any other kind from the watches throws, as it would in `usher run`. */
  watched?: readonly Kind[];
}

/** A view that holds the whole cluster itself: manifests for `usher render`, a snapshot for `usher audit`. */
export class MemoryView implements View {
  private readonly stores = new Map<string, Store>();

  constructor(
    objects: Iterable<KubeObject> = [],
    private readonly options: MemoryViewOptions = {},
  ) {
    for (const object of objects) this.set(object);
  }

  get<T extends KubeObject>(kind: Kind<T>, namespace: string, name: string): T | undefined {
    return this.read(kind).get(keyOf({ namespace, name })) as T | undefined;
  }

  fetch<T extends KubeObject>(kind: Kind<T>, namespace: string, name: string): T | undefined {
    return this.get(kind, namespace, name);
  }

  getLatest<T extends KubeObject>(kind: Kind<T>, namespace: string, name: string): T | undefined {
    return this.storeOf(kind.id).get(keyOf({ namespace, name })) as T | undefined;
  }

  list<T extends KubeObject>(kind: Kind<T>, index: Index<NoInfer<T>>, keys: Keys): T[] {
    return this.read(kind).list(index, eachOf(keys)) as T[];
  }

  select<T extends KubeObject>(kind: Kind<T>, selector: Selector): T[] {
    return [...this.storeOf(kind.id).values()].filter((object) => matches(object, selector)) as T[];
  }

  serves(kind: Kind): boolean {
    return !this.options.unserved?.has(kind);
  }

  all(): KubeObject[] {
    return [...this.stores.values()].flatMap((store) => [...store.values()]);
  }

  /** The stored object that has this one's kind, namespace and name. */
  current(object: KubeObject): KubeObject | undefined {
    return this.storeOf(kindIdOf(object)).get(keyOf(refOf(object)));
  }

  set(object: KubeObject): void {
    this.storeOf(kindIdOf(object)).set(object);
  }

  delete(object: KubeObject): void {
    this.storeOf(kindIdOf(object)).delete(keyOf(refOf(object)));
  }

  private read(kind: Kind): Store {
    if (this.options.watched?.includes(kind) === false)
      throw new Error(`a plan reads ${kind.resourceName}, which no enabled feature declares`);
    return this.storeOf(kind.id);
  }

  private storeOf(kindId: string): Store {
    const store = this.stores.get(kindId) ?? new Store();
    this.stores.set(kindId, store);
    return store;
  }
}
