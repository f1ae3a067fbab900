import { auditObjects } from '../../src/audit/report.ts';

/** The rows that an audit of these objects has, made in this process. */
export function auditRows(objects, context, ip, url) {
  return Array.from(auditObjects(objects, context, { ip, url }), ({ row }) => row);
}
