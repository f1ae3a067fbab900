import { defineKind, type ObjectOf } from '../core/kind.ts';

export const IngressRoute = defineKind({
  apiVersion: 'traefik.io/v1alpha1',
  kind: 'IngressRoute',
  plural: 'ingressroutes',
  optional: true,
  fields: {},
});
export type IngressRoute = ObjectOf<typeof IngressRoute>;
