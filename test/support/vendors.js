// The manifests of the vendors' own kinds, complete enough for their real CRDs.
import { ALLOW } from './allowlist.js';

export const ROUTER_KEYS = ['haproxy.router.openshift.io/ip_allowlist', 'haproxy.router.openshift.io/ip_whitelist'];

/** The entry of `extraFields` for Calico's address sets. */
export const NETWORK_SETS = {
  group: 'projectcalico.org',
  version: 'v3',
  kind: 'GlobalNetworkSet',
  plural: 'globalnetworksets',
  path: '/spec/nets',
};

/** `allow` is the object's request. The other options that are not named are its metadata. */
function manifest(apiVersion, kind, { allow, annotations, ...metadata } = {}, fields) {
  const all = allow === undefined ? annotations : { [ALLOW]: allow, ...annotations };
  return { apiVersion, kind, metadata: { name: 'web', namespace: 'shop', ...metadata, annotations: all }, ...fields };
}

export function ingressRoute({ host = 'shop.test', routes = [{}], spec, ...metadata } = {}) {
  const rule = ({ path = '/', ...rest }) => ({
    kind: 'Rule',
    match: `Host(\`${host}\`) && PathPrefix(\`${path}\`)`,
    services: [{ name: 'web', port: 'http' }],
    ...rest,
  });
  return manifest('traefik.io/v1alpha1', 'IngressRoute', metadata, { spec: { routes: routes.map(rule), ...spec } });
}

export function ingressRouteTcp({ host = '*', routes = [{}], spec, ...metadata } = {}) {
  const rule = (rest) => ({ match: `HostSNI(\`${host}\`)`, services: [{ name: 'web', port: 'http' }], ...rest });
  return manifest('traefik.io/v1alpha1', 'IngressRouteTCP', metadata, { spec: { routes: routes.map(rule), ...spec } });
}

export function middleware({ kind = 'Middleware', spec = {}, ...metadata } = {}) {
  return manifest('traefik.io/v1alpha1', kind, metadata, { spec });
}

export const ipPolicy = (...cidrs) => cidrs.map((cidr) => ({ cidr, source: 'Remote' }));

/** A root, unless `virtualhost` is false. `includes` are manifests. */
export function httpProxy({ virtualhost = {}, routes = [{}], includes, spec, ...metadata } = {}) {
  return manifest('projectcontour.io/v1', 'HTTPProxy', metadata, {
    spec: {
      virtualhost: virtualhost ? { fqdn: 'shop.test', ...virtualhost } : undefined,
      routes: routes.map((route) => ({ services: [{ name: 'web', port: 80 }], ...route })),
      includes: includes?.map(({ metadata: { name, namespace } }) => ({ name, namespace })),
      ...spec,
    },
  });
}

export function openShiftRoute({ spec, ...metadata } = {}) {
  const defaults = { host: 'shop.test', to: { kind: 'Service', name: 'web', weight: 100 }, wildcardPolicy: 'None' };
  return manifest('route.openshift.io/v1', 'Route', metadata, { spec: { ...defaults, ...spec } });
}

/** The Route that OpenShift generates from an Ingress. */
export function routeFrom({ apiVersion, kind, metadata: { name, namespace, uid, annotations } }, overrides) {
  const ownerReferences = [{ apiVersion, kind, name, uid, controller: true }];
  return openShiftRoute({
    name: `${name}-x7k2p`,
    namespace,
    ownerReferences,
    annotations: { ...annotations, ...overrides },
  });
}

export function networkPolicy({ spec, ...metadata } = {}) {
  const defaults = { podSelector: {}, policyTypes: ['Ingress'] };
  return manifest('networking.k8s.io/v1', 'NetworkPolicy', metadata, { spec: { ...defaults, ...spec } });
}

export function kongPlugin({ fields, ...metadata } = {}) {
  return manifest('configuration.konghq.com/v1', 'KongPlugin', metadata, { plugin: 'ip-restriction', ...fields });
}

/** A KongConsumer, or a KongConsumerGroup, that names these plugins. */
export function kongConsumer(plugins, { kind = 'KongConsumer', ...metadata } = {}) {
  const version = kind === 'KongConsumer' ? 'v1' : 'v1beta1';
  return manifest(`configuration.konghq.com/${version}`, kind, {
    ...metadata,
    annotations: { 'konghq.com/plugins': plugins },
  });
}

export function f5Policy({ spec = {}, ...metadata } = {}) {
  return manifest('k8s.nginx.org/v1', 'Policy', metadata, { spec });
}

export function virtualServer({ spec, ...metadata } = {}) {
  return manifest('k8s.nginx.org/v1', 'VirtualServer', metadata, { spec: { host: 'shop.test', ...spec } });
}

export function networkSet({ spec, ...metadata } = {}) {
  return manifest('projectcalico.org/v3', 'GlobalNetworkSet', { ...metadata, namespace: undefined }, { spec });
}
