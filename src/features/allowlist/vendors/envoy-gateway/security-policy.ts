// Reads and writes the list in a SecurityPolicy.
import type { Kind } from '../../../../core/kind.ts';
import { describe } from '../../../../core/metadata.ts';
import { quote } from '../../../../core/problem.ts';
import type { View } from '../../../../core/view.ts';
import { parentsServedBy } from '../../../../exposure/gateway-parents.ts';
import {
  Gateway,
  GRPCRoute,
  HTTPRoute,
  ListenerSet,
  SecurityPolicy,
  TCPRoute,
  type GatewayRoute,
} from '../../../../kinds/index.ts';
import { AddressList } from '../../addresses/address-list.ts';
import { inPlace, otherFields } from '../../vendor/in-place.ts';
import { anyOf, strictList } from '../../vendor/list-in-force.ts';
import type { Obstacle, PolicyType } from '../../vendor/output.ts';
import {
  appliesTo,
  CONTROLLER_NAME,
  inheritedPolicies,
  listenerSetObstacles,
  scopesOf,
  targetRefsOf,
  TARGETS_BY_SCOPE,
} from './attachment.ts';

type Authorization = NonNullable<NonNullable<SecurityPolicy['spec']>['authorization']>;

function allowRulesOf(authorization: Authorization | undefined): NonNullable<Authorization['rules']> {
  return (authorization?.rules ?? []).filter(({ action }) => action === 'Allow');
}

export const securityPolicy: PolicyType<SecurityPolicy> = {
  kind: SecurityPolicy,
  attachesItself: true,
  unusedPart(policy, { view }) {
    const isServed = routesOf(policy, view).some((route) => parentsServedBy(CONTROLLER_NAME, route, view).length > 0);
    return isServed ? undefined : policy;
  },
  listOf({ spec }) {
    const lists = allowRulesOf(spec?.authorization).map(({ principal }) => principal?.clientCIDRs);
    if (!lists.every((list) => list !== undefined)) return undefined;
    return lists.length < 2 ? lists[0] : [...new Set(lists.flat())];
  },
  withList(policy, clientCIDRs) {
    const { authorization = { defaultAction: 'Deny' } } = policy.spec ?? {};
    const written = authorization.rules ?? [];
    const rules = (allowRulesOf(authorization).length > 0 ? written : [...written, { action: 'Allow' }]).map((rule) =>
      rule.action === 'Allow' ? { ...rule, principal: { ...rule.principal, clientCIDRs } } : rule,
    );
    return { ...policy, spec: { ...policy.spec, authorization: { ...authorization, rules } } };
  },
};

/** Who can get in where `policy` is the route's and `inherited` its Gateway's. Returns undefined if any address can. */
export function admittedBy(
  policy: SecurityPolicy | undefined,
  inherited: SecurityPolicy | undefined,
): AddressList | undefined {
  const applied = [policy, !policy || policy.spec?.mergeType ? inherited : undefined].filter(
    (each) => each !== undefined,
  );
  if (applied[0] && statusObstacles(applied[0], false).length > 0) return undefined;
  const [own, above] = applied.flatMap(({ spec }) => spec?.authorization ?? []);
  if (!own || own.defaultAction === 'Allow') return undefined;
  const rules = allowRulesOf(own.rules?.length ? own : above);
  if (rules.length === 0) return AddressList.EMPTY;
  return anyOf(rules.map(({ principal }) => strictList(principal?.clientCIDRs?.join(',') ?? '')));
}

/** What Envoy Gateway reports against the policy. `Overridden` is usual for a Gateway's, so it counts only on request. */
export function statusObstacles(policy: SecurityPolicy, mustNotBeOverridden: boolean): Obstacle[] {
  const found = (policy.status?.ancestors ?? [])
    .flatMap(({ conditions = [] }) => conditions)
    .find(({ type, status }) =>
      type === 'Accepted' ? status === 'False' : mustNotBeOverridden && type === 'Overridden' && status === 'True',
    );
  if (!found) return [];
  const report = quote(`${found.reason ?? found.type}: ${found.message ?? ''}`);
  const message = `Envoy Gateway reports that ${describe(policy)} is not in force (${report}); see its status, and remove the cause`;
  return [{ message }];
}

/** The routes that the policy targets, as a whole or by one of their rules. */
function routesOf(policy: SecurityPolicy, view: View): GatewayRoute[] {
  return scopesOf(policy)
    .flatMap((scope) => [
      ...view.list(HTTPRoute, TARGETS_BY_SCOPE, scope),
      ...view.list(GRPCRoute, TARGETS_BY_SCOPE, scope),
    ])
    .filter((route) => appliesTo(policy, route, view));
}

/** Whether the policy's rules do more than admit addresses, such as asking for a token's claims. */
function checksMoreThanAddresses({ spec }: SecurityPolicy): boolean {
  return (spec?.authorization?.rules ?? []).some(
    (rule) =>
      rule.action !== 'Allow' ||
      otherFields(rule, 'name', 'action', 'principal').length > 0 ||
      otherFields(rule.principal, 'clientCIDRs').length > 0,
  );
}

/** A merged policy without rules inherits the Gateway's, and the rule that Usher adds would replace them. */
function inheritedRuleObstacles(policy: SecurityPolicy, view: View): Obstacle[] {
  if (!policy.spec?.mergeType || policy.spec.authorization?.rules?.length) return [];
  const replaced = routesOf(policy, view)
    .flatMap((route) => inheritedPolicies(route, parentsServedBy(CONTROLLER_NAME, route, view), view))
    .find((above) => above && checksMoreThanAddresses(above));
  if (!replaced) return [];
  const message = `spec.authorization: a list here would switch off the rules that this policy inherits from ${describe(replaced)}; repeat them here`;
  return [{ message }];
}

export const usersSecurityPolicy = inPlace<SecurityPolicy>({
  ...securityPolicy,
  key: 'spec.authorization.rules.principal.clientCIDRs',
  whyUnused(policy, { view }) {
    const kinds: Kind[] = [Gateway, ListenerSet, TCPRoute];
    const mayApply = (scope: string): boolean =>
      kinds.some((kind) => view.list(kind, TARGETS_BY_SCOPE, scope).length > 0);
    return routesOf(policy, view).length > 0 || scopesOf(policy).some(mayApply)
      ? undefined
      : 'none of its targets exists';
  },
  obstacles(policy, { view }) {
    if (policy.spec?.authorization?.defaultAction === 'Allow')
      return [
        { message: 'spec.authorization.defaultAction: Allow admits everyone outside the list too; set it to Deny' },
      ];
    const targets = [...targetRefsOf(policy), ...(policy.spec?.targetSelectors ?? [])];
    const isForRoutes = targets.every(({ kind }) => kind === HTTPRoute.kind || kind === GRPCRoute.kind);
    const parents = routesOf(policy, view).flatMap((route) => parentsServedBy(CONTROLLER_NAME, route, view));
    return [
      ...listenerSetObstacles(parents, view).slice(0, 1),
      ...inheritedRuleObstacles(policy, view),
      ...statusObstacles(policy, isForRoutes),
    ];
  },
});
