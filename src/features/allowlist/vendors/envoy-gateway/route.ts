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
import { GATEWAY_API_GROUP, SecurityPolicy, TCPRoute } from '../../../../kinds/index.ts';
import { anyOf } from '../../vendor/list-in-force.ts';
import type {
  Access,
  AllowlistContext,
  Enforcement,
  GatewayImplementation,
  Obstacle,
  Output,
} from '../../vendor/output.ts';
import { isPolicyOf, policyNameFor, storedPolicyList } from '../../vendor/policy-object.ts';
import {
  canMerge,
  CONTROLLER_NAME,
  inheritedPolicies,
  listenerSetObstacles,
  policiesOn,
  ruleNamesOf,
  type EnvoyRoute,
} from './attachment.ts';
import { nobodyInCommon, switchedOffIn, unevenLists, withinListsAbove } from './inherited.ts';
import { admittedBy, admittedOverTcp, securityPolicy, statusObstacles } from './security-policy.ts';
import { sharedListenerObstacles } from './shared-listeners.ts';

/** It is the same for each kind of route. */
export const routeOutput = <R extends EnvoyRoute>(): Output<R> => output as Output<R>;

const output: Output<EnvoyRoute> = {
  key: 'gateway.envoyproxy.io/SecurityPolicy',
  policy: { type: securityPolicy, templatesFor },
  read: (route, { view }) => storedPolicyList(securityPolicy, route, view),
  adapt: withinListsAbove,
  write: (route) => route,
  remove: (route) => route,
};

function templatesFor(route: EnvoyRoute, { view }: Context): SecurityPolicy[] {
  // A copied route can claim to have a policy already. It gets none that would do harm.
  if (!storedPolicyOf(route, view) && clashesOf(route, parentsServedBy(CONTROLLER_NAME, route, view), view).length > 0)
    return [];
  const targetRefs = [{ group: GATEWAY_API_GROUP, kind: route.kind, name: refOf(route).name }];
  // Merged with a login, a TCPRoute's policy would be invalid, and apply nothing.
  const spec = { targetRefs, mergeType: !TCPRoute.is(route) && canMerge(view) ? 'StrategicMerge' : undefined };
  return [{ ...SecurityPolicy.type, metadata: { name: policyNameFor(route) }, spec }];
}

export function isOwnPolicy(policy: SecurityPolicy, route: EnvoyRoute): boolean {
  return keyOf(refOf(policy)) === keyOf({ ...refOf(route), name: policyNameFor(route) }) && isPolicyOf(policy, route);
}

export function storedPolicyOf(route: EnvoyRoute, view: View): SecurityPolicy | undefined {
  const policy = view.get(SecurityPolicy, refOf(route).namespace, policyNameFor(route));
  return policy && sourceOf(policy) !== undefined && isPolicyOf(policy, route) ? policy : undefined;
}

/** The user's policies that Usher's would lose to or switch off. `accessOf` says which list applies until that is resolved. */
function clashesOf(route: EnvoyRoute, parents: readonly Parent[], view: View): Obstacle[] {
  const policies = policiesOn(route, view);
  const rivals = [...new Set([undefined, ...ruleNamesOf(route)])]
    .flatMap((section) => policies.get(section) ?? [])
    .filter((policy) => !isOwnPolicy(policy, route))
    .map(
      (policy) =>
        `${describe(policy)} applies to this ${route.kind} too, and Envoy Gateway takes only one; put ${ANNOTATION.allow} on that policy instead`,
    );
  const above = inheritedPolicies(route, parents, view).flatMap((policy) => {
    const lost = policy && switchedOffIn(policy, route, view);
    if (!lost) return [];
    return `${describe(policy)} applies to this ${route.kind}'s Gateway, and a list here would switch off ${lost}; put ${ANNOTATION.allow} on that policy, or on a SecurityPolicy for this route that repeats them`;
  });
  return [
    ...[...new Set([...rivals, ...above])].map((message) => ({ message, keepsStoredList: true })),
    ...(TCPRoute.is(route) ? sharedListenerObstacles(route, view) : []),
  ];
}

/** Who gets in at each rule, through any listener. */
export function accessOf<R extends EnvoyRoute>(route: R, context: Context, parents: readonly Parent[]): Access<R>[] {
  const { view } = context;
  const bySection = policiesOn(route, view);
  const own = storedPolicyOf(route, view);
  const inherited = parents.length > 0 ? inheritedPolicies(route, parents, view) : [undefined];
  const admitted = TCPRoute.is(route) ? admittedOverTcp : admittedBy;
  const admittedUnder = memoized((policy: SecurityPolicy | undefined) =>
    anyOf(inherited.map((above) => admitted(policy, above))),
  );
  const isFailing = reportedAgainst(route, context).length > 0 && clashesOf(route, parents, view).length === 0;
  const forRoute = bySection.get(undefined) ?? [];
  const usersForRoute = forRoute.find((policy) => !own || idOf(policy) !== idOf(own));
  return orOne<{ name?: string }>(route.spec?.rules).map(({ name }, rule) => {
    const forRule = name === undefined ? undefined : bySection.get(name)?.[0];
    const users = forRule ?? usersForRoute;
    return {
      rule,
      output: routeOutput<R>(),
      admits: isFailing ? undefined : admittedUnder(forRule ?? forRoute[0]),
      // Usher's policy gives way to one that the user wrote for the route. It does not to a Gateway's, which may admit more.
      usersPolicies: users && hasOwnRules(users) && (usersForRoute || !own) ? admittedUnder(users) : undefined,
      hasListAbove: admittedUnder(users) !== undefined,
      behind: [forRule ?? forRoute[0] ?? inherited].flat().filter((policy) => policy !== undefined),
    };
  });
}

/** A merged policy without rules has those of the Gateway's. */
function hasOwnRules({ spec }: SecurityPolicy): boolean {
  return spec?.authorization !== undefined && (!spec.mergeType || Boolean(spec.authorization.rules?.length));
}

/** What Envoy Gateway reports against Usher's policy. What it said before the route existed is not about this route. */
function reportedAgainst(route: EnvoyRoute, context: Context): Obstacle[] {
  const isNew = context.admission !== undefined && !previousOf(route, context);
  const own = isNew ? undefined : storedPolicyOf(route, context.view);
  return own ? statusObstacles(own, true) : [];
}

export function enforcementOf<R extends EnvoyRoute>(
  route: R,
  context: AllowlistContext,
  parents: readonly Parent[],
): Enforcement<R> {
  const harmful = [...listenerSetObstacles(parents, context.view), ...clashesOf(route, parents, context.view)];
  return {
    outputs: harmful.length > 0 ? [] : [routeOutput()],
    obstacles: [...harmful, ...unevenLists(route, context)],
    warnings: [
      // As an obstacle this would take a generated route down, and the status with it, over and over.
      ...reportedAgainst(route, context).map(({ message }) => warning('CannotProtect', message)),
      ...nobodyInCommon(route, context),
    ],
  };
}

export const gateway: GatewayImplementation = {
  controllerName: CONTROLLER_NAME,
  outputs: [routeOutput()],
  accessOf,
  enforcementOf,
};
