import { object, readOnlyList, text } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

const specSchema = object({
  properties: object({ mergeType: object({}) }),
  'x-kubernetes-validations': readOnlyList(object({ rule: text })),
});
const schema = object({ openAPIV3Schema: object({ properties: object({ spec: specSchema }) }) });

/** Usher reads only Envoy Gateway's, to learn whether a SecurityPolicy can have `mergeType`, and works on a ListenerSet. */
export const CustomResourceDefinition = defineKind({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  plural: 'customresourcedefinitions',
  clusterScoped: true,
  fields: { spec: object({ versions: readOnlyList(object({ name: text, schema })) }) },
});
export type CustomResourceDefinition = ObjectOf<typeof CustomResourceDefinition>;
