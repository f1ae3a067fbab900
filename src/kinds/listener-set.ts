import { object, readOnlyList } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';
import { GATEWAY_API_GROUP, listener, parentRef } from './common.ts';

export const ListenerSet = defineKind({
  apiVersion: `${GATEWAY_API_GROUP}/v1`,
  kind: 'ListenerSet',
  plural: 'listenersets',
  optional: true,
  fields: { spec: object({ parentRef, listeners: readOnlyList(listener) }) },
});
export type ListenerSet = ObjectOf<typeof ListenerSet>;
