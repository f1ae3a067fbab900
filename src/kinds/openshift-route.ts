import { defineKind, type ObjectOf } from '../core/kind.ts';

export const OpenShiftRoute = defineKind({
  apiVersion: 'route.openshift.io/v1',
  kind: 'Route',
  plural: 'routes',
  optional: true,
  fields: {},
});
export type OpenShiftRoute = ObjectOf<typeof OpenShiftRoute>;
