// Random manifests for all five features. What they ask for never depends on the order in which they were applied:
// no two routes share a host, and no route is invalid.
import { ENVOY, gatewayClass, gatewayNamed, routeOn, securityPolicy, targeting } from './gateways.js';
import { ISTIO, istioGateway, virtualService } from './gateways.js';
import { ingress, pod, providers, service } from './objects.js';
import { f5Policy, httpProxy, ingressRoute, ingressRouteTcp, kongPlugin } from './vendors.js';
import { middleware, networkPolicy, openShiftRoute } from './vendors.js';

export const NAMESPACES = ['north', 'south'];

/** A small seeded generator (Park and Miller's). */
export function seeded(seed) {
  let state = ((seed * 7919) % 2147483646) + 1;
  const below = (n) => (state = (state * 48271) % 2147483647) % n;
  const pick = (...options) => options[below(options.length)];
  return { below, pick, some: (...options) => options.filter(() => below(2) === 0) };
}

const ours = (entries) =>
  Object.fromEntries(
    Object.entries(entries)
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => [`kube-usher.io/${key}`, value]),
  );

const GATEWAYS = ['traefik', 'envoy', 'istio'].map((name) => gatewayNamed(name, { namespace: 'default' }));

/** What never changes during a run. */
export const FIXTURES = [
  {
    apiVersion: 'gateway.networking.k8s.io/v1',
    kind: 'GatewayClass',
    metadata: { name: 'traefik' },
    spec: { controllerName: 'traefik.io/gateway-controller' },
  },
  {
    apiVersion: 'gateway.networking.k8s.io/v1',
    kind: 'Gateway',
    metadata: { name: 'edge', namespace: 'default' },
    spec: { gatewayClassName: 'traefik', listeners: [{ name: 'web', port: 80, protocol: 'HTTP' }] },
  },
  gatewayClass('envoy', ENVOY),
  gatewayClass('istio', ISTIO),
  ...GATEWAYS,
  namespaceManifest('istio-system'),
  istioGateway({ namespace: 'default' }),
];

export function namespaceManifest(name, labels = {}, annotations = {}) {
  // Injection never changes, because turning it on leaves an app's NetworkPolicies as they are.
  const injection = name === 'south' ? { 'istio-injection': 'enabled' } : {};
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels: { ...labels, ...injection }, annotations } };
}

const includedProxy = (metadata) => httpProxy({ ...metadata, virtualhost: false });
const policyForNoRoute = (metadata) => securityPolicy(targeting({ kind: 'HTTPRoute', metadata }), metadata);

