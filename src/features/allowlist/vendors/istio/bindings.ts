// Which hosts a route gets from Istio's gateways, and which other routes get them too.
import type { Context } from '../../../../core/context.ts';
import { isRecord } from '../../../../core/fields.ts';
import { grouped, unique } from '../../../../core/maps.ts';
import { keyOf, refOf } from '../../../../core/metadata.ts';
import { EVERYTHING, type Index, type View } from '../../../../core/view.ts';
import type { EntryPoint, Rule } from '../../../../exposure/exposure.ts';
import {
  controllerNameOf,
  idOf,
  isMeshParent,
  ISTIO_CONTROLLER_NAME,
  listenerSetsOf,
  parentsOf,
} from '../../../../exposure/gateway-parents.ts';
import { exposuresOf, hostsOf, readerOf, routesSharing } from '../../../../exposure/index.ts';
import { gatewayRefsOf } from '../../../../exposure/istio.ts';
import { ANY_HOST, patternsFor, searchIn } from '../../../../exposure/match.ts';
import {
  Gateway,
  GRPCRoute,
  HTTPRoute,
  Ingress,
  IstioGateway,
  VirtualService,
  type GatewayRoute,
  type ListenerSet,
} from '../../../../kinds/index.ts';
import { BY_PARENT, hasBackends as hasBackendRefs } from '../gateway-api.ts';
import { clusterLocalHostsOf } from './cluster-local.ts';
import { INGRESS_GATEWAY, isIstiosIngress, istiosIngresses, onIngressGateway } from './ingress.ts';
import { acceptedSetsOf, maySharePods, selectorOf, type AnyGateway } from './proxies.ts';

export type IstioRoute = GatewayRoute | VirtualService;
/** Istio also serves Ingresses. They take no list, but their clients count. */
export type AnyRoute = IstioRoute | Ingress;

/** The most hosts that Usher closes for one route. A host counts once for each gateway, since each may need a policy. */
export const MAX_HOSTS = 2000;
/** Whether two gateways share pods can be told only pair by pair. */
export const MAX_GATEWAYS = 100;

/** A host that a gateway serves with a route, on some of its ports. The host may be a wildcard. */
export interface Binding {
  gateway: AnyGateway;
  host: string;
  ports: ReadonlySet<number | undefined>;
  /** The proxy's tables of hosts that have it. Plain HTTP has one for each address and port, and HTTPS one for each listener. */
  tables: ReadonlySet<string>;
}

/** An exposure on Istio's gateways. */
interface Served {
  hosts: readonly string[];
  gateways: Omit<Binding, 'host'>[];
}

/** Only what a gateway surely accepts counts. Otherwise anyone could name another team's host, and shut its clients out. */
export function servedBy(route: AnyRoute, context: Context): Served[] {
  if (Ingress.is(route) && !isIstiosIngress(route, context.view)) return [];
  const isIstios = (gateway: AnyGateway): boolean =>
    !Gateway.is(gateway) || controllerNameOf(gateway, context.view) === ISTIO_CONTROLLER_NAME;
  return exposuresOf(route, context).flatMap(({ hosts, entryPoints }) => {
    const all = Ingress.is(route) ? entryPoints.flatMap(onIngressGateway) : entryPoints;
    const byGateway = grouped(
      all.flatMap((each) => (each.gateway && !each.doubt ? [[each.gateway, each] as const] : [])),
    );
    const gateways = [...byGateway]
      .filter(([gateway]) => isIstios(gateway))
      .map(([gateway, own]) => ({
        gateway,
        ports: new Set(own.map(({ port }) => port)),
        tables: new Set(own.filter(({ redirects }) => !redirects).map(tableOf)),
      }));
    return gateways.length > 0 ? { hosts, gateways } : [];
  });
}

function tableOf({ scheme, port, bind = '', listener }: EntryPoint): string {
  return scheme === 'http' ? `port ${bind}:${port}` : `listener ${listener}`;
}

/**
 * The hosts that the route's list has to close. A route past the maximums counts as one for every host, and gets no new
 * policy.
 */
export function bindingsOf(route: IstioRoute, context: Context): { bindings: Binding[]; isTooLarge: boolean } {
  const served = servedBy(route, context);
  const gateways = new Set(served.flatMap((each) => each.gateways.map(({ gateway }) => gateway)));
  const count = new Set([...hostsOf(route, context.config), ...served.flatMap(({ hosts }) => hosts)]).size;
  const isTooLarge = gateways.size > MAX_GATEWAYS || count * gateways.size > MAX_HOSTS;
  const local = clusterLocalHostsOf(route, context);
  const bindings = served.flatMap(({ hosts, gateways }) =>
    (isTooLarge ? [ANY_HOST] : hosts.filter((host) => !local.has(host))).flatMap((host) =>
      gateways.map((each) => ({ ...each, host })),
    ),
  );
  return { bindings, isTooLarge };
}

