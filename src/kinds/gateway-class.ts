import { object, text } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';
import { GATEWAY_API_GROUP } from './common.ts';

export const GatewayClass = defineKind({
  apiVersion: `${GATEWAY_API_GROUP}/v1`,
  kind: 'GatewayClass',
  plural: 'gatewayclasses',
  clusterScoped: true,
  optional: true,
  fields: { spec: object({ controllerName: text }) },
});
export type GatewayClass = ObjectOf<typeof GatewayClass>;
