// Refuses the writes that would bring about a clash which a route's own write is refused for.
import { sourceOf } from '../../../../children/index.ts';
import type { Context } from '../../../../core/context.ts';
import { same } from '../../../../core/diff.ts';
import { ANNOTATION } from '../../../../core/keys.ts';
import { memoized, unique } from '../../../../core/maps.ts';
import { describe, refOf } from '../../../../core/metadata.ts';
import { withWrite } from '../../../../core/overlay-view.ts';
import { blocker, warning, type Problem } from '../../../../core/problem.ts';
import { idOf, listenerSetsOf, type AnyRoute } from '../../../../exposure/gateway-parents.ts';
import { Gateway, ListenerSet, SecurityPolicy, TCPRoute } from '../../../../kinds/index.ts';
import { limitOn } from '../../request/limit.ts';
import { ownRequest } from '../../request/request.ts';
import { writeCheck, type AllowlistContext, type WriteCheck } from '../../vendor/output.ts';
import { isPolicyOf } from '../../vendor/policy-object.ts';
import { BY_PARENT } from '../gateway-api.ts';
import {
  envoyParentsOf,
  parentsNear,
  policiesAbove,
  policiesOn,
  ROUTE_KINDS,
  routesOf,
  type EnvoyRoute,
} from './attachment.ts';
import { askedFor, switchedOffIn, unevenLists } from './inherited.ts';
import { hasStoredPolicy, isOwnPolicy, storedPoliciesOf } from './route.ts';
import { plainListIn } from './security-policy.ts';
import { CONNECTION_KINDS, sharingListeners } from './shared-listeners.ts';

/** A route that needs a list may lack a policy of Usher's, where it relies on the user's own or on its Gateway's. */
function needsList(route: EnvoyRoute, context: AllowlistContext): boolean {
  if (hasStoredPolicy(route, context.view)) return true;
  return askedFor(route, context).length > 0 && envoyParentsOf(route, context.view).length > 0;
}

/**
 * Whether the policy is a copy of Usher's for a route of this name in another namespace, as a restore brings. The route's
 * own policy is older, so it holds until the reconciler has deleted the copy. Only within one second could the copy win.
 */
function isStaleCopy(policy: SecurityPolicy, route: EnvoyRoute, context: Context): boolean {
  if (sourceOf(policy) === undefined || !isPolicyOf(policy, route)) return false;
  // Anyone can write Usher's label, so under a limit the copy must have the same list too.
  const mayDiffer = limitOn(refOf(route).namespace, context) ? {} : { authorization: undefined };
  return storedPoliciesOf(route, context.view).some((own) =>
    same({ ...policy.spec, ...mayDiffer }, { ...own.spec, ...mayDiffer }),
  );
}

/** The routes for which the policy would override Usher's, or lose to it. */
function rivalProblems(policy: SecurityPolicy, context: AllowlistContext): Problem[] {
  return routesOf(policy, context.view)
    .filter((route) => needsList(route, context))
    .filter((route) => !isOwnPolicy(policy, route) && !isStaleCopy(policy, route, context))
    .filter((route) => !takesHandWrittenList(route, context))
    .map((route) => {
      const remedy = ownRequest(route)
        ? `move ${ANNOTATION.allow} from the route to this policy`
        : limitOn(refOf(route).namespace, context)
          ? `under the Namespace's ${ANNOTATION.allowAtMost}, put these settings on the Gateway`
          : `let this policy target the whole route, and put ${ANNOTATION.allow} on it`;
      const message = `${describe(route)} needs a SecurityPolicy for its list, and Envoy Gateway takes only one; ${remedy}`;
      return blocker('CannotProtect', message);
    });
}

/** In a private Namespace without a limit, a list of the user's own comes first, and Usher then removes its policy. */
function takesHandWrittenList(route: EnvoyRoute, context: AllowlistContext): boolean {
  return !limitOn(refOf(route).namespace, context) && context.governing(route).handWritten() !== undefined;
}

/** Names, for each of the policies, one route below the parent whose list does not go with it. */
function problemsBelow(
  policies: readonly SecurityPolicy[],
  parent: Gateway | ListenerSet,
  context: AllowlistContext,
): Problem[] {
  const { view } = context;
  if (policies.length === 0) return [];
  const routes = [parent, ...(Gateway.is(parent) ? listenerSetsOf(parent, view) : [])]
    .flatMap((each) => ROUTE_KINDS.flatMap((kind) => view.list<EnvoyRoute>(kind, BY_PARENT, idOf(each))))
    .filter((route) => hasStoredPolicy(route, view));
  const inheritedBy = memoized((route: EnvoyRoute) => policiesAbove(route, view));
  return unique(policies).flatMap((policy) => {
    const identity = `${idOf(policy)} on ${idOf(parent)}`;
    const route = routes.find((each) => switchedOffIn(policy, each, view) && inheritedBy(each).includes(policy));
    if (route) {
      const message = `${describe(policy)} would not hold for ${describe(route)}, whose list switches off ${switchedOffIn(policy, route, view)}; give that route a SecurityPolicy of your own that repeats them, and move ${ANNOTATION.allow} there`;
      return [blocker('CannotProtect', message, identity)];
    }
    const cut = plainListIn(policy) ? routes.filter((each) => inheritedBy(each).includes(policy)) : [];
    const [uneven] = cut.flatMap((each) => unevenLists(each, context));
    if (!uneven) return [];
    // Such a route admits too few, never too many. That must not keep anyone from narrowing a list that is stored.
    const report = context.admission?.previous ? warning : blocker;
    return [report('CannotProtect', uneven.message)];
  });
}

function policyProblems(policy: SecurityPolicy, context: AllowlistContext): Problem[] {
  const view = withWrite(context.view, policy, policy);
  return [
    ...rivalProblems(policy, { ...context, view }),
    ...parentsNear(policy, view).flatMap((parent) => problemsBelow([policy], parent, { ...context, view })),
  ];
}

/** A new label or listener can bring a Gateway's routes under a policy. */
function parentProblems(parent: Gateway | ListenerSet, context: AllowlistContext): Problem[] {
  const view = withWrite(context.view, parent, parent);
  const policies = policiesOn(parent, view);
  const sections = [undefined, ...(parent.spec?.listeners ?? []).map(({ name }) => name)];
  return problemsBelow(
    sections.flatMap((section) => policies.get(section)?.[0] ?? []),
    parent,
    { ...context, view },
  );
}

function listenerProblems(route: AnyRoute, { view }: Context): Problem[] {
  return sharingListeners(route, view)
    .filter((other) => TCPRoute.is(other) && hasStoredPolicy(other, view))
    .map((other) =>
      blocker(
        'CannotProtect',
        `spec.parentRefs: ${describe(other)} has a list on the same listener, and Envoy Gateway would apply one policy to both; use another listener`,
      ),
    );
}

export const checks: readonly WriteCheck[] = [
  writeCheck({ kind: SecurityPolicy, guardsPrivateNamespaces: true, problemsOf: policyProblems }),
  writeCheck({ kind: Gateway, problemsOf: parentProblems }),
  writeCheck({ kind: ListenerSet, problemsOf: parentProblems }),
  ...CONNECTION_KINDS.map((kind) => writeCheck({ kind, problemsOf: listenerProblems })),
];
