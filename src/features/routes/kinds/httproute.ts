// A Gateway API HTTPRoute.
import type { Config } from '../../../core/config.ts';
import { ANNOTATION } from '../../../core/keys.ts';
import { refOf } from '../../../core/metadata.ts';
import { HTTPRoute, type Condition, type ParentRef, type Service } from '../../../kinds/index.ts';
import { gatewayRef, MESH, readGateways } from '../gateways.ts';
import { InvalidRoute } from '../invalid-route.ts';
import { objectOutput, type Acceptance, type RouteKind } from '../route-kind.ts';
import type { Route } from '../route.ts';

const STRIP_PREFIX = {
  type: 'URLRewrite',
  urlRewrite: { path: { type: 'ReplacePrefixMatch', replacePrefixMatch: '/' } },
};

export const httpRoute: RouteKind = {
  name: 'httproute',
  settings: ['gateway', 'split', 'stripPrefix', 'routeAnnotations'],
  output: objectOutput({ kind: HTTPRoute, build, acceptanceOf }),
  gatewaysOf,
};

function gatewaysOf(service: Service, config: Config): string[] {
  const gateways = readGateways(service, config);
  const invalid = (remedy: string): InvalidRoute => InvalidRoute.on(service, ANNOTATION.gateway, remedy);
  if (gateways.length === 0) throw invalid('name a Gateway, or run Usher with --default-gateway');
  if (gateways.includes(MESH)) throw invalid('mesh is for istio routes only; name a Gateway');
  return gateways;
}

/** Spells out every field that the CRD would default, so that the stored route compares equal. */
function build(route: Route): HTTPRoute {
  return {
    ...HTTPRoute.type,
    metadata: { name: route.service.name },
    spec: {
      parentRefs: route.gateways.map((gateway) => ({
        group: 'gateway.networking.k8s.io',
        kind: 'Gateway',
        ...gatewayRef(gateway),
      })),
      hostnames: route.hosts.length > 0 ? route.hosts : undefined,
      rules: [
        {
          matches: [{ path: { type: 'PathPrefix', value: route.path } }],
          filters: route.stripPrefix ? [STRIP_PREFIX] : undefined,
          backendRefs: route.backends.map((backend) => ({ group: '', kind: 'Service', ...backend })),
        },
      ],
    },
  };
}

function acceptanceOf(route: HTTPRoute): Acceptance {
  const { generation } = route.metadata;
  const accepted = acceptances(route);
  if (accepted.length === 0) return 'pending';
  return accepted.some(({ observedGeneration = generation }) => observedGeneration === generation)
    ? 'accepted'
    : 'outdated';
}

/** The conditions by which the Gateways that the route names now have accepted it. */
function acceptances(route: HTTPRoute): Condition[] {
  const identify = ({ namespace, name }: ParentRef): string => `${namespace ?? refOf(route).namespace}/${name}`;
  const named = new Set(route.spec?.parentRefs?.map(identify));
  return (route.status?.parents ?? [])
    .filter(({ parentRef }) => named.has(identify(parentRef)))
    .flatMap(({ conditions = [] }) => conditions)
    .filter(({ type, status }) => type === 'Accepted' && status === 'True');
}
