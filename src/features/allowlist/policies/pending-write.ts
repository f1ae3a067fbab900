// Admission narrows a policy object before the write that needs it is stored. Until then the stored object still asks for
// the old list, or does not exist, and the reconciler would undo that. So admission leaves a note on the policy object.
import type { Clock } from '../../../core/clock.ts';
import { RECORD } from '../../../core/keys.ts';
import { annotation, withAnnotations } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';

/** The API server gives up on a write after 34 s. */
const WRITE_TIMEOUT_MS = 35_000;
/** A note lasts a little longer than that, so that a repeated review of one write can use the same note. */
const LIFETIME_MS = 40_000;

interface PendingWrite {
  until: number;
  /** The version that an update replaces. Absent for a create. */
  resourceVersion?: string;
}

function pendingWriteOn(policy: KubeObject, now: number): PendingWrite | undefined {
  const text = annotation(policy, RECORD.pendingWrite);
  if (text === undefined) return undefined;
  try {
    const { until, resourceVersion } = JSON.parse(text) as { until: string; resourceVersion?: string };
    // A time far ahead comes from a clock that is wrong, and must not hold the policy object until then.
    return Date.parse(until) <= now + 2 * LIFETIME_MS ? { until: Date.parse(until), resourceVersion } : undefined;
  } catch {
    return undefined;
  }
}

/** The policy object with a note of the write that is about to replace `previous`, or to create its owner. */
export function withPendingWrite<P extends KubeObject>(policy: P, previous: KubeObject | undefined, { now }: Clock): P {
  const resourceVersion = previous?.metadata.resourceVersion;
  const noted = pendingWriteOn(policy, now);
  if (noted && noted.resourceVersion === resourceVersion && noted.until >= now + WRITE_TIMEOUT_MS) return policy;
  const until = new Date(now + LIFETIME_MS).toISOString();
  return withAnnotations(policy, { [RECORD.pendingWrite]: JSON.stringify({ until, resourceVersion }) });
}

/**
 * Whether the write that the policy object was narrowed for may still be stored. `owner` is the stored object. Once its
 * version has changed, the API server rejects that write or sends it through admission again.
 */
export function awaitsWrite(policy: KubeObject, owner: KubeObject | undefined, clock: Clock): boolean {
  const noted = pendingWriteOn(policy, clock.now);
  if (!noted) return false;
  const { resourceVersion, until } = noted;
  const isUnchanged = resourceVersion === undefined ? !owner : resourceVersion === owner?.metadata.resourceVersion;
  return isUnchanged && !clock.hasReached(until);
}
