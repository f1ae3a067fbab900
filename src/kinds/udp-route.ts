import { list, object } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';
import { GATEWAY_API_GROUP, parentRef } from './common.ts';

export const UDPRoute = defineKind({
  apiVersion: `${GATEWAY_API_GROUP}/v1`,
  otherVersions: ['v1alpha2'],
  kind: 'UDPRoute',
  plural: 'udproutes',
  optional: true,
  fields: { spec: object({ parentRefs: list(parentRef) }) },
});
export type UDPRoute = ObjectOf<typeof UDPRoute>;
