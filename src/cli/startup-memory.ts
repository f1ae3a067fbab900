import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/** A larger heap would hold up the start for too long, and has little to gain. */
const MAX_HEAP_BYTES = 32 * 1024 * 1024;

/**
 * Gives back what loading the program took, about a tenth of an idle process. V8 would give back most of it by itself,
 * but only after two minutes of rest. This blocks for a moment, so it belongs before the replica is ready.
 */
export function releaseStartupMemory(): void {
  if (getHeapStatistics().used_heap_size > MAX_HEAP_BYTES) return;
  setFlagsFromString('--expose-gc');
  // This flavour also shrinks the heap. Node 20 does not know it, and only collects.
  runInNewContext("gc({ type: 'major', execution: 'sync', flavor: 'last-resort' })");
}
