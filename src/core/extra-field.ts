// A list of addresses in a kind that Usher knows only from `--extra-fields`.
import { anything } from './fields.ts';
import { defineKind, type Kind } from './kind.ts';

export interface ExtraField {
  kind: Kind;
  /** The JSON pointer to the list, as it was given. */
  pointer: string;
  /** The keys and indexes that the pointer names. */
  path: readonly string[];
}

export interface ExtraFieldSpec {
  group: string;
  version: string;
  kind: string;
  plural: string;
  path: string;
}

/** The flag does not say whether the kind is namespaced. An object without a namespace is taken as cluster-scoped. */
export function extraField({ group, version, kind, plural, path: pointer }: ExtraFieldSpec): ExtraField {
  const path = pointer
    .split('/')
    .slice(1)
    .map((token) => token.replaceAll('~1', '/').replaceAll('~0', '~'));
  const [top = ''] = path;
  const described = defineKind({
    apiVersion: `${group}/${version}`,
    kind,
    plural,
    resourceName: `${plural}.${group}`,
    optional: true,
    fields: { [top]: anything },
    filledFields: [top],
  });
  return { kind: { ...described, scopeUnknown: true }, pointer, path };
}
