import { ISTIO_CONTROLLER_NAME } from '../../../../exposure/gateway-parents.ts';
import { IstioGateway } from '../../../../kinds/index.ts';
import type { Vendor } from '../../vendor/output.ts';
import { unprotectable } from '../../vendor/unprotectable.ts';
import { accessOf } from './access.ts';
import { usersAuthorizationPolicy } from './authorization-policy.ts';
import { checks } from './later-writes.ts';
import { enforcementOf, routeOutput } from './route.ts';
import { virtualServiceTarget } from './virtual-service.ts';

export const istio: Vendor = {
  clientAddressSetting: "gatewayTopology.numTrustedProxies in the gateway's proxy config",

  gateway: {
    controllerName: ISTIO_CONTROLLER_NAME,
    outputs: [routeOutput()],
    enforcementOf: (route, context) => enforcementOf(route, context),
    accessOf,
  },
  targets: [
    virtualServiceTarget,
    usersAuthorizationPolicy,
    unprotectable(IstioGateway, 'put the request on its VirtualServices, or on an AuthorizationPolicy for its pods'),
  ],
  checks,
};
