// One line for each kind. A kind takes effect where a feature declares it.
export * from './address-feed.ts';
export * from './apisix-route.ts';
export * from './app-config.ts';
export * from './config-map.ts';
export * from './endpoint-slice.ts';
export * from './endpoints.ts';
export * from './game-server.ts';
export * from './gateway-class.ts';
export * from './gateway.ts';
export * from './grpc-route.ts';
export * from './http-proxy.ts';
export * from './http-route.ts';
export * from './ingress-class-params.ts';
export * from './ingress-class.ts';
export * from './ingress-route-tcp.ts';
export * from './ingress-route-udp.ts';
export * from './ingress-route.ts';
export * from './ingress.ts';
export * from './istio-gateway.ts';
export * from './mapping.ts';
export * from './middleware.ts';
export * from './namespace.ts';
export * from './network-policy.ts';
export * from './openshift-route.ts';
export * from './pod.ts';
export * from './service.ts';
export * from './tcp-route.ts';
export * from './tls-route.ts';
export * from './transport-server.ts';
export * from './udp-route.ts';
export * from './virtual-server.ts';
export * from './virtual-service.ts';

// Fields that several kinds share.
export * from './common.ts';
export type * from './gateway-route.ts';
