import { same } from '../core/diff.ts';
import { keyOf, refOf } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import { Store, type Touched } from '../core/store.ts';
import { matches, type Selector } from '../core/view.ts';
import type { Snapshot } from './list.ts';

export interface CacheListener {
  /** Not called where only the resourceVersion, or a field that was trimmed away, has changed. */
  changed(before: KubeObject | undefined, after: KubeObject | undefined, touched: readonly Touched[]): void;
  stateChanged(): void;
}

/** kube-apiserver's resourceVersions are whole numbers that rise, for each resource. */
export function isNewer(a: string | undefined, b: string | undefined): boolean {
  const [x, y] = [a ?? '', b ?? ''];
  return x.length === y.length ? x > y : x.length > y.length;
}

/** The objects of one watch. It also stores the results of Usher's own writes, ahead of their watch events. */
export class Cache {
  readonly store = new Store();
  state: 'unknown' | 'synced' | 'unserved' = 'unknown';
  /** The resourceVersion up to which every change has been seen. */
  version = '';
  /** The version of the API that the last list came from. */
  apiVersion?: string;
  /** What was written while a list was under way. The list may be older than that. */
  private writtenDuringList?: Map<string, KubeObject>;
  /** The deleted objects that are still in their grace period, each with the timer that ends it. */
  private readonly pendingDeletions = new Map<string, NodeJS.Timeout>();

  constructor(
    readonly selector: Selector,
    private readonly listener: CacheListener,
    private readonly deletionGraceMs = 0,
    private readonly carryOver = (_before: KubeObject, after: KubeObject) => after,
  ) {}

  /** Whether it has this version of the object or a later one, as it has after a write of Usher's own. */
  isUpToDate(object: KubeObject): boolean {
    const known = this.store.get(keyOf(refOf(object)));
    return known !== undefined && !isNewer(object.metadata.resourceVersion, known.metadata.resourceVersion);
  }

  put(object: KubeObject): void {
    if (!this.isUpToDate(object)) this.set(this.store.get(keyOf(refOf(object))), object);
  }

  remove(object: KubeObject): void {
    const before = this.store.get(keyOf(refOf(object)));
    if (before && !isNewer(before.metadata.resourceVersion, object.metadata.resourceVersion)) this.delete(before);
  }

  /** Stores the result of a write, so that the next plan does not make that write again. */
  written(object: KubeObject): void {
    this.writtenDuringList?.set(keyOf(refOf(object)), object);
    // If the watch is already past this version, it may have seen the object deleted since.
    if (this.state !== 'synced' || !isNewer(object.metadata.resourceVersion, this.version)) return;
    if (matches(object, this.selector)) this.put(object);
    else this.remove(object);
  }

  /**
   * Returns the result of a live read as plans should see it, which includes the objects in their grace period.
   * `expected` are the objects that the cache held for the same query when the read began.
   */
  withLiveResult(expected: readonly KubeObject[], found: readonly KubeObject[]): KubeObject[] {
    const cached = (object: KubeObject): KubeObject | undefined => this.store.get(keyOf(refOf(object)));
    const foundKeys = new Set(found.map((object) => keyOf(refOf(object))));
    const deleted = this.deletionGraceMs > 0 ? expected.filter((each) => !foundKeys.has(keyOf(refOf(each)))) : [];
    if (this.deletionGraceMs > 0) {
      // The watch may be disconnected, so the grace period has to start here, and from the latest version.
      for (const object of found) this.written(object);
      for (const object of deleted) this.remove(object);
    }
    // Prefer the cached copy of the same version, because `cached` functions key their results by its identity.
    const preferCached = (object: KubeObject): KubeObject => {
      const copy = cached(object);
      const latest = copy ? this.carryOver(copy, object) : object;
      return copy && same(copy, latest) ? copy : latest;
    };
    return [...found.map(preferCached), ...deleted.flatMap((object) => cached(object) ?? [])];
  }

  beginList(): void {
    this.writtenDuringList = new Map();
  }

  /** Replaces the contents with a fresh LIST result, which is undefined if the cluster does not serve the kind. */
  replace(snapshot: Snapshot | undefined): void {
    const listed = new Map(snapshot?.objects.map((object) => [keyOf(refOf(object)), object]));
    const [written, oldState] = [this.writtenDuringList, this.state];
    this.writtenDuringList = undefined;
    this.version = snapshot?.resourceVersion ?? '';
    this.apiVersion = snapshot?.apiVersion;
    this.state = snapshot ? 'synced' : 'unserved';

    for (const object of [...this.store.values()]) if (!listed.has(keyOf(refOf(object)))) this.delete(object);
    for (const [key, object] of listed) this.set(this.store.get(key), object);
    for (const object of written?.values() ?? []) this.written(object);
    if (this.state !== oldState) this.listener.stateChanged();
  }

  /** Until the next list succeeds, no plan may rely on this cache. */
  invalidate(): void {
    this.state = 'unknown';
  }

  private set(before: KubeObject | undefined, received: KubeObject): void {
    const after = before ? this.carryOver(before, received) : received;
    if (this.pendingDeletions.size > 0) this.cancelDeletion(keyOf(refOf(after)));
    if (
      before &&
      same(before, { ...after, metadata: { ...after.metadata, resourceVersion: before.metadata.resourceVersion } })
    ) {
      // Keep the old field objects, because `cached` functions key their results by their identity.
      this.store.set({ ...before, metadata: after.metadata });
      return;
    }
    this.listener.changed(before, after, this.store.set(after));
  }

  private delete(object: KubeObject): void {
    const key = keyOf(refOf(object));
    const deleteNow = (): void => {
      this.cancelDeletion(key);
      this.listener.changed(object, undefined, this.store.delete(key));
    };
    if (this.deletionGraceMs === 0) deleteNow();
    else if (!this.pendingDeletions.has(key))
      this.pendingDeletions.set(key, setTimeout(deleteNow, this.deletionGraceMs));
  }

  private cancelDeletion(key: string): void {
    clearTimeout(this.pendingDeletions.get(key));
    this.pendingDeletions.delete(key);
  }
}
