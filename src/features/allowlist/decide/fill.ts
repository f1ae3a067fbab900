// Puts a list into an object's outputs, and makes it fit.
import { cached } from '../../../core/cached.ts';
import type { Context } from '../../../core/context.ts';
import { RECORD } from '../../../core/keys.ts';
import { annotationBytes, MAX_ANNOTATION_BYTES, withAnnotation } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import type { Problem } from '../../../core/problem.ts';
import { AddressList } from '../addresses/address-list.ts';
import { storedList } from '../addresses/stored-list.ts';
import { attachesItself } from '../ownership/managed-keys.ts';
import { OutputOwnership } from '../ownership/ownership.ts';
import type { PathList } from '../request/limit.ts';
import type { Resolution } from '../sources/providers.ts';
import { outputsForPath } from '../vendor/by-path.ts';
import { listFor } from '../vendor/deny-all.ts';
import type { AllowlistContext, Output, Placement } from '../vendor/output.ts';
import { listTooLarge, nobodyAllowed } from './problems.ts';

/** The limit for a list in a field. etcd takes 1.5 MiB for a whole object. */
const FIELD_LIMIT = 1_000_000;

interface FillRequest<T extends KubeObject> {
  object: T;
  /** The object as the cluster has it. Returns undefined for one that is being created. */
  stored: () => T | undefined;
  outputs: readonly Output<T>[];
  path: string;
  ownership: OutputOwnership<T>;
  /** The entries that stay in an output, after the managed ones. */
  keptIn: (output: Output<T>) => AddressList;
}

interface Filled<T extends KubeObject> {
  object: T;
  placements: Placement<T>[];
  /** Some output has no entry, and got the deny-all range. */
  admitsNobody: boolean;
  tooLarge: boolean;
}

type FilledAll<T extends KubeObject> = Filled<T> & { problems: Problem[] };

/** The stored entries that lie wholly inside the list. */
const entriesInside = cached(
  (stored: AddressList, list: AddressList) => stored.filter((entry) => list.contains(entry)),
  {
    keyOf: (stored, list) => [...stored.segments, 'inside', ...list.segments],
  },
);

/**
 * Fills in the list of each path. The last is that of the other paths, which goes into every output. Policy objects are stored
 * in this order, so a proxy that knows only some of them yet serves no broader rule in a deeper one's place.
 */
export function fillEach<T extends KubeObject>(
  whole: Omit<FillRequest<T>, 'path'>,
  lists: readonly PathList[],
  context: AllowlistContext,
): FilledAll<T> {
  const paths = lists.map(({ path }) => path);
  const { object, stored, keptIn, ownership } = whole;
  const all: FilledAll<T> = { object, placements: [], admitsNobody: false, tooLarge: false, problems: [] };
  for (const { path, request, resolution } of lists) {
    const outputs = outputsForPath(whole.outputs, path, paths);
    const filled = fillToFit({ object: all.object, stored, keptIn, ownership, outputs, path }, resolution, context);
    all.object = filled.object;
    all.placements.push(...filled.placements);
    all.admitsNobody ||= filled.admitsNobody;
    all.tooLarge ||= filled.tooLarge;
    if (filled.tooLarge) all.problems.push(listTooLarge(request));
    if (filled.admitsNobody) all.problems.push(nobodyAllowed(request, resolution, context.config));
  }
  const record = whole.outputs.every(attachesItself) ? '' : paths.slice(0, -1).join();
  all.object = withAnnotation(all.object, RECORD.managedPaths, record || undefined);
  return all;
}

/**
 * Tries the list as it is, then merged. If neither fits, it keeps those stored entries that lie wholly inside the list,
 * which admits nobody who should be out. While an exception cannot be read, the object keeps the addresses that it has.
 */
function fillToFit<T extends KubeObject>(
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
    path: request.path,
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
