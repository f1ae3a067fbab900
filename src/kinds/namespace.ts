import { defineKind, type ObjectOf } from '../core/kind.ts';

export const Namespace = defineKind({
  apiVersion: 'v1',
  kind: 'Namespace',
  plural: 'namespaces',
  clusterScoped: true,
  fields: {},
});
export type Namespace = ObjectOf<typeof Namespace>;
