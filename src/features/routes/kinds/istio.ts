// An Istio VirtualService, on gateways, inside the mesh, or both.
import type { Config } from '../../../core/config.ts';
import { ANNOTATION } from '../../../core/keys.ts';
import { annotation, commaList, type Ref } from '../../../core/metadata.ts';
import { VirtualService, type Service } from '../../../kinds/index.ts';
import { MESH, readGateways } from '../gateways.ts';
import { InvalidRoute } from '../invalid-route.ts';
import type { RouteKind } from '../route-kind.ts';
import type { Route, RouteMatch } from '../route.ts';
import { wildcardCovers } from '../syntax.ts';

export const istio: RouteKind = {
  name: 'istio',
  settings: ['gateway', 'split', 'stripPrefix', 'routeAnnotations'],
  output: { kind: VirtualService, build },
  gatewaysOf,
  hostsOf,
};

function gatewaysOf(service: Service, config: Config): string[] {
  const gateways = readGateways(service, config);
  if (gateways.some((each) => each.includes('.')))
    throw InvalidRoute.on(
      service,
      ANNOTATION.gateway,
      'Istio reads a name with a dot as a host; write name or namespace/name',
    );
  return gateways.length > 0 ? gateways : [MESH];
}

function hostsOf(service: Service, match: RouteMatch, { clusterDomain }: Config): string[] {
  if (match.hosts.length === 0 && match.gateways.includes(MESH)) {
    if (commaList(annotation(service, ANNOTATION.host)).length > 0)
      throw InvalidRoute.on(service, ANNOTATION.host, 'Istio rejects * inside the mesh; name the hosts');
    return [qualifiedName(match.service, clusterDomain)];
  }
  // Istio reads a name without a dot as a Service's, and rejects a host that a wildcard in the same list covers.
  const hosts = match.hosts.map((name) =>
    name.includes('.') ? name : qualifiedName({ ...match.service, name }, clusterDomain),
  );
  return [...new Set(hosts)].filter((host) => !hosts.some((other) => other !== host && wildcardCovers(other, host)));
}

function build(route: Route, { clusterDomain }: Config): VirtualService {
  const { service, path } = route;
  // Istio's prefixes are plain strings, so whole segments take two matches.
  const uris = path === '/' ? [{ prefix: '/' }] : [{ exact: path }, { prefix: `${path}/` }];
  return {
    ...VirtualService.type,
    metadata: { name: service.name },
    spec: {
      hosts: route.hosts.length > 0 ? route.hosts : ['*'],
      gateways: route.gateways,
      http: [
        {
          match: uris.map((uri) => ({ uri })),
          rewrite: route.stripPrefix ? { uri: '/' } : undefined,
          route: route.backends.map(({ name, port, weight }) => ({
            destination: { host: qualifiedName({ ...service, name }, clusterDomain), port: { number: port } },
            weight,
          })),
        },
      ],
    },
  };
}

function qualifiedName({ namespace, name }: Ref, clusterDomain: string): string {
  return `${name}.${namespace}.svc.${clusterDomain}`;
}
