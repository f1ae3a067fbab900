// Pairs of objects on one Istio gateway, and what must come of them in either order of creation.
import { gatewayNamed, istioGateway, listener, parentRef, routeOn, server, virtualService } from './gateways.js';

const CHALLENGE = '/.well-known/acme-challenge/token';
const SOLVER = { 'acme.cert-manager.io/http01-solver': 'true' };
const backendRefs = [{ name: 'web', port: 80 }];

/**
 * Each pair has the objects that it needs first as `given`. Either the second of `pair` is `refused`, or both are stored,
 * and then a stranger's requests are `denied` or `passed`. All objects are in the namespace, and their pods are its own.
 */
export function istioPairs(namespace) {
  const [shop, blog] = ['shop', 'blog'].map((name) => `${name}.${namespace}.example.com`);
  const gatewayWith = (...listeners) => gatewayNamed('istio', { namespace, spec: { listeners } });
  const gateway = gatewayWith(listener());
  const route = (name, hostnames, { allow, labels, ...spec } = {}) =>
    routeOn(gateway, { name, namespace, allow, labels, spec: { hostnames, rules: [{ backendRefs }], ...spec } });
  const on = (sectionName) => ({ parentRefs: [parentRef(gateway, { sectionName })] });
  const secure = (name, hostname) =>
    listener(name, { protocol: 'HTTPS', port: 443, hostname, tls: { certificateRefs: [{ name }] } });
  const selector = { istio: namespace };
  const ownApi = istioGateway({ namespace, selector });
  const service = (name, hosts, { allow, ...spec } = {}) =>
    virtualService({ name, namespace, allow, spec: { hosts, gateways: ['public'], ...spec } });
  const allow = 'office';
  const solver = route('solver', [shop], {
    labels: SOLVER,
    rules: [{ matches: [{ path: { type: 'Exact', value: CHALLENGE } }], backendRefs: [{ name: 'other', port: 80 }] }],
  });
  const ingress = (host, { path = '/', pathType = 'Prefix', labels } = {}) => ({
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { name: 'blog', namespace, labels, annotations: { 'kubernetes.io/ingress.class': 'istio' } },
    spec: {
      rules: [
        { host, http: { paths: [{ path, pathType, backend: { service: { name: 'other', port: { number: 80 } } } }] } },
      ],
    },
  });
  const usersService = {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 'ingress', namespace },
    spec: { selector, ports: [{ port: 80, targetPort: 8080 }] },
  };
  const besideBlog = {
    // The proxy cuts a Host header at its last colon, so the last of these does not reach the blog.
    denied: [shop, `${shop}:80`, '203.0.113.1', `${blog}:1:2`].map((host) => ({ host })),
    passed: [blog, blog.toUpperCase(), `${blog}:80`].map((host) => ({ host })),
  };
  const besideSolver = {
    denied: [{ host: shop }, { host: `${shop}:1` }, { host: shop, path: `${CHALLENGE}/../../../admin` }],
    passed: [{ host: shop, path: CHALLENGE }],
  };
  const wildcardRule = 'a list for a wildcard';

  return {
    'a route without hosts, and one for a name': {
      given: [gateway],
      pair: [route('all', undefined, { allow }), route('blog', [blog])],
      ...besideBlog,
    },
    'a VirtualService for every host, and one for a name': {
      given: [ownApi],
      pair: [service('all', ['*'], { allow }), service('blog', [blog])],
      ...besideBlog,
    },
    'a wildcard, and a name outside it on another port': {
      given: [gatewayWith(listener(), listener('other', { port: 8000 }))],
      pair: [route('all', ['*.example.com'], { allow, ...on('web') }), route('blog', ['blog.test'], on('other'))],
      denied: [shop, `${shop}:80`, `blog.test:${shop}:1`].map((host) => ({ host })),
      passed: [{ host: 'blog.test:8000', port: 8000 }],
    },
    'two routes without hosts that have the same request': {
      given: [gateway],
      pair: [route('all', undefined, { allow }), route('login', undefined, { allow })],
      denied: [{ host: shop }],
    },
    'a route without hosts, and the redirect to HTTPS': {
      given: [gatewayWith(listener(), secure('secure'))],
      pair: [
        route('all', undefined, { allow, ...on('secure') }),
        route('redirect', undefined, {
          ...on('web'),
          rules: [{ filters: [{ type: 'RequestRedirect', requestRedirect: { scheme: 'https' } }] }],
        }),
      ],
      denied: [{ host: shop, port: 443 }],
    },
    'a route without hosts, and another wildcard': {
      given: [gateway],
      pair: [route('all', undefined, { allow }), route('blog', ['*.example.org'])],
      refused: wildcardRule,
    },
    'a route without hosts, and a name on only one of its ports': {
      given: [gatewayWith(listener(), listener('other', { port: 8000 }))],
      pair: [route('all', undefined, { allow }), route('blog', [blog], on('web'))],
      refused: wildcardRule,
    },
    'a wildcard, and a name on another HTTPS listener of its port': {
      given: [gatewayWith(secure('all', '*.example.com'), secure('blog', blog))],
      pair: [route('all', undefined, { allow, ...on('all') }), route('blog', [blog], on('blog'))],
      refused: wildcardRule,
    },
    'a VirtualService for every host, and one that the gateway may not see': {
      given: [ownApi],
      pair: [service('all', ['*'], { allow }), service('blog', [blog], { exportTo: ['.'] })],
      refused: wildcardRule,
    },
    "a route with its listener's host, and a name on another listener": {
      given: [gatewayWith(listener('shop', { hostname: shop }), listener('rest'))],
      pair: [route('shop', undefined, { allow, ...on('shop') }), route('blog', [blog], on('rest'))],
      denied: [{ host: shop }, { host: `${shop}:1` }],
      passed: [{ host: blog }],
    },
    'a route on a Gateway and in the mesh, and another host': {
      given: [gateway],
      pair: [
        route('shop', [shop], { allow, parentRefs: [parentRef(gateway), { group: '', kind: 'Service', name: 'web' }] }),
        route('blog', [blog]),
      ],
      denied: [{ host: shop }],
      passed: [{ host: blog }],
    },
    'a list, and a TCP listener': {
      given: [gateway],
      pair: [route('shop', [shop], { allow }), gatewayWith(listener(), listener('ssh', { protocol: 'TCP', port: 22 }))],
      denied: [{ host: shop }],
      passed: [{ port: 22 }],
    },
    'a list, and a solver': { given: [gateway], pair: [route('shop', [shop], { allow }), solver], ...besideSolver },
    'a route without hosts, and a solver': {
      given: [gateway],
      pair: [route('all', undefined, { allow }), solver],
      denied: [...besideSolver.denied, { host: blog, path: CHALLENGE }],
      passed: besideSolver.passed,
    },
    "a list, and a solver's Ingress": {
      given: [istioGateway({ namespace })],
      pair: [service('shop', [shop], { allow }), ingress(shop, { path: CHALLENGE, pathType: 'Exact', labels: SOLVER })],
      ...besideSolver,
    },
    'a list, and an Ingress for its host': {
      given: [istioGateway({ namespace })],
      pair: [ingress(shop), service('shop', [shop], { allow })],
      refused: shop,
    },
    'a list, and a Gateway of the other API on its pods': {
      given: [ownApi, usersService],
      pair: [
        service('shop', [shop], { allow }),
        gatewayNamed('istio', { namespace, spec: { addresses: [{ type: 'Hostname', value: 'ingress' }] } }),
      ],
      refused: 'use one API for these pods',
    },
    "Knative's two VirtualServices": {
      given: [ownApi, istioGateway({ name: 'local', namespace, selector, servers: [server('HTTP', 8081)] })],
      pair: knativeRoutes(namespace, shop),
      denied: [{ host: shop }, { host: shop, port: 8081 }],
      passed: ['', '.svc', '.svc.cluster.local'].map((end) => ({ host: `web.${namespace}${end}`, port: 8081 })),
    },
  };
}

/** What Knative makes of a service with a request: a route for the mesh, and one for the Gateways `public` and `local`. */
export function knativeRoutes(namespace, host, revision = 'web-1') {
  const names = ['', '.svc', '.svc.cluster.local'].map((end) => `web.${namespace}${end}`);
  const rule = (prefix, gateway) => ({
    match: [{ authority: { prefix }, gateways: [gateway] }],
    route: [{ destination: { host: revision } }],
  });
  const [outward, inward] = [`${namespace}/public`, `${namespace}/local`];
  return Object.entries({
    'web-mesh': { hosts: names, gateways: ['mesh'], http: [rule(names[0], 'mesh')] },
    'web-ingress': {
      hosts: [host, ...names],
      gateways: [outward, inward],
      http: [rule(names[0], inward), rule(host, outward)],
    },
  }).map(([name, spec]) => virtualService({ name, namespace, allow: 'office', spec }));
}

/** Each pair's name with each order, for `test.each`. */
export const ISTIO_PAIRS = Object.keys(istioPairs('any')).flatMap((name) => [
  [name, 'in this order', false],
  [name, 'the other way round', true],
]);
