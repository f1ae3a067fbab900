// Which outputs hold a list of Usher's. An object records that in `kube-usher.io/managed-keys`. Where a policy object attaches
// itself, that policy object is the record: a controller that owns the route would take any annotation for drift.
import type { Context } from '../../../core/context.ts';
import { RECORD } from '../../../core/keys.ts';
import { annotation, refOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import type { View } from '../../../core/view.ts';
import { namespaceRequest, ownRequest } from '../request/request.ts';
import { outputFor } from '../targets/index.ts';
import { recordedPaths } from '../vendor/by-path.ts';
import { managedKeysOf, type Output, type Target } from '../vendor/output.ts';
import { generatedPolicies } from '../vendor/policy-object.ts';
import { requestOfSource } from './taken-over.ts';

export function attachesItself<T extends KubeObject>({ policy }: Output<T>): boolean {
  return policy?.type.attachesItself === true;
}

/** The keys of all outputs that hold a list of Usher's for a stored object. */
export function keysInUse<T extends KubeObject>(target: Target<T>, stored: T | undefined, context: Context): string[] {
  return [...keysOnObject(target, stored), ...attachedKeys(target, stored, context)];
}

/** The keys of those that are in the object itself, or that it refers to. */
export function keysOnObject<T extends KubeObject>(target: Target<T>, object: T | undefined): string[] {
  return managedKeysOf(object).filter((key) => !outputFor(target, key)?.policy?.type.attachesItself);
}

/** The keys of those whose policy objects attach themselves. One that was prepared for a rejected write does not count. */
export function attachedKeys<T extends KubeObject>(
  target: Target<T>,
  stored: T | undefined,
  context: Context,
): string[] {
  if (!stored) return [];
  const { view } = context;
  const mayBeAskedFor = (): boolean =>
    annotation(stored, RECORD.adopted) !== undefined ||
    Boolean(ownRequest(stored) ?? requestOfSource(stored, view) ?? namespaceRequest(refOf(stored).namespace, context));
  const isInUse = (policy: KubeObject): boolean =>
    annotation(policy, RECORD.pendingWrite) === undefined || mayBeAskedFor();
  return target.outputs.filter((output) => attachedPolicies(output, stored, view).some(isInUse)).map(({ key }) => key);
}

function attachedPolicies<T extends KubeObject>({ policy }: Output<T>, stored: T, view: View): KubeObject[] {
  return policy?.type.attachesItself ? generatedPolicies(policy.type.kind, stored, view) : [];
}

/** The paths for which a stored object has lists of Usher's, deepest first, and last `OTHER_PATHS`. */
export function storedPaths<T extends KubeObject>(target: Target<T>, stored: T, { view }: Context): string[] {
  return recordedPaths(stored, ...target.outputs.flatMap((output) => attachedPolicies(output, stored, view)));
}

/** The annotation's value for an object whose list is in these outputs. `previous` is its stored version, at admission. */
export function recordFor<T extends KubeObject>(
  outputs: readonly Output<T>[],
  object: T,
  previous: T | undefined,
): string | undefined {
  // Release 0.2.0 named every output, and a manifest may repeat that. To remove such a key would be drift too.
  const named = outputs.filter((output) => !attachesItself(output) || managedKeysOf(object).includes(output.key));
  const keys = named.map(({ key }) => key);
  if (keys.length > 0) return keys.sort().join(',');
  // The policy `kube-usher-lists` takes a write that drops a list and its record for one that Usher did not see. So a
  // route that moves to another proxy gets an empty record, which the reconciler removes.
  const hasMoved =
    outputs.length > 0 && managedKeysOf(previous).some((key) => !outputs.some((each) => each.key === key));
  return hasMoved ? '' : undefined;
}
