// Reads a Service's route annotations.
import type { Config } from '../../core/config.ts';
import type { Context } from '../../core/context.ts';
import { ANNOTATION } from '../../core/keys.ts';
import { annotation, commaList, refOf } from '../../core/metadata.ts';
import { isDnsName } from '../../core/names.ts';
import type { Problem } from '../../core/problem.ts';
import type { Service } from '../../kinds/index.ts';
import { readBackends } from './backends.ts';
import { InvalidRoute } from './invalid-route.ts';
import { readRouteAnnotations } from './route-annotations.ts';
import { isRouteKind, MESH, qualifiedName, ROUTE_KINDS, type Route, type RouteKind } from './route.ts';
import { HOST_REMEDY, isGateway, PATH_REMEDY, readHost, readPath } from './syntax.ts';

/** The most hosts, or gateways, that every kind accepts. */
const MOST_NAMES = 16;

export type Address = Pick<Route, 'kind' | 'gateways' | 'hosts' | 'path'>;

export function asksForRoute(service: Service): boolean {
  return (kindNameOf(service) ?? 'none') !== 'none';
}

/** For a Service that asks for a route: that route, or what is wrong with it. */
export function readRoute(service: Service, { view, config }: Context): Route | Problem {
  return InvalidRoute.caught(() => {
    const address = addressOf(service, config);
    const isIngress = address.kind === 'ingress';
    return {
      ...address,
      service: refOf(service),
      stripPrefix: stripsPrefix(service, address.kind) && address.path !== '/',
      backends: readBackends(service, address.kind, view),
      ingressClass: isIngress ? objectName(service, ANNOTATION.ingressClass) : undefined,
      tlsSecret: isIngress ? objectName(service, ANNOTATION.tlsSecret) : undefined,
      annotations: readRouteAnnotations(annotation(service, ANNOTATION.routeAnnotations), config),
    };
  });
}

/** The part of the route that needs no view, for an index. Nothing if there is none, or it is invalid. */
export function readAddress(service: Service, config: Config): Address | undefined {
  const address = asksForRoute(service) ? InvalidRoute.caught(() => addressOf(service, config)) : undefined;
  return address && 'kind' in address ? address : undefined;
}

function kindNameOf(service: Service): string | undefined {
  return annotation(service, ANNOTATION.route)?.trim().toLowerCase();
}

function addressOf(service: Service, config: Config): Address {
  const kind = kindNameOf(service);
  if (!isRouteKind(kind))
    throw InvalidRoute.on(service, ANNOTATION.route, `use one of ${ROUTE_KINDS.join(', ')} or none`);
  const path = readPath(annotation(service, ANNOTATION.path) ?? '/');
  if (path === undefined) throw InvalidRoute.on(service, ANNOTATION.path, PATH_REMEDY);
  const gateways = gatewaysOf(service, kind, config);
  return { kind, gateways, path, hosts: hostsOf(service, kind, gateways.includes(MESH), config) };
}

function gatewaysOf(service: Service, kind: RouteKind, config: Config): string[] {
  if (kind !== 'istio' && kind !== 'httproute') return [];
  const named = commaList(annotation(service, ANNOTATION.gateway));
  const { namespace } = refOf(service);
  const written = new Set(named.length > 0 ? named : commaList(config.defaultGateway));
  // `name` and `own-namespace/name` are one gateway, and a route may not name it twice.
  const gateways = [...written].filter((each) => each === MESH || !written.has(`${namespace}/${each}`));
  if (kind === 'istio' && gateways.length === 0) return [MESH];
  const invalid = (remedy: string): InvalidRoute => InvalidRoute.on(service, ANNOTATION.gateway, remedy);
  if (gateways.length === 0) throw invalid('name a Gateway, or run Usher with --default-gateway');
  if (kind !== 'istio' && gateways.includes(MESH)) throw invalid('mesh is for istio routes only; name a Gateway');
  if (gateways.length > MOST_NAMES || !gateways.every(isGateway))
    throw invalid(`write up to ${MOST_NAMES} of name or namespace/name`);
  if (kind === 'istio' && gateways.some((each) => each.includes('.')))
    throw invalid('Istio takes a name with a dot for a host; write name or namespace/name');
  return gateways;
}

function hostsOf(service: Service, kind: RouteKind, inMesh: boolean, { clusterDomain }: Config): string[] {
  const written = commaList(annotation(service, ANNOTATION.host));
  const invalid = (remedy: string): InvalidRoute => InvalidRoute.on(service, ANNOTATION.host, remedy);
  if (written.length === 0) return inMesh ? [qualifiedName(refOf(service), clusterDomain)] : [];
  if (written.length === 1 && written[0] === '*') {
    if (inMesh) throw invalid('Istio rejects * inside the mesh; name the hosts');
    return [];
  }
  if (written.length > MOST_NAMES) throw invalid(`name at most ${MOST_NAMES} hosts`);
  const hosts = written.map(readHost);
  if (!hosts.every((host) => host !== undefined)) throw invalid(HOST_REMEDY);
  if (kind !== 'istio') return [...new Set(hosts)];

  // Istio takes a name without a dot for a Service's, and rejects a host that another of the list covers.
  const { namespace } = refOf(service);
  const expanded = hosts.map((name) => (name.includes('.') ? name : qualifiedName({ namespace, name }, clusterDomain)));
  const isCovered = (host: string): boolean =>
    expanded.some((other) => other !== host && other.startsWith('*') && host.endsWith(other.slice(1)));
  return [...new Set(expanded)].filter((host) => !isCovered(host));
}

function stripsPrefix(service: Service, kind: RouteKind): boolean {
  const value = annotation(service, ANNOTATION.stripPrefix)?.trim().toLowerCase() ?? 'false';
  const invalid = (remedy: string): InvalidRoute => InvalidRoute.on(service, ANNOTATION.stripPrefix, remedy);
  if (value !== 'true' && value !== 'false') throw invalid('write true or false');
  if (value === 'true' && kind === 'ingress')
    throw invalid('an Ingress cannot remove a prefix; write false, or use another kind');
  return value === 'true';
}

function objectName(service: Service, key: string): string | undefined {
  const name = annotation(service, key)?.trim();
  if (!name) return undefined;
  if (!isDnsName(name)) throw InvalidRoute.on(service, key, "write an object's name, in lower case");
  return name;
}
