/** Measures how long each subject's plans have been waiting for something. It counts elapsed time, so no clock has to be right. */
export class Stopwatches {
  private readonly started = new Map<string, Map<string, number>>();

  /** In milliseconds. It is 0 for a wait that the subject's last plan did not have. */
  elapsed(key: string, wait: string): number {
    const start = this.started.get(key)?.get(wait);
    return start === undefined ? 0 : performance.now() - start;
  }

  /** Starts the waits that are new, and forgets the subject's others. */
  set(key: string, waits: readonly string[]): void {
    const running = this.started.get(key);
    if (waits.length === 0) this.started.delete(key);
    else this.started.set(key, new Map(waits.map((wait) => [wait, running?.get(wait) ?? performance.now()])));
  }
}
