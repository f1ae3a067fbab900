import type { Kind } from '../../../core/kind.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { VENDORS } from '../outputs/index.ts';
import type { Output, Target } from '../outputs/output.ts';
import { httpRouteTarget } from './gateway-route.ts';
import { ingressTarget } from './ingress.ts';

/** Every kind that can ask for a list: the two that many vendors serve, and the vendors' own. */
export const TARGETS: readonly Target[] = [
  ingressTarget,
  httpRouteTarget,
  ...VENDORS.flatMap((vendor) => vendor.targets ?? []),
];

/** Returns undefined for a kind that cannot have a list. */
export function targetFor<T extends KubeObject>(object: T): Target<T> | undefined {
  return TARGETS.find((target): target is Target<T> => target.kind.is(object));
}

export function isExposed<T extends KubeObject>(target: Target<T>, object: T): boolean {
  return target.isExposed?.(object) ?? true;
}

/** Returns undefined for a key that Usher never writes on this kind. */
export function outputFor<T extends KubeObject>(target: Target<T>, key: string): Output<T> | undefined {
  return target.outputs.find((output) => output.key === key) ?? target.outputFor?.(key);
}

/** The kinds of policy object that Usher may have generated for such an object. */
export function policyKindsOf<T extends KubeObject>(target: Target<T>): Kind[] {
  return [...new Set(target.outputs.flatMap((output) => output.policy?.type.kind ?? []))];
}
