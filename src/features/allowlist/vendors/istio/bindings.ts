// Which hosts a route gets from Istio's gateways, and which other routes get them too.
import type { Context } from '../../../../core/context.ts';
import { isRecord } from '../../../../core/fields.ts';
import { grouped } from '../../../../core/maps.ts';
import type { View } from '../../../../core/view.ts';
import { controllerNameOf, idOf, ISTIO_CONTROLLER_NAME, parentsOf } from '../../../../exposure/gateway-parents.ts';
import { exposuresOf, hostsOf, routesSharing } from '../../../../exposure/index.ts';
import { gatewayRefsOf } from '../../../../exposure/istio.ts';
import { ANY_HOST, patternsFor, searchIn } from '../../../../exposure/match.ts';
import {
  Gateway,
  GRPCRoute,
  HTTPRoute,
  IstioGateway,
  VirtualService,
  type GatewayRoute,
} from '../../../../kinds/index.ts';
import { acceptedSetsOf, maySharePods, type AnyGateway } from './proxies.ts';

export type IstioRoute = GatewayRoute | VirtualService;

/** The most hosts that Usher closes for one route. A host counts once for each gateway, since each may need a policy. */
export const MAX_HOSTS = 2000;
/** Whether two gateways share pods can be told only pair by pair. */
export const MAX_GATEWAYS = 100;

/** A host that a gateway serves with a route, on some of its ports. The host may be a wildcard. */
export interface Binding {
  gateway: AnyGateway;
  host: string;
  ports: ReadonlySet<number | undefined>;
}

/** An exposure on Istio's gateways. */
interface Served {
  hosts: readonly string[];
  gateways: Omit<Binding, 'host'>[];
}

/** Only what a gateway surely accepts counts. Otherwise anyone could name another team's host, and shut its clients out. */
export function servedBy(route: IstioRoute, context: Context): Served[] {
  const isIstios = (gateway: AnyGateway): boolean =>
    !Gateway.is(gateway) || controllerNameOf(gateway, context.view) === ISTIO_CONTROLLER_NAME;
  return exposuresOf(route, context).flatMap(({ hosts, entryPoints }) => {
    const ports = grouped(
      entryPoints.flatMap(({ gateway, port, doubt }) => (gateway && !doubt ? [[gateway, port] as const] : [])),
    );
    const gateways = [...ports]
      .map(([gateway, own]) => ({ gateway, ports: new Set(own) }))
      .filter(({ gateway }) => isIstios(gateway));
    return gateways.length > 0 ? { hosts, gateways } : [];
  });
}

/** A route past these maximums counts as one for every host, which Usher does not close. */
export function bindingsOf(route: IstioRoute, context: Context): { bindings: Binding[]; isTooLarge: boolean } {
  const served = servedBy(route, context);
  const gateways = new Set(served.flatMap((each) => each.gateways.map(({ gateway }) => gateway)));
  const isTooLarge = gateways.size > MAX_GATEWAYS || hostsOf(route, context.config).length * gateways.size > MAX_HOSTS;
  const bindings = served.flatMap(({ hosts, gateways }) =>
    (isTooLarge ? [ANY_HOST] : hosts).flatMap((host) => gateways.map((each) => ({ ...each, host }))),
  );
  return { bindings, isTooLarge };
}

/** Returns a function that finds the route's bindings that cover a host. It is exact for a route of any size. */
export function bindingsCovering(route: IstioRoute, context: Context): (host: string) => Binding[] {
  const served = servedBy(route, context);
  const byHost = grouped(served.flatMap(({ hosts, gateways }) => hosts.map((host) => [host, gateways] as const)));
  const search = searchIn(byHost.keys());
  return (wanted) =>
    search(wanted).flatMap((host) => (byHost.get(host) ?? []).flat().map((each) => ({ ...each, host })));
}

/** Whether the route names a gateway that cannot be found now. */
export function lacksAGateway(route: IstioRoute, view: View): boolean {
  return VirtualService.is(route)
    ? gatewayRefsOf(route).some(({ namespace, name }) => !view.get(IstioGateway, namespace, name))
    : parentsOf(route, view).some((parent) => 'message' in parent);
}

/** The stored routes that may serve a host on the gateway's pods. */
export function routesNaming(gateway: AnyGateway, host: string, context: Context): IstioRoute[] {
  if (!Gateway.is(gateway)) return routesSharing([host], [VirtualService], context);
  const sets = patternsFor(host).flatMap((pattern) => acceptedSetsOf(gateway, `host ${pattern}`, context.view));
  const routesOn = (id: string): GatewayRoute[] =>
    routesSharing<GatewayRoute>([host], [HTTPRoute, GRPCRoute], context, id);
  return [...new Set([gateway, ...new Set(sets)].map(idOf).flatMap(routesOn))];
}

/**
 * Whether another route has clients of the binding's host on the gateway's pods. `others` are its bindings that cover the
 * host, and `own` all that name the host. A wildcard has no clients on their ports, where the proxy prefers the exact host.
 */
export function hasClientsOf({ gateway, host }: Binding, own: readonly Binding[], others: readonly Binding[]): boolean {
  const isNear = (each: Binding): boolean => maySharePods(gateway, each.gateway);
  const hasOtherPort = ({ ports }: Binding): boolean => {
    const near = own.filter(isNear);
    return [...ports].some((port) => !near.some((each) => each.ports.has(port)));
  };
  return others.some((other) => isNear(other) && (other.host === host || hasOtherPort(other)));
}

export function onlyRedirects(route: IstioRoute): boolean {
  if (VirtualService.is(route)) return route.spec?.http?.every((rule) => isRecord(rule) && 'redirect' in rule) === true;
  const rules = route.spec?.rules ?? [];
  return rules.length > 0 && rules.every(({ filters }) => filters?.some(({ type }) => type === 'RequestRedirect'));
}

export function hasBackends(route: IstioRoute): boolean {
  if (!VirtualService.is(route)) return route.spec?.rules?.some(({ backendRefs }) => backendRefs?.length) === true;
  return route.spec?.http?.some((rule) => isRecord(rule) && (rule.route ?? rule.delegate)) === true;
}
