import { addresses, list, object, required, text, wholeIfGenerated, wholeObject } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

const allowList = wholeObject({ sourceRange: addresses });

const chain = wholeObject({ middlewares: list(object({ name: required(text), namespace: text })) });

export const Middleware = defineKind({
  apiVersion: 'traefik.io/v1alpha1',
  kind: 'Middleware',
  plural: 'middlewares',
  optional: true,
  fields: { spec: wholeIfGenerated({ ipAllowList: allowList, ipWhiteList: allowList, chain }) },
});
export type Middleware = ObjectOf<typeof Middleware>;
