import { HTTPProxy } from '../../../kinds/index.ts';
import type { Vendor } from './output.ts';
import { unprotectable } from './unprotectable.ts';

export const contour: Vendor = { targets: [unprotectable(HTTPProxy, 'write its ipAllowPolicy by hand')] };
