import { anything, list, object, required, text, wholeIfGenerated } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

const peer = object({
  podSelector: anything,
  namespaceSelector: anything,
  ipBlock: object({ cidr: required(text), except: list(text) }),
});

export const NetworkPolicy = defineKind({
  apiVersion: 'networking.k8s.io/v1',
  kind: 'NetworkPolicy',
  plural: 'networkpolicies',
  fields: {
    spec: wholeIfGenerated({
      podSelector: anything,
      policyTypes: list(text),
      ingress: list(object({ from: list(peer), ports: anything })),
    }),
  },
});
export type NetworkPolicy = ObjectOf<typeof NetworkPolicy>;
