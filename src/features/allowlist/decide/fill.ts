// Puts a list into an object's outputs, and makes it fit.
import { cached } from '../../../core/cached.ts';
import type { Context } from '../../../core/context.ts';
import { annotationBytes, MAX_ANNOTATION_BYTES } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { AddressList } from '../addresses/address-list.ts';
import { storedList } from '../addresses/stored-list.ts';
import { OutputOwnership } from '../ownership/ownership.ts';
import type { Resolution } from '../sources/providers.ts';
import { listFor } from '../vendor/deny-all.ts';
import type { AllowlistContext, Output, Placement } from '../vendor/output.ts';

/** The limit for a list in a field. etcd takes 1.5 MiB for a whole object. */
const FIELD_LIMIT = 1_000_000;

export interface FillRequest<T extends KubeObject> {
  object: T;
  /** The object as the cluster has it. Returns undefined for one that is being created. */
  stored(): T | undefined;
  outputs: readonly Output<T>[];
  ownership: OutputOwnership<T>;
  /** The entries that stay in an output, after the managed ones. */
  keptIn(output: Output<T>): AddressList;
}

export interface Filled<T extends KubeObject> {
  object: T;
  placements: Placement<T>[];
  /** Some output has no entry, and got the deny-all range. */
  admitsNobody: boolean;
  tooLarge: boolean;
}

/** The stored entries that lie wholly inside the list. */
const entriesInside = cached(
  (stored: AddressList, list: AddressList) => stored.filter((entry) => list.contains(entry)),
  {
    keyOf: (stored, list) => [...stored.segments, 'inside', ...list.segments],
  },
);

/**
 * Tries the list as it is, then merged. If neither fits, it keeps those stored entries that lie wholly inside the list,
 * which admits nobody who should be out. While an exception cannot be read, the object keeps the addresses that it has.
 */
export function fillToFit<T extends KubeObject>(
  request: FillRequest<T>,
  { list: certain, keepAtMost }: Pick<Resolution, 'list' | 'keepAtMost'>,
  context: AllowlistContext,
): Filled<T> {
  const list = keepAtMost?.intersect(certain.concat(listOn(request.stored(), request, context))) ?? certain;
  const whole = fillIfItFits(request, list, context) ?? fillIfItFits(request, list.merged, context);
  if (whole) return whole;

  const stored = listOn(request.stored() ?? request.object, request, context);
  const kept =
    fillIfItFits(request, entriesInside(stored, list), context) ??
    fill(request, AddressList.EMPTY, placementsFor(request, AddressList.EMPTY, context), context);
  return { ...kept, admitsNobody: false, tooLarge: true };
}

function listOn<T extends KubeObject>(
  object: T | undefined,
  { outputs }: FillRequest<T>,
  context: Context,
): AddressList {
  const texts = object ? outputs.flatMap((output) => output.read(object, context) ?? []) : [];
  return AddressList.union(texts.map((text) => storedList(text).list));
}

function fillIfItFits<T extends KubeObject>(
  request: FillRequest<T>,
  managed: AddressList,
  context: AllowlistContext,
): Filled<T> | undefined {
  const placements = placementsFor(request, managed, context);
  // These come first, because to write out a list that is far too long would take seconds.
  if (placements.some(isTooLong)) return undefined;
  const sizeOf = ({ output, list }: Placement<T>): number =>
    output.sizeOf?.(list, request.object) ?? list.textLength + 2 * list.size;
  if (placements.some((placement) => sizeOf(placement) > FIELD_LIMIT)) return undefined;
  const filled = fill(request, managed, placements, context);
  return annotationBytes(filled.object) > MAX_ANNOTATION_BYTES ? undefined : filled;
}

function isTooLong<T extends KubeObject>({ output: { longestText = Infinity }, list }: Placement<T>): boolean {
  // Too few CIDRs are shorter than eight characters to make a difference.
  return 8 * list.size > longestText || list.textLength > longestText;
}

function placementsFor<T extends KubeObject>(
  request: FillRequest<T>,
  managed: AddressList,
  context: AllowlistContext,
): Placement<T>[] {
  return request.outputs.map((output) => ({
    output,
    list: listFor(output, managed.concat(request.keptIn(output)), request.object, context),
  }));
}

function fill<T extends KubeObject>(
  request: FillRequest<T>,
  managed: AddressList,
  placements: Placement<T>[],
  context: Context,
): Filled<T> {
  const written = placements.reduce((object, { output, list }) => output.write(object, list, context), request.object);
  return {
    object: request.ownership.withRecord(written, request.outputs, managed),
    placements,
    admitsNobody: managed.isEmpty && request.outputs.some((output) => request.keptIn(output).isEmpty),
    tooLarge: false,
  };
}
