import { waitFor } from './sandbox/index.js';
import { samples, total } from './metrics.js';

/** The requests in an audit log that try to change something, other than the Lease and Events. */
export function writesIn(requests) {
  const isWrite = ({ verb, uri }) =>
    ['create', 'update', 'patch', 'delete', 'deletecollection'].includes(verb) && !uri?.includes('dryRun=All');
  const isRoutine = ({ resource }) => ['leases', 'events'].includes(resource) || resource?.endsWith('reviews');
  return requests.filter((request) => isWrite(request) && !isRoutine(request));
}

/**
 * Waits until the reconciler has nothing queued or running, and has neither reconciled nor written for `quiet` ms.
 * An empty queue alone proves nothing: the watch event of the last write may still be on its way.
 * A retry whose backoff is longer than `quiet` is not seen.
 */
export async function untilIdle(replicas, countWrites, { quiet = 500, timeout = 60_000 } = {}) {
  let last = { since: 0 };
  const isIdle = async () => {
    const progress = await progressWhenAtRest(replicas, countWrites).catch((error) => {
      last = { since: 0 };
      throw error;
    });
    if (progress !== last.progress) last = { progress, since: performance.now() };
    return performance.now() - last.since >= quiet;
  };
  await waitFor('Usher to be idle', isIdle, { timeout, interval: 50 });
}

async function progressWhenAtRest(replicas, countWrites) {
  const pages = await Promise.all(replicas.filter(({ running }) => running).map((replica) => replica.metrics()));
  // A standby may hold a queue that it is not working on.
  const leaders = pages.filter((page) => !samples(page, 'leader_election_master_status').includes(0));
  if (leaders.length === 0) throw new Error('no replica is reconciling');
  const sum = (name) => leaders.reduce((count, page) => count + total(page, name), 0);
  const pending = sum('workqueue_depth') + sum('controller_runtime_active_workers');
  if (pending > 0) throw new Error(`${pending} objects are queued or being reconciled`);
  return `${sum('controller_runtime_reconcile_total')} reconciles, ${countWrites()} writes`;
}
