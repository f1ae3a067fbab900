import { wholeIfGenerated } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

export const NetworkPolicy = defineKind({
  apiVersion: 'networking.k8s.io/v1',
  kind: 'NetworkPolicy',
  plural: 'networkpolicies',
  fields: { spec: wholeIfGenerated({}) },
});
export type NetworkPolicy = ObjectOf<typeof NetworkPolicy>;
