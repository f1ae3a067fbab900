// Stand-ins for the CRDs of the Gateway API, with its defaults.
import { ANYTHING, standIn } from './stand-in.ts';

const object = (properties: object): object => ({ ...ANYTHING, properties });
const listOf = (items: object, rest?: object): object => ({ type: 'array', items, ...rest });
const defaulted = (value: string | number): object => ({
  type: typeof value === 'number' ? 'integer' : 'string',
  default: value,
});

// Controllers count on the Gateway API's defaults, and Usher must stay quiet in spite of them.
const GATEWAY_API = 'gateway.networking.k8s.io';
const ROOT_PATH = { type: 'PathPrefix', value: '/' };
const gatewaySpec = object({
  listeners: listOf(
    object({
      tls: object({
        mode: defaulted('Terminate'),
        certificateRefs: listOf(object({ group: defaulted(''), kind: defaulted('Secret') })),
      }),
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

/** Traefik starts its provider only when every kind that it watches is served. */
export const GATEWAY_API_STAND_INS = [
  standIn(GATEWAY_API, 'GatewayClass', ['v1', 'v1beta1'], { scope: 'Cluster' }),
  standIn(GATEWAY_API, 'Gateway', ['v1', 'v1beta1'], { spec: gatewaySpec }),
  standIn(GATEWAY_API, 'HTTPRoute', ['v1', 'v1beta1'], { spec: httpRouteSpec }),
  standIn(GATEWAY_API, 'ReferenceGrant', ['v1beta1', 'v1'], { status: false }),
  ...['GRPCRoute', 'TLSRoute', 'BackendTLSPolicy', 'ListenerSet'].map((kind) => standIn(GATEWAY_API, kind, ['v1'])),
];
