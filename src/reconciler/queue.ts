// A work queue after client-go's. No npm package has its rules: a key that waits is not added twice, never runs twice
// at once, and runs once more if it was added while it ran.
import { retryAfterMs } from '../kube/api-error.ts';
import { backoffMs, pause } from '../kube/backoff.ts';
import { TimeSlicer } from '../kube/time-slicer.ts';
import { FairScheduler, Overflow, SLOW_MS } from './fair-scheduler.ts';

export interface QueueOptions {
  workers: number;
  /** Default: a small one of its own. */
  overflow?: Overflow;
  /** Runs the synchronous start of each `work`. Default: one of its own. */
  slicer?: TimeSlicer;
  /**
   * Resolves to whether the key is done. If not, it is tried again later. Must not reject. `firstAttempt` is when the
   * first of this key's attempts since its last success began, by `performance.now()`.
   */
  work(key: string, firstAttempt: number): Promise<boolean>;
  onRetry?(): void;
}

const FIRST_RETRY_MS = 5;
const LAST_RETRY_MS = 30_000;
/** The longest that a key waits after a failure, if it was also added while it ran. */
const LAST_RETRY_IF_CHANGED_MS = 1000;
const REASSESS_MS = SLOW_MS / 5;

/** Keys have the form `namespace/name`. */
export class Queue {
  private readonly scheduler: FairScheduler;
  private readonly slicer: TimeSlicer;
  /** The keys that are running, and whether each was added meanwhile. */
  private readonly running = new Map<string, boolean>();
  private readonly failing = new Map<string, { failures: number; firstAttempt: number; timer: NodeJS.Timeout }>();
  private readonly attempts = new Set<Promise<void>>();
  private reassessTimer?: NodeJS.Timeout;
  private isDispatching = false;
  private stopped = false;

  constructor(private readonly options: QueueOptions) {
    this.scheduler = new FairScheduler(options.workers, options.overflow ?? new Overflow(4 * options.workers));
    this.slicer = options.slicer ?? new TimeSlicer();
  }

  get depth(): number {
    return this.scheduler.depth;
  }

  get active(): number {
    return this.running.size;
  }

  isRunning(key: string): boolean {
    return this.running.has(key);
  }

  /** An urgent key goes ahead of the others, so that one new object does not wait behind a fan-out. */
  add(key: string, urgent = false): void {
    if (this.stopped) return;
    if (this.running.has(key)) {
      this.running.set(key, true);
      return;
    }
    this.scheduler.add(key, urgent);
    this.dispatch();
  }

  /**
   * Lets a running key wait out the error's Retry-After, if it has one. Only the keys of its own namespace wait with it,
   * because a webhook of that namespace can make the API server send the header.
   */
  async honourRetryAfter(key: string, error: unknown, signal: AbortSignal): Promise<void> {
    const ms = retryAfterMs(error);
    if (ms <= 0) return;
    this.scheduler.pauseNamespace(key, ms);
    await pause(ms, signal);
  }

  /** Drops what waits, and resolves when what runs has finished. */
  async stop(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.reassessTimer);
    for (const { timer } of this.failing.values()) clearTimeout(timer);
    await Promise.all(this.attempts);
  }

  /** Starts keys, one in each task of the slicer. So a plan never sees half of a batch of changes, and queues take turns. */
  private dispatch(): void {
    if (this.isDispatching) return;
    this.isDispatching = true;
    this.slicer.schedule(() => {
      this.isDispatching = false;
      const key = this.stopped ? undefined : this.scheduler.start();
      if (key === undefined) return;
      const attempt = this.attempt(key).finally(() => this.attempts.delete(attempt));
      this.attempts.add(attempt);
      this.reassessWhileRunning();
      this.dispatch();
    });
  }

  private reassessWhileRunning(): void {
    if (this.reassessTimer || this.running.size === 0) return;
    this.reassessTimer = setTimeout(() => {
      this.reassessTimer = undefined;
      this.scheduler.reassess();
      this.reassessWhileRunning();
      this.dispatch();
    }, REASSESS_MS);
  }

  private async attempt(key: string): Promise<void> {
    const started = performance.now();
    const { failures = 0, firstAttempt = started, timer } = this.failing.get(key) ?? {};
    this.failing.delete(key);
    clearTimeout(timer);
    this.running.set(key, false);
    const done = await this.options.work(key, firstAttempt);
    const wasAdded = this.running.get(key) === true;
    this.running.delete(key);
    this.scheduler.finish(key);
    if (this.stopped) return;
    this.dispatch();
    if (done) {
      if (wasAdded) this.add(key);
      return;
    }
    const delay = backoffMs(failures + 1, FIRST_RETRY_MS, wasAdded ? LAST_RETRY_IF_CHANGED_MS : LAST_RETRY_MS);
    this.failing.set(key, { failures: failures + 1, firstAttempt, timer: setTimeout(() => this.add(key), delay) });
    this.options.onRetry?.();
  }
}
