// Refuses a deletion that would let everyone in where a list holds now.
import { sourceOf } from '../../../children/index.ts';
import { withoutAdmission, type Context } from '../../../core/context.ts';
import { memoized, once } from '../../../core/maps.ts';
import { controllerOf, describe, isDeleting, refOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { withWrite } from '../../../core/overlay-view.ts';
import { blocker, quote, type Problem } from '../../../core/problem.ts';
import { commonHost, coversPath, widened } from '../../../exposure/match.ts';
import { Namespace } from '../../../kinds/index.ts';
import { forAllowlist } from '../ownership/governing.ts';
import { resolveWithinLimit } from '../request/limit.ts';
import { ownRequest } from '../request/request.ts';
import { pathsOf, type ServedPath } from '../urls/paths.ts';
import { pathsTakenBy, whyDropped } from '../urls/precedence.ts';
import { RouteComparison } from '../urls/undercut.ts';
import type { Target } from '../vendor/output.ts';
import { asksToBePublic, isWithin, latestOf, localNeighboursOf, urlOf } from './undercuts.ts';

/** These keep a deletion from holding up other reviews: the routes behind a policy object, and the pairs of neighbours. */
const MAX_ROUTES = 200;
const MAX_PAIRS = 2000;
/** It is quicker to compare a route with so few open ones than to search for those near it. */
const FEW_OPEN = 2;

/**
 * A protected route may be all that keeps a public one from answering a URL that a third route protects, as in the middle of
 * a move to another kind.
 */
export function routeDeletionProblems(route: KubeObject, given: Context): Problem[] {
  const [now, after] = aroundDeletionOf(route, given);
  if (isCleanup(route, now)) return [];
  const local = localNeighboursOf(route, given).filter((other) => !isDeleting(other));
  const [stored, planned] = [new RouteComparison(now), new RouteComparison(after)];
  const allOpen = new Set(local.filter((other) => stored.pathsOf(other).some(({ admits }) => !admits)));
  const closed = allOpen.size > 0 ? local.filter((other) => stored.pathsOf(other).some(({ admits }) => admits)) : [];
  let pairs = 0;
  for (const other of closed) {
    const near = allOpen.size <= FEW_OPEN ? [...allOpen] : [other, ...localNeighboursOf(other, given)];
    pairs += near.length;
    if (pairs > MAX_PAIRS) break;
    const open = near.filter((each) => allOpen.has(each));
    const known = once(() => stored.undercutsOf(other, open));
    const opened = planned
      .undercutsOf(other, open)
      .find((each) => !each.by.admits && !each.isIncomplete && !known().some((old) => isWithin(each, old)));
    if (!opened || asksToBePublic(other, now) || !remaining(other, now) || !remaining(opened.by.route, now)) continue;
    const harm = `${describe(opened.by.route)} would let everyone in at ${quote(urlOf(opened))}, which ${describe(other)} protects`;
    return [blocker('NotProtected', `without this ${route.kind}, ${harm}; delete one of those two first`)];
  }
  return [];
}

/**
 * Without a policy object of the user's, Kong serves a route with no list, and Traefik drops it, so that a broader route
 * answers in its place. Only routes for which a list is asked count.
 */
export function policyDeletionProblems(target: Target, policy: KubeObject, given: Context): Problem[] {
  const [now, after] = aroundDeletionOf(policy, given);
  if (sourceOf(policy) !== undefined || isCleanup(policy, now)) return [];
  const pathsAfter = memoized((route: KubeObject) => pathsOf(route, after));
  for (const cached of target.routesBehind?.(policy, now).slice(0, MAX_ROUTES) ?? []) {
    const request = ownRequest(policy) ?? forAllowlist(now).governing(cached).request;
    if (!request || resolveWithinLimit(request, refOf(cached).namespace, now).isPublic) continue;
    const route = whatOpens(cached, now, pathsAfter) && remaining(cached, now);
    const open = route && whatOpens(route, now, pathsAfter);
    if (!open || !remaining(open, now)) continue;
    const harm = `${describe(open)} would let everyone in where ${open === route ? 'it' : describe(route)} has a list now`;
    return [blocker('NotProtected', `without this ${policy.kind}, ${harm}; first delete that route, or its reference`)];
  }
  return [];
}

function aroundDeletionOf(object: KubeObject, given: Context): [now: Context, after: Context] {
  const now = withoutAdmission(given);
  return [now, { ...now, view: withWrite(now.view, object, undefined) }];
}

/** What a controller or a terminating Namespace deletes is never held up. */
function isCleanup(object: KubeObject, { view }: Context): boolean {
  return controllerOf(object) !== undefined || isDeleting(view.fetch(Namespace, '', refOf(object).namespace));
}

/** The latest version of the route, unless it is deleted or about to be. */
function remaining(cached: KubeObject, context: Context): KubeObject | undefined {
  const route = latestOf(cached, context);
  return isDeleting(route) ? undefined : route;
}

/** The route through which everyone would reach a path that is closed now: the route itself, or one of its namespace. */
function whatOpens(
  route: KubeObject,
  now: Context,
  pathsAfter: (route: KubeObject) => ServedPath[],
): KubeObject | undefined {
  const later = pathsAfter(route);
  const closed = pathsOf(route, now).flatMap((path, i) => (path.admits && !whyDropped(path) ? (later[i] ?? []) : []));
  if (closed.some((path) => !path.admits && !whyDropped(path))) return route;
  const dropped = closed.filter((path) => whyDropped(path));
  if (dropped.length === 0) return undefined;
  return [route, ...localNeighboursOf(route, now)].find((other) =>
    pathsAfter(other).some((by) => !by.admits && dropped.some((path) => takesPlaceOf(path, by))),
  );
}

function takesPlaceOf(path: ServedPath, by: ServedPath): boolean {
  if (by.rule.backends.length === 0 || whyDropped(by) || !coversPath(pathsTakenBy(by), widened(path.rule)))
    return false;
  return path.hosts.some((host) => by.hosts.some((other) => commonHost(host, other) !== undefined));
}
