import { defineKind, type ObjectOf } from '../core/kind.ts';
import { GATEWAY_API_GROUP, gatewayRouteFields } from './common.ts';

export const HTTPRoute = defineKind({
  apiVersion: `${GATEWAY_API_GROUP}/v1`,
  kind: 'HTTPRoute',
  plural: 'httproutes',
  optional: true,
  fields: gatewayRouteFields,
  filledFields: ['spec.rules'],
});
export type HTTPRoute = ObjectOf<typeof HTTPRoute>;
