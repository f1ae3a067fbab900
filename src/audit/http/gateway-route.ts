import { anything, list, object, text } from '../../core/fields.ts';
import { refOf } from '../../core/metadata.ts';
import { isUnder } from '../../core/names.ts';
import type { View } from '../../core/view.ts';
import { servesHttp } from '../../features/shared/gateway-attachment.ts';
import { Gateway, GRPCRoute, HTTPRoute, ListenerSet, type GatewayRoute } from '../../kinds/index.ts';
import { ANY_HOST, partOf, type HttpEndpoint, type HttpMatch, type HttpReader } from './endpoint.ts';

const httpMatch = object({
  path: object({ type: text, value: text }),
  method: text,
  headers: list(anything),
  queryParams: list(anything),
});
const grpcMatch = object({ method: object({ type: text, service: text, method: text }), headers: list(anything) });

export const httpRouteReader: HttpReader<HTTPRoute> = {
  kind: HTTPRoute,
  endpointsOf: (route, view) =>
    endpointsOf(route, view, (match) => {
      const { path, method = 'GET', headers, queryParams } = partOf(httpMatch, match);
      const other = headers?.length ? 'a header' : queryParams?.length ? 'a query' : undefined;
      const needs = method === 'GET' ? other : `the method ${method}`;
      return { path: path?.value ?? '/', isPattern: path?.type === 'RegularExpression', needs };
    }),
};

export const grpcRouteReader: HttpReader<GRPCRoute> = {
  kind: GRPCRoute,
  endpointsOf: (route, view) =>
    endpointsOf(route, view, (match) => {
      const { method: { type, service = 'usher', method = 'Probe' } = {}, headers } = partOf(grpcMatch, match);
      const needs = headers?.length ? 'a header' : undefined;
      return { path: `/${service}/${method}`, isPattern: type === 'RegularExpression', isGrpc: true, needs };
    }),
};

function endpointsOf(route: GatewayRoute, view: View, read: (match: unknown) => HttpMatch): HttpEndpoint[] {
  const rules = route.spec?.rules?.length ? route.spec.rules : [{}];
  const matches = rules.flatMap(({ matches }) => (matches?.length ? matches : [{}])).map(read);
  const hostnames = route.spec?.hostnames?.length ? route.spec.hostnames : [ANY_HOST];
  return listenersOf(route, view).flatMap(({ hostname = ANY_HOST, protocol, port }) => {
    const hosts = hostnames.flatMap((host) =>
      isUnder(host, hostname) ? host : isUnder(hostname, host) ? hostname : [],
    );
    return hosts.flatMap((host) => matches.map((match) => ({ host, tls: protocol === 'HTTPS', port, ...match })));
  });
}

/** The listeners that the route asks for. A parent that cannot be read counts as one plain listener for every host. */
function listenersOf(route: GatewayRoute, view: View): { hostname?: string; protocol?: string; port?: number }[] {
  return (route.spec?.parentRefs ?? []).flatMap((ref) => {
    const { kind = Gateway.kind, namespace = refOf(route).namespace, name, sectionName, port } = ref;
    const parent =
      kind === ListenerSet.kind ? view.get(ListenerSet, namespace, name) : view.get(Gateway, namespace, name);
    const listeners = parent?.kind === kind ? parent.spec?.listeners : undefined;
    return (
      listeners?.filter(
        (each) => servesHttp(each) && (sectionName ?? each.name) === each.name && (port ?? each.port) === each.port,
      ) ?? [{}]
    );
  });
}
