import { getHeapStatistics } from 'node:v8';
import type { Logger } from './log.ts';

const SLOW_PLAN_MS = 250;
/** The limit includes the young generation, so the heap runs out well before all of it is used. */
const LOW_MEMORY_SHARE = 0.6;
const MIB = 2 ** 20;

/**
 * Runs a plan, and logs its subject if it is slow or memory is low. No code runs once the heap is exhausted, so the
 * warning about memory comes before the plan: the last one in the log then names what was being planned.
 */
export function watchPlan<T>(log: Logger, subject: object, plan: () => T): T {
  const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
  if (used > limit * LOW_MEMORY_SHARE) {
    const heap = { heapMiB: Math.round(used / MIB), heapLimitMiB: Math.round(limit / MIB) };
    log.warn({ ...subject, ...heap }, 'planning while memory is low; raise the memory limit');
  }
  const started = performance.now();
  try {
    return plan();
  } finally {
    const ms = Math.round(performance.now() - started);
    if (ms > SLOW_PLAN_MS) log.warn({ ...subject, ms }, 'a plan was slow, and held up other requests');
  }
}
