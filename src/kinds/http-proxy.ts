import { anything, list, object, required, text, type ValueOf } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

const ipPolicy = list(object({ cidr: required(text), source: text }));
const ipFilter = object({ ipAllowPolicy: ipPolicy, ipDenyPolicy: ipPolicy });
/** A virtual host or a route. */
export type IpFilter = ValueOf<typeof ipFilter>;

/** Contour's route. One that has a `virtualhost` is a root, and the others serve only where a root includes them. */
export const HTTPProxy = defineKind({
  apiVersion: 'projectcontour.io/v1',
  kind: 'HTTPProxy',
  plural: 'httpproxies',
  optional: true,
  fields: {
    spec: object({
      virtualhost: ipFilter,
      routes: list(ipFilter),
      includes: list(object({ name: required(text), namespace: text })),
      tcpproxy: anything,
    }),
  },
  filledFields: ['spec.routes', 'spec.virtualhost.ipAllowPolicy'],
});
export type HTTPProxy = ObjectOf<typeof HTTPProxy>;
