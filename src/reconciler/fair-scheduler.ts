// Decides which key runs next, so that no namespace holds up another. The danger is a webhook that hangs: every write
// that it matches then waits 10 to 30 seconds, and would keep a worker for that long.
//
// - Namespaces take turns.
// - Each may run only a few keys at once at first, and more while they finish quickly, as in TCP's slow start.
// - A key that is slow gives its worker back, and runs on in the overflow.
// - A namespace in which nothing finishes may run all its keys in the overflow, since they need not all hang.
import { PriorityFifo } from './fifo.ts';

export const SLOW_MS = 500;
/** A namespace has stalled once none of its running keys has finished for this long. */
const STALLED_MS = 1000;
const MIN_WINDOW = 2;

/** Counts the keys that run without a worker. Each holds a seat in the API server's flow control, so queues share one. */
export class Overflow {
  used = 0;

  constructor(readonly limit: number) {}
}

interface NamespaceState {
  name: string;
  waiting: PriorityFifo<string>;
  running: number;
  /** How many of the running keys are in the overflow. */
  overflowing: number;
  /** How many keys may run at once. */
  window: number;
  /** Times are by `performance.now()`. */
  lastProgress: number;
  pausedUntil: number;
}

interface Run {
  namespace: NamespaceState;
  started: number;
  hasWorker: boolean;
}

/** Keys have the form `namespace/name`. The caller must not add a key while it runs. */
export class FairScheduler {
  private readonly namespaces = new Map<string, NamespaceState>();
  /** The namespaces that have a key waiting, less those that were found unable to start one. */
  private readonly ready = new PriorityFifo<NamespaceState>();
  private readonly runs = new Map<string, Run>();
  private busyWorkers = 0;

  constructor(
    private readonly workers: number,
    private readonly overflow: Overflow,
  ) {}

  get depth(): number {
    return [...this.namespaces.values()].reduce((sum, { waiting }) => sum + waiting.size, 0);
  }

  add(key: string, urgent: boolean): void {
    const namespace = this.namespaceOf(key);
    namespace.waiting.push(key, urgent);
    this.markReady(namespace);
  }

  /** Returns the next key, which then counts as running, or undefined if none may start now. */
  start(): string | undefined {
    const now = performance.now();
    for (let namespace; this.busyWorkers < this.workers && (namespace = this.ready.shift());) {
      const key = this.mayStart(namespace, now) ? namespace.waiting.shift() : undefined;
      if (key === undefined) continue;
      const run = { namespace, started: now, hasWorker: true };
      this.runs.set(key, run);
      this.busyWorkers++;
      if (namespace.running++ === 0) namespace.lastProgress = now;
      if (namespace.overflowing > 0) this.moveToOverflow(run);
      this.markReady(namespace);
      return key;
    }
    return undefined;
  }

  finish(key: string): void {
    const run = this.runs.get(key);
    if (!run) return;
    const { namespace, started, hasWorker } = run;
    const now = performance.now();
    this.runs.delete(key);
    if (hasWorker) this.busyWorkers--;
    else this.countOverflow(namespace, -1);
    namespace.window = this.nextWindow(namespace, now - started < SLOW_MS);
    namespace.lastProgress = Math.max(now, namespace.pausedUntil);
    if (--namespace.running === 0 && namespace.waiting.size === 0) this.namespaces.delete(namespace.name);
    else this.markReady(namespace);
  }

  /** Starts no more keys of this key's namespace for a while. The key itself must go on running for that long. */
  pauseNamespace(key: string, ms: number): void {
    const namespace = this.namespaceOf(key);
    namespace.lastProgress = namespace.pausedUntil = Math.max(namespace.pausedUntil, performance.now() + ms);
  }

  /** Takes the workers from slow keys, and gives blocked namespaces another turn. Call it often while keys run. */
  reassess(): void {
    const now = performance.now();
    for (const run of this.runs.values()) if (run.hasWorker && now - run.started >= SLOW_MS) this.moveToOverflow(run);
    for (const { namespace } of this.runs.values()) this.markReady(namespace);
  }

  private mayStart({ running, overflowing, window, lastProgress, pausedUntil }: NamespaceState, now: number): boolean {
    if (running === 0) return true;
    if (now < pausedUntil) return false;
    if (overflowing === 0) return running < window;
    return this.overflow.used < this.overflow.limit && (running < window || now - lastProgress >= STALLED_MS);
  }

  /** A quick key may always be replaced by another, however many keys hang beside it. */
  private nextWindow({ window, running }: NamespaceState, wasQuick: boolean): number {
    if (wasQuick) return Math.max(running, window, Math.min(window + 1, this.workers));
    return Math.max(MIN_WINDOW, Math.min(window, this.workers) / 2);
  }

  private moveToOverflow(run: Run): void {
    run.hasWorker = false;
    this.busyWorkers--;
    this.countOverflow(run.namespace, 1);
  }

  private countOverflow(namespace: NamespaceState, change: number): void {
    namespace.overflowing += change;
    this.overflow.used += change;
  }

  private markReady(namespace: NamespaceState): void {
    if (namespace.waiting.size > 0) this.ready.push(namespace, namespace.waiting.hasUrgent);
  }

  private namespaceOf(key: string): NamespaceState {
    const [name = ''] = key.split('/', 1);
    const namespace = this.namespaces.get(name) ?? {
      name,
      waiting: new PriorityFifo<string>(),
      running: 0,
      overflowing: 0,
      window: MIN_WINDOW,
      lastProgress: 0,
      pausedUntil: 0,
    };
    this.namespaces.set(name, namespace);
    return namespace;
  }
}
