// The annotation that dmz-controller wrote.
import { DMZ_OUTPUT } from '../request/dmz-keys.ts';
import { annotationDialect } from '../vendor/dialect.ts';
import type { Vendor } from '../vendor/output.ts';

/** No IngressClass implies this dialect, since few controllers still read its annotation. */
export const legacy: Vendor = { dialects: [annotationDialect({ name: 'legacy', output: DMZ_OUTPUT })] };
