/** How long tasks may hold the event loop before they yield it. A task that has started always runs to its end. */
const SLICE_MS = 4;
/** The work that a task's promises do later, such as opening a TLS connection, is not timed. This maximum bounds it. */
const TASKS_PER_SLICE = 16;

/**
 * Runs synchronous tasks, a few milliseconds' worth in each turn of the event loop. However many are due at once,
 * requests, probes and the Lease then wait for at most one slice and one task. Namespaces take turns, and the tasks of
 * each run in order.
 */
export class TimeSlicer {
  /** The tasks of each namespace that has any. The first namespace has the next turn. */
  private readonly waiting = new Map<string, (() => void)[]>();
  private isScheduled = false;
  /** When a task last ended, by `performance.now()`. */
  private lastEnd = -Infinity;

  /** The task runs in a later turn, never during this call. It must not throw. */
  schedule(task: () => void, namespace = ''): void {
    const tasks = this.waiting.get(namespace) ?? [];
    tasks.push(task);
    this.waiting.set(namespace, tasks);
    if (!this.isScheduled) this.scheduleSlice();
  }

  /** Like `schedule`, but settles with the task's result or error. */
  run<T>(task: () => T | Promise<T>, namespace?: string): Promise<T> {
    return new Promise((resolve, reject: (error: Error) => void) => {
      this.schedule(() => {
        try {
          resolve(task());
        } catch (error) {
          reject(error as Error);
        }
      }, namespace);
    });
  }

  /** Like `run`, but an idle slicer runs the task during this call. That spares a lone request a turn of the event loop. */
  runSoon<T>(task: () => T, namespace?: string): T | Promise<T> {
    if (this.isScheduled || performance.now() < this.lastEnd + SLICE_MS) return this.run(task, namespace);
    try {
      return task();
    } finally {
      this.lastEnd = performance.now();
    }
  }

  private runNext(): void {
    const next = this.waiting.entries().next().value;
    if (!next) return;
    const [namespace, tasks] = next;
    const task = tasks.shift();
    // A namespace that is alone need not move to the back.
    if (tasks.length === 0 || this.waiting.size > 1) this.waiting.delete(namespace);
    if (tasks.length > 0) this.waiting.set(namespace, tasks);
    task?.();
  }

  private scheduleSlice(): void {
    this.isScheduled = true;
    setImmediate(() => {
      const end = performance.now() + SLICE_MS;
      let tasks = 0;
      do this.runNext();
      while (this.waiting.size > 0 && ++tasks < TASKS_PER_SLICE && performance.now() < end);
      this.isScheduled = false;
      this.lastEnd = performance.now();
      if (this.waiting.size > 0) this.scheduleSlice();
    });
  }
}
