// A route's rules replace those of the policy above it. Where those are a plain list, the route's list is cut down to it.
import { ANNOTATION } from '../../../../core/keys.ts';
import { describe } from '../../../../core/metadata.ts';
import { warning, type Problem } from '../../../../core/problem.ts';
import type { View } from '../../../../core/view.ts';
import { TCPRoute, type SecurityPolicy } from '../../../../kinds/index.ts';
import { AddressList } from '../../addresses/address-list.ts';
import { listsOf } from '../../request/limit.ts';
import { OTHER_PATHS } from '../../request/paths.ts';
import { denyAllList, orDenyAll } from '../../vendor/deny-all.ts';
import { allOf } from '../../vendor/list-in-force.ts';
import type { AllowlistContext, Obstacle } from '../../vendor/output.ts';
import { canMerge, policiesAbove, type EnvoyRoute } from './attachment.ts';
import { plainListIn } from './security-policy.ts';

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

/** One policy serves all of the route's listeners, so it admits only those whom each admits. */
export function withinListsAbove(list: AddressList, route: EnvoyRoute, context: AllowlistContext): AddressList {
  const bound = allOf(listsAbove(route, context.view));
  return !bound || bound.covers(list) ? list : orDenyAll(list.intersect(bound), context);
}

/** The lists that the route's request needs policies for. There are none if it is public. */
export function askedFor(route: EnvoyRoute, context: AllowlistContext): AddressList[] {
  const { request, resolution } = context.governing(route);
  const whole = resolution();
  if (!request || !whole || whole.isPublic) return [];
  return listsOf(request, whole)
    .filter(({ path, resolution }) => path !== OTHER_PATHS || !resolution.isPublic)
    .map(({ resolution }) => resolution.list);
}

/** Whether one listener's list would shut clients out at another listener, which admits them. */
export function unevenLists(route: EnvoyRoute, context: AllowlistContext): Obstacle[] {
  const lists = listsAbove(route, context.view);
  const bound = lists.length > 1 ? allOf(lists)?.concat(denyAllList(context.config)) : undefined;
  if (!bound) return [];
  const asked = AddressList.union(askedFor(route, context));
  if (lists.every((list) => bound.covers(list ? asked.intersect(list) : asked))) return [];
  const message = `the listeners of ${describe(route)} have different lists, and its one SecurityPolicy can admit only those whom all of them admit; narrow ${ANNOTATION.allow} to those, or give each listener a route of its own`;
  return [{ message, keepsStoredList: true }];
}

export function nobodyInCommon(route: EnvoyRoute, context: AllowlistContext): Problem[] {
  return policiesAbove(route, context.view).flatMap((policy) => {
    const list = policy && plainListIn(policy);
    if (!list || !askedFor(route, context).some((asked) => !asked.isEmpty && asked.intersect(list).isEmpty)) return [];
    const message = `${describe(policy)} admits none of the addresses in this ${route.kind}'s list, so nobody gets in; add them there, or use another Gateway`;
    return [warning('NobodyAllowed', message)];
  });
}
