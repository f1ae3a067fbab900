import { anything, list, object, required, text, type Fields, type ValueOf } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';
import { serviceRef } from './common.ts';

const ipPolicy = list(object({ cidr: required(text), source: text }));
const ipFilterFields = { ipAllowPolicy: ipPolicy, ipDenyPolicy: ipPolicy };
/** A virtual host or a route. */
export type IpFilter = Fields<typeof ipFilterFields>;

const conditions = list(object({ prefix: text, exact: text, regex: text, header: anything, queryParameter: anything }));
const route = object({
  ...ipFilterFields,
  conditions,
  services: list(serviceRef),
  directResponsePolicy: anything,
  requestRedirectPolicy: anything,
});
export type ProxyRoute = ValueOf<typeof route>;

/** Contour's route. One that has a `virtualhost` is a root, and the others serve only where a root includes them. */
export const HTTPProxy = defineKind({
  apiVersion: 'projectcontour.io/v1',
  kind: 'HTTPProxy',
  plural: 'httpproxies',
  optional: true,
  fields: {
    spec: object({
      virtualhost: object({ ...ipFilterFields, fqdn: text, tls: object({}) }),
      routes: list(route),
      includes: list(object({ name: required(text), namespace: text, conditions })),
      tcpproxy: anything,
    }),
  },
  filledFields: ['spec.routes', 'spec.virtualhost.ipAllowPolicy'],
});
export type HTTPProxy = ObjectOf<typeof HTTPProxy>;
