import type { Config } from '../../../core/config.ts';
import { unique } from '../../../core/maps.ts';
import type { KubeObject } from '../../../core/objects.ts';
import type { StoredAddresses } from '../addresses/stored-list.ts';
import { extraFieldTarget } from '../vendor/extra-field.ts';
import { admittedAt } from '../vendor/list-in-force.ts';
import {
  bypassReason,
  type AllowlistContext,
  type Enforcement,
  type Output,
  type PolicyType,
  type Target,
} from '../vendor/output.ts';
import { policyObstacles } from '../vendor/policy-object.ts';
import { VENDORS } from '../vendors/index.ts';
import { grpcRouteTarget, httpRouteTarget } from './gateway-route.ts';
import { ingressTarget } from './ingress.ts';

/** The kinds that many vendors serve, and the vendors' own. */
const BUILT_IN: readonly Target[] = [
  ingressTarget,
  httpRouteTarget,
  grpcRouteTarget,
  ...VENDORS.flatMap((vendor) => vendor.targets ?? []),
];

/** Every kind that can ask for a list. */
export function targetsFor({ extraFields }: Config): readonly Target[] {
  return extraFields.length === 0 ? BUILT_IN : [...BUILT_IN, ...extraFields.map(extraFieldTarget)];
}

/** Returns undefined for a kind that cannot have a list. */
export function targetFor<T extends KubeObject>(object: T, config: Config): Target<T> | undefined {
  return targetsFor(config).find((target): target is Target<T> => target.kind.is(object));
}

export function takesList<T extends KubeObject>(target: Target<T>, object: T): boolean {
  return target.takesList?.(object) ?? true;
}

/** How the object's list would be enforced. An output whose policy objects cannot be made becomes an obstacle. */
export function enforcementOf<T extends KubeObject>(
  target: Target<T>,
  object: T,
  context: AllowlistContext,
): Enforcement<T> {
  const enforcement = target.enforcementOf(object, context);
  if (enforcement.outputs.every(({ policy }) => !policy)) return enforcement;
  const obstacles = enforcement.outputs.flatMap((output) => policyObstacles(output, object, context));
  return obstacles.length === 0
    ? enforcement
    : { ...enforcement, outputs: [], obstacles: [...obstacles, ...enforcement.obstacles] };
}

/** Who gets in through the object as it is now. Returns undefined if no list holds for all of it. */
export function listInForce<T extends KubeObject>(
  target: Target<T>,
  object: T,
  context: AllowlistContext,
): StoredAddresses | undefined {
  return bypassReason(enforcementOf(target, object, context))
    ? undefined
    : admittedAt(target.accessOf(object, context));
}

/** Returns undefined for a key that Usher never writes on this kind. */
export function outputFor<T extends KubeObject>(target: Target<T>, key: string): Output<T> | undefined {
  return target.outputs.find((output) => output.key === key) ?? target.outputFor?.(key);
}

/** The policy objects that Usher may have generated for such an object. */
export function policyTypesOf<T extends KubeObject>(target: Target<T>): PolicyType[] {
  return unique(target.outputs.map(({ policy }) => policy?.type).filter((type) => type !== undefined));
}
