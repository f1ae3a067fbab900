import { defineKind, type ObjectOf } from '../core/kind.ts';
import { GATEWAY_API_GROUP, gatewayRouteFields } from './common.ts';

export const GRPCRoute = defineKind({
  apiVersion: `${GATEWAY_API_GROUP}/v1`,
  kind: 'GRPCRoute',
  plural: 'grpcroutes',
  optional: true,
  fields: gatewayRouteFields,
  filledFields: ['spec.rules'],
});
export type GRPCRoute = ObjectOf<typeof GRPCRoute>;
