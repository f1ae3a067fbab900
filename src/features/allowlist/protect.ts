// The one decision about an object's allowlist.
import type { Context } from '../../core/context.ts';
import { RECORD } from '../../core/keys.ts';
import { refOf, withAnnotations } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import type { Plan } from '../../core/plan.ts';
import { blocker, warning, type Problem } from '../../core/problem.ts';
import { AddressList } from './addresses/address-list.ts';
import {
  followsDmzRules,
  hasDmzList,
  manualEntriesOf,
  manualEntryProblems,
  withDmzOutput,
  withDmzRecord,
} from './compat/dmz-controller.ts';
import { fillToFit, type Placement } from './fill.ts';
import type { Obstacle, Output, Target } from './outputs/output.ts';
import { OutputOwnership } from './ownership.ts';
import { policyChanges } from './policy-changes.ts';
import { entriesReplaced, listTooLarge, nobodyAllowed, nowPublic } from './problems.ts';
import { effectiveRequest, type EffectiveRequest } from './request/effective.ts';
import { resolve, type Resolution } from './sources/providers.ts';
import { isExposed } from './targets/index.ts';

/** The plan for an object, and the reasons for it. Audits and previews read these, and never a message. */
export interface Decision<T extends KubeObject> extends Plan<T> {
  /** Absent if nothing asks for a list on this object. */
  requested?: EffectiveRequest<T> & { resolution: Resolution };
  /** Where the list went. */
  placements: readonly Placement<T>[];
  /** Some output has no entry, and got the deny-all range. */
  admitsNobody: boolean;
  /** The list does not fit, so the outputs hold only a part of it. */
  tooLarge: boolean;
  ownership: OutputOwnership<T>;
}

export function protect<T extends KubeObject>(target: Target<T>, object: T, context: Context): Decision<T> {
  const ownership = new OutputOwnership(target, object, context);
  const effective = effectiveRequest(target, object, context, ownership);
  return effective
    ? enforce(target, object, effective, ownership, context)
    : release(target, object, ownership, context);
}

function enforce<T extends KubeObject>(
  target: Target<T>,
  object: T,
  { request, enforcement }: EffectiveRequest<T>,
  ownership: OutputOwnership<T>,
  context: Context,
): Decision<T> {
  const resolution = resolve(request, refOf(object).namespace, context);
  const keepsManual = followsDmzRules(object);
  // Where no new list can be written, those that are there already go on following the providers.
  const isBlocked = enforcement.outputs.length === 0 && enforcement.obstacles.length > 0;
  const outputs = withDmzOutput(object, isBlocked ? ownership.outputs : enforcement.outputs);
  // Where manual entries stay, a managed one that was left in an edited output would later pass for manual.
  const obsolete = ownership.outputs.filter(
    (old) => (keepsManual || ownership.owns(old)) && !outputs.some(({ key }) => key === old.key),
  );
  const keptIn = (output: Output<T>): AddressList =>
    keepsManual ? manualEntriesOf(output, ownership) : AddressList.EMPTY;
  const cleared = clear(object, obsolete, keptIn, context);
  const filled = fillToFit({ object: cleared, outputs, keptIn }, resolution.list, context);

  const problems = [...resolution.problems];
  if (!resolution.isPublic) {
    const report = ({ message, noDialect }: Obstacle): Problem =>
      (noDialect && keepsManual ? warning : blocker)('CannotProtect', message);
    problems.push(...enforcement.obstacles.map(report), ...(enforcement.warnings ?? []));
  }
  if (filled.tooLarge) problems.push(listTooLarge(request));
  if (filled.admitsNobody) problems.push(nobodyAllowed(request, resolution, context.config));
  for (const output of [...outputs, ...obsolete]) {
    const foreign = ownership.foreignEntries(output);
    if (keepsManual) problems.push(...manualEntryProblems(output.key, foreign, resolution.revoked));
    else problems.push(...entriesReplaced(output.key, foreign, resolution.list));
  }
  const children = policyChanges(target, object, filled.placements, context);
  return { ...filled, children, problems, requested: { request, enforcement, resolution }, ownership };
}

/** Removes what Usher wrote from an object that no longer needs it. */
function release<T extends KubeObject>(
  target: Target<T>,
  object: T,
  ownership: OutputOwnership<T>,
  context: Context,
): Decision<T> {
  const wasManaged = ownership.outputs.length > 0;
  const owned = ownership.outputs.filter((output) => ownership.owns(output));
  const cleared = clear(object, owned, (output) => ownership.foreignEntries(output).list, context);
  const released = withAnnotations(wasManaged ? withDmzRecord(cleared, undefined) : object, {
    [RECORD.managedKeys]: undefined,
  });
  return {
    object: released,
    children: policyChanges(target, object, [], context),
    problems: wasManaged && isOpen(target, released, context) ? [nowPublic(object)] : [],
    placements: [],
    admitsNobody: false,
    tooLarge: false,
    ownership,
  };
}

/** Takes Usher's lists out of the outputs, and leaves the entries that `keptIn` names. */
function clear<T extends KubeObject>(
  object: T,
  outputs: readonly Output<T>[],
  keptIn: (output: Output<T>) => AddressList,
  context: Context,
): T {
  return outputs.reduce((current, output) => {
    const kept = output.policy ? AddressList.EMPTY : keptIn(output);
    return kept.isEmpty ? output.remove(current, context) : output.write(current, kept, context);
  }, object);
}

/** Whether the object is exposed, and its controller finds no list. */
export function isOpen<T extends KubeObject>(target: Target<T>, object: T, context: Context): boolean {
  if (!isExposed(target, object)) return false;
  const { usersList, obstacles, inForce } = target.enforcementOf(object, context);
  if (usersList !== undefined) return false;
  if (obstacles.some((obstacle) => obstacle.noDialect)) return !hasDmzList(object);
  return !inForce.some((output) => output.read(object, context));
}
