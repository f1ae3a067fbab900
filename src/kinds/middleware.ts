import { addresses, integer, list, object, required, text, wholeObject } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

const allowList = wholeObject({
  sourceRange: addresses,
  ipStrategy: wholeObject({ depth: integer, excludedIPs: list(text) }),
});

/** Names a Middleware, by its name and namespace or as `NAME@PROVIDER`. */
export const middlewareRef = object({ name: required(text), namespace: text });

/** The whole `spec` is kept, because a list cannot share a Middleware with anything else. */
const fields = {
  spec: wholeObject({
    ipAllowList: allowList,
    ipWhiteList: allowList,
    chain: wholeObject({ middlewares: list(middlewareRef) }),
  }),
};

export const Middleware = defineKind({
  apiVersion: 'traefik.io/v1alpha1',
  kind: 'Middleware',
  plural: 'middlewares',
  optional: true,
  fields,
});
export type Middleware = ObjectOf<typeof Middleware>;

export const MiddlewareTCP = defineKind({
  apiVersion: 'traefik.io/v1alpha1',
  kind: 'MiddlewareTCP',
  plural: 'middlewaretcps',
  optional: true,
  fields,
});
export type MiddlewareTCP = ObjectOf<typeof MiddlewareTCP>;
