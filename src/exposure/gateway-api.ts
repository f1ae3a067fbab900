// The HTTPRoute and GRPCRoute of the Gateway API, on the listeners that accept them.
import { isRecord } from '../core/fields.ts';
import type { Kind } from '../core/kind.ts';
import { describe, refOf } from '../core/metadata.ts';
import type { Strings } from '../core/objects.ts';
import type { View } from '../core/view.ts';
import { GRPCRoute, HTTPRoute, ListenerSet, TCPRoute, type GatewayRoute, type RouteMatch } from '../kinds/index.ts';
import { backendOf, orOne, type EntryPoint, type Reader, type Rule } from './exposure.ts';
import {
  acceptsRoute,
  acceptsSet,
  idOf,
  isMeshParent,
  listenersOf,
  parentIdsOf,
  parentsOf,
} from './gateway-parents.ts';
import { ANY_HOST, attached, exposingAll, orAnyHost, type Offer } from './match.ts';

export const httpRoute = readerFor(HTTPRoute, ({ path, method, headers, queryParams }) => {
  const other = headers?.length ? 'a header' : queryParams?.length ? 'a query' : undefined;
  const { type, value = '/' } = path ?? {};
  const pathType = type === 'Exact' || type === 'RegularExpression' ? type : 'Prefix';
  if (method === 'GET') return { path: value, pathType, needs: other, onlyGet: true };
  return { path: value, pathType, needs: method == null ? other : `the method ${method as string}` };
});

export const grpcRoute = readerFor(GRPCRoute, ({ method: named, headers }) => {
  const { type, service, method } = isRecord(named) ? (named as Partial<Strings>) : {};
  const path = service === undefined ? (method ? `/[^/]+/${method}` : '/') : `/${service}/${method ?? ''}`;
  const isPattern = type === 'RegularExpression' || (!service && method);
  const pathType = isPattern ? 'RegularExpression' : method ? 'Exact' : 'Prefix';
  return { path, pathType, isGrpc: true, needs: headers?.length ? 'a header' : undefined };
});

/** It takes every connection at its listeners, whatever the host. */
export const tcpRoute: Reader = {
  kind: TCPRoute,
  exposuresOf: () => [exposingAll([{ scheme: 'tcp' }], [])],
};

function readerFor(
  kind: Kind<GatewayRoute>,
  read: (match: RouteMatch) => Omit<Rule, 'backends'>,
): Reader<GatewayRoute> {
  const rulesOf = (route: GatewayRoute): Rule[] =>
    orOne(route.spec?.rules).flatMap(({ matches, backendRefs = [] }, position) => {
      const backends = backendRefs.map((each) => backendOf(each, route));
      return orOne(matches).map((match) => ({ ...read(match), backends, position }));
    });
  return {
    kind,
    hostsOf: hostnamesOf,
    rulesOf,
    parentIdsOf,
    exposuresOf: (route, { view }) => attached(hostnamesOf(route), offersTo(route, view), () => rulesOf(route)),
  };
}

export function hostnamesOf({ spec }: GatewayRoute): readonly string[] {
  return orAnyHost(spec?.hostnames);
}

function offersTo(route: GatewayRoute, view: View): Offer[] {
  const { namespace } = refOf(route);
  return parentsOf(route, view).flatMap((parent): Offer[] => {
    if (isMeshParent(parent.ref)) return [[ANY_HOST, { scheme: 'http', isMesh: true }]];
    if ('message' in parent) return [[ANY_HOST, { scheme: 'http', doubt: parent.message }]];
    const { object, gateway } = parent;
    if (ListenerSet.is(object) && !acceptsSet(gateway, object, view)) return [];
    return listenersOf(parent).flatMap((listener): Offer[] => {
      const { hostname = ANY_HOST, protocol, port } = listener;
      const isAccepted = acceptsRoute(listener, object, { kind: route.kind, namespace }, view);
      const doubt = isAccepted ? undefined : `${describe(object)} selects Namespaces, and ${namespace} is missing`;
      const scheme = protocol === 'HTTPS' ? 'https' : 'http';
      const entryPoint: EntryPoint = { gateway, listener: `${idOf(object)}/${listener.name}`, scheme, port, doubt };
      return isAccepted === false ? [] : [[hostname, entryPoint]];
    });
  });
}
