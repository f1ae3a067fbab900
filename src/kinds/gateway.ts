import { integer, map, object, readOnlyList, required, text, type ValueOf } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';
import { GATEWAY_API_GROUP } from './common.ts';

const listener = object({
  name: required(text),
  hostname: text,
  port: integer,
  protocol: text,
  allowedRoutes: object({ namespaces: object({ from: text, selector: object({ matchLabels: map(text) }) }) }),
});
export type Listener = ValueOf<typeof listener>;

export const Gateway = defineKind({
  apiVersion: `${GATEWAY_API_GROUP}/v1`,
  kind: 'Gateway',
  plural: 'gateways',
  optional: true,
  fields: {
    spec: object({ gatewayClassName: text, listeners: readOnlyList(listener) }),
    status: object({ addresses: readOnlyList(object({ value: text })) }),
  },
});
export type Gateway = ObjectOf<typeof Gateway>;
