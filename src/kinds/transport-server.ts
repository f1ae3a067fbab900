import { defineKind, type ObjectOf } from '../core/kind.ts';

/** The TCP and UDP route of F5's NGINX controller. */
export const TransportServer = defineKind({
  apiVersion: 'k8s.nginx.org/v1',
  kind: 'TransportServer',
  plural: 'transportservers',
  optional: true,
  fields: {},
});
export type TransportServer = ObjectOf<typeof TransportServer>;
