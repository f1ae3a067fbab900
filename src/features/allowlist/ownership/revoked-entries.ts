// A revoked address is cut out of the manual entries, which are written down nowhere else. It is recorded, so that it
// returns when the revocation ends. The record holds only for the very list that it was cut from: a write that changes
// that list says anew which entries are meant, and may have dropped this one for good.
import type { Context } from '../../../core/context.ts';
import { RECORD } from '../../../core/keys.ts';
import { annotation, withAnnotation } from '../../../core/metadata.ts';
import { hash } from '../../../core/names.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { AddressList } from '../addresses/address-list.ts';
import { storedList } from '../addresses/stored-list.ts';
import type { Output } from '../vendor/output.ts';
import { manualEntriesFor } from './dmz-controller.ts';

/** The manual entries that an output has lost to `_revoked`. */
export function revokedEntries<T extends KubeObject>(object: T, output: Output<T>, context: Context): AddressList {
  const lines = annotation(object, RECORD.revokedEntries)?.split('\n');
  const start = lines && startOfLine(object, output, context);
  const line = start && lines.find((each) => each.startsWith(start));
  return line ? storedList(line.slice(start.length)).list : AddressList.EMPTY;
}

/** For an object whose outputs have been filled. */
export function withRevokedEntries<T extends KubeObject>(
  object: T,
  outputs: readonly Output<T>[],
  cutFrom: (output: Output<T>) => AddressList,
  context: Context,
): T {
  const lines = outputs.flatMap((output) => {
    const cut = cutFrom(output);
    return cut.isEmpty || output.policy ? [] : startOfLine(object, output, context) + cut.text;
  });
  return withAnnotation(object, RECORD.revokedEntries, lines.join('\n') || undefined);
}

function startOfLine<T extends KubeObject>(object: T, output: Output<T>, context: Context): string {
  const holder = manualEntriesFor(output);
  return `${holder.key} ${hash(holder.read(object, context) ?? '')} `;
}
