// Keeps each AddressFeed's status current. Only the leader runs this; every replica reads the result from its cache.
import { messageOf } from '../core/errors.ts';
import { keyOf, refOf } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import { AddressFeed } from '../kinds/index.ts';
import { hasCode } from '../kube/api-error.ts';
import type { Caches } from '../kube/caches.ts';
import { timestamp, type Writer } from '../kube/writer.ts';
import { Queue } from '../reconciler/queue.ts';
import { WritesDisabled } from '../reconciler/write-guard.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { Poller } from './poller.ts';
import { settingsOf } from './settings.ts';
import type { FeedSource } from './source.ts';
import { lastKnownCurrent, statusChange } from './status.ts';

export interface FetcherOptions extends Telemetry {
  /** Already synced. */
  caches: Caches;
  writer: Writer;
}

interface Followed {
  uid?: string;
  generation?: number;
  poller: Poller;
  /** The last success whose list is stored, in milliseconds since 1970. */
  currentAt: number;
}

/** One term of fetching: from the moment a replica leads until it stops. */
export class Fetcher {
  private readonly followed = new Map<string, Followed>();
  private readonly queue = new Queue({ workers: 4, work: (key) => this.sync(key) });
  private source?: Promise<FeedSource>;

  constructor(private readonly options: FetcherOptions) {}

  /** Resolves after `until` is aborted and the last fetch and write have ended. */
  async run(until: AbortSignal): Promise<void> {
    const { caches, metrics } = this.options;
    const unsubscribe = caches.subscribe(({ before, after = before }) => {
      if (AddressFeed.is(after)) this.enqueue(after);
    });
    const stopSampling = metrics.onScrape(() => this.sample());
    for (const { store } of caches.of(AddressFeed)) for (const feed of store.values()) this.enqueue(feed);

    if (!until.aborted) await new Promise((resolve) => until.addEventListener('abort', resolve, { once: true }));
    unsubscribe();
    stopSampling();
    await this.queue.stop();
    await Promise.all([...this.followed.values()].map(({ poller }) => poller.stop()));
    this.followed.clear();
    this.sample();
  }

  private enqueue(feed: KubeObject): void {
    this.queue.add(keyOf(refOf(feed)));
  }

  /** Brings a feed's poller in line with its spec, and its status in line with the poller. */
  private async sync(key: string): Promise<boolean> {
    const { caches, writer, log } = this.options;
    const [, name = ''] = key.split('/');
    const feed = caches.of(AddressFeed)[0]?.store.get(key);
    if (!AddressFeed.is(feed)) {
      void this.followed.get(name)?.poller.stop();
      this.followed.delete(name);
      return true;
    }
    const followed = this.follow(feed);
    const { result, succeededAt } = followed.poller;
    if (!result) return true;
    try {
      for (const change of statusChange(feed, result, timestamp())) {
        await writer.write(change);
        const count = AddressFeed.is(change.after) ? change.after.status?.count : undefined;
        if (result.failure === undefined) log.info({ feed: name, count }, 'stored a feed');
        else log.warn({ feed: name, error: result.failure }, 'a feed failed');
      }
      followed.currentAt = Math.max(followed.currentAt, succeededAt);
      return true;
    } catch (error) {
      const isRoutine = error instanceof WritesDisabled || hasCode(error, 404, 409);
      log[isRoutine ? 'debug' : 'warn']({ feed: name, error: messageOf(error) }, "could not store a feed's status");
      return false;
    }
  }

  /** An edit of the spec drops the fetch that is under way and the ETag, and fetches at once. */
  private follow(feed: AddressFeed): Followed {
    const { name } = refOf(feed);
    const key = keyOf(refOf(feed));
    const { uid, generation } = feed.metadata;
    const old = this.followed.get(name);
    if (old && old.uid === uid && old.generation === generation) return old;
    void old?.poller.stop();
    const settings = settingsOf(feed);
    const poller = new Poller({
      settings,
      fetch: async (...args) => (await this.loadSource()).fetch(...args),
      onResult: () => this.queue.add(key),
      notBefore: old?.poller.settings.url === settings.url ? old.poller.notBefore : undefined,
    });
    const currentAt = old && old.uid === uid ? old.currentAt : lastKnownCurrent(feed, Date.now());
    const followed = { uid, generation, poller, currentAt };
    this.followed.set(name, followed);
    return followed;
  }

  private loadSource(): Promise<FeedSource> {
    return (this.source ??= import('./source.ts').then(({ FeedSource }) => new FeedSource()));
  }

  private sample(): void {
    const { feedSuccess, feedInterval } = this.options.metrics;
    feedSuccess.reset();
    feedInterval.reset();
    for (const [feed, { poller, currentAt }] of this.followed) {
      feedSuccess.set({ feed }, currentAt / 1000);
      feedInterval.set({ feed }, poller.settings.intervalMs / 1000);
    }
  }
}
