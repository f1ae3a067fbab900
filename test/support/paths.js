// Routes with `allow-paths`, for each kind whose proxy holds a list for each rule.
import { ALLOW, httpRoute } from './allowlist.js';
import { httpProxy, ingressRoute } from './vendors.js';

export const ALLOW_PATHS = 'kube-usher.io/allow-paths';

/** The annotations for a request by path, in which `/` stands for `allow`. */
export function askingByPath({ '/': allow, ...paths }) {
  const lines = Object.entries(paths).map(([path, request]) => `${path}: ${request}\n`);
  return { ...(allow !== undefined && { [ALLOW]: allow }), ...(lines.length > 0 && { [ALLOW_PATHS]: lines.join('') }) };
}

/** By kind: a route with these requests, and a rule for each prefix, in whole segments. */
export const ROUTES_BY_PATH = {
  HTTPRoute(
    asks,
    prefixes = Object.keys(asks),
    { host = 'shop.test', backend = { name: 'web', port: 80 }, ...metadata } = {},
  ) {
    const rules = prefixes.map((value) => ({
      matches: [{ path: { type: 'PathPrefix', value } }],
      backendRefs: [backend],
    }));
    return httpRoute({ ...metadata, annotations: askingByPath(asks), spec: { hostnames: [host], rules } });
  },
  IngressRoute(asks, prefixes = Object.keys(asks), { host = 'shop.test', namespace } = {}) {
    const routes = prefixes.map((path) =>
      path === '/' ? {} : { match: `Host(\`${host}\`) && (Path(\`${path}\`) || PathPrefix(\`${path}/\`))` },
    );
    return ingressRoute({ name: 'web', host, namespace, annotations: askingByPath(asks), routes });
  },
  HTTPProxy(asks, prefixes = Object.keys(asks), options = {}) {
    const conditions = prefixes.flatMap((path) =>
      path === '/' ? { prefix: '/' } : [{ exact: path }, { prefix: `${path}/` }],
    );
    const routes = conditions.map((condition) => ({ conditions: [condition] }));
    return httpProxy({ name: 'web', ...options, annotations: askingByPath(asks), routes });
  },
};
