import type { Gauge } from 'prom-client';
import type { Context } from '../core/context.ts';
import { messageOf } from '../core/errors.ts';
import type { Kind } from '../core/kind.ts';
import { describe } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import { contextFor } from '../core/planner.ts';
import { pause } from '../kube/backoff.ts';
import { ClusterView } from '../kube/cluster-view.ts';
import type { LoopParts } from './loop.ts';

const MIN_REST_MS = 1000;
/** After a count, it rests this many times as long as it has worked. So it takes about 3 % of a core at most. */
const REST_FACTOR = 30;
/** How long one count waits for the controllers in all. While they have work, it would slow them and soon be outdated. */
const MAX_WAIT_MS = 30_000;
const WAIT_STEP_MS = 100;

/** A gauge of how many objects are in each state. */
export interface Census {
  gauge: Gauge<'state'>;
  states: readonly string[];
  /** Returns undefined for an object that does not count. */
  stateOf(object: KubeObject, context: Context): string | undefined;
}

type CensusParts = Pick<LoopParts, 'planner' | 'client' | 'caches' | 'slicer' | 'log'> & {
  /** Whether subjects are waiting for a worker. */
  isBusy: () => boolean;
};

interface Count {
  byState: Map<string | undefined, number>;
  workedMs: number;
  /** When a state may change by itself, as when an entry expires. */
  validUntil: number;
}

/**
 * Counts again whenever something has changed, until the signal is aborted. It keeps nothing for each object. The gauge
 * has no series before the first whole count, or afterwards, so that no alert sees a part of one.
 */
export async function keepCounting(census: Census, parts: CensusParts, signal: AbortSignal): Promise<void> {
  let [changes, counted, validUntil] = [1, 0, Infinity];
  const unsubscribe = parts.caches.subscribe(() => changes++);
  while (!signal.aborted) {
    let workedMs = 0;
    if (counted !== changes || Date.now() >= validUntil) {
      let waitedMs = 0;
      const giveWay = async (): Promise<void> => {
        for (; waitedMs < MAX_WAIT_MS && parts.isBusy(); waitedMs += WAIT_STEP_MS) await pause(WAIT_STEP_MS, signal);
      };
      await giveWay();
      counted = changes;
      const count = await countAll(census, parts, giveWay, signal);
      if (!count) break;
      for (const state of census.states) census.gauge.set({ state }, count.byState.get(state) ?? 0);
      ({ workedMs, validUntil } = count);
    }
    await pause(Math.max(MIN_REST_MS, REST_FACTOR * workedMs), signal);
  }
  unsubscribe();
  census.gauge.reset();
}

/** Judges one object in each turn, so that reviews, the Lease and the controllers all go ahead of it. */
async function countAll(
  census: Census,
  parts: CensusParts,
  giveWay: () => Promise<void>,
  signal: AbortSignal,
): Promise<Count | undefined> {
  const { planner, client, caches, slicer, log } = parts;
  const count: Count = { byState: new Map(), workedMs: 0, validUntil: Infinity };
  const view = new CachesOnly(caches, client);
  let failure: object | undefined;
  const add = (object: KubeObject): void => {
    const started = performance.now();
    const context = contextFor(planner, view, Date.now());
    try {
      const state = census.stateOf(object, context);
      count.byState.set(state, (count.byState.get(state) ?? 0) + 1);
    } catch (error) {
      failure ??= { object: describe(object), error: messageOf(error) };
    }
    count.validUntil = Math.min(count.validUntil, context.clock.nextRun ?? Infinity);
    count.workedMs += performance.now() - started;
  };
  // Not a copy: after a pause, old versions of objects would be judged against new providers and policy objects.
  for (const object of caches.objects()) {
    await slicer.run(() => add(object));
    await giveWay();
    if (signal.aborted) return undefined;
  }
  if (failure) log.warn(failure, 'could not count every way in');
  return count;
}

/** Answers from the caches where a plan would ask the API server. */
class CachesOnly extends ClusterView {
  override getLatest<T extends KubeObject>(kind: Kind<T>, namespace: string, name: string): T | undefined {
    return this.caches.of(kind).length > 0 ? this.get(kind, namespace, name) : undefined;
  }
}
