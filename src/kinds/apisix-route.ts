import { defineKind, type ObjectOf } from '../core/kind.ts';

export const ApisixRoute = defineKind({
  apiVersion: 'apisix.apache.org/v2',
  kind: 'ApisixRoute',
  plural: 'apisixroutes',
  optional: true,
  fields: {},
});
export type ApisixRoute = ObjectOf<typeof ApisixRoute>;
