// An Ingress, for any controller.
import { Ingress, IngressClass, type IngressPath } from '../../../kinds/index.ts';
import { defaultClassName } from '../../ingress-class.ts';
import type { RouteKind } from '../route-kind.ts';
import type { Route } from '../route.ts';

export const ingress: RouteKind = {
  name: 'ingress',
  settings: ['ingressClass', 'tlsSecret', 'routeAnnotations'],
  output: { kind: Ingress, build },
  reads: [IngressClass],
  defaultClass: defaultClassName,
};

function build({ service, hosts, path, backends: [{ name, port }], ingressClass, tlsSecret }: Route): Ingress {
  const backend = { service: { name, port: { number: port } } };
  // `Prefix` should match whole segments, but Traefik by default compares it as a string. Two paths suit both.
  const paths: IngressPath[] =
    path === '/'
      ? [{ path, pathType: 'Prefix', backend }]
      : [
          { path: `${path}/`, pathType: 'Prefix', backend },
          { path, pathType: 'Exact', backend },
        ];
  return {
    ...Ingress.type,
    metadata: { name: service.name },
    spec: {
      ingressClassName: ingressClass,
      tls:
        tlsSecret === undefined ? undefined : [{ hosts: hosts.length > 0 ? hosts : undefined, secretName: tlsSecret }],
      rules: hosts.length > 0 ? hosts.map((host) => ({ host, http: { paths } })) : [{ http: { paths } }],
    },
  };
}
