import { map, text } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

export const ConfigMap = defineKind({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  plural: 'configmaps',
  fields: { data: map(text), binaryData: map(text) },
});
export type ConfigMap = ObjectOf<typeof ConfigMap>;
