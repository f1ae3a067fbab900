/** The delay before the next retry. It doubles from `firstMs` up to `maxMs`, plus up to 10% of jitter. */
export function backoffMs(failures: number, firstMs: number, maxMs: number): number {
  return Math.min(firstMs * 2 ** (failures - 1), maxMs) * (1 + Math.random() / 10);
}

/** Waits, but returns early once the signal is aborted. Fake timers can drive it, unlike node:timers/promises. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  if (signal.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, ms);
    signal.addEventListener('abort', end);
  });
}
