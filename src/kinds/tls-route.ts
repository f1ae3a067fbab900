import { list, object } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';
import { GATEWAY_API_GROUP, parentRef } from './common.ts';

export const TLSRoute = defineKind({
  apiVersion: `${GATEWAY_API_GROUP}/v1`,
  otherVersions: ['v1alpha3', 'v1alpha2'],
  kind: 'TLSRoute',
  plural: 'tlsroutes',
  optional: true,
  fields: { spec: object({ parentRefs: list(parentRef) }) },
});
export type TLSRoute = ObjectOf<typeof TLSRoute>;
