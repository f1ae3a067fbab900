// Refuses the writes that would bring about a clash which a route's own write is refused for.
import type { Context } from '../../../../core/context.ts';
import { ANNOTATION, RECORD } from '../../../../core/keys.ts';
import { memoized } from '../../../../core/maps.ts';
import { annotation, commaList, describe, refOf } from '../../../../core/metadata.ts';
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
import { policyNameFor } from '../../vendor/policy-object.ts';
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
import { isOwnPolicy, routeOutput } from './route.ts';

/** The routes with a list, by the scopes that they lie in and by their parents. */
const PROTECTED: Index<GatewayRoute> = {
  name: 'envoy-gateway',
  keysOf: (route) =>
    commaList(annotation(route, RECORD.managedKeys)).includes(routeOutput.key)
      ? [...new Set([...scopesAround(route), ...parentIdsOf(route)])]
      : [],
};

function protectedRoutes(key: string, view: View): GatewayRoute[] {
  return [...view.list(HTTPRoute, PROTECTED, key), ...view.list(GRPCRoute, PROTECTED, key)];
}

/** A public route has no policy of Usher's. */
function hasPolicy(route: GatewayRoute, view: View): boolean {
  return view.get(SecurityPolicy, refOf(route).namespace, policyNameFor(route)) !== undefined;
}

/** The routes for which the policy would override Usher's, or lose to it. */
function rivalProblems(policy: SecurityPolicy, context: AllowlistContext): Problem[] {
  const { view } = context;
  const routes = new Set(scopesOf(policy).flatMap((scope) => protectedRoutes(scope, view)));
  return [...routes]
    .filter((route) => appliesTo(policy, route, view))
    .filter((route) => hasPolicy(route, view) && !isOwnPolicy(policy, route) && !takesHandWrittenList(route, context))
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
    hasPolicy(route, view) ? inheritedPolicies(route, parentsServedBy(CONTROLLER_NAME, route, view), view) : [],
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