export function randomManifest({ below, pick, some }) {
  const namespace = pick(...NAMESPACES);
  const n = below(3);
  const list = () => some('198.51.100.0/24', '198.51.100.9', '203.0.113.7', '2001:db8::/48').join(', ');
  const allow = () => pick(undefined, undefined, 'office', 'office, vpn', 'vpn, 192.0.2.44', '0.0.0.0/0, ::/0');
  const route = (name) => {
    const kind = pick('emissary', 'ingress', 'httproute', 'istio', 'none');
    return {
      route: kind,
      host: `${name}.${namespace}.test`,
      gateway: kind === 'istio' ? 'default/public' : 'default/edge',
      'ingress-class': pick('nginx', 'traefik'),
      allow: allow(),
    };
  };
  const ports = () => [{ name: 'http', port: 80, targetPort: pick(8080, 'web') }];

  return pick(
    () => providers({ office: list(), ...pick({}, { vpn: list() }), ...pick({}, { _revoked: '198.51.100.9' }) }),
    () => providers(pick({}, { vpn: list() }), namespace),
    () => {
      const [privacy, request] = [pick(undefined, undefined, 'true'), pick(undefined, 'office')];
      return namespaceManifest(namespace, ours({ private: privacy ?? (request && 'false') }), ours({ allow: request }));
    },
    () =>
      ingress({
        name: `site-${n}`,
        namespace,
        className: pick('nginx', 'traefik', 'alb', 'apisix', 'openshift-default'),
        annotations: ours({ allow: allow() }),
      }),
    () =>
      pick(
        ingressRoute,
        ingressRouteTcp,
        httpProxy,
        includedProxy,
        openShiftRoute,
      )({ name: `own-${n}`, namespace, allow: allow() }),
    () => {
      const kind = pick('HTTPRoute', 'GRPCRoute');
      const name = `${kind.toLowerCase()}-${n}`;
      // The CRD's defaults are spelled out, since `usher render` adds none.
      const backendRefs = [{ group: '', kind: 'Service', name: 'web', port: 80, weight: 1 }];
      const matches = kind === 'HTTPRoute' ? [{ path: { type: 'PathPrefix', value: '/' } }] : undefined;
      const spec = { hostnames: [`${name}.${namespace}.test`], rules: [{ matches, backendRefs }] };
      return routeOn(pick(...GATEWAYS, GATEWAYS), { kind, name, namespace, allow: allow(), spec });
    },
    () => {
      const spec = { hosts: [`virtual-${n}.${namespace}.test`], gateways: ['default/public'] };
      return virtualService({ name: `virtual-${n}`, namespace, allow: allow(), spec });
    },
    // These always ask, because one that stops keeps the list that it had by then.
    () =>
      pick(
        middleware,
        networkPolicy,
        kongPlugin,
        f5Policy,
        policyForNoRoute,
      )({ name: `filled-${n}`, namespace, allow: allow() ?? 'vpn' }),
    () =>
      service({
        name: `balanced-${n}`,
        namespace,
        annotations: ours({ allow: allow() }),
        spec: { type: pick('LoadBalancer', 'ClusterIP') },
      }),
    () =>
      service({
        name: `routed-${n}`,
        namespace,
        annotations: ours({ ...route(`routed-${n}`), path: pick(undefined, '/api') }),
      }),
    () =>
      pod({
        name: `match-${n}`,
        namespace,
        labels: pick({ synth: 'm1' }, { synth: 'm2' }, {}),
        annotations: ours(route('{id}')),
      }),
    () => pod({ name: `exposed-${n}`, namespace, labels: ours({ expose: 'true' }), annotations: ours(route('{id}')) }),
    () => ({
      apiVersion: 'appconfigmgr.cft.dev/v1alpha1',
      kind: 'AppEnvConfigTemplateV2',
      metadata: {
        name: `app${n}`,
        namespace,
        annotations: ours({ allow: allow(), 'ingress-class': pick('nginx', 'traefik') }),
      },
      spec: {
        services: some('front', 'back').map((name) => ({
          name,
          deploymentApp: name,
          deploymentPort: pick(8080, 9090),
          servicePort: pick(80, 81),
          ...pick({}, { ingress: { host: `${name}.app${n}.${namespace}.test` } }),
          ...pick({}, { allowedClients: [{ name: pick('front', 'other/front') }] }),
        })),
      },
    }),
    () => service({ name: 'source', namespace, annotations: ours({ 'copy-to': pick(undefined, '*', 'south') }) }),
    () => ({
      apiVersion: 'discovery.k8s.io/v1',
      kind: 'EndpointSlice',
      metadata: { name: `source-${n}`, namespace, labels: { 'kubernetes.io/service-name': 'source' } },
      addressType: 'IPv4',
      ports: [{ name: 'web', port: pick(8000, 8001), protocol: 'TCP' }],
      endpoints: some(1, 2, 3).map((host) => ({
        addresses: [`192.0.2.${10 * n + host}`],
        conditions: { ready: pick(true, true, false) },
      })),
    }),
    () =>
      service({
        name: `copy-${n}`,
        namespace,
        annotations: {
          'endpoint-copier/enabled': pick('true', 'true', 'false'),
          'endpoint-copier/default-service-name': 'source',
          'endpoint-copier/default-service-namespace': pick(...NAMESPACES),
        },
        spec: { ports: ports() },
      }),
  )();
}
