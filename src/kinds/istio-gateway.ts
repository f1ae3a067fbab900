import { boolean, integer, list, map, object, readOnlyList, text, type ValueOf } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

const server = object({
  port: object({ number: integer, protocol: text }),
  bind: text,
  hosts: list(text),
  tls: object({ mode: text, httpsRedirect: boolean }),
});
export type IstioServer = ValueOf<typeof server>;

export const IstioGateway = defineKind({
  apiVersion: 'networking.istio.io/v1beta1',
  otherVersions: ['v1', 'v1alpha3'],
  kind: 'Gateway',
  plural: 'gateways',
  resourceName: 'gateways.networking.istio.io',
  optional: true,
  fields: { spec: object({ selector: map(text), servers: readOnlyList(server) }) },
});
export type IstioGateway = ObjectOf<typeof IstioGateway>;
