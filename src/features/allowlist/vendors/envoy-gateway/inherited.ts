// A route's rules replace those of the policy above it. Where those are a plain list, the route's list is cut down to it.
import { ANNOTATION } from '../../../../core/keys.ts';
import { describe, refOf } from '../../../../core/metadata.ts';
import { warning, type Problem } from '../../../../core/problem.ts';
import type { View } from '../../../../core/view.ts';
import { parentsServedBy } from '../../../../exposure/gateway-parents.ts';
import { TCPRoute, type SecurityPolicy } from '../../../../kinds/index.ts';
import type { AddressList } from '../../addresses/address-list.ts';
import { resolveWithinLimit } from '../../request/limit.ts';
import { denyAllList, orDenyAll } from '../../vendor/deny-all.ts';
import { allOf } from '../../vendor/list-in-force.ts';
import type { AllowlistContext, Obstacle } from '../../vendor/output.ts';
import { canMerge, CONTROLLER_NAME, inheritedPolicies, type EnvoyRoute } from './attachment.ts';
import { plainListIn } from './security-policy.ts';

/** For each listener that may serve the route, the policy above it. */
export function policiesAbove(route: EnvoyRoute, view: View): (SecurityPolicy | undefined)[] {
  return inheritedPolicies(route, parentsServedBy(CONTROLLER_NAME, route, view), view);
}

/** What a policy of Usher's would switch off in an inherited one. Merging keeps all but `authorization`, and TCP has nothing else. */
export function switchedOffIn(policy: SecurityPolicy, route: EnvoyRoute, view: View): string | undefined {
  const { authorization } = policy.spec ?? {};
  const restricts = authorization && (authorization.defaultAction !== 'Allow' || authorization.rules?.length);
  if (restricts && !plainListIn(policy)) return 'its authorization rules';
  if (TCPRoute.is(route) || canMerge(view)) return undefined;
  return 'all its settings, since Envoy Gateway before 1.8 cannot merge policies';
}

function listsAbove(route: EnvoyRoute, view: View): (AddressList | undefined)[] {
  return policiesAbove(route, view).map((policy) => policy && plainListIn(policy));
}

/** One policy serves all of the route's listeners, so it admits only those whom each admits. A public route needs none. */
export function withinListsAbove(list: AddressList, route: EnvoyRoute, context: AllowlistContext): AddressList {
  const bound = list.admitsEveryone ? undefined : allOf(listsAbove(route, context.view));
  return !bound || bound.covers(list) ? list : orDenyAll(list.intersect(bound), context);
}

/** Whom the route's request admits. Returns undefined if it has none, or is public. */
export function askedFor(route: EnvoyRoute, context: AllowlistContext): AddressList | undefined {
  const { request } = context.governing(route);
  const resolution = request && resolveWithinLimit(request, refOf(route).namespace, context);
  return resolution?.isPublic ? undefined : resolution?.list;
}

/** Whether one listener's list would shut clients out at another listener, which admits them. */
export function unevenLists(route: EnvoyRoute, context: AllowlistContext): Obstacle[] {
  const lists = listsAbove(route, context.view);
  const bound = lists.length > 1 ? allOf(lists)?.concat(denyAllList(context.config)) : undefined;
  const asked = bound && askedFor(route, context);
  if (!asked || lists.every((list) => bound.covers(list ? asked.intersect(list) : asked))) return [];
  const message = `the listeners of ${describe(route)} have different lists, and its one SecurityPolicy can admit only those whom all of them admit; narrow ${ANNOTATION.allow} to those, or give each listener a route of its own`;
  return [{ message, keepsStoredList: true }];
}

export function nobodyInCommon(route: EnvoyRoute, context: AllowlistContext): Problem[] {
  return policiesAbove(route, context.view).flatMap((policy) => {
    const list = policy && plainListIn(policy);
    const asked = list && askedFor(route, context);
    if (!asked || asked.isEmpty || !asked.intersect(list).isEmpty) return [];
    const message = `${describe(policy)} admits none of the addresses in this ${route.kind}'s list, so nobody gets in; add them there, or use another Gateway`;
    return [warning('NobodyAllowed', message)];
  });
}
