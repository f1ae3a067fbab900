import { defineKind, type ObjectOf } from '../core/kind.ts';

export const IngressRouteTCP = defineKind({
  apiVersion: 'traefik.io/v1alpha1',
  kind: 'IngressRouteTCP',
  plural: 'ingressroutetcps',
  optional: true,
  fields: {},
});
export type IngressRouteTCP = ObjectOf<typeof IngressRouteTCP>;
