import type { Config } from '../../../core/config.ts';
import { VirtualService } from '../../../kinds/index.ts';
import { qualifiedName, type Route } from '../route.ts';

export function virtualService(route: Route, { clusterDomain }: Config): VirtualService {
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
