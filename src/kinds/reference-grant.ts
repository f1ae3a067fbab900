import { list, object, text } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';
import { GATEWAY_API_GROUP } from './common.ts';

/** Every release of the Gateway API serves v1beta1, while v1 needs 1.5. */
export const ReferenceGrant = defineKind({
  apiVersion: `${GATEWAY_API_GROUP}/v1beta1`,
  kind: 'ReferenceGrant',
  plural: 'referencegrants',
  optional: true,
  fields: {
    spec: object({
      from: list(object({ group: text, kind: text, namespace: text })),
      to: list(object({ group: text, kind: text, name: text })),
    }),
  },
});
export type ReferenceGrant = ObjectOf<typeof ReferenceGrant>;
