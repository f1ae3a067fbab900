import { list, object, text } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';
import { serviceRef } from './common.ts';

export const OpenShiftRoute = defineKind({
  apiVersion: 'route.openshift.io/v1',
  kind: 'Route',
  plural: 'routes',
  optional: true,
  fields: {
    spec: object({
      host: text,
      path: text,
      wildcardPolicy: text,
      tls: object({ insecureEdgeTerminationPolicy: text }),
      to: serviceRef,
      alternateBackends: list(serviceRef),
    }),
  },
});
export type OpenShiftRoute = ObjectOf<typeof OpenShiftRoute>;
