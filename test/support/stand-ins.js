// CRDs with other projects' names and versions, which accept any content. Traefik starts a provider only when every
// kind that it watches is served, so those are all here.

import { GATEWAY_API_STAND_INS } from '../../src/demo/sandbox/gateway-api-stand-ins.ts';
import { ANYTHING, ISTIO_STAND_INS, standIn as crd, TRAEFIK_STAND_INS } from '../../src/demo/sandbox/stand-in.ts';

const object = (properties) => ({ ...ANYTHING, properties });

export const STAND_INS = {
  traefik: TRAEFIK_STAND_INS,
  'gateway-api': GATEWAY_API_STAND_INS,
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
