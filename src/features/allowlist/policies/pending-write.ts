// A policy object is stored before the write that needs it. Until that write is stored, no route asks for the policy
// object, and the reconciler would remove it. So it carries a note of the write.
import { recordedOwnerOf } from '../../../children/index.ts';
import type { Clock } from '../../../core/clock.ts';
import { parseJson } from '../../../core/json.ts';
import { RECORD } from '../../../core/keys.ts';
import { annotation, withAnnotation } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import type { Index } from '../../../core/view.ts';

/** How long the reconciler waits for the write. The API server gives up on one after 34 s. */
const WAIT_MS = 40_000;

export interface PendingWrite {
  /** The version of the route that the write replaces. Absent for a create. */
  resourceVersion?: string;
  /** Usher generates the route. The request is then stored already, on the object that the route is generated for. */
  generated?: boolean;
}

function pendingWriteOn(policy: KubeObject): PendingWrite | undefined {
  return (parseJson(annotation(policy, RECORD.pendingWrite)) as PendingWrite | null | undefined) ?? undefined;
}

export function hasPendingWrite(policy: KubeObject): boolean {
  return annotation(policy, RECORD.pendingWrite) !== undefined;
}

/** `until` only tells one note from the next. No replica compares it with its own clock. */
export function withPendingWrite<P extends KubeObject>(policy: P, write: PendingWrite, { now }: Clock): P {
  const until = new Date(now + WAIT_MS).toISOString();
  return withAnnotation(policy, RECORD.pendingWrite, JSON.stringify({ until, ...write }));
}

export function withoutPendingWrite<P extends KubeObject>(policy: P): P {
  return withAnnotation(policy, RECORD.pendingWrite, undefined);
}

/**
 * The write that the policy object was prepared for, if it is to the route as it is stored now. Once the route has another
 * version, the API server rejects that write or sends it through admission again.
 */
export function pendingWriteTo(route: KubeObject | undefined, policy: KubeObject): PendingWrite | undefined {
  const write = pendingWriteOn(policy);
  const isUnchanged =
    write?.resourceVersion === undefined ? !route : write.resourceVersion === route?.metadata.resourceVersion;
  return isUnchanged ? write : undefined;
}

/** Whether this replica has seen the policy object's note for so long that its write will not come. */
export function hasTimedOut(policy: KubeObject, clock: Clock, waitMs = WAIT_MS): boolean {
  return clock.hasWaited(annotation(policy, RECORD.pendingWrite) ?? '', waitMs);
}

/** Whether the note may time out before a write that starts now is stored. */
export function needsRenewal(policy: KubeObject, clock: Clock): boolean {
  return hasTimedOut(policy, clock, WAIT_MS / 2);
}

/** The policy objects with a note, by their route's `namespace/Kind`, and all of them under `''`. */
export const WITH_PENDING_WRITE: Index = {
  name: 'pending-write',
  keysOf(policy) {
    const owner = hasPendingWrite(policy) ? recordedOwnerOf(policy) : undefined;
    return owner ? ['', `${owner.namespace}/${owner.source.slice(0, owner.source.indexOf('/'))}`] : [];
  },
};
