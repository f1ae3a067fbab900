import type { Vendor } from '../vendor/output.ts';
import { alb } from './alb.ts';
import { apisix } from './apisix.ts';
import { contour } from './contour/index.ts';
import { emissary } from './emissary.ts';
import { envoyGateway } from './envoy-gateway/index.ts';
import { f5 } from './f5.ts';
import { gatewayApi } from './gateway-api.ts';
import { haproxyIngress } from './haproxy-ingress.ts';
import { haproxytech } from './haproxytech.ts';
import { ingressNginx } from './ingress-nginx.ts';
import { istio } from './istio/index.ts';
import { kong } from './kong.ts';
import { legacy } from './legacy.ts';
import { loadBalancer } from './load-balancer.ts';
import { networkPolicy } from './network-policy.ts';
import { openShift } from './openshift.ts';
import { traefik } from './traefik/index.ts';

/** One line for each vendor. Its webhook rules, watches and RBAC all follow from this list. */
export const VENDORS: readonly Vendor[] = [
  ingressNginx,
  traefik,
  haproxytech,
  haproxyIngress,
  alb,
  apisix,
  legacy,
  loadBalancer,
  gatewayApi,
  envoyGateway,
  istio,
  contour,
  openShift,
  emissary,
  f5,
  kong,
  networkPolicy,
];
