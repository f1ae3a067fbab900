// Which proxy a claim or a stored route is on, and which hosts the stored routes have there.
import type { Context } from '../../core/context.ts';
import type { Kind } from '../../core/kind.ts';
import { unique } from '../../core/maps.ts';
import { keyOf, refOf } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import type { Index, View } from '../../core/view.ts';
import type { EntryPoint, Exposure } from '../../exposure/exposure.ts';
import { controllerNameOf } from '../../exposure/gateway-parents.ts';
import { exposuresOf, routesSharing } from '../../exposure/index.ts';
import { MESH } from '../../exposure/istio.ts';
import { ANY_HOST, isWildcard, orAnyHost, patternsFor } from '../../exposure/match.ts';
import {
  Gateway,
  GRPCRoute,
  HTTPProxy,
  HTTPRoute,
  Ingress,
  IngressClass,
  IngressRoute,
  IngressRouteTCP,
  OpenShiftRoute,
  Service,
  VirtualService,
} from '../../kinds/index.ts';
import { gameIdOf } from '../shared/game-source.ts';
import { claimsOf } from './claim.ts';
import { gatewayRef } from './gateways.ts';
import { emissary } from './kinds/emissary.ts';
import { httpRoute } from './kinds/httproute.ts';
import { ingress } from './kinds/ingress.ts';
import { istio } from './kinds/istio.ts';
import type { Claim } from './route.ts';

/** A gateway or a class, as a claim names it. */
export interface Proxy {
  /** The name of a kind of route. Absent for a vendor's own kind, which names no gateway or class. */
  api?: string;
  name?: string;
  /** Its controller's domain, where that controller serves several APIs on the same ports. */
  vendor?: string;
}

const TRAEFIK = 'traefik.io';
const CONTOUR = 'projectcontour.io';
const OPENSHIFT = 'openshift.io';

/** The kinds of route that can hold a host, each with the API or the vendor that serves it. */
const SERVED_BY: ReadonlyMap<Kind, Proxy> = new Map<Kind, Proxy>([
  [Ingress, { api: ingress.name }],
  [HTTPRoute, { api: httpRoute.name }],
  [GRPCRoute, { api: httpRoute.name }],
  [VirtualService, { api: istio.name }],
  [IngressRoute, { vendor: TRAEFIK }],
  [IngressRouteTCP, { vendor: TRAEFIK }],
  [HTTPProxy, { vendor: CONTOUR }],
  [OpenShiftRoute, { vendor: OPENSHIFT }],
]);

export const HOST_HOLDING_KINDS: readonly Kind[] = [...SERVED_BY.keys()];

const ACME_CHALLENGES = '/.well-known/acme-challenge/';

/** Emissary's Mappings are on their Services, which the index of exposed hosts leaves out. */
const BY_MAPPED_HOST: Index<Service> = {
  name: 'mapped-host',
  keysOf: (service) =>
    mappedHosts(service).flatMap((host) => [host, ...patternsFor(host).map((pattern) => `under ${pattern}`)]),
};

export function proxyNamed(api: string, name: string, view: View): Proxy {
  const domain = controllerOf(api, name, view)?.split('/')[0];
  return { api, name, vendor: [TRAEFIK, CONTOUR, OPENSHIFT].find((vendor) => vendor === domain) };
}

function controllerOf(api: string, name: string, view: View): string | undefined {
  // Traefik serves every Ingress that has no class.
  if (api === ingress.name) return name === '' ? TRAEFIK : view.get(IngressClass, '', name)?.spec?.controller;
  const ref = gatewayRef(name);
  const gateway = api === httpRoute.name ? view.get(Gateway, ref.namespace ?? '', ref.name) : undefined;
  return gateway && controllerNameOf(gateway, view);
}

/** Any controller may serve an Ingress that has no class. */
function isSameProxy(a: Proxy, b: Proxy): boolean {
  if (a.api === b.api) return a.name === b.name || a.name === '' || b.name === '';
  return a.vendor !== undefined && a.vendor === b.vendor;
}

/** The stored routes that may serve one of the hosts on the proxy. `hostsServedOn` tells whether they do. */
export function routesNear(hosts: readonly string[], proxy: Proxy, context: Context): KubeObject[] {
  if (proxy.api === emissary.name) {
    const keys = [...hosts.flatMap(patternsFor), ...hosts.filter(isWildcard).map((host) => `under ${host}`)];
    return unique(keys).flatMap((key) => context.view.list(Service, BY_MAPPED_HOST, key));
  }
  const mayBeThere = ({ api, vendor }: Proxy): boolean =>
    api === undefined ? vendor === proxy.vendor : api === proxy.api || proxy.vendor !== undefined;
  const kinds = [...SERVED_BY].flatMap(([kind, servedBy]) => (mayBeThere(servedBy) ? [kind] : []));
  return routesSharing(hosts, kinds, context);
}

/** The names and wildcards that a stored route holds on the proxy. */
export function hostsServedOn(route: KubeObject, proxy: Proxy, context: Context): readonly string[] {
  if (Service.is(route)) return mappedHosts(route);
  const isThere = (entryPoint: EntryPoint): boolean =>
    proxiesAt(entryPoint, route, context.view).some((each) => isSameProxy(each, proxy));
  return exposuresOf(route, context)
    .filter((exposure) => exposure.entryPoints.some(isThere) && holdsHosts(exposure, route))
    .flatMap(({ hosts }) => hosts);
}

function proxiesAt({ gateway, ingressClass, isMesh, doubt }: EntryPoint, route: KubeObject, view: View): Proxy[] {
  const [, servedBy = {}] = [...SERVED_BY].find(([kind]) => kind.is(route)) ?? [];
  const { api } = servedBy;
  if (api === undefined) return [servedBy];
  // A generated route holds its hosts while its gateway is still missing.
  if (!gateway && doubt) return claimsOf(route).flatMap(({ gateways }) => gateways.map((name) => ({ api, name })));
  return [proxyNamed(api, isMesh ? MESH : gateway ? keyOf(refOf(gateway)) : (ingressClass ?? ''), view)];
}

/** Some routes stand beside everyone's hosts: an ACME solver, a redirect to HTTPS, and a TCP route on a port of its own. */
function holdsHosts(exposure: Exposure, route: KubeObject): boolean {
  if (IngressRouteTCP.is(route)) return !exposure.hosts.includes(ANY_HOST);
  const isWide = exposure.hosts.every(isWildcard);
  return exposure
    .rules()
    .some(({ path, backends }) => !path.startsWith(ACME_CHALLENGES) && (!isWide || backends.length > 0));
}

function mappedHosts(service: Service): readonly string[] {
  return claimsOf(service)
    .filter((claim) => claim.kind === emissary.name && !isDefaultGameMapping(claim, service))
    .flatMap(({ hosts }) => orAnyHost(hosts));
}

/** A game's Mappings have no host by default, and take only a path that has the game's id. */
export function isDefaultGameMapping({ kind, hosts, path }: Claim, claimant: KubeObject): boolean {
  const id = gameIdOf(claimant);
  return kind === emissary.name && hosts.length === 0 && id !== undefined && path === `/game/${id}`;
}
