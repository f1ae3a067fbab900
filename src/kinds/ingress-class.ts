import { object, required, text } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

export const IngressClass = defineKind({
  apiVersion: 'networking.k8s.io/v1',
  kind: 'IngressClass',
  plural: 'ingressclasses',
  clusterScoped: true,
  fields: { spec: object({ controller: text, parameters: object({ kind: required(text), name: required(text) }) }) },
});
export type IngressClass = ObjectOf<typeof IngressClass>;
