// The kinds of the Gateway API.
import {
  anything,
  integer,
  list,
  object,
  readOnlyList,
  required,
  text,
  wholeObject,
  type ValueOf,
} from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';
import { backendRefFields, condition, fromNamespaces } from './common.ts';

const listener = object({
  name: required(text),
  hostname: text,
  port: integer,
  protocol: text,
  allowedRoutes: object({ namespaces: fromNamespaces, kinds: list(object({ kind: text })) }),
});
export type Listener = ValueOf<typeof listener>;

export const GATEWAY_API_GROUP = 'gateway.networking.k8s.io';

const parentRef = object({
  group: text,
  kind: text,
  namespace: text,
  name: required(text),
  sectionName: text,
  port: integer,
});
export type ParentRef = ValueOf<typeof parentRef>;

const routeFilter = object({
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

const routeRule = object({
  name: text,
  matches: list(routeMatch),
  filters: list(routeFilter),
  backendRefs: list(object({ ...backendRefFields, filters: list(routeFilter) })),
  timeouts: anything,
});
export type RouteRule = ValueOf<typeof routeRule>;

const V1 = { apiVersion: `${GATEWAY_API_GROUP}/v1`, optional: true };

export const GatewayClass = defineKind({
  ...V1,
  kind: 'GatewayClass',
  plural: 'gatewayclasses',
  clusterScoped: true,
  fields: { spec: object({ controllerName: text }) },
});
export type GatewayClass = ObjectOf<typeof GatewayClass>;

export const Gateway = defineKind({
  ...V1,
  kind: 'Gateway',
  plural: 'gateways',
  fields: {
    spec: object({
      gatewayClassName: text,
      listeners: readOnlyList(listener),
      allowedListeners: object({ namespaces: fromNamespaces }),
      addresses: readOnlyList(object({ type: text, value: text })),
    }),
    status: object({ addresses: readOnlyList(object({ value: text })) }),
  },
});
export type Gateway = ObjectOf<typeof Gateway>;

export const ListenerSet = defineKind({
  ...V1,
  kind: 'ListenerSet',
  plural: 'listenersets',
  fields: { spec: object({ parentRef, listeners: readOnlyList(listener) }) },
});
export type ListenerSet = ObjectOf<typeof ListenerSet>;

/** Every release of the Gateway API serves v1beta1, while v1 needs 1.5. */
export const ReferenceGrant = defineKind({
  apiVersion: `${GATEWAY_API_GROUP}/v1beta1`,
  kind: 'ReferenceGrant',
  plural: 'referencegrants',
  optional: true,
  fields: {
    spec: object({
      from: list(object({ group: text, kind: text, namespace: text })),
      to: list(object({ group: text, kind: text, name: text })),
    }),
  },
});
export type ReferenceGrant = ObjectOf<typeof ReferenceGrant>;

const httpRoute = {
  ...V1,
  fields: {
    spec: wholeObject({ parentRefs: list(parentRef), hostnames: list(text), rules: list(routeRule) }),
    status: object({ parents: list(object({ parentRef: required(parentRef), conditions: list(condition) })) }),
  },
  filledFields: ['spec.rules'],
};
export const HTTPRoute = defineKind({ ...httpRoute, kind: 'HTTPRoute', plural: 'httproutes' });
export type HTTPRoute = ObjectOf<typeof HTTPRoute>;
export const GRPCRoute = defineKind({ ...httpRoute, kind: 'GRPCRoute', plural: 'grpcroutes' });
export type GRPCRoute = ObjectOf<typeof GRPCRoute>;

/** The routes of the Gateway API for HTTP. Both have the same fields, as far as Usher reads them. */
export type GatewayRoute = HTTPRoute | GRPCRoute;

const connectionRoute = {
  ...V1,
  otherVersions: ['v1alpha2'],
  fields: { spec: object({ parentRefs: list(parentRef) }) },
};
export const TCPRoute = defineKind({
  ...connectionRoute,
  kind: 'TCPRoute',
  plural: 'tcproutes',
  fields: {
    spec: object({
      parentRefs: list(parentRef),
      rules: readOnlyList(object({ name: text, backendRefs: readOnlyList(object({})) })),
    }),
  },
});
export type TCPRoute = ObjectOf<typeof TCPRoute>;
export const UDPRoute = defineKind({ ...connectionRoute, kind: 'UDPRoute', plural: 'udproutes' });
export const TLSRoute = defineKind({
  ...connectionRoute,
  otherVersions: ['v1alpha3', 'v1alpha2'],
  kind: 'TLSRoute',
  plural: 'tlsroutes',
});
