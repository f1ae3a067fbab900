// A route's list goes into a SecurityPolicy of its own, which is merged with the Gateway's.
import { sourceOf } from '../../../../children/index.ts';
import { previousOf, type Context } from '../../../../core/context.ts';
import { ANNOTATION } from '../../../../core/keys.ts';
import { memoized } from '../../../../core/maps.ts';
import { describe, keyOf, refOf } from '../../../../core/metadata.ts';
import { warning } from '../../../../core/problem.ts';
import type { View } from '../../../../core/view.ts';
import { orOne } from '../../../../exposure/exposure.ts';
import { idOf, parentsServedBy, type Parent } from '../../../../exposure/gateway-parents.ts';
import { GATEWAY_API_GROUP, SecurityPolicy, type GatewayRoute } from '../../../../kinds/index.ts';
import { anyOf } from '../../vendor/list-in-force.ts';
import type { Access, GatewayImplementation, Obstacle, Output } from '../../vendor/output.ts';
import { isPolicyOf, policyNameFor, storedPolicyList } from '../../vendor/policy-object.ts';
import {
  canMerge,
  CONTROLLER_NAME,
  inheritedPolicies,
  listenerSetObstacles,
  policiesOn,
  ruleNamesOf,
  switchedOffIn,
} from './attachment.ts';
import { admittedBy, securityPolicy, statusObstacles } from './security-policy.ts';

export const routeOutput: Output<GatewayRoute> = {
  key: 'gateway.envoyproxy.io/SecurityPolicy',
  policy: { type: securityPolicy, templatesFor },
  read: (route, { view }) => storedPolicyList(securityPolicy, route, view),
  write: (route) => route,
  remove: (route) => route,
};

function templatesFor(route: GatewayRoute, { view }: Context): SecurityPolicy[] {
  // A copied route can claim to have a policy already. It gets none that would do harm.
  if (!storedPolicyOf(route, view) && clashesOf(route, parentsServedBy(CONTROLLER_NAME, route, view), view).length > 0)
    return [];
  const targetRefs = [{ group: GATEWAY_API_GROUP, kind: route.kind, name: refOf(route).name }];
  const spec = { targetRefs, mergeType: canMerge(view) ? 'StrategicMerge' : undefined };
  return [{ ...SecurityPolicy.type, metadata: { name: policyNameFor(route) }, spec }];
}

export function isOwnPolicy(policy: SecurityPolicy, route: GatewayRoute): boolean {
  return keyOf(refOf(policy)) === keyOf({ ...refOf(route), name: policyNameFor(route) }) && isPolicyOf(policy, route);
}

export function storedPolicyOf(route: GatewayRoute, view: View): SecurityPolicy | undefined {
  const policy = view.get(SecurityPolicy, refOf(route).namespace, policyNameFor(route));
  return policy && sourceOf(policy) !== undefined && isPolicyOf(policy, route) ? policy : undefined;
}

/** The user's policies that Usher's would lose to or switch off. `accessOf` says which list applies until that is resolved. */
function clashesOf(route: GatewayRoute, parents: readonly Parent[], view: View): Obstacle[] {
  const policies = policiesOn(route, view);
  const rivals = [...new Set([undefined, ...ruleNamesOf(route)])]
    .flatMap((section) => policies.get(section) ?? [])
    .filter((policy) => !isOwnPolicy(policy, route))
    .map(
      (policy) =>
        `${describe(policy)} applies to this ${route.kind} too, and Envoy Gateway takes only one; put ${ANNOTATION.allow} on that policy instead`,
    );
  const above = inheritedPolicies(route, parents, view).flatMap((policy) => {
    const lost = policy && switchedOffIn(policy, view);
    if (!lost) return [];
    return `${describe(policy)} applies to this ${route.kind}'s Gateway, and a list here would switch off ${lost}; put ${ANNOTATION.allow} on that policy, or on a SecurityPolicy for this route that repeats them`;
  });
  return [...new Set([...rivals, ...above])].map((message) => ({ message, keepsStoredList: true }));
}

/** Who gets in at each rule, through any listener. */
function accessOf(route: GatewayRoute, context: Context, parents: readonly Parent[]): Access<GatewayRoute>[] {
  const { view } = context;
  const bySection = policiesOn(route, view);
  const own = storedPolicyOf(route, view);
  const inherited = parents.length > 0 ? inheritedPolicies(route, parents, view) : [undefined];
  const admittedUnder = memoized((policy: SecurityPolicy | undefined) =>
    anyOf(inherited.map((above) => admittedBy(policy, above))),
  );
  const isFailing = reportedAgainst(route, context).length > 0 && clashesOf(route, parents, view).length === 0;
  const forRoute = bySection.get(undefined) ?? [];
  const usersForRoute = forRoute.find((policy) => !own || idOf(policy) !== idOf(own));
  return orOne(route.spec?.rules).map(({ name }, rule) => {
    const forRule = name === undefined ? undefined : bySection.get(name)?.[0];
    return {
      rule,
      output: routeOutput,
      admits: isFailing ? undefined : admittedUnder(forRule ?? forRoute[0]),
      // Usher's policy gives way to one that the user wrote for the route. It does not to a Gateway's, which may admit more.
      usersPolicies: own && !usersForRoute ? undefined : admittedUnder(forRule ?? usersForRoute),
      behind: [forRule ?? forRoute[0] ?? inherited].flat().filter((policy) => policy !== undefined),
    };
  });
}

/** What Envoy Gateway reports against Usher's policy. What it said before the route existed is not about this route. */
function reportedAgainst(route: GatewayRoute, context: Context): Obstacle[] {
  const isNew = context.admission !== undefined && !previousOf(route, context);
  const own = isNew ? undefined : storedPolicyOf(route, context.view);
  return own ? statusObstacles(own, true) : [];
}

export const gateway: GatewayImplementation = {
  controllerName: CONTROLLER_NAME,
  outputs: [routeOutput],
  accessOf,
  enforcementOf(route, context, parents) {
    const obstacles = [...listenerSetObstacles(parents, context.view), ...clashesOf(route, parents, context.view)];
    return {
      outputs: obstacles.length > 0 ? [] : [routeOutput],
      obstacles,
      // As an obstacle this would take a generated route down, and the status with it, over and over.
      warnings: reportedAgainst(route, context).map(({ message }) => warning('CannotProtect', message)),
    };
  },
};
