import { defineKind, type ObjectOf } from '../core/kind.ts';

export const IstioGateway = defineKind({
  apiVersion: 'networking.istio.io/v1beta1',
  kind: 'Gateway',
  plural: 'gateways',
  resourceName: 'gateways.networking.istio.io',
  optional: true,
  fields: {},
});
export type IstioGateway = ObjectOf<typeof IstioGateway>;
