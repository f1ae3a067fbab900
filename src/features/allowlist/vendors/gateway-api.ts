// The kinds of the Gateway API that no implementation takes a list for. Those that some do are in `targets/`.
import { isMeshParent } from '../../../exposure/gateway-parents.ts';
import { Gateway, TCPRoute, TLSRoute, UDPRoute, type ParentRef } from '../../../kinds/index.ts';
import type { Vendor } from '../vendor/output.ts';
import { unprotectable, USE_A_LOAD_BALANCER } from '../vendor/unprotectable.ts';

/** Whether the route attaches only to Services, as a mesh's routes do, and so lets nothing into the cluster. */
export function servesOnlyMesh({ spec }: { spec?: { parentRefs?: readonly ParentRef[] } }): boolean {
  const parents = spec?.parentRefs ?? [];
  return parents.length > 0 && parents.every(isMeshParent);
}

export const gatewayApi: Vendor = {
  targets: [
    unprotectable(Gateway, 'put the request on its routes, or on its LoadBalancer Service'),

    unprotectable(TCPRoute, USE_A_LOAD_BALANCER, servesOnlyMesh),
    unprotectable(TLSRoute, USE_A_LOAD_BALANCER, servesOnlyMesh),
    unprotectable(UDPRoute, USE_A_LOAD_BALANCER, servesOnlyMesh),
  ],
};
