import { anything, list } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

export const Endpoints = defineKind({
  apiVersion: 'v1',
  kind: 'Endpoints',
  plural: 'endpoints',
  fields: { subsets: list(anything) },
});
export type Endpoints = ObjectOf<typeof Endpoints>;
