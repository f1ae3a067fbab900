// A work queue after client-go's. No npm package has its rules: a key that waits is not added twice, never runs twice
// at once, and runs once more if it was added while it ran.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { backoffMs } from '../kube/backoff.ts';

export interface QueueOptions {
  workers: number;
  /** Resolves to whether the key is done. If not, it is tried again later. Must not reject. */
  work(key: string, failuresInARow: number): Promise<boolean>;
  onRetry?(): void;
}

const FIRST_RETRY_MS = 5;
const LAST_RETRY_MS = 30_000;
/** The longest that a key waits after a failure, if it was also added while it ran. */
const LAST_RETRY_IF_CHANGED_MS = 1000;
/** How long the workers may hold the event loop before they yield it to admission requests. */
const SLICE_MS = 4;

export class Queue {
  private readonly urgent = new Fifo();
  private readonly bulk = new Fifo();
  /** The keys that are running, and whether each was added meanwhile. */
  private readonly running = new Map<string, boolean>();
  private readonly failing = new Map<string, { failures: number; timer?: NodeJS.Timeout }>();
  private readonly workers = new Set<Promise<void>>();
  private workerCount = 0;
  private sliceEnds = 0;
  private stopped = false;

  constructor(private readonly options: QueueOptions) {}

  get depth(): number {
    return this.urgent.size + this.bulk.size;
  }

  get active(): number {
    return this.running.size;
  }

  isRunning(key: string): boolean {
    return this.running.has(key);
  }

  /** An urgent key goes ahead of all others, so that one new object does not wait behind a fan-out. */
  add(key: string, urgent = false): void {
    if (this.stopped || this.urgent.has(key)) return;
    if (this.running.has(key)) {
      this.running.set(key, true);
      return;
    }
    if (urgent) this.bulk.delete(key);
    (urgent ? this.urgent : this.bulk).push(key);
    if (this.workerCount < this.options.workers) this.startWorker();
  }

  /** Drops what waits, and resolves when what runs has finished. */
  async stop(): Promise<void> {
    this.stopped = true;
    for (const { timer } of this.failing.values()) clearTimeout(timer);
    await Promise.all(this.workers);
  }

  private startWorker(): void {
    this.workerCount++;
    const worker = this.drain().finally(() => this.workers.delete(worker));
    this.workers.add(worker);
  }

  private async drain(): Promise<void> {
    // Whoever added the key finishes first, so that a plan never sees half of a batch of changes.
    await this.yieldToIo();
    for (let key; !this.stopped && (key = this.urgent.shift() ?? this.bulk.shift()) !== undefined;) {
      this.running.set(key, false);
      this.finish(key, await this.options.work(key, this.failing.get(key)?.failures ?? 0));
      if (performance.now() > this.sliceEnds) await this.yieldToIo();
    }
    this.workerCount--;
  }

  private async yieldToIo(): Promise<void> {
    await nextTurn();
    // The workers share one slice for each turn of the event loop, however many of them wake in it.
    if (performance.now() > this.sliceEnds + SLICE_MS) this.sliceEnds = performance.now() + SLICE_MS;
  }

  private finish(key: string, done: boolean): void {
    const wasAdded = this.running.get(key) === true;
    const { failures = 0, timer } = this.failing.get(key) ?? {};
    this.running.delete(key);
    this.failing.delete(key);
    clearTimeout(timer);
    if (this.stopped) return;
    if (done) {
      if (wasAdded) this.add(key);
      return;
    }
    const delay = backoffMs(failures + 1, FIRST_RETRY_MS, wasAdded ? LAST_RETRY_IF_CHANGED_MS : LAST_RETRY_MS);
    this.failing.set(key, { failures: failures + 1, timer: setTimeout(() => this.add(key), delay) });
    this.options.onRetry?.();
  }
}

/** A first-in, first-out queue that holds each key at most once. */
class Fifo {
  private readonly keys = new Set<string>();
  // A new iterator would step over every deleted entry at the front, each time.
  private cursor = this.keys.values();

  get size(): number {
    return this.keys.size;
  }

  has(key: string): boolean {
    return this.keys.has(key);
  }

  push(key: string): void {
    this.keys.add(key);
  }

  delete(key: string): void {
    this.keys.delete(key);
  }

  shift(): string | undefined {
    if (this.keys.size === 0) {
      // An idle iterator would keep alive every hash table that the set has outgrown.
      this.cursor = this.keys.values();
      return undefined;
    }
    const key = this.cursor.next().value as string;
    this.keys.delete(key);
    return key;
  }
}
