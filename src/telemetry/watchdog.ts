import { getHeapStatistics } from 'node:v8';
import type { Logger } from './log.ts';

const SLOW_PLAN_MS = 250;
/** The limit includes the young generation, so the heap runs out well before all of it is used. */
const LOW_MEMORY_SHARE = 0.6;
/** Measuring the heap costs a tenth of the usual plan, so it is done after this much planning. */
const MEASURE_AFTER_MS = 1;
const MIB = 2 ** 20;

let plannedMs = Infinity;

/**
 * Runs a plan, and logs its subject if it is slow or memory is low. No code runs once the heap is exhausted, so the
 * warning about memory comes before the plan: where memory fills gradually, the last one names what was being planned.
 */
export function watchPlan<T>(log: Logger, subject: object, plan: () => T): T {
  if (plannedMs >= MEASURE_AFTER_MS) {
    const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
    const heap = { heapMiB: Math.round(used / MIB), heapLimitMiB: Math.round(limit / MIB) };
    if (used <= limit * LOW_MEMORY_SHARE) plannedMs = 0;
    else log.warn({ ...subject, ...heap }, 'planning while memory is low; raise the memory limit');
  }
  const started = performance.now();
  try {
    return plan();
  } finally {
    const ms = performance.now() - started;
    plannedMs += ms;
    if (ms > SLOW_PLAN_MS) log.warn({ ...subject, ms: Math.round(ms) }, 'a plan was slow, and held up other requests');
  }
}
