// Traefik takes its list from a Middleware, to which an Ingress or a route refers before any other.
import { IngressRoute, IngressRouteTCP, IngressRouteUDP, Middleware, MiddlewareTCP } from '../../../../kinds/index.ts';
import type { Vendor } from '../../vendor/output.ts';
import { unprotectable, USE_A_LOAD_BALANCER } from '../../vendor/unprotectable.ts';
import { gateway } from './gateway-route.ts';
import { ingressRoute } from './ingress-route.ts';
import { dialect } from './ingress.ts';
import { usersMiddleware } from './middleware.ts';

export const traefik: Vendor = {
  dialects: [dialect],
  gateway,
  targets: [
    ingressRoute(IngressRoute, Middleware),
    ingressRoute(IngressRouteTCP, MiddlewareTCP),
    unprotectable(IngressRouteUDP, USE_A_LOAD_BALANCER),
    usersMiddleware(Middleware),
    usersMiddleware(MiddlewareTCP),
  ],
};
