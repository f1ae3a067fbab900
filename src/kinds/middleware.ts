import { addresses, wholeIfGenerated, wholeObject } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

const allowList = wholeObject({ sourceRange: addresses });

export const Middleware = defineKind({
  apiVersion: 'traefik.io/v1alpha1',
  kind: 'Middleware',
  plural: 'middlewares',
  optional: true,
  fields: { spec: wholeIfGenerated({ ipAllowList: allowList, ipWhiteList: allowList }) },
});
export type Middleware = ObjectOf<typeof Middleware>;
