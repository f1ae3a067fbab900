/** Shares an amount, such as of memory, among tasks. A task that fits goes ahead of a larger one that has to wait. */
export class Semaphore {
  private readonly waiting = new Set<() => void>();
  private free: number;

  constructor(private readonly size: number) {
    this.free = size;
  }

  get isIdle(): boolean {
    return this.free === this.size && this.waiting.size === 0;
  }

  get isFull(): boolean {
    return this.free === 0;
  }

  /** Resolves to the function that gives the amount back. Rejects with the signal's reason if that is aborted first. */
  async take(amount: number, signal: AbortSignal): Promise<() => void> {
    signal.throwIfAborted();
    while (amount > this.free) {
      await this.nextRelease(signal);
      signal.throwIfAborted();
    }
    this.free -= amount;
    return () => {
      this.free += amount;
      for (const wake of this.waiting) wake();
    };
  }

  private nextRelease(signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        this.waiting.delete(wake);
        signal.removeEventListener('abort', wake);
        resolve();
      };
      this.waiting.add(wake);
      signal.addEventListener('abort', wake);
    });
  }
}
