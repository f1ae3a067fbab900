import { defineKind, type ObjectOf } from '../core/kind.ts';

/** Emissary's route. */
export const Mapping = defineKind({
  apiVersion: 'getambassador.io/v3alpha1',
  otherVersions: ['v2'],
  kind: 'Mapping',
  plural: 'mappings',
  optional: true,
  fields: {},
});
export type Mapping = ObjectOf<typeof Mapping>;
