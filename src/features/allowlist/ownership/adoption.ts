// An object that had a hand-written list when Usher took it over keeps a list when its request is removed. Rolling an
// adoption back sends the same addresses that are stored, so nothing else would tell that the user means to keep them.
import { previousOf, withoutAdmission } from '../../../core/context.ts';
import { RECORD } from '../../../core/keys.ts';
import { annotation, withAnnotation } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { blocker, type Problem } from '../../../core/problem.ts';
import { ownRequest } from '../request/request.ts';
import { listInForce, takesList } from '../targets/index.ts';
import { outputsForPath } from '../vendor/by-path.ts';
import { strictList } from '../vendor/list-in-force.ts';
import type { AllowlistContext, Target } from '../vendor/output.ts';
import { handWrittenList } from './hand-written.ts';
import { storedPaths } from './managed-keys.ts';
import { usersListOn, type OutputOwnership } from './ownership.ts';

/** Whether this write, or this plan, takes over an object that has a hand-written list. */
export function takesOverList<T extends KubeObject>(
  target: Target<T>,
  object: T,
  ownership: OutputOwnership<T>,
  context: AllowlistContext,
): boolean {
  if (ownership.outputs.length > 0 || !ownRequest(object) || target.fillsInPlace) return false;
  return [object, previousOf(object, context)].some(
    (version) => version && usersListOn(target, version, context) && hasListInForce(target, version, context),
  );
}

/**
 * Refuses to replace a hand-written list with a request that names a missing provider, which would shut its clients out.
 * A dry run passes, because the provider may be among the same manifests.
 */
export function guardTakeover(
  object: KubeObject,
  problems: readonly Problem[],
  context: AllowlistContext,
): readonly Problem[] {
  const isUnknown = ({ reason }: Problem): boolean => reason === 'UnknownProvider';
  const previous = problems.some(isUnknown) && !context.admission?.dryRun ? previousOf(object, context) : undefined;
  if (!previous || !ownRequest(object) || !handWrittenList(previous, withoutAdmission(context))?.list) return problems;
  return problems.map((problem) => (isUnknown(problem) ? blocker(problem.reason, problem.message) : problem));
}

/**
 * For an adopted object whose request is gone: the object with Usher's lists left in it. Returns undefined if it has a list
 * of the user's own again, or if Usher's would not hold.
 */
export function withListKept<T extends KubeObject>(
  target: Target<T>,
  object: T,
  ownership: OutputOwnership<T>,
  context: AllowlistContext,
): T | undefined {
  if (!ownership.isAdopted || ownRequest(object) || !takesList(target, object)) return undefined;
  const outputs = ownership.outputs.filter(
    (output) => ownership.owns(output) || output.read(object, context) === undefined,
  );
  const cleared = outputs.reduce((current, output) => output.remove(current, context), object);
  if (usersListOn(target, cleared, context)) return undefined;

  // `kubectl replace` drops the lists themselves, so they come from the stored version.
  const stored = previousOf(object, context) ?? object;
  const paths = storedPaths(target, stored, context);
  let kept = withAnnotation(object, RECORD.managedPaths, annotation(stored, RECORD.managedPaths));
  for (const output of paths.flatMap((path) => outputsForPath(outputs, path, paths))) {
    const list = strictList(output.read(stored, context) ?? '');
    if (list) kept = output.write(kept, list, context);
  }
  return hasListInForce(target, kept, context) ? kept : undefined;
}

function hasListInForce<T extends KubeObject>(target: Target<T>, object: T, context: AllowlistContext): boolean {
  return takesList(target, object) && listInForce(target, object, context) !== undefined;
}
