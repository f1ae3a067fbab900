import { defineKind, type ObjectOf } from '../core/kind.ts';

/** Contour's route. */
export const HTTPProxy = defineKind({
  apiVersion: 'projectcontour.io/v1',
  kind: 'HTTPProxy',
  plural: 'httpproxies',
  optional: true,
  fields: {},
});
export type HTTPProxy = ObjectOf<typeof HTTPProxy>;
