import type { GRPCRoute } from './grpc-route.ts';
import type { HTTPRoute } from './http-route.ts';

/** The routes of the Gateway API that can take a list. Both have the same fields, as far as Usher reads them. */
export type GatewayRoute = HTTPRoute | GRPCRoute;
