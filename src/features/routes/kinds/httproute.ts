import { refOf } from '../../../core/metadata.ts';
import { HTTPRoute, type Condition, type ParentRef } from '../../../kinds/index.ts';
import { gatewayRef, type Route } from '../route.ts';

const STRIP_PREFIX = {
  type: 'URLRewrite',
  urlRewrite: { path: { type: 'ReplacePrefixMatch', replacePrefixMatch: '/' } },
};

/** Spells out every field that the CRD would default, so that the stored route compares equal. */
export function httpRoute(route: Route): HTTPRoute {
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

/** The conditions by which the Gateways that the route names now have accepted it. */
export function acceptances(route: HTTPRoute): Condition[] {
  const identify = ({ namespace, name }: ParentRef): string => `${namespace ?? refOf(route).namespace}/${name}`;
  const named = new Set(route.spec?.parentRefs?.map(identify));
  return (route.status?.parents ?? [])
    .filter(({ parentRef }) => named.has(identify(parentRef)))
    .flatMap(({ conditions = [] }) => conditions)
    .filter(({ type, status }) => type === 'Accepted' && status === 'True');
}
