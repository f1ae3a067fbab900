import { object, text } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

export const OpenShiftRoute = defineKind({
  apiVersion: 'route.openshift.io/v1',
  kind: 'Route',
  plural: 'routes',
  optional: true,
  fields: { spec: object({ path: text }) },
});
export type OpenShiftRoute = ObjectOf<typeof OpenShiftRoute>;
