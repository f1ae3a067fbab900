import { anything, integer, list, map, object, required, text, wholeObject, type ValueOf } from '../core/fields.ts';

export const condition = object({
  type: required(text),
  status: required(text),
  reason: text,
  message: text,
  observedGeneration: integer,
  lastTransitionTime: text,
});
export type Condition = ValueOf<typeof condition>;

export const labelSelectorFields = {
  matchLabels: map(text),
  matchExpressions: list(object({ key: required(text), operator: required(text), values: list(text) })),
};
const labelSelector = object(labelSelectorFields);
export type LabelSelector = ValueOf<typeof labelSelector>;

/** The namespaces whose objects may attach to another, or that a policy reaches into. */
export const fromNamespaces = object({ from: text, selector: labelSelector });
export type FromNamespaces = ValueOf<typeof fromNamespaces>;

export const listener = object({
  name: required(text),
  hostname: text,
  port: integer,
  protocol: text,
  allowedRoutes: object({ namespaces: fromNamespaces, kinds: list(object({ kind: text })) }),
});
export type Listener = ValueOf<typeof listener>;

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

const routeMatch = object({
  path: object({ type: text, value: text }),
  /** An HTTP method, or in a GRPCRoute an object that names a service and a method. */
  method: anything,
  headers: list(anything),
  queryParams: list(anything),
});
export type RouteMatch = ValueOf<typeof routeMatch>;

export const serviceRef = object({ name: text, namespace: text });

export const routeRule = object({
  name: text,
  matches: list(routeMatch),
  filters: list(routeFilter),
  backendRefs: list(serviceRef),
  timeouts: anything,
});
export type RouteRule = ValueOf<typeof routeRule>;

/** The fields of a Gateway API route. */
export const gatewayRouteFields = {
  spec: wholeObject({ parentRefs: list(parentRef), hostnames: list(text), rules: list(routeRule) }),
  status: object({ parents: list(object({ parentRef: required(parentRef), conditions: list(condition) })) }),
};
