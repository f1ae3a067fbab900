// An object that had a hand-written list when Usher took it over keeps a list when its request is removed. Rolling an
// adoption back sends the same addresses that are stored, so nothing else would tell that the user means to keep them.
import { childrenOf, ownerOf } from '../../../children/index.ts';
import { previousOf, type Context } from '../../../core/context.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { addressesStoredIn, anyOf, listInForce, strictList } from '../vendor/list-in-force.ts';
import type { Target } from '../vendor/output.ts';
import type { OutputOwnership } from './ownership.ts';
import { ownRequest } from '../request/request.ts';
import { enforcementOf, policyTypesOf, takesList } from '../targets/index.ts';

/** Whether this write, or this plan, takes over an object that has a hand-written list. */
export function takesOverList<T extends KubeObject>(
  target: Target<T>,
  object: T,
  ownership: OutputOwnership<T>,
  context: Context,
): boolean {
  if (ownership.outputs.length > 0 || !ownRequest(object) || target.fillsInPlace) return false;
  return [object, previousOf(object, context)].some((version) => version && hasUsersList(target, version, context));
}

/** A policy object is stored before its route, so one of Usher's may be in force already. That is not the user's list. */
function hasUsersList<T extends KubeObject>(target: Target<T>, object: T, context: Context): boolean {
  if (!hasListInForce(target, object, context)) return false;
  const kinds = policyTypesOf(target).map(({ kind }) => kind);
  if (childrenOf(context.view, ownerOf(object), kinds).length === 0) return true;
  const enforcement = enforcementOf(target, object, context);
  return enforcement.usersList?.() !== undefined || enforcement.inForce.some((output) => !output.policy);
}

/**
 * For an adopted object whose request is gone: the object with Usher's lists left in it. Returns undefined if it has a list
 * of the user's own again, or if Usher's would not hold.
 */
export function withListKept<T extends KubeObject>(
  target: Target<T>,
  object: T,
  ownership: OutputOwnership<T>,
  context: Context,
): T | undefined {
  if (!ownership.isAdopted || ownRequest(object) || !takesList(target, object)) return undefined;
  const outputs = ownership.outputs.filter(
    (output) => ownership.owns(output) || output.read(object, context) === undefined,
  );
  const cleared = outputs.reduce((current, output) => output.remove(current, context), object);
  const enforcement = enforcementOf(target, cleared, context);
  const inPlace = enforcement.inForce.filter((output) => !output.policy);
  if (enforcement.usersList?.() ?? anyOf(inPlace.map((output) => addressesStoredIn(output, cleared, context))))
    return undefined;

  // `kubectl replace` drops the lists themselves, so they come from the stored version.
  const stored = previousOf(object, context) ?? object;
  const kept = outputs.reduce((current, output) => {
    const list = strictList(output.read(stored, context) ?? '');
    return list ? output.write(current, list, context) : current;
  }, object);
  return hasListInForce(target, kept, context) ? kept : undefined;
}

function hasListInForce<T extends KubeObject>(target: Target<T>, object: T, context: Context): boolean {
  return (
    takesList(target, object) && listInForce(enforcementOf(target, object, context), object, context) !== undefined
  );
}
