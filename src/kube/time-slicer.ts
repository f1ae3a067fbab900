/** How long tasks may hold the event loop before they yield it. A task that has started always runs to its end. */
const SLICE_MS = 4;
/** What a task's promises go on to do, such as opening a TLS connection, is not timed. This bounds it. */
const TASKS_PER_SLICE = 16;

/**
 * Runs synchronous tasks in order, a few milliseconds' worth in each turn of the event loop. However many are due at
 * once, requests, probes and the Lease then wait for at most one slice and one task.
 */
export class TimeSlicer {
  private readonly waiting: (() => void)[] = [];
  private isScheduled = false;

  /** The task runs in a later turn, never during this call. It must not throw. */
  schedule(task: () => void): void {
    this.waiting.push(task);
    if (!this.isScheduled) this.scheduleSlice();
  }

  /** Like `schedule`, but settles with the task's result or error. */
  run<T>(task: () => T | Promise<T>): Promise<T> {
    return new Promise((resolve) => this.schedule(() => resolve(new Promise<T>((settle) => settle(task())))));
  }

  private scheduleSlice(): void {
    this.isScheduled = true;
    setImmediate(() => {
      const end = performance.now() + SLICE_MS;
      let tasks = 0;
      do this.waiting.shift()?.();
      while (this.waiting.length > 0 && ++tasks < TASKS_PER_SLICE && performance.now() < end);
      this.isScheduled = false;
      if (this.waiting.length > 0) this.scheduleSlice();
    });
  }
}
