// An Ingress, for any controller.
import type { View } from '../../../core/view.ts';
import { defaultClassName, INGRESS_NGINX } from '../../../exposure/ingress-class.ts';
import { Ingress, IngressClass, type IngressPath, type Service } from '../../../kinds/index.ts';
import { InvalidRoute } from '../invalid-route.ts';
import { objectOutput, type Route, type RouteKind } from '../route.ts';
import { firstNamedHost, origin } from '../syntax.ts';

export const ingress: RouteKind = {
  name: 'ingress',
  settings: ['ingressClass', 'tlsSecret', 'routeAnnotations'],
  output: objectOutput({ kind: Ingress, build, originOf }),
  reads: [IngressClass],
  defaultClass: defaultClassName,
  validate,
};

/** Returns what to do about a path that the class's controller would refuse, or undefined if it would accept it. */
export function ingressPathRemedy(path: string, className: string | undefined, view: View): string | undefined {
  if (/^[-\w./]*$/.test(path)) return undefined;
  const name = className ?? defaultClassName(view);
  const ingressClass = name === undefined ? undefined : view.get(IngressClass, '', name);
  const controller = ingressClass?.spec?.controller ?? '';
  // A second install of ingress-nginx usually adds a suffix to the controller's name.
  const isNginx = ingressClass
    ? INGRESS_NGINX.test(controller) || controller.startsWith('k8s.io/ingress-nginx')
    : name === 'nginx';
  return isNginx ? 'ingress-nginx refuses it; use only letters, digits and . _ - /' : undefined;
}

function validate(service: Service, { path, ingressClass }: Route, view: View): void {
  const remedy = ingressPathRemedy(path, ingressClass, view);
  if (remedy !== undefined) throw new InvalidRoute(service, 'path', remedy);
}

/** Controllers serve an Ingress on the standard ports. */
function originOf({ spec }: Ingress): string | undefined {
  const host = firstNamedHost(spec?.rules?.flatMap((rule) => rule.host ?? []) ?? []);
  return host && origin(spec?.tls?.length ? 'https' : 'http', host);
}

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
