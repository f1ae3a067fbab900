// A route's list goes into a SecurityPolicy of its own, which is merged with the Gateway's.
import { sourceOf } from '../../../../children/index.ts';
import { previousOf, type Context } from '../../../../core/context.ts';
import { ANNOTATION } from '../../../../core/keys.ts';
import { describe, keyOf, refOf } from '../../../../core/metadata.ts';
import { warning } from '../../../../core/problem.ts';
import type { View } from '../../../../core/view.ts';
import { orOne } from '../../../../exposure/exposure.ts';
import { GATEWAY_API_GROUP, SecurityPolicy, type GatewayRoute } from '../../../../kinds/index.ts';
import type { AddressList } from '../../addresses/address-list.ts';
import { idOf, parentsServedBy, type Parent } from '../../../../exposure/gateway-parents.ts';
import { anyOf } from '../../vendor/list-in-force.ts';
import type { GatewayImplementation, Obstacle, Output } from '../../vendor/output.ts';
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

function storedPolicyOf(route: GatewayRoute, view: View): SecurityPolicy | undefined {
  const policy = view.get(SecurityPolicy, refOf(route).namespace, policyNameFor(route));
  return policy && sourceOf(policy) !== undefined && isPolicyOf(policy, route) ? policy : undefined;
}

/** The user's policies that Usher's would lose to or switch off. Which list holds meanwhile is for `admitted` to say. */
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

/** Who can get in through any rule and listener, as if the policy `without` were gone. */
function admitted(
  route: GatewayRoute,
  parents: readonly Parent[],
  context: Context,
  without?: SecurityPolicy,
): AddressList | undefined {
  const { view } = context;
  const bySection = policiesOn(route, view);
  const winnerOn = (section?: string): SecurityPolicy | undefined =>
    bySection.get(section)?.find((policy) => !without || idOf(policy) !== idOf(without));
  const whole = winnerOn();
  const rules = orOne(route.spec?.rules);
  const policies = new Set(rules.map(({ name }) => (name === undefined ? undefined : winnerOn(name)) ?? whole));
  const inherited = parents.length > 0 ? inheritedPolicies(route, parents, view) : [undefined];
  return anyOf([...policies].flatMap((policy) => inherited.map((above) => admittedBy(policy, above))));
}

export function usersListOn(
  route: GatewayRoute,
  parents: readonly Parent[],
  context: Context,
): AddressList | undefined {
  const own = storedPolicyOf(route, context.view);
  // Usher's policy gives way to one that the user wrote for the route. It does not to a Gateway's, which may admit more.
  if (own && (policiesOn(route, context.view).get(undefined) ?? []).every((policy) => idOf(policy) === idOf(own)))
    return undefined;
  return admitted(route, parents, context, own);
}

export const gateway: GatewayImplementation = {
  controllerName: CONTROLLER_NAME,
  outputs: [routeOutput],
  enforcementOf(route, context, parents) {
    const clashes = clashesOf(route, parents, context.view);
    const obstacles = [...listenerSetObstacles(parents, context.view), ...clashes];
    // What the status says before the route exists is not about this route.
    const isNew = context.admission !== undefined && !previousOf(route, context);
    const own = isNew ? undefined : storedPolicyOf(route, context.view);
    const reported = own ? statusObstacles(own, true) : [];
    return {
      outputs: obstacles.length > 0 ? [] : [routeOutput],
      inForce: [routeOutput],
      obstacles,
      // As an obstacle this would take a generated route down, and the status with it, over and over.
      warnings: reported.map(({ message }) => warning('CannotProtect', message)),
      usersList: () => usersListOn(route, parents, context),
      listInForce: () => (reported.length > 0 && clashes.length === 0 ? undefined : admitted(route, parents, context)),
    };
  },
};
