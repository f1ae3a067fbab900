// A route may open when a policy object of the user's goes. Kong then serves it with no list, and Traefik drops it, so that
// a broader route answers in its place.
import { sourceOf } from '../../../children/index.ts';
import { withoutAdmission, type Context } from '../../../core/context.ts';
import { controllerOf, describe, isDeleting, refOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { withWrite } from '../../../core/overlay-view.ts';
import { blocker, type Problem } from '../../../core/problem.ts';
import { commonHost, coversPath, widened } from '../../../exposure/match.ts';
import { Namespace } from '../../../kinds/index.ts';
import { forAllowlist } from '../ownership/governing.ts';
import { resolveWithinLimit } from '../request/limit.ts';
import { ownRequest } from '../request/request.ts';
import { targetFor } from '../targets/index.ts';
import { pathsOf, type ServedPath } from '../urls/paths.ts';
import { pathsTakenBy, whyDropped } from '../urls/precedence.ts';
import { neighboursOf } from '../urls/undercut.ts';
import type { Target } from '../vendor/output.ts';

/** How many routes a deletion is checked against, and how many neighbours of each. */
const MAX_ROUTES = 200;
const MAX_NEIGHBOURS = 16;

/** Only routes for which a list is asked count. What a controller or a terminating Namespace deletes is never held up. */
export function deletionWouldOpen(target: Target, policy: KubeObject, given: Context): Problem[] {
  const now = withoutAdmission(given);
  const isGenerated = (controllerOf(policy) ?? sourceOf(policy)) !== undefined;
  if (isGenerated || isDeleting(now.view.fetch(Namespace, '', refOf(policy).namespace))) return [];
  const after = { ...now, view: withWrite(now.view, policy, undefined) };
  for (const cached of target.routesBehind?.(policy, now).slice(0, MAX_ROUTES) ?? []) {
    const request = ownRequest(policy) ?? forAllowlist(now).governing(cached).request;
    if (!request || resolveWithinLimit(request, refOf(cached).namespace, now).isPublic) continue;
    const route = whatOpens(cached, now, after) && latest(cached, now);
    const open = route && whatOpens(route, now, after);
    if (!open || !latest(open, now)) continue;
    const harm = `${describe(open)} would let everyone in where ${open === route ? 'it' : describe(route)} has a list now`;
    const message = `without this ${policy.kind}, ${harm}; first delete that route, or its reference`;
    return [blocker('NotProtected', message)];
  }
  return [];
}

/** The route through which everyone would reach a path that is closed now: the route itself, or one of its namespace. */
function whatOpens(route: KubeObject, now: Context, after: Context): KubeObject | undefined {
  const later = pathsOf(route, after);
  const closed = pathsOf(route, now).flatMap((path, i) => (path.admits && !whyDropped(path) ? (later[i] ?? []) : []));
  if (closed.some((path) => !path.admits && !whyDropped(path))) return route;
  const dropped = closed.filter((path) => whyDropped(path));
  if (dropped.length === 0) return undefined;
  const local = neighboursOf(route, now).filter((other) => refOf(other).namespace === refOf(route).namespace);
  return [route, ...local.slice(0, MAX_NEIGHBOURS)].find((other) =>
    pathsOf(other, after).some((by) => !by.admits && dropped.some((path) => takesPlaceOf(path, by))),
  );
}

function takesPlaceOf(path: ServedPath, by: ServedPath): boolean {
  if (by.rule.backends.length === 0 || whyDropped(by) || !coversPath(pathsTakenBy(by), widened(path.rule)))
    return false;
  return path.hosts.some((host) => by.hosts.some((other) => commonHost(host, other) !== undefined));
}

/** A refusal must not rest on a route that was edited or deleted a moment ago. */
function latest(cached: KubeObject, { view, config }: Context): KubeObject | undefined {
  const { namespace, name } = refOf(cached);
  const kind = targetFor(cached, config)?.kind;
  const route = kind && view.getLatest(kind, namespace, name);
  return isDeleting(route) ? undefined : route;
}
