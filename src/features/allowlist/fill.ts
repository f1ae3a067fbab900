// Puts a list into an object's outputs, and makes it fit.
import { previousOf, type Context } from '../../core/context.ts';
import { RECORD } from '../../core/keys.ts';
import { ANNOTATION_LIMIT, annotationBytes, withAnnotations } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import { AddressList } from './addresses/address-list.ts';
import { readList } from './addresses/list-reader.ts';
import { withDmzRecord } from './compat/dmz-controller.ts';
import { listFor } from './outputs/deny-all.ts';
import type { Output } from './outputs/output.ts';

/** The limit for a list in a field. etcd takes 1.5 MiB for a whole object. */
const FIELD_LIMIT = 1_000_000;

export interface FillRequest<T extends KubeObject> {
  object: T;
  outputs: readonly Output<T>[];
  /** The entries that stay in an output, after the managed ones. */
  keptIn(output: Output<T>): AddressList;
}

/** An output, with the list that Usher puts there. */
export interface Placement<T extends KubeObject> {
  output: Output<T>;
  list: AddressList;
}

export interface Filled<T extends KubeObject> {
  object: T;
  placements: Placement<T>[];
  /** Some output has no entry, and got the deny-all range. */
  admitsNobody: boolean;
  tooLarge: boolean;
}

/**
 * Tries the list as it is, then merged. If neither fits, it keeps those stored entries that lie wholly inside the list,
 * which admits nobody who should be out.
 */
export function fillToFit<T extends KubeObject>(
  request: FillRequest<T>,
  list: AddressList,
  context: Context,
): Filled<T> {
  const plain = fill(request, list, context);
  if (!plain.tooLarge) return plain;
  const merged = fill(request, list.merged, context);
  if (!merged.tooLarge) return merged;
  const stillAllowed = storedList(request, context).filter((entry) => list.contains(entry));
  const kept = fill(request, stillAllowed, context);
  return { ...(kept.tooLarge ? fill(request, AddressList.EMPTY, context) : kept), admitsNobody: false, tooLarge: true };
}

function storedList<T extends KubeObject>({ object, outputs }: FillRequest<T>, context: Context): AddressList {
  const stored = previousOf(object, context) ?? object;
  return readList(outputs.map((output) => output.read(stored, context) ?? '').join(',')).list;
}

function fill<T extends KubeObject>(request: FillRequest<T>, managed: AddressList, context: Context): Filled<T> {
  const filled: Filled<T> = { object: request.object, placements: [], admitsNobody: false, tooLarge: false };
  for (const output of request.outputs) {
    const entries = managed.concat(request.keptIn(output));
    const list = listFor(output, entries, request.object, context);
    filled.object = output.write(filled.object, list, context);
    filled.placements.push({ output, list });
    filled.admitsNobody ||= entries.isEmpty;
    filled.tooLarge ||= list.text.length + 2 * list.entries.length > FIELD_LIMIT;
  }
  const keys = request.outputs.map((output) => output.key).sort();
  filled.object = withDmzRecord(
    withAnnotations(filled.object, { [RECORD.managedKeys]: keys.join(',') || undefined }),
    managed,
  );
  filled.tooLarge ||= annotationBytes(filled.object) > ANNOTATION_LIMIT;
  return filled;
}
