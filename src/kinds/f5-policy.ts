import { addresses, wholeObject } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

/** A policy of F5's NGINX Ingress Controller. The whole `spec` is kept, because a Policy may be of one type only. */
export const F5Policy = defineKind({
  apiVersion: 'k8s.nginx.org/v1',
  kind: 'Policy',
  plural: 'policies',
  resourceName: 'policies.k8s.nginx.org',
  optional: true,
  fields: { spec: wholeObject({ accessControl: wholeObject({ allow: addresses, deny: addresses }) }) },
});
export type F5Policy = ObjectOf<typeof F5Policy>;
