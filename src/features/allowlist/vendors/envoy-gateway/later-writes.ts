// Refuses the writes that would bring about a clash which a route's own write is refused for.
import { sourceOf } from '../../../../children/index.ts';
import type { Context } from '../../../../core/context.ts';
import { same } from '../../../../core/diff.ts';
import { ANNOTATION } from '../../../../core/keys.ts';
import { memoized } from '../../../../core/maps.ts';
import { describe, refOf } from '../../../../core/metadata.ts';
import { withWrite } from '../../../../core/overlay-view.ts';
import { blocker, type Problem } from '../../../../core/problem.ts';
import type { Index, View } from '../../../../core/view.ts';
import { idOf, listenerSetsOf, parentIdsOf, parentsServedBy } from '../../../../exposure/gateway-parents.ts';
import {
  Gateway,
  GRPCRoute,
  HTTPRoute,
  ListenerSet,
  SecurityPolicy,
  type GatewayRoute,
} from '../../../../kinds/index.ts';
import { limitOn } from '../../request/limit.ts';
import { ownRequest } from '../../request/request.ts';
import { writeCheck, type AllowlistContext, type WriteCheck } from '../../vendor/output.ts';
import { isPolicyOf } from '../../vendor/policy-object.ts';
import {
  appliesTo,
  CONTROLLER_NAME,
  inheritedPolicies,
  policiesOn,
  scopesAround,
  scopesOf,
  switchedOffIn,
  TARGETS_BY_SCOPE,
} from './attachment.ts';
import { isOwnPolicy, storedPolicyOf } from './route.ts';

/** Routes by the scopes that they lie in, and by their parents. */
const BY_PLACE: Index<GatewayRoute> = {
  name: 'envoy-gateway',
  keysOf: (route) => [...new Set([...scopesAround(route), ...parentIdsOf(route)])],
};

/** The routes there that have a policy of Usher's. A public route has none. */
function protectedRoutes(key: string, view: View): GatewayRoute[] {
  const routes = [...view.list(HTTPRoute, BY_PLACE, key), ...view.list(GRPCRoute, BY_PLACE, key)];
  return routes.filter((route) => storedPolicyOf(route, view));
}

/**
 * Whether the policy is a copy of Usher's for a route of this name in another namespace, as a restore brings. The route's
 * own policy is older, so it holds until the reconciler has deleted the copy. Only within one second could the copy win.
 */
function isStaleCopy(policy: SecurityPolicy, route: GatewayRoute, context: Context): boolean {
  if (sourceOf(policy) === undefined || !isPolicyOf(policy, route)) return false;
  const own = storedPolicyOf(route, context.view);
  // Anyone can write Usher's label, so under a limit the copy must have the same list too.
  const mayDiffer = limitOn(refOf(route).namespace, context) ? {} : { authorization: undefined };
  return same({ ...policy.spec, ...mayDiffer }, { ...own?.spec, ...mayDiffer });
}

/** The routes for which the policy would override Usher's, or lose to it. */
function rivalProblems(policy: SecurityPolicy, context: AllowlistContext): Problem[] {
  const { view } = context;
  const routes = new Set(scopesOf(policy).flatMap((scope) => protectedRoutes(scope, view)));
  return [...routes]
    .filter((route) => appliesTo(policy, route, view))
    .filter((route) => !isOwnPolicy(policy, route) && !isStaleCopy(policy, route, context))
    .filter((route) => !takesHandWrittenList(route, context))
    .map((route) => {
      const remedy = ownRequest(route)
        ? `move ${ANNOTATION.allow} from the route to this policy`
        : limitOn(refOf(route).namespace, context)
          ? `under the Namespace's ${ANNOTATION.allowAtMost}, put these settings on the Gateway`
          : `let this policy target the whole route, and put ${ANNOTATION.allow} on it`;
      const message = `${describe(route)} has its list in a SecurityPolicy of Usher's, and Envoy Gateway takes only one; ${remedy}`;
      return blocker('CannotProtect', message);
    });
}

/** In a private Namespace without a limit, a list of the user's own comes first, and Usher then removes its policy. */
function takesHandWrittenList(route: GatewayRoute, context: AllowlistContext): boolean {
  return !limitOn(refOf(route).namespace, context) && context.governing(route).handWritten() !== undefined;
}

/** Names, for each of the policies, one route below the parent whose list would switch it off. */
function switchedOffProblems(
  policies: readonly SecurityPolicy[],
  parent: Gateway | ListenerSet,
  view: View,
): Problem[] {
  const routesBelow = memoized((above: Gateway | ListenerSet) =>
    [above, ...(Gateway.is(above) ? listenerSetsOf(above, view) : [])].flatMap((each) =>
      protectedRoutes(idOf(each), view),
    ),
  );
  const inheritedBy = memoized((route: GatewayRoute) =>
    inheritedPolicies(route, parentsServedBy(CONTROLLER_NAME, route, view), view),
  );
  return [...new Set(policies)].flatMap((policy) => {
    const lost = switchedOffIn(policy, view);
    const route = lost && routesBelow(parent).find((each) => inheritedBy(each).includes(policy));
    if (!route) return [];
    const message = `${describe(policy)} would not hold for ${describe(route)}, whose list switches off ${lost}; give that route a SecurityPolicy of your own that repeats them, and move ${ANNOTATION.allow} there`;
    return [blocker('CannotProtect', message, `${idOf(policy)} on ${idOf(parent)}`)];
  });
}

function policyProblems(policy: SecurityPolicy, context: AllowlistContext): Problem[] {
  const view = withWrite(context.view, policy, policy);
  const parents = scopesOf(policy).flatMap((scope) => [
    ...view.list(Gateway, TARGETS_BY_SCOPE, scope),
    ...view.list(ListenerSet, TARGETS_BY_SCOPE, scope),
  ]);
  return [
    ...rivalProblems(policy, { ...context, view }),
    ...parents.flatMap((parent) => switchedOffProblems([policy], parent, view)),
  ];
}

/** A new label or listener can bring a Gateway's routes under a policy. */
function parentProblems(parent: Gateway | ListenerSet, context: Context): Problem[] {
  const view = withWrite(context.view, parent, parent);
  const policies = policiesOn(parent, view);
  const sections = [undefined, ...(parent.spec?.listeners ?? []).map(({ name }) => name)];
  return switchedOffProblems(
    sections.flatMap((section) => policies.get(section)?.[0] ?? []),
    parent,
    view,
  );
}

export const checks: readonly WriteCheck[] = [
  writeCheck({ kind: SecurityPolicy, guardsPrivateNamespaces: true, problemsOf: policyProblems }),
  writeCheck({ kind: Gateway, problemsOf: parentProblems }),
  writeCheck({ kind: ListenerSet, problemsOf: parentProblems }),
];
