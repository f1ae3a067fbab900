import { defineKind, type ObjectOf } from '../core/kind.ts';

/** The HTTP route of F5's NGINX controller. */
export const VirtualServer = defineKind({
  apiVersion: 'k8s.nginx.org/v1',
  kind: 'VirtualServer',
  plural: 'virtualservers',
  optional: true,
  fields: {},
});
export type VirtualServer = ObjectOf<typeof VirtualServer>;
