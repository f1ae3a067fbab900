// An Istio VirtualService, on gateways, inside the mesh, or both.
import type { Config } from '../../../core/config.ts';
import { ANNOTATION } from '../../../core/keys.ts';
import { unique } from '../../../core/maps.ts';
import { annotation, commaList, refOf, type Ref } from '../../../core/metadata.ts';
import type { Problem } from '../../../core/problem.ts';
import type { View } from '../../../core/view.ts';
import type { ReadContext } from '../../../exposure/exposure.ts';
import { istioGatewayRef, MESH, qualifiedHost } from '../../../exposure/istio.ts';
import { covers, orAnyHost } from '../../../exposure/match.ts';
import { IstioGateway, VirtualService, type Service, type ServicePort } from '../../../kinds/index.ts';
import { missingGateway, readGateways } from '../gateways.ts';
import { InvalidRoute } from '../invalid-route.ts';
import {
  objectOutput,
  type Acceptance,
  type Route,
  type RouteKind,
  type RouteMatch,
  type RouteObject,
} from '../route.ts';

/** The protocols that Istio reads from a port's `appProtocol`, or else from the start of its name. */
const HTTP_PROTOCOL = /^(http|http2|grpc|kubernetes\.io\/h2c)(-|$)/i;
const TCP_PROTOCOL = /^(tcp|tls|https|mongo|mysql|redis)(-|$)/i;

export const istio: RouteKind = {
  name: 'istio',
  settings: ['gateway', 'split', 'stripPrefix', 'timeout', 'routeAnnotations'],
  output: objectOutput({ kind: VirtualService, build, acceptanceOf }),
  reads: [IstioGateway],
  servesMesh: true,
  gatewaysOf,
  hostsOf,
  validate,
  rejections,
};

function gatewaysOf(service: Service, config: Config): string[] {
  const gateways = readGateways(service, config);
  if (gateways.some((each) => each.includes('.')))
    throw new InvalidRoute(service, 'gateway', 'Istio reads a name with a dot as a host; write name or namespace/name');
  return gateways.length > 0 ? gateways : [MESH];
}

function hostsOf(service: Service, match: RouteMatch, config: Config): string[] {
  if (match.hosts.length === 0 && match.gateways.includes(MESH)) {
    if (commaList(annotation(service, ANNOTATION.host)).length > 0)
      throw new InvalidRoute(service, 'host', 'Istio rejects * inside the mesh; name the hosts');
    return [qualifiedName(match.service, config.clusterDomain)];
  }
  // Istio reads a name without a dot as a Service's, and rejects a host that a wildcard in the same list covers.
  const hosts = match.hosts.map((host) => qualifiedHost(host, match.service.namespace, config));
  return unique(hosts).filter((host) => !hosts.some((other) => other !== host && covers(other, host)));
}

function validate(service: Service, route: Route): void {
  if (route.path !== '/' && splitsInMesh(route) && protocolOf(route.port) === 'tcp')
    throw new InvalidRoute(
      service,
      'path',
      'a split on a TCP port cannot match a path; remove it, or name the port http',
    );
}

function rejections({ gateways, service }: Route, _stored: RouteObject | undefined, view: View): Problem[] {
  return gateways.filter((gateway) => isMissing(gateway, service.namespace, view)).map(missingGateway);
}

/** Istio writes no status that says whether a gateway has taken the route, so it is enough that one exists. */
function acceptanceOf(stored: VirtualService, view: View): Acceptance {
  const gateways = stored.spec?.gateways ?? [MESH];
  return gateways.every((gateway) => isMissing(gateway, refOf(stored).namespace, view)) ? 'pending' : 'accepted';
}

function isMissing(gateway: string, routeNamespace: string, view: View): boolean {
  const { namespace, name } = istioGatewayRef(gateway, routeNamespace);
  return gateway !== MESH && view.serves(IstioGateway) && !view.get(IstioGateway, namespace, name);
}

function build(route: Route, { config: { clusterDomain } }: ReadContext): VirtualService {
  const { service, path, gateways, timeout } = route;
  const destinations = route.backends.map(({ name, port, weight }) => ({
    destination: { host: qualifiedName({ ...service, name }, clusterDomain), port: { number: port } },
    weight,
  }));
  // In the mesh a rule without a port takes all of the host's ports. On a gateway, a port would mean the gateway's own.
  const others = gateways.filter((each) => each !== MESH);
  const inMesh = { port: route.port.port, gateways: others.length > 0 ? [MESH] : undefined };
  const scopes = gateways.includes(MESH) ? [inMesh, ...(others.length > 0 ? [{ gateways: others }] : [])] : [{}];
  // Istio's prefixes are plain strings, so whole segments take two matches.
  const uris = path === '/' ? [{ prefix: '/' }] : [{ exact: path }, { prefix: `${path}/` }];
  const http = {
    match: scopes.flatMap((scope) => uris.map((uri) => ({ uri, ...scope }))),
    rewrite: route.stripPrefix ? { uri: '/' } : undefined,
    route: destinations,
    timeout: timeout?.milliseconds ? `${timeout.milliseconds / 1000}s` : undefined,
  };
  // A sidecar finds out from each connection what a port without a declared protocol carries, so that needs both rules.
  const protocol = protocolOf(route.port);
  const hasTcp = splitsInMesh(route) && path === '/' && protocol !== 'http';
  return {
    ...VirtualService.type,
    metadata: { name: service.name },
    spec: {
      hosts: orAnyHost(route.hosts),
      gateways,
      http: hasTcp && protocol === 'tcp' && others.length === 0 ? undefined : [http],
      tcp: hasTcp ? [{ match: [inMesh], route: destinations }] : undefined,
    },
  };
}

/** Whether the route sends traffic inside the mesh to other Services than its own. */
function splitsInMesh({ gateways, backends, service }: Route): boolean {
  return gateways.includes(MESH) && backends.some(({ name }) => name !== service.name);
}

function protocolOf({ appProtocol, name = '' }: ServicePort): 'http' | 'tcp' | undefined {
  const declared = appProtocol ?? name;
  if (HTTP_PROTOCOL.test(declared)) return 'http';
  return TCP_PROTOCOL.test(declared) ? 'tcp' : undefined;
}

function qualifiedName({ namespace, name }: Ref, clusterDomain: string): string {
  return `${name}.${namespace}.svc.${clusterDomain}`;
}
