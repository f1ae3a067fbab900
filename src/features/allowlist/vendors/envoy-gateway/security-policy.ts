// Reads and writes the list in a SecurityPolicy.
import { cached } from '../../../../core/cached.ts';
import { describe } from '../../../../core/metadata.ts';
import { quote } from '../../../../core/problem.ts';
import type { View } from '../../../../core/view.ts';
import { HTTP_SETTINGS, SecurityPolicy, TCPRoute } from '../../../../kinds/index.ts';
import { AddressList } from '../../addresses/address-list.ts';
import { inPlace, otherFields } from '../../vendor/in-place.ts';
import { anyOf, strictEntries } from '../../vendor/list-in-force.ts';
import type { Obstacle, PolicyType } from '../../vendor/output.ts';
import { listOfRules } from '../../vendor/policy-object.ts';
import {
  envoyParentsOf,
  listenerSetObstacles,
  parentsNear,
  policiesAbove,
  ROUTE_KINDS,
  routesOf,
  targetRefsOf,
  type EnvoyRoute,
} from './attachment.ts';

type Authorization = NonNullable<NonNullable<SecurityPolicy['spec']>['authorization']>;

function allowRulesOf(authorization: Authorization | undefined): NonNullable<Authorization['rules']> {
  return (authorization?.rules ?? []).filter(({ action }) => action === 'Allow');
}

type Rule = NonNullable<Authorization['rules']>[number];

/** By whole address family: the same addresses in two ranges. */
const HALVES = new Map([
  ['0.0.0.0/0', ['0.0.0.0/1', '128.0.0.0/1']],
  ['::/0', ['::/1', '8000::/1']],
]);

/** Whether the user wrote the rule to admit everyone, at some paths only. A pattern may match them all. */
function isPublicPath({ action, operation, principal }: Rule): boolean {
  const { type = 'PathPrefix', value = '/', invert } = operation?.path ?? {};
  const isSomePaths = !invert && (type === 'Exact' || (type === 'PathPrefix' && /[^/]/.test(value)));
  const ranges = principal?.clientCIDRs ?? [];
  return action === 'Allow' && isSomePaths && ranges.length > 0 && ranges.every((range) => HALVES.has(range));
}

const takesList = (rule: Rule): boolean => rule.action === 'Allow' && !isPublicPath(rule);

/** A list for everyone must not pass for the user's own later on, or the rule would never be closed again. */
function filled(rule: Rule, list: readonly string[]): Rule {
  const withRanges = (clientCIDRs: readonly string[]): Rule => ({
    ...rule,
    principal: { ...rule.principal, clientCIDRs },
  });
  return withRanges(isPublicPath(withRanges(list)) ? list.flatMap((range) => HALVES.get(range) ?? range) : list);
}

export const securityPolicy: PolicyType<SecurityPolicy> = {
  kind: SecurityPolicy,
  attachesItself: true,
  unusedPart(policy, { view }) {
    const isServed = routesOf(policy, view).some((route) => envoyParentsOf(route, view).length > 0);
    return isServed ? undefined : policy;
  },
  listOf({ spec }) {
    const rules = allowRulesOf(spec?.authorization).filter(takesList);
    return listOfRules(rules.map(({ principal }) => principal?.clientCIDRs));
  },
  withList(policy, clientCIDRs) {
    const { authorization = { defaultAction: 'Deny' } } = policy.spec ?? {};
    const written = authorization.rules ?? [];
    const rules = (written.some(takesList) ? written : [...written, { action: 'Allow' }]).map((rule) =>
      takesList(rule) ? filled(rule, clientCIDRs) : rule,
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
  return anyOf(rules.map(({ principal }) => strictEntries(principal?.clientCIDRs)));
}

/** The same for a TCPRoute, whose policy is ignored if it has, or is merged with, anything that needs HTTP. */
export function admittedOverTcp(
  policy: SecurityPolicy | undefined,
  inherited: SecurityPolicy | undefined,
): AddressList | undefined {
  if (!policy) return inherited && hasHttpRules(inherited) ? undefined : admittedBy(undefined, inherited);
  return needsHttp(policy) || (policy.spec?.mergeType && inherited && needsHttp(inherited))
    ? undefined
    : admittedBy(policy, inherited);
}

function needsHttp(policy: SecurityPolicy): boolean {
  return HTTP_SETTINGS.some((name) => policy.spec?.[name]) || hasHttpRules(policy);
}

/** Whether a rule looks at more than addresses, such as a token's claims or a path. */
function hasHttpRules({ spec }: SecurityPolicy): boolean {
  return (spec?.authorization?.rules ?? []).some(
    (rule) =>
      otherFields(rule, 'name', 'action', 'principal').length > 0 ||
      otherFields(rule.principal, 'clientCIDRs').length > 0,
  );
}

/** Whom the policy admits, if its rules are nothing but a list. Returns undefined for any others. */
export const plainListIn = cached((policy: SecurityPolicy): AddressList | undefined =>
  checksMoreThanAddresses(policy) ? undefined : admittedBy({ ...policy, status: undefined }, undefined),
);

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

function checksMoreThanAddresses(policy: SecurityPolicy): boolean {
  return hasHttpRules(policy) || (policy.spec?.authorization?.rules ?? []).some(({ action }) => action !== 'Allow');
}

function tcpObstacles(policy: SecurityPolicy, view: View): Obstacle[] {
  const isIgnoredOn = (route: EnvoyRoute): boolean =>
    needsHttp(policy) ||
    (policy.spec?.mergeType !== undefined && policiesAbove(route, view).some((above) => above && needsHttp(above)));
  const route = routesOf(policy, view).find((each) => TCPRoute.is(each) && isIgnoredOn(each));
  if (!route) return [];
  const message = `the list would not hold for ${describe(route)}, since this policy has, or is merged with, settings for HTTP; put the request on that route instead`;
  return [{ message }];
}

/** A merged policy without rules inherits the Gateway's, and the rule that Usher adds would replace them. */
function inheritedRuleObstacles(policy: SecurityPolicy, view: View): Obstacle[] {
  if (!policy.spec?.mergeType || policy.spec.authorization?.rules?.length) return [];
  const replaced = routesOf(policy, view)
    .flatMap((route) => policiesAbove(route, view))
    .find((above) => above && checksMoreThanAddresses(above));
  if (!replaced) return [];
  const message = `spec.authorization: a list here would switch off the rules that this policy inherits from ${describe(replaced)}; repeat them here`;
  return [{ message }];
}

export const usersSecurityPolicy = inPlace<SecurityPolicy>({
  ...securityPolicy,
  key: 'spec.authorization.rules.principal.clientCIDRs',
  whyUnused(policy, { view }) {
    return routesOf(policy, view).length + parentsNear(policy, view).length > 0
      ? undefined
      : 'none of its targets exists';
  },
  obstacles(policy, { view }) {
    if (policy.spec?.authorization?.defaultAction === 'Allow')
      return [
        { message: 'spec.authorization.defaultAction: Allow admits everyone outside the list too; set it to Deny' },
      ];
    const targets = [...targetRefsOf(policy), ...(policy.spec?.targetSelectors ?? [])];
    const isForRoutes = targets.every(({ kind }) => ROUTE_KINDS.some((each) => each.kind === kind));
    const parents = routesOf(policy, view).flatMap((route) => envoyParentsOf(route, view));
    return [
      ...listenerSetObstacles(parents, view).slice(0, 1),
      ...inheritedRuleObstacles(policy, view),
      ...tcpObstacles(policy, view),
      ...statusObstacles(policy, isForRoutes),
    ];
  },
});
