// A private Namespace replaces or cuts some hand-written lists. They are recorded, and return when its label goes.
import { previousOf, type Context } from '../../../core/context.ts';
import { isRecord } from '../../../core/fields.ts';
import { parseJson } from '../../../core/json.ts';
import { RECORD } from '../../../core/keys.ts';
import { annotation, annotationBytes, MAX_ANNOTATION_BYTES, refOf, withAnnotation } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { limitOn } from '../request/limit.ts';
import { outputFor } from '../targets/index.ts';
import { listFor } from '../vendor/deny-all.ts';
import { strictList } from '../vendor/list-in-force.ts';
import { managedKeysOf, type AllowlistContext, type Output, type Target } from '../vendor/output.ts';
import type { OutputOwnership } from './ownership.ts';

/** Returns `planned` with a record of the lists that the user wrote in `object`, and that `planned` no longer has. */
export function withReplacedRecorded<T extends KubeObject>(
  target: Target<T>,
  { object, planned }: { object: T; planned: T },
  ownership: OutputOwnership<T>,
  context: AllowlistContext,
): T {
  const recorded = recordOf(object);
  const keys = new Set([...target.outputs.map(({ key }) => key), ...Object.keys(object.metadata.annotations ?? {})]);
  const entries = [...keys].flatMap((key) => {
    const output = outputFor(target, key);
    const written = output && textIn(output, object, context);
    if (!output || written === undefined) return [];
    const known = recorded.get(key);
    const isReplaced = written !== textIn(output, planned, context) && !ownership.owns(output);
    const isEdit = isEdited(output, object, context);
    if (isReplaced && (isEdit || known === undefined)) return [[key, written] as const];
    if (known === undefined) return [];
    // The webhook may be called a second time, and then sees its own result as an edit.
    const isUshers = managedKeysOf(planned).includes(key) || isCutFrom(known, output, object, context);
    return isEdit && !isUshers ? [] : [[key, known] as const];
  });
  const text = entries.length > 0 ? JSON.stringify(Object.fromEntries(entries)) : undefined;
  const result = withAnnotation(planned, RECORD.replacedLists, text);
  // To close the object matters more than to keep the record.
  return text !== undefined && annotationBytes(result) > MAX_ANNOTATION_BYTES ? planned : result;
}

/** Puts the recorded lists back into `released`, except where this write to `object` brings another. */
export function withReplacedRestored<T extends KubeObject>(
  target: Target<T>,
  { object, released }: { object: T; released: T },
  context: Context,
): T {
  const restored = [...recordOf(object)].reduce((current, [key, text]) => {
    const output = outputFor(target, key);
    if (!output || output.policy || isEdited(output, object, context)) return current;
    if (isAnnotation(output)) return withAnnotation(current, key, text);
    const list = strictList(text);
    return list ? output.write(current, list, context) : current;
  }, released);
  return withAnnotation(restored, RECORD.replacedLists, undefined);
}

function recordOf(object: KubeObject): Map<string, string> {
  const parsed = parseJson(annotation(object, RECORD.replacedLists));
  const entries = isRecord(parsed) ? Object.entries(parsed) : [];
  return new Map(entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string'));
}

function isAnnotation<T extends KubeObject>({ key }: Output<T>): boolean {
  return !key.startsWith('spec.');
}

/** The list exactly as it is written, which may be malformed. */
function textIn<T extends KubeObject>(output: Output<T>, object: T, context: Context): string | undefined {
  if (output.policy) return undefined;
  return isAnnotation(output) ? annotation(object, output.key) : output.read(object, context);
}

function isEdited<T extends KubeObject>(output: Output<T>, object: T, context: Context): boolean {
  const previous = previousOf(object, context);
  return previous !== undefined && textIn(output, previous, context) !== textIn(output, object, context);
}

/** Whether the output holds what the Namespace's limit leaves of this list. */
function isCutFrom<T extends KubeObject>(
  text: string,
  output: Output<T>,
  object: T,
  context: AllowlistContext,
): boolean {
  const limit = limitOn(refOf(object).namespace, context);
  const cut = limit && (strictList(text)?.intersect(limit.list) ?? limit.list);
  return cut !== undefined && listFor(output, cut, object, context).text === output.read(object, context);
}