/** Returns a function that finds the route's bindings that cover a host. It is exact for a route of any size. */
export function bindingsCovering(route: AnyRoute, context: Context): (host: string) => Binding[] {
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
    : parentsOf(route, view).some((parent) => 'message' in parent && !isMeshParent(parent.ref));
}

/** The stored routes that may serve a host on the gateway's pods. */
export function routesNaming(gateway: AnyGateway, host: string, context: Context): AnyRoute[] {
  if (!Gateway.is(gateway)) {
    const ingresses = maySharePods(gateway, INGRESS_GATEWAY) ? routesSharing([host], [Ingress], context) : [];
    return [...routesSharing([host], [VirtualService], context), ...ingresses];
  }
  const sets = patternsFor(host).flatMap((pattern) => acceptedSetsOf(gateway, `host ${pattern}`, context.view));
  const routesAt = (id: string): GatewayRoute[] =>
    routesSharing<GatewayRoute>([host], [HTTPRoute, GRPCRoute], context, id);
  return unique([gateway, ...new Set(sets)].map(idOf).flatMap(routesAt));
}

const BY_GATEWAY: Index<VirtualService> = { name: 'gateway-ref', keysOf: (route) => gatewayRefsOf(route).map(keyOf) };
const BY_ISTIO_LABEL: Index<IstioGateway> = {
  name: 'istio-label',
  keysOf: (gateway) => [selectorOf(gateway).istio ?? ''],
};

/** The stored routes that name the object as their parent or gateway, or name one of its ListenerSets. */
export function routesOn(parent: AnyGateway | ListenerSet, view: View): readonly IstioRoute[] {
  if (IstioGateway.is(parent)) return view.list(VirtualService, BY_GATEWAY, keyOf(refOf(parent)));
  const ids = [parent, ...(Gateway.is(parent) ? listenerSetsOf(parent, view) : [])].map(idOf);
  const kinds = [HTTPRoute, GRPCRoute];
  return unique(ids.flatMap((id) => kinds.flatMap((kind) => view.list<GatewayRoute>(kind, BY_PARENT, id))));
}

/** Every stored route that may be served by the gateway's pods. */
export function routesOnPods(gateway: AnyGateway, { view }: Context): readonly AnyRoute[] {
  if (Gateway.is(gateway)) return routesOn(gateway, view);
  const { istio } = selectorOf(gateway);
  const candidates =
    istio === undefined
      ? view.list(IstioGateway, EVERYTHING, '')
      : [istio, ''].flatMap((value) => view.list(IstioGateway, BY_ISTIO_LABEL, value));
  const services = candidates.filter((other) => maySharePods(gateway, other)).flatMap((other) => routesOn(other, view));
  return [...new Set(services), ...(maySharePods(gateway, INGRESS_GATEWAY) ? istiosIngresses(view) : [])];
}

/** The hosts that a route has on the gateway's pods, with their listeners. */
export function bindingsOnPods(route: AnyRoute, gateway: AnyGateway, context: Context): Binding[] {
  return servedBy(route, context).flatMap(({ hosts, gateways }) => {
    const near = gateways.filter((each) => maySharePods(gateway, each.gateway));
    return hosts.flatMap((host) => near.map((each) => ({ ...each, host })));
  });
}

export function rulesOf(route: AnyRoute): Rule[] {
  return readerOf(route)?.rulesOf?.(route) ?? [];
}

/** The paths in the route's rules. */
export function pathsOf(route: AnyRoute): string[] {
  return rulesOf(route).map(({ path }) => path);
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

export function onlyRedirects(route: AnyRoute): boolean {
  if (Ingress.is(route)) return false;
  if (VirtualService.is(route)) return route.spec?.http?.every((rule) => isRecord(rule) && 'redirect' in rule) === true;
  const rules = route.spec?.rules ?? [];
  return rules.length > 0 && rules.every(({ filters }) => filters?.some(({ type }) => type === 'RequestRedirect'));
}

export function hasBackends(route: AnyRoute): boolean {
  if (Ingress.is(route)) return true;
  if (!VirtualService.is(route)) return hasBackendRefs(route);
  return route.spec?.http?.some((rule) => isRecord(rule) && (rule.route ?? rule.delegate)) === true;
}

export function byGateway(bindings: readonly Binding[]): Map<AnyGateway, Binding[]> {
  return grouped(bindings.map((binding) => [binding.gateway, binding]));
}
