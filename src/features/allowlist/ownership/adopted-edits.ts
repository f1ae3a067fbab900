// After an adoption the manifest often still holds the hand-written list, and each sync sends it again. Usher overwrites
// it, so an edit to it would be undone in silence. A hash of the adopted list tells such an edit from a repeat.
import { previousOf, type Context } from '../../../core/context.ts';
import { RECORD } from '../../../core/keys.ts';
import { unique } from '../../../core/maps.ts';
import { annotation, commaList, withAnnotation } from '../../../core/metadata.ts';
import { hash } from '../../../core/names.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { unchanged, type Plan } from '../../../core/plan.ts';
import { blocker, quote, warning } from '../../../core/problem.ts';
import type { Request } from '../request/request.ts';
import { strictList } from '../vendor/list-in-force.ts';
import type { Output } from '../vendor/output.ts';
import type { OutputOwnership } from './ownership.ts';

interface Write<T extends KubeObject> {
  /** The object as it was sent. */
  object: T;
  /** The same with Usher's list in `outputs`. */
  filled: T;
  outputs: readonly Output<T>[];
  request: Request;
}

/** Returns `filled` with the record of its adopted lists, and refuses an edit to one of them. */
export function guardAdoptedList<T extends KubeObject>(
  { object, filled, outputs, request }: Write<T>,
  ownership: OutputOwnership<T>,
  context: Context,
): Plan<T> {
  if (annotation(filled, RECORD.adopted) === undefined)
    return unchanged(withAnnotation(filled, RECORD.adoptedLists, undefined));

  const withHashes = (hashes: readonly (string | undefined)[]): T =>
    withAnnotation(filled, RECORD.adoptedLists, unique(hashes).filter(Boolean).join() || undefined);
  const previous = previousOf(object, context);
  const inObject = outputs.filter((output) => !output.policy);
  const hashIn = (version: T | undefined, output: Output<T>): string | undefined =>
    hashOf(version && output.read(version, context));
  if (!ownership.isAdopted)
    return unchanged(withHashes(inObject.map((output) => hashIn(object, output) ?? hashIn(previous, output))));

  const known = commaList(annotation(previous, RECORD.adoptedLists) ?? annotation(object, RECORD.adoptedLists));
  if (!previous || ownership.keepsManualEntries) return unchanged(withHashes(known));
  const edited = inObject.filter((output) => {
    const sent = hashIn(object, output);
    if (sent === undefined || output.read(object, context) === output.read(previous, context)) return false;
    return !known.includes(sent) && sent !== hashIn(previous, output) && sent !== hashIn(filled, output);
  });
  const messages = edited.map(
    (output) =>
      `${output.key}: ${quote(output.read(object, context) ?? '')} would be overwritten, since Usher has adopted this list; edit ${request.key}: ${quote(request.text)} instead, and take the list out of the manifest`,
  );
  // An earlier release recorded no hash. Then a list that only takes addresses out of the stored one counts as an edit.
  const removesAddresses = (output: Output<T>): boolean => {
    const [sent, stored] = [object, previous].map((version) => strictList(output.read(version, context) ?? ''));
    return sent !== undefined && stored?.covers(sent) === true;
  };
  if (known.length > 0 || edited.some(removesAddresses))
    return unchanged(withHashes(known), ...messages.map((each) => blocker('EntriesReplaced', each)));
  // Otherwise the first list that is sent is taken for the adopted one.
  const learnt = withHashes(edited.map((output) => hashIn(object, output)));
  return unchanged(learnt, ...messages.map((each) => warning('EntriesReplaced', each)));
}

/** Lists that admit the same addresses have the same hash. */
function hashOf(text: string | undefined): string | undefined {
  return text ? hash(strictList(text)?.merged.texts.toSorted().join() ?? text) : undefined;
}
