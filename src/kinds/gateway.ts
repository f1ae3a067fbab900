import { object, text } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';
import { GATEWAY_API_GROUP } from './common.ts';

export const Gateway = defineKind({
  apiVersion: `${GATEWAY_API_GROUP}/v1`,
  kind: 'Gateway',
  plural: 'gateways',
  optional: true,
  fields: { spec: object({ gatewayClassName: text }) },
});
export type Gateway = ObjectOf<typeof Gateway>;
