import type { KubeObject } from '../../../core/objects.ts';
import type { Plan } from '../../../core/plan.ts';
import { AddressList } from '../addresses/address-list.ts';
import type { OutputOwnership } from '../ownership/ownership.ts';
import { policyChanges } from '../policies/policy-changes.ts';
import { preparePolicies } from '../policies/prepare.ts';
import type { LimitedResolution } from '../request/limit.ts';
import type { Request } from '../request/request.ts';
import type { AllowlistContext, Output, Placement, Target } from '../vendor/output.ts';

/** The plan for an object, and the reasons for it. Audits and previews read these, and never a message. */
export interface Decision<T extends KubeObject> extends Plan<T> {
  /** Absent if Usher manages no list on this object. */
  requested?: { request: Request; resolution: LimitedResolution };
  /** Where the list went. */
  placements: readonly Placement<T>[];
  /** Some output has no entry, and got the deny-all range. */
  admitsNobody: boolean;
  /** The list does not fit, so the outputs hold only a part of it. */
  tooLarge: boolean;
  /** One of the problems is a way in that no list closes. */
  reportsOpenWay?: boolean;
  ownership: OutputOwnership<T>;
}

/** One object, with all that each part of the decision needs to know about it. */
export interface Subject<T extends KubeObject> {
  target: Target<T>;
  object: T;
  ownership: OutputOwnership<T>;
  context: AllowlistContext;
}

/** Takes Usher's lists out of the outputs, and leaves the entries that `keptIn` names. */
export function clear<T extends KubeObject>(
  { object, context }: Subject<T>,
  outputs: readonly Output<T>[],
  keptIn: (output: Output<T>) => AddressList,
): T {
  return outputs.reduce((current, output) => {
    const kept = output.policy ? AddressList.EMPTY : keptIn(output);
    return kept.isEmpty ? output.remove(current, context) : output.write(current, kept, context);
  }, object);
}

/** The writes to the policy objects of the object that the subject becomes, and why admission cannot make them. */
export function policiesFor<T extends KubeObject>(
  { target, context }: Subject<T>,
  object: T,
  placements: readonly Placement<T>[],
): Pick<Plan<T>, 'children' | 'problems'> {
  if (context.admission) return preparePolicies(target, object, placements, context);
  return { children: policyChanges(target, object, placements, context), problems: [] };
}
