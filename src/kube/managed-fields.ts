// A patch takes the fields that it changes from whoever applied them, and that manager's next server-side apply then fails
// with a conflict. Admission overwrites such a field on every apply anyway, so the writer gives the fields back.
import { same } from '../core/diff.ts';
import { isRecord } from '../core/fields.ts';
import { RECORD } from '../core/keys.ts';
import type { Kind } from '../core/kind.ts';
import { commaList } from '../core/metadata.ts';
import type { Metadata } from '../core/objects.ts';

/** The object's field managers, if one of them applies a field that Usher writes. */
export function contestedManagers(kind: Kind, { managedFields, annotations }: Metadata): Metadata['managedFields'] {
  const appliers = managedFields?.filter(({ operation }) => operation === 'Apply') ?? [];
  if (appliers.length === 0) return undefined;
  const paths = [...kind.filledFields, ...commaList(annotations?.[RECORD.managedKeys])].map((key) =>
    key.includes('/') ? ['metadata', 'annotations', key] : key.split('.'),
  );
  const isContested = appliers.some(({ fieldsV1 }) => paths.some((path) => claims(fieldsV1, path)));
  return isContested ? managedFields : undefined;
}

/** Whether some applier has other fields after a write than before. */
export function lostFields(before: Metadata['managedFields'], after: Metadata['managedFields']): boolean {
  const applied = (entries: Metadata['managedFields'] = []): unknown[] =>
    entries.filter(({ operation }) => operation === 'Apply').map(({ fieldsV1 }): unknown => fieldsV1);
  return before !== undefined && !same(applied(before), applied(after));
}

/** A list is mostly owned whole, and then shows as an empty map, whatever lies below it. */
function claims(fields: unknown, [name, ...rest]: readonly string[]): boolean {
  if (!isRecord(fields)) return false;
  return name === undefined || Object.keys(fields).length === 0 || claims(fields[`f:${name}`], rest);
}
