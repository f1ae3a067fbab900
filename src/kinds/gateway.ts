import { object, readOnlyList, text } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';
import { fromNamespaces, GATEWAY_API_GROUP, listener } from './common.ts';

export const Gateway = defineKind({
  apiVersion: `${GATEWAY_API_GROUP}/v1`,
  kind: 'Gateway',
  plural: 'gateways',
  optional: true,
  fields: {
    spec: object({
      gatewayClassName: text,
      listeners: readOnlyList(listener),
      allowedListeners: object({ namespaces: fromNamespaces }),
      addresses: readOnlyList(object({ type: text })),
    }),
    status: object({ addresses: readOnlyList(object({ value: text })) }),
  },
});
export type Gateway = ObjectOf<typeof Gateway>;
