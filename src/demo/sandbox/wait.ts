import { setTimeout as sleep } from 'node:timers/promises';

/** Thrown by a check to end `waitFor` at once, when more waiting cannot help. */
export class TerminalError extends Error {}

/**
 * Repeats `check` until it returns a truthy value, and returns that. A check that throws counts as "not yet";
 * its last error is reported at the deadline. A check that never settles is not interrupted.
 */
export async function waitFor<T>(
  what: string,
  check: () => T | Promise<T>,
  { timeout = 60_000, interval = 25 } = {},
): Promise<NonNullable<T>> {
  const deadline = performance.now() + timeout;
  for (;;) {
    let cause: unknown;
    try {
      const result = await check();
      if (result) return result;
    } catch (error) {
      if (error instanceof TerminalError) throw error;
      cause = error;
    }
    if (performance.now() > deadline) {
      const why = cause instanceof Error ? `: ${cause.message}` : '';
      throw new Error(`waited ${timeout / 1000} s for ${what}${why}`, { cause });
    }
    await sleep(interval);
  }
}
