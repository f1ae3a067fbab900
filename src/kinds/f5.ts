// The kinds of F5's NGINX Ingress Controller.
import { addresses, list, object, readOnlyList, required, text, wholeObject } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

const API = { apiVersion: 'k8s.nginx.org/v1', optional: true };

/** The whole `spec` is kept, because a Policy may be of one type only. */
export const F5Policy = defineKind({
  ...API,
  kind: 'Policy',
  plural: 'policies',
  resourceName: 'policies.k8s.nginx.org',
  fields: { spec: wholeObject({ accessControl: wholeObject({ allow: addresses, deny: addresses }) }) },
});
export type F5Policy = ObjectOf<typeof F5Policy>;

const policies = list(object({ name: required(text), namespace: text }));

export const VirtualServer = defineKind({
  ...API,
  kind: 'VirtualServer',
  plural: 'virtualservers',
  fields: {
    spec: object({ policies, routes: readOnlyList(object({ policies, route: text, routeSelector: object({}) })) }),
  },
});
export type VirtualServer = ObjectOf<typeof VirtualServer>;

/** Its route for TCP and UDP. */
export const TransportServer = defineKind({ ...API, kind: 'TransportServer', plural: 'transportservers', fields: {} });
