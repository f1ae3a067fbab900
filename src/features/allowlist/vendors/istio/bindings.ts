// Which hosts a route gets from Istio's gateways, and which other routes get them too.
import type { Context } from '../../../../core/context.ts';
import { isRecord } from '../../../../core/fields.ts';
import { refOf, type Ref } from '../../../../core/metadata.ts';
import { patternsFor } from '../../../../core/names.ts';
import type { Index, View } from '../../../../core/view.ts';
import {
  Gateway,
  GRPCRoute,
  HTTPRoute,
  IstioGateway,
  ListenerSet,
  VirtualService,
  type GatewayRoute,
} from '../../../../kinds/index.ts';
import { takesIn } from '../../../shared/gateway-attachment.ts';
import {
  commonHost,
  hostnamesOf,
  idOf,
  listenersOf,
  parentIdsOf,
  parentsOf,
  parentsServedBy,
} from '../../vendor/gateway-parents.ts';
import { acceptedSetsOf, accepts, CONTROLLER_NAME, isHttpServer, maySharePods, type AnyGateway } from './proxies.ts';

export type IstioRoute = GatewayRoute | VirtualService;

/** A host that a gateway serves with a route, on one port. The host may be a wildcard. */
export interface Binding {
  gateway: AnyGateway;
  host: string;
  port: number | undefined;
}

/** Istio reads a VirtualService's host without a dot as the name of a Service. */
export function hostsOf(route: IstioRoute, { config }: Context): readonly string[] {
  if (!VirtualService.is(route)) return hostnamesOf(route);
  const qualified = (host: string): string =>
    /[.*:]/.test(host) ? host : `${host}.${refOf(route).namespace}.svc.${config.clusterDomain}`;
  return (route.spec?.hosts ?? []).map((host) => qualified(host).toLowerCase());
}

/** The gateways that a VirtualService names, as `name`, `namespace/name`, `./name` or `name.namespace.svc...`. */
export function gatewayRefsOf(route: VirtualService): Ref[] {
  const own = refOf(route).namespace;
  return (route.spec?.gateways ?? [])
    .filter((text) => text !== 'mesh')
    .map((text) => {
      const [name = '', namespace = own] = text.includes('/') ? text.split('/').reverse() : text.split('.');
      return { namespace: namespace === '.' ? own : namespace, name };
    });
}

/** Whether the route names a gateway that cannot be found now. */
export function lacksAGateway(route: IstioRoute, view: View): boolean {
  return VirtualService.is(route)
    ? gatewayRefsOf(route).some(({ namespace, name }) => !view.get(IstioGateway, namespace, name))
    : parentsOf(route, view).some((parent) => 'message' in parent);
}

/** Only what a gateway accepts counts. Otherwise anyone could name another team's host, and so shut its clients out. */
export function bindingsOf(route: IstioRoute, context: Context): Binding[] {
  const offered = VirtualService.is(route) ? serversFor(route, context.view) : listenersFor(route, context.view);
  return hostsOf(route, context).flatMap((wanted) =>
    offered.flatMap((offer) => {
      const host = commonHost(wanted, offer.host);
      return host === undefined ? [] : [{ ...offer, host }];
    }),
  );
}

function listenersFor(route: GatewayRoute, view: View): Binding[] {
  return parentsServedBy(CONTROLLER_NAME, route, view)
    .filter(({ object, gateway }) => !ListenerSet.is(object) || accepts(gateway, object, view))
    .flatMap((parent) =>
      listenersOf(parent)
        .filter(({ allowedRoutes }) => takesIn(allowedRoutes?.namespaces, parent.object, refOf(route).namespace, view))
        .map(({ hostname = '*', port }) => ({ gateway: parent.gateway, host: hostname, port })),
    );
}

function serversFor(route: VirtualService, view: View): Binding[] {
  const gateways = gatewayRefsOf(route).flatMap(({ namespace, name }) => view.get(IstioGateway, namespace, name) ?? []);
  return gateways.flatMap((gateway) =>
    (gateway.spec?.servers ?? []).filter(isHttpServer).flatMap(({ hosts = [], port }) =>
      hosts.flatMap((text) => {
        // A server's host may begin with the namespace whose VirtualServices it takes.
        const [host = '', from = '*'] = text.split('/').reverse();
        const namespace = from === '.' ? refOf(gateway).namespace : from;
        const isTaken = namespace === '*' || namespace === refOf(route).namespace;
        return isTaken ? [{ gateway, host: host.toLowerCase(), port: port?.number }] : [];
      }),
    ),
  );
}

const BY_PARENT_AND_HOST: Index<GatewayRoute> = {
  name: 'parent-and-host',
  keysOf: (route) => [
    ...new Set(parentIdsOf(route).flatMap((id) => hostnamesOf(route).map((host) => `${id} ${host}`))),
  ],
};

/** The other routes that may serve a host on the same pods. */
export function neighboursOf(route: IstioRoute, { gateway, host }: Binding, context: Context): IstioRoute[] {
  return routesNaming(gateway, host, context).filter((other) => idOf(other) !== idOf(route));
}

/** The stored routes that may serve a host on the gateway's pods. */
export function routesNaming(gateway: AnyGateway, host: string, context: Context): IstioRoute[] {
  const { view } = context;
  const patterns = patternsFor(host);
  const byHost: Index<VirtualService> = {
    name: 'gateway-host',
    keysOf: (each) => (gatewayRefsOf(each).length > 0 ? [...new Set(hostsOf(each, context))] : []),
  };
  const found: IstioRoute[] = Gateway.is(gateway)
    ? [gateway, ...patterns.flatMap((pattern) => acceptedSetsOf(gateway, `host ${pattern}`, view))]
        .flatMap((parent) => patterns.map((pattern) => `${idOf(parent)} ${pattern}`))
        .flatMap((key) => [
          ...view.list(HTTPRoute, BY_PARENT_AND_HOST, key),
          ...view.list(GRPCRoute, BY_PARENT_AND_HOST, key),
        ])
    : patterns.flatMap((pattern) => view.list(VirtualService, byHost, pattern));
  return [...new Set(found)];
}

/**
 * Whether a route with the bindings `others` has clients of the host on the gateway's pods. A wildcard has none on the ports
 * in `own`, because the proxy prefers the exact host there.
 */
export function hasClientsOf({ gateway, host }: Binding, own: readonly Binding[], others: readonly Binding[]): boolean {
  const isTaken = ({ port }: Binding): boolean =>
    own.some((each) => each.host === host && each.port === port && maySharePods(each.gateway, gateway));
  return others.some(
    (other) =>
      maySharePods(gateway, other.gateway) &&
      commonHost(other.host, host) === host &&
      (other.host === host || !isTaken(other)),
  );
}

export function onlyRedirects(route: IstioRoute): boolean {
  if (VirtualService.is(route)) return route.spec?.http?.every((rule) => isRecord(rule) && 'redirect' in rule) === true;
  const rules = route.spec?.rules ?? [];
  return rules.length > 0 && rules.every(({ filters }) => filters?.some(({ type }) => type === 'RequestRedirect'));
}
