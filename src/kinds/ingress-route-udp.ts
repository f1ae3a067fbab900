import { defineKind, type ObjectOf } from '../core/kind.ts';

export const IngressRouteUDP = defineKind({
  apiVersion: 'traefik.io/v1alpha1',
  kind: 'IngressRouteUDP',
  plural: 'ingressrouteudps',
  optional: true,
  fields: {},
});
export type IngressRouteUDP = ObjectOf<typeof IngressRouteUDP>;
