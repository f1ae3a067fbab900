// CRDs with other projects' names and versions, which accept any content. Traefik starts a provider only when every
// kind that it watches is served, so those are all here.

import { ANYTHING, ISTIO_STAND_INS, standIn as crd, TRAEFIK_STAND_INS } from '../../src/sandbox/stand-in.ts';

const object = (properties) => ({ ...ANYTHING, properties });
const listOf = (items, rest) => ({ type: 'array', items, ...rest });
const defaulted = (value) => ({ type: typeof value === 'number' ? 'integer' : 'string', default: value });

// Controllers count on the Gateway API's defaults, and Usher must stay quiet in spite of them.
const GATEWAY_API = 'gateway.networking.k8s.io';
const ROOT_PATH = { type: 'PathPrefix', value: '/' };
const gatewaySpec = object({
  listeners: listOf(
    object({
      allowedRoutes: {
        ...object({ namespaces: { ...object({ from: defaulted('Same') }), default: {} } }),
        default: {},
      },
    }),
  ),
});
const httpRouteSpec = object({
  parentRefs: listOf(object({ group: defaulted(GATEWAY_API), kind: defaulted('Gateway') })),
  rules: listOf(
    object({
      backendRefs: listOf(object({ group: defaulted(''), kind: defaulted('Service'), weight: defaulted(1) })),
      matches: listOf(
        object({ path: { ...object({ type: defaulted('PathPrefix'), value: defaulted('/') }), default: ROOT_PATH } }),
        { default: [{ path: ROOT_PATH }] },
      ),
    }),
    { default: [{ matches: [{ path: ROOT_PATH }] }] },
  ),
});

export const STAND_INS = {
  traefik: TRAEFIK_STAND_INS,
  'gateway-api': [
    crd(GATEWAY_API, 'GatewayClass', ['v1', 'v1beta1'], { scope: 'Cluster' }),
    crd(GATEWAY_API, 'Gateway', ['v1', 'v1beta1'], { spec: gatewaySpec }),
    crd(GATEWAY_API, 'HTTPRoute', ['v1', 'v1beta1'], { spec: httpRouteSpec }),
    crd(GATEWAY_API, 'ReferenceGrant', ['v1beta1', 'v1'], { status: false }),
    ...['GRPCRoute', 'TLSRoute', 'BackendTLSPolicy', 'ListenerSet'].map((kind) => crd(GATEWAY_API, kind, ['v1'])),
  ],
  istio: [
    ...ISTIO_STAND_INS,
    crd('networking.istio.io', 'Gateway', ['v1', 'v1beta1', 'v1alpha3']),
    crd('security.istio.io', 'AuthorizationPolicy', ['v1', 'v1beta1']),
  ],
  // `mergeType` came in 1.8, and an older CRD drops it.
  'envoy-gateway': [
    crd('gateway.envoyproxy.io', 'SecurityPolicy', ['v1alpha1'], { spec: object({ mergeType: { type: 'string' } }) }),
  ],
  contour: [crd('projectcontour.io', 'HTTPProxy', ['v1'])],
  openshift: [crd('route.openshift.io', 'Route', ['v1'])],
  kong: [crd('configuration.konghq.com', 'KongPlugin', ['v1'])],
  f5: [crd('k8s.nginx.org', 'Policy', ['v1'])],
  calico: [crd('projectcalico.org', 'GlobalNetworkSet', ['v3'], { scope: 'Cluster', status: false })],
  agones: [crd('agones.dev', 'GameServer', ['v1'], { status: false })],
  emissary: [crd('getambassador.io', 'Mapping', ['v3alpha1'])],
  'cert-manager': ['Certificate', 'Issuer'].map((kind) => crd('cert-manager.io', kind, ['v1'])),
};
