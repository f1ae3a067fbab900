import type { Kind } from '../core/kind.ts';
import { memoized } from '../core/maps.ts';
import { keyOf } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import { eachOf, Unknown, type Index, type Keys, type Selector, type View } from '../core/view.ts';
import { isNewer, type Cache } from './cache.ts';
import type { Caches } from './caches.ts';
import type { Client } from './client.ts';
import { isServed, listAll } from './list.ts';
import { describeWatch, pathOf } from './paths.ts';
import { Semaphore } from './semaphore.ts';
import { topic } from './topics.ts';
import { trim } from './trim.ts';

export interface ViewOptions {
  /** Collects the topic of every read, including those that find nothing. */
  reads?: Set<string>;
  /** Kinds to read from the API server instead of the caches. */
  live?: readonly Kind[];
}

/** A write waits for a live read at admission, and the API server gives a webhook ten seconds in all. */
const LIVE_TIMEOUT_MS = 3000;

/** A plan that reads more topics than this depends on whole kinds instead, which bounds the memory for each subject. */
const MAX_TOPICS = 200;

/** Each read that runs beside the others takes a TLS connection of its own, which costs far more than the read. */
const turnsToRead = memoized<Kind, Semaphore>(() => new Semaphore(16));

/** Interrupts a plan that needs an answer from the API server. */
class LiveReadPending extends Error {
  constructor(readonly answered: Promise<unknown>) {
    super('a live read is under way');
  }
}

/** The caches as one plan sees them. It remembers its live reads, so make one for each decision. */
export class ClusterView implements View {
  private answers?: Map<string, unknown>;

  constructor(
    protected readonly caches: Caches,
    private readonly client: Client,
    private readonly options: ViewOptions = {},
  ) {}

  /** Runs a plan that reads this view, and runs it again after each live read that it turns out to need. */
  async settle<T>(plan: () => T | Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await plan();
      } catch (error) {
        if (!(error instanceof LiveReadPending)) throw error;
        await error.answered;
      }
    }
  }

  get<T extends KubeObject>(kind: Kind<T>, namespace: string, name: string): T | undefined {
    if (this.options.live?.includes(kind)) return this.getLatest(kind, namespace, name);
    const key = keyOf({ namespace, name });
    if (this.options.reads) recordRead(this.options.reads, kind, topic.object(kind, key));
    // An object is in two caches for a moment when its labels move it from one watch to another.
    let newest: KubeObject | undefined;
    for (const { store } of this.syncedCaches(kind)) {
      const found = store.get(key);
      if (found && (!newest || isNewer(found.metadata.resourceVersion, newest.metadata.resourceVersion)))
        newest = found;
    }
    return newest as T | undefined;
  }

  fetch<T extends KubeObject>(kind: Kind<T>, namespace: string, name: string): T | undefined {
    return this.get(kind, namespace, name) ?? this.getLatest(kind, namespace, name);
  }

  list<T extends KubeObject>(kind: Kind<T>, index: Index<NoInfer<T>>, given: Keys): readonly T[] {
    const keys = eachOf(given);
    if (this.options.live?.includes(kind)) {
      // List with the watches' own selectors, since RBAC allows nothing wider.
      const objects = this.caches.of(kind).flatMap((cache) => this.listLive(kind, cache));
      const wanted = new Set(keys);
      return (objects as T[]).filter((object) => index.keysOf(object).some((key) => wanted.has(key)));
    }
    const { reads } = this.options;
    if (reads) for (const key of keys) recordRead(reads, kind, topic.index(kind, index.name, key));
    // A review makes many of these reads, and `flatMap` would cost more than each of them.
    let found: KubeObject[] | undefined;
    for (const { store } of this.syncedCaches(kind))
      found = found?.concat(store.list(index, keys)) ?? store.list(index, keys);
    return found as T[];
  }

  select<T extends KubeObject>(kind: Kind<T>, selector: Selector): readonly T[] {
    const { name, cache } = this.caches.demand(kind, selector);
    this.options.reads?.add(name);
    if (cache.state === 'unknown') throw new Unknown(`the watch of ${name} is not synced`);
    return [...cache.store.values()] as T[];
  }

  serves(kind: Kind): boolean {
    this.options.reads?.add(topic.kind(kind));
    if (this.syncedCaches(kind).some((cache) => cache.state === 'synced')) return true;
    if (!this.options.live) return false;
    return this.answer(`serves ${kind.id}`, () => isServed(this.client, kind, LIVE_TIMEOUT_MS));
  }

  private syncedCaches(kind: Kind): readonly Cache[] {
    const caches = this.caches.of(kind);
    if (caches.length > 0 && caches.every((cache) => cache.state !== 'unknown')) return caches;
    this.options.reads?.add(topic.kind(kind));
    throw new Unknown(`Usher cannot see the cluster's ${kind.kind} objects now; check its logs and its RBAC`);
  }

  getLatest<T extends KubeObject>(kind: Kind<T>, namespace: string, name: string): T | undefined {
    // Some of these names come from users. An invalid one could change the URL's path, and no object can have it.
    if (!/^[a-z0-9][-a-z0-9.]*$/.test(name) || !/^[-a-z0-9]*$/.test(namespace)) return undefined;
    const served = this.caches.served(kind);
    const path = pathOf(served, { namespace, name });
    return this.answer(path, async () => {
      const key = keyOf({ namespace, name });
      const cache = this.caches.of(kind).find(({ store }) => store.get(key));
      const expected = cache?.store.get(key);
      const release = await turnsToRead(kind).take(1, AbortSignal.timeout(LIVE_TIMEOUT_MS));
      const raw = await this.client.find<object>({ path, timeoutMs: LIVE_TIMEOUT_MS }).finally(release);
      const found = raw && trim(served, raw, this.caches.shared);
      if (!cache || !expected) return found;
      return cache.withLiveResult([expected], found ? [found] : [])[0] as T | undefined;
    });
  }

  private listLive(kind: Kind, cache: Cache): KubeObject[] {
    return this.answer(describeWatch(kind, cache.selector), async () => {
      const expected = [...cache.store.values()];
      const options = { shared: this.caches.shared, signal: AbortSignal.timeout(LIVE_TIMEOUT_MS) };
      const snapshot = await listAll(this.client, kind, cache.selector, options);
      return cache.withLiveResult(expected, snapshot?.objects ?? []);
    });
  }

  private answer<T>(question: string, ask: () => Promise<T>): T {
    const answers = (this.answers ??= new Map<string, unknown>());
    if (answers.has(question)) return answers.get(question) as T;
    throw new LiveReadPending(ask().then((answer) => answers.set(question, answer)));
  }
}

function recordRead(reads: Set<string>, kind: Kind, name: string): void {
  if (!reads.has(name)) reads.add(reads.size < MAX_TOPICS ? name : topic.anyObject(kind));
}
