import { Mapping } from '../../../kinds/index.ts';
import type { Vendor } from '../vendor/output.ts';
import { unprotectable } from '../vendor/unprotectable.ts';

export const emissary: Vendor = {
  targets: [unprotectable(Mapping, "put the request on Emissary's LoadBalancer Service")],
};
