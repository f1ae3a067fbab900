import { annotation } from '../../../core/metadata.ts';
import { quote, warning, type Problem } from '../../../core/problem.ts';
import type { View } from '../../../core/view.ts';
import { AutoModeClassParams, IngressClassParams, type Ingress, type IngressClass } from '../../../kinds/index.ts';
import type { AddressList } from '../addresses/address-list.ts';
import { isStrictList } from '../addresses/list-reader.ts';
import { followsDmzRules } from '../request/request.ts';
import { annotationObstacle } from '../vendor/annotation.ts';
import { annotationDialect } from '../vendor/dialect.ts';
import { strictList } from '../vendor/list-in-force.ts';
import type { AllowlistContext, Dialect, Obstacle, Vendor } from '../vendor/output.ts';

const PREFIX = 'alb.ingress.kubernetes.io';
const SHARED = 'shares one list among all Ingresses of the group';

/** The inbound rules of one security group, for each address family. */
const DEFAULT_QUOTA = 60;

const AUTO_MODE = 'eks.amazonaws.com/alb';

/** The AWS Load Balancer Controller, and its build in EKS Auto Mode. The list is a security group, which governs a whole load balancer. */
const plain = annotationDialect({
  name: 'alb',
  controller: /^(ingress\.k8s\.aws|eks\.amazonaws\.com)\/alb$/,
  wellKnownClass: 'alb',
  output: `${PREFIX}/inbound-cidrs`,
  // A bare address is an error, and the load balancer keeps its old rules.
  parse: (text) => (isStrictList(text, true) ? strictList(text) : undefined),
  adapt: inFewestRanges,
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

const dialect: Dialect = {
  ...plain,
  enforcementOf(ingress, context, ingressClass) {
    const enforcement = plain.enforcementOf(ingress, context, ingressClass);
    return { ...enforcement, warnings: [...(enforcement.warnings ?? []), ...quotaWarnings(ingress, context)] };
  },
};

export const alb: Vendor = { dialects: [dialect], reads: [IngressClassParams, AutoModeClassParams] };

/** Each range costs a rule. Manual entries are told from managed ones by their text, so a list that may have some stays as it is. */
function inFewestRanges(list: AddressList, ingress: Ingress): AddressList {
  const { merged } = list;
  return merged.size < list.size && !followsDmzRules(ingress) ? merged : list;
}

/** The controller writes one rule for each range and port. Usher cannot see whether the quota has been raised. */
function quotaWarnings(ingress: Ingress, context: AllowlistContext): Problem[] {
  const { request, resolution } = context.governing(ingress);
  const asked = resolution();
  if (!request || !asked) return [];
  const list = inFewestRanges(asked.list, ingress);
  const isDualStack = annotation(ingress, `${PREFIX}/ip-address-type`)?.startsWith('dualstack');
  const ranges = Math.max(list.ofFamily('IPv4').size, isDualStack ? list.ofFamily('IPv6').size : 0);
  const ports = new Set(annotation(ingress, `${PREFIX}/listen-ports`)?.match(/\d+/g)).size || 1;
  if (ranges * ports <= DEFAULT_QUOTA) return [];
  const message = `${request.key}: ${quote(request.text)} takes ${ranges * ports} rules of a security group, and past the default quota of ${DEFAULT_QUOTA} AWS does not apply the list; name fewer ranges, or raise the quota`;
  return [warning('CheckAllowedClients', message)];
}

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
