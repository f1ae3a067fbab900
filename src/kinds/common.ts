import { anything, integer, list, object, required, text, wholeObject, type ValueOf } from '../core/fields.ts';

export const condition = object({
  type: required(text),
  status: required(text),
  reason: text,
  message: text,
  observedGeneration: integer,
  lastTransitionTime: text,
});
export type Condition = ValueOf<typeof condition>;

export const GATEWAY_API_GROUP = 'gateway.networking.k8s.io';

export const parentRef = object({
  group: text,
  kind: text,
  namespace: text,
  name: required(text),
  sectionName: text,
  port: integer,
});
export type ParentRef = ValueOf<typeof parentRef>;

export const routeFilter = object({
  type: required(text),
  extensionRef: object({ group: text, kind: text, name: text }),
  urlRewrite: anything,
});
export type RouteFilter = ValueOf<typeof routeFilter>;

const routeMatch = object({ path: object({ type: text, value: text }) });

export const routeRule = object({
  matches: list(routeMatch),
  filters: list(routeFilter),
  backendRefs: list(anything),
  timeouts: anything,
});
export type RouteRule = ValueOf<typeof routeRule>;

/** The fields of a Gateway API route. */
export const gatewayRouteFields = {
  spec: wholeObject({ parentRefs: list(parentRef), hostnames: list(text), rules: list(routeRule) }),
  status: object({ parents: list(object({ parentRef: required(parentRef), conditions: list(condition) })) }),
};
