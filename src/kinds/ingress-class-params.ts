import { list, object, text } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

/** The settings that the AWS Load Balancer Controller applies to every Ingress of a class. */
export const IngressClassParams = defineKind({
  apiVersion: 'elbv2.k8s.aws/v1beta1',
  kind: 'IngressClassParams',
  plural: 'ingressclassparams',
  clusterScoped: true,
  optional: true,
  fields: {
    spec: object({
      group: object({ name: text }),
      inboundCIDRs: list(text),
      // Releases differ in how they spell this field.
      prefixListsIDs: list(text),
      PrefixListsIDs: list(text),
    }),
  },
});
export type IngressClassParams = ObjectOf<typeof IngressClassParams>;
