import type { View } from '../../../core/view.ts';
import { AutoModeClassParams, IngressClassParams, type IngressClass } from '../../../kinds/index.ts';
import { isStrictList } from '../addresses/list-reader.ts';
import { annotationObstacle } from '../vendor/annotation.ts';
import { annotationDialect } from '../vendor/dialect.ts';
import { strictList } from '../vendor/list-in-force.ts';
import type { Obstacle, Vendor } from '../vendor/output.ts';

const PREFIX = 'alb.ingress.kubernetes.io';
const SHARED = 'shares one list among all Ingresses of the group';

const AUTO_MODE = 'eks.amazonaws.com/alb';

/** The AWS Load Balancer Controller, and its build in EKS Auto Mode. The list is a security group, which governs a whole load balancer. */
const dialect = annotationDialect({
  name: 'alb',
  controller: /^(ingress\.k8s\.aws|eks\.amazonaws\.com)\/alb$/,
  wellKnownClass: 'alb',
  output: `${PREFIX}/inbound-cidrs`,
  // A bare address is an error, and the load balancer keeps its old rules.
  parse: (text) => (isStrictList(text, true) ? strictList(text) : undefined),
  sharing: (ingress, { view }, ingressClass) => [
    annotationObstacle(ingress, `${PREFIX}/group.name`, SHARED),
    parameter(view, ingressClass, 'group', SHARED),
  ],
  bypasses: (ingress, { view }, ingressClass) => [
    annotationObstacle(ingress, `${PREFIX}/security-groups`, 'switches the list off'),
    annotationObstacle(ingress, `${PREFIX}/security-group-prefix-lists`, 'admits more than the list'),
    parameter(view, ingressClass, 'inboundCIDRs', 'replaces the list'),
    // Releases differ in how they spell this field.
    parameter(view, ingressClass, 'prefixListsIDs', 'admits more than the list'),
    parameter(view, ingressClass, 'PrefixListsIDs', 'admits more than the list'),
  ],
});

export const alb: Vendor = { dialects: [dialect], reads: [IngressClassParams, AutoModeClassParams] };

type Field = keyof NonNullable<IngressClassParams['spec']>;

function parameter(
  view: View,
  ingressClass: IngressClass | undefined,
  field: Field,
  effect: string,
): Obstacle | undefined {
  const reference = ingressClass?.spec?.parameters;
  if (reference?.kind !== 'IngressClassParams') return undefined;
  const kind = ingressClass?.spec?.controller === AUTO_MODE ? AutoModeClassParams : IngressClassParams;
  const value = view.get(kind, '', reference.name)?.spec?.[field];
  if (Object.keys(value ?? {}).length === 0) return undefined;
  return { message: `spec.${field} of IngressClassParams ${reference.name} ${effect}; use a class without it` };
}
