// A route for one host and path, in the form that each of Traefik's providers takes.
import { ALLOW, httpRoute, middlewareFilter, TRAEFIK } from './allowlist.js';
import { ingress } from './objects.js';
import { ingressRoute } from './vendors.js';

const ROUTER = 'traefik.ingress.kubernetes.io/router.';
const defined = (entries) => Object.fromEntries(Object.entries(entries).filter(([, value]) => value !== undefined));

function ingressOf(className, { host, path, isExact, backend, port, metadata }, spec) {
  const paths = [
    { path, pathType: isExact ? 'Exact' : 'Prefix', backend: { service: { name: backend, port: { name: port } } } },
  ];
  return ingress({ ...metadata, className, spec: { rules: [{ host, http: { paths } }], ...spec } });
}

const MAKERS = {
  nginx: (route) => ingressOf('nginx', route, route.tls && { tls: [{ hosts: [route.host] }] }),
  Ingress({ tls, entryPoint, priority, lacks, metadata, ...route }) {
    const annotations = defined({
      ...metadata.annotations,
      [`${ROUTER}tls`]: tls?.toString(),
      [`${ROUTER}entrypoints`]: entryPoint,
      [`${ROUTER}priority`]: priority?.toString(),
      [TRAEFIK]: lacks === 'Middleware' ? `${metadata.namespace}-gone@kubernetescrd` : undefined,
    });
    return ingressOf('traefik', { ...route, metadata: { ...metadata, annotations } });
  },
  Gateway({ host, path, isExact, backend, lacks, metadata }) {
    const rule = {
      matches: [{ path: { type: isExact ? 'Exact' : 'PathPrefix', value: path } }],
      ...(lacks === 'Middleware' && { filters: [middlewareFilter('gone')] }),
      backendRefs: [
        {
          name: backend,
          ...(['Service', 'port'].includes(lacks) ? { port: 1 } : { group: 'traefik.io', kind: 'TraefikService' }),
        },
      ],
    };
    return httpRoute({ ...metadata, spec: { hostnames: [host], rules: [rule] } });
  },
  IngressRoute({ host, path, isExact, backend, port, tls, entryPoint, priority, lacks, metadata }) {
    const rule = defined({
      match: `Host(\`${host}\`) && ${isExact ? 'Path' : 'PathPrefix'}(\`${path}\`)`,
      priority,
      middlewares: lacks === 'Middleware' ? [{ name: 'gone' }] : undefined,
      services: [{ name: backend, port }],
    });
    return ingressRoute({
      ...metadata,
      routes: [rule],
      spec: defined({ tls: tls && {}, entryPoints: entryPoint && [entryPoint] }),
    });
  },
};

export const PROVIDERS = Object.keys(MAKERS);

/** `lacks` is `Service`, `port` or `Middleware`. A provider ignores the options that it has no setting for. */
export function routeAt({ provider = 'Ingress', name, namespace = 'shop', allow, backend = 'web', ...rest }) {
  return MAKERS[provider]({
    host: 'a.test',
    path: '/',
    backend: rest.lacks === 'Service' ? 'gone' : backend,
    port: rest.lacks === 'port' ? 'gone' : 'http',
    metadata: { name, namespace, annotations: defined({ [ALLOW]: allow }) },
    ...rest,
  });
}
