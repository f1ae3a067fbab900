import { IstioGateway, VirtualService } from '../../../kinds/index.ts';
import type { Vendor } from './output.ts';
import { unprotectable } from './unprotectable.ts';

function isMeshOnly({ spec }: VirtualService): boolean {
  return (spec?.gateways ?? []).every((gateway) => gateway === 'mesh');
}

export const istio: Vendor = {
  targets: [
    unprotectable(IstioGateway, 'put the request on its LoadBalancer Service'),
    unprotectable(VirtualService, 'use an Ingress or an HTTPRoute', isMeshOnly),
  ],
};
