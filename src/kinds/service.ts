import {
  addresses,
  boolean,
  integer,
  integerOrText,
  list,
  map,
  object,
  readOnlyList,
  required,
  text,
  type ValueOf,
} from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

const port = object({
  name: text,
  protocol: text,
  appProtocol: text,
  port: required(integer),
  targetPort: integerOrText,
  nodePort: integer,
});
export type ServicePort = ValueOf<typeof port>;

const spec = object({
  type: text,
  allocateLoadBalancerNodePorts: boolean,
  selector: map(text),
  ports: list(port),
  clusterIP: text,
  clusterIPs: list(text),
  externalIPs: list(text),
  ipFamilies: list(text),
  ipFamilyPolicy: text,
  loadBalancerClass: text,
  loadBalancerSourceRanges: addresses,
});
export type ServiceSpec = ValueOf<typeof spec>;

const status = object({ loadBalancer: object({ ingress: readOnlyList(object({ ip: text, hostname: text })) }) });

export const Service = defineKind({
  apiVersion: 'v1',
  kind: 'Service',
  plural: 'services',
  fields: { spec, status },
  filledFields: ['spec.loadBalancerSourceRanges'],
});
export type Service = ObjectOf<typeof Service>;
