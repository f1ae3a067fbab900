import { list, object, text } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

const common = {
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
} as const;

/** The settings that the AWS Load Balancer Controller applies to every Ingress of a class. */
export const IngressClassParams = defineKind({ ...common, apiVersion: 'elbv2.k8s.aws/v1beta1' });
export type IngressClassParams = ObjectOf<typeof IngressClassParams>;

/** The same for the controller that is built into EKS Auto Mode. A cluster can have both. */
export const AutoModeClassParams = defineKind({
  ...common,
  apiVersion: 'eks.amazonaws.com/v1',
  resourceName: 'ingressclassparams.eks.amazonaws.com',
});
