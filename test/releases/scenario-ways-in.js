// The part of the scenario for the vendors' own kinds, limits, feeds and lists that were written by hand.
import { ALLOW, asking, NGINX, PRIVATE, TRAEFIK, loadBalancer } from '../support/allowlist.js';
import { addressFeed } from '../support/feeds.js';
import * as gateways from '../support/gateways.js';
import { ingress } from '../support/objects.js';
import { routed } from '../support/routing.js';
import * as vendors from '../support/vendors.js';
import { within } from './within.js';

const { ENVOY, ISTIO, LOGIN, gatewayClass, gatewayNamed, istioGateway, listenerSet, targeting } = gateways;

export const [envoy, istio] = ['envoy', 'istio'].map((name) => gatewayNamed(name));
const traefik = gatewayNamed('traefik');

/** A route whose host is its own. */
export const routeOn = (parent, name, rest) =>
  gateways.routeOn(parent, { name, spec: { hostnames: [`${name}.example.com`] }, ...rest });

const virtualService = (name, rest) =>
  gateways.virtualService({ name, spec: { hosts: [`${name}.example.com`] }, ...rest });

const edge = () => [
  gatewayClass('envoy', ENVOY),
  gatewayClass('istio', ISTIO),
  ...within('istio-system', {}, []),
  ...within('edge', {}, [envoy, istio, traefik, istioGateway()]),
];

function waysIn() {
  const allow = 'office, office6';
  const listeners = listenerSet(envoy, { namespace: 'ways-in' });
  const included = vendors.httpProxy({ name: 'included', namespace: 'ways-in', virtualhost: false });
  const generated = (route, gateway) =>
    routed({ route, gateway, host: `generated-${route}.example.com`, allow }, { name: `generated-${route}` });
  return within('ways-in', {}, [
    listeners,
    routeOn(listeners, 'envoy-listeners', { allow }),
    routeOn(envoy, 'envoy-http', { allow }),
    routeOn(istio, 'istio-http', { allow }),
    routeOn(envoy, 'envoy-grpc', { kind: 'GRPCRoute', allow }),
    routeOn(istio, 'istio-grpc', { kind: 'GRPCRoute', allow }),
    routeOn(traefik, 'traefik-grpc', {
      kind: 'GRPCRoute',
      allow,
      spec: { hostnames: ['traefik-grpc.example.com'], rules: [{ backendRefs: [{ name: 'web', port: 80 }] }] },
    }),
    virtualService('istio-virtual', { allow }),
    generated('istio', 'edge/public'),
    generated('httproute', 'edge/envoy'),
    vendors.ingressRoute({ host: 'route.test', routes: [{}, { path: '/admin' }], allow }),
    vendors.ingressRouteTcp({ host: 'tcp.test', spec: { tls: { passthrough: true } }, allow }),
    included,
    vendors.httpProxy({ virtualhost: { fqdn: 'proxy.test' }, includes: [included], allow }),
    vendors.openShiftRoute({ spec: { host: 'openshift.test' }, allow }),
  ]);
}

function inPlace() {
  const allow = 'office';
  const login = routeOn(envoy, 'login');
  const deny = { selector: { matchLabels: { app: 'web' } }, action: 'DENY', rules: [{}] };
  return within('in-place', {}, [
    login,
    gateways.securityPolicy({ ...targeting(login), ...LOGIN }, { allow }),
    gateways.authorizationPolicy(deny, { allow }),
    vendors.middleware({ allow }),
    vendors.middleware({ kind: 'MiddlewareTCP', allow }),
    vendors.networkPolicy({ allow }),
    vendors.kongPlugin({ allow }),
    vendors.f5Policy({ allow }),
  ]);
}

const limited = () =>
  within(
    'limited',
    { labels: PRIVATE, annotations: { [ALLOW]: 'office', 'kube-usher.io/allow-at-most': 'office, vpn' } },
    [
      asking('vpn, 192.0.2.44', { name: 'cut' }),
      routeOn(envoy, 'limited-envoy'),
      virtualService('limited-istio'),
      vendors.ingressRoute({ host: 'limited.test' }),
    ],
  );

/** The list that users wrote by hand, and the one that they then ask for. */
const BY_HAND = '192.0.2.60/32';
export const ASKED = '192.0.2.61/32';

/** Objects with a hand-written list, which the scenario goes on to give a request. */
export const handWritten = (namespace) =>
  within(namespace, {}, [
    vendors.middleware({ name: 'staff', spec: { ipAllowList: { sourceRange: [BY_HAND, ASKED] } } }),
    ingress({ name: 'nginx', namespace, annotations: { [NGINX]: BY_HAND } }),
    ingress({
      name: 'traefik',
      namespace,
      className: 'traefik',
      annotations: { [TRAEFIK]: `${namespace}-staff@kubernetescrd` },
    }),
    loadBalancer({ name: 'balancer', spec: { loadBalancerSourceRanges: [BY_HAND] } }),
  ]);

/** By feed: what the vendor publishes. The vendor of `failing` stops after the first fetch. */
export const PUBLISHED = { hooks: '{"hooks": ["192.0.2.200/30"]}', failing: '192.0.2.208/30' };

export const feeds = (server) => [
  addressFeed('hooks', { url: server.serve('hooks', PUBLISHED.hooks), select: ['$.hooks[*]'] }),
  addressFeed('failing', { url: server.serve('failing', PUBLISHED.failing), interval: '5s' }),
];

export const unavailable = (_, response) => response.writeHead(503).end();

const fed = () => within('fed', {}, [asking('hooks, failing', { name: 'hooks' })]);

export const waysInScenario = () => [...edge(), ...waysIn(), ...inPlace(), ...limited(), ...fed()];
