import { TransportServer, VirtualServer } from '../../../kinds/index.ts';
import type { Vendor } from './output.ts';
import { unprotectable, USE_A_LOAD_BALANCER } from './unprotectable.ts';

export const f5: Vendor = {
  targets: [
    unprotectable(VirtualServer, 'refer to an accessControl Policy'),
    unprotectable(TransportServer, USE_A_LOAD_BALANCER),
  ],
};
