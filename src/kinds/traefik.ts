// Traefik's own kinds.
import { addresses, integer, list, object, required, text, wholeObject } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';
import { backendRefFields, serviceRef } from './common.ts';

const API = { apiVersion: 'traefik.io/v1alpha1', optional: true };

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

export const Middleware = defineKind({ ...API, kind: 'Middleware', plural: 'middlewares', fields });
export type Middleware = ObjectOf<typeof Middleware>;
export const MiddlewareTCP = defineKind({ ...API, kind: 'MiddlewareTCP', plural: 'middlewaretcps', fields });
export type MiddlewareTCP = ObjectOf<typeof MiddlewareTCP>;

const routes = list(
  object({
    match: text,
    priority: integer,
    middlewares: list(middlewareRef),
    services: list(object(backendRefFields)),
  }),
);
const ingressRoute = {
  ...API,
  fields: { spec: object({ entryPoints: list(text), parentRefs: list(serviceRef), routes, tls: object({}) }) },
  filledFields: ['spec.routes'],
};

export const IngressRoute = defineKind({ ...ingressRoute, kind: 'IngressRoute', plural: 'ingressroutes' });
export type IngressRoute = ObjectOf<typeof IngressRoute>;
export const IngressRouteTCP = defineKind({ ...ingressRoute, kind: 'IngressRouteTCP', plural: 'ingressroutetcps' });
export type IngressRouteTCP = ObjectOf<typeof IngressRouteTCP>;
export const IngressRouteUDP = defineKind({ ...API, kind: 'IngressRouteUDP', plural: 'ingressrouteudps', fields: {} });
