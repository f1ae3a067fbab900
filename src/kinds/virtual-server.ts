import { list, object, readOnlyList, required, text } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

const policies = list(object({ name: required(text), namespace: text }));

/** The route of F5's NGINX Ingress Controller. */
export const VirtualServer = defineKind({
  apiVersion: 'k8s.nginx.org/v1',
  kind: 'VirtualServer',
  plural: 'virtualservers',
  optional: true,
  fields: {
    spec: object({ policies, routes: readOnlyList(object({ policies, route: text, routeSelector: object({}) })) }),
  },
});
export type VirtualServer = ObjectOf<typeof VirtualServer>;
