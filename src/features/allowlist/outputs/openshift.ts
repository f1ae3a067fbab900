import { OpenShiftRoute } from '../../../kinds/index.ts';
import type { Vendor } from './output.ts';
import { unprotectable } from './unprotectable.ts';

export const openShift: Vendor = { targets: [unprotectable(OpenShiftRoute, "write the router's annotation by hand")] };
