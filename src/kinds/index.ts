// One line for each kind. A kind takes effect where a feature declares it.
export * from './address-feed.ts';
export * from './app-config.ts';
export * from './config-map.ts';
export * from './endpoint-slice.ts';
export * from './endpoints.ts';
export * from './game-server.ts';
export * from './gateway.ts';
export * from './gateway-class.ts';
export * from './http-route.ts';
export * from './ingress.ts';
export * from './ingress-class.ts';
export * from './ingress-class-params.ts';
export * from './middleware.ts';
export * from './namespace.ts';
export * from './network-policy.ts';
export * from './pod.ts';
export * from './service.ts';
export * from './virtual-service.ts';

// Fields that several kinds share.
export * from './common.ts';
