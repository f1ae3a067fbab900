// What a route's neighbours do to its list, and it to theirs. This comes after `protect`, and never holds a list up.
import { previousOf, withoutAdmission, type Context } from '../../../core/context.ts';
import { ANNOTATION } from '../../../core/keys.ts';
import type { Kind } from '../../../core/kind.ts';
import { once } from '../../../core/maps.ts';
import { describe, refOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { withWrite } from '../../../core/overlay-view.ts';
import { targetOf } from '../../../core/plan.ts';
import { blocker, quote, warning, type Problem } from '../../../core/problem.ts';
import { unlessUnknown, type View } from '../../../core/view.ts';
import { covers, coversPath } from '../../../exposure/match.ts';
import { Middleware, Service } from '../../../kinds/index.ts';
import { hasDmzList } from '../ownership/dmz-controller.ts';
import { forAllowlist, mustStayReachable } from '../ownership/governing.ts';
import { policyChanges } from '../policies/policy-changes.ts';
import { resolveWithinLimit } from '../request/limit.ts';
import { OTHER_PATHS } from '../request/paths.ts';
import { ownRequest } from '../request/request.ts';
import { targetFor } from '../targets/index.ts';
import type { ServedPath } from '../urls/paths.ts';
import { neighboursOf, RouteComparison, type Undercut } from '../urls/undercut.ts';
import { managedKeysOf, type Target } from '../vendor/output.ts';
import type { Decision } from './decision.ts';

const MAX_NAMED = 3;

/** The problems of a route that is undercut, and at admission the refusal of one that would undercut. */
export function undercutProblems<T extends KubeObject>(
  target: Target<T>,
  decision: Decision<T>,
  context: Context,
): Problem[] {
  if (decision.requested?.resolution.isPublic) return [];
  return unlessUnknown(() => {
    const { object, requested } = decision;
    const hasList = once(() => hasAList(target, decision, context));
    // Most routes have no list, and the reconciler need not watch their neighbours.
    const neighbours = context.admission || hasList() ? rivalsOf(decision, context) : [];
    if (neighbours.length === 0) return [];
    const after = once(() => asPlanned(target, decision, context));
    const others = neighbours.filter(mayAdmitMore(decision, context));
    const undercuts = others.length > 0 && hasList() ? new RouteComparison(after()).undercutsOf(object, others) : [];
    const refusals =
      context.admission && (!requested || requested.request.hasOnlyPaths)
        ? wouldUndercut(object, previousOf(object, context), after(), context)
        : [];
    return [...notProtected(undercuts), ...refusals];
  });
}

/** Where the lists of a stored route do not hold. */
export function storedUndercuts<T extends KubeObject>(
  target: Target<T>,
  decision: Decision<T>,
  context: Context,
  shared?: RouteComparison,
): Undercut[] {
  if (decision.requested?.resolution.isPublic || !hasAList(target, decision, context)) return [];
  return unlessUnknown(() => {
    const { object } = decision;
    if (shared) return shared.undercutsOf(object, rivalsOf(decision, shared.context));
    const others = rivalsOf(decision, context).filter(mayAdmitMore(decision, context));
    return new RouteComparison(context).undercutsOf(object, others);
  });
}

/** Where a proxy drops the rule for a path, a broader rule of the same route answers in its place. */
function rivalsOf<T extends KubeObject>({ object, requested }: Decision<T>, context: Context): KubeObject[] {
  return [...neighboursOf(object, context), ...(requested?.resolution.paths ? [object] : [])];
}

/** Whether a path has no list, or is open only because it is not among a route's `allow-paths`. */
function asksForNothing({ route, admits, parts }: ServedPath): boolean {
  if (!admits) return true;
  const isOther = ownRequest(route)?.hasOnlyPaths && parts.every(({ path = OTHER_PATHS }) => path === OTHER_PATHS);
  return isOther === true && admits !== 'unknown' && admits.admitsEveryone;
}

function hasAList<T extends KubeObject>(
  target: Target<T>,
  { object, requested }: Decision<T>,
  context: Context,
): boolean {
  return requested !== undefined || target.accessOf(object, context).some(({ admits }) => admits);
}

/** One problem for each of the first few routes that undercut. */
export function notProtected(undercuts: readonly Undercut[]): Problem[] {
  const byRoute = new Map(undercuts.toReversed().map((each) => [each.by.route, each]));
  return [...byRoute.values()]
    .reverse()
    .slice(0, MAX_NAMED)
    .map((undercut) => {
      const { path, by, dropped } = undercut;
      const other = `${by.route === path.route ? 'a broader rule' : describe(by.route)} admits more and can answer ${quote(urlOf(undercut))}`;
      if (dropped) {
        const message = `${other}, since ${dropped.message}`;
        return dropped.isOwnMistake
          ? blocker('NotProtected', message, dropped.message)
          : warning('NotProtected', message);
      }
      return warning(
        'NotProtected',
        `${other} from the same Service; give it the same ${ANNOTATION.allow}, or take that URL out of it`,
      );
    });
}

/** Only a route's own namespace counts for a refusal, or anyone could keep another team from writing its routes. */
export function localNeighboursOf(route: KubeObject, context: Context): KubeObject[] {
  return neighboursOf(route, context).filter((other) => refOf(other).namespace === refOf(route).namespace);
}

/** Why a route that asks for nothing may not take the place of `before`. */
export function wouldUndercut(
  route: KubeObject,
  before: KubeObject | undefined,
  after: Context,
  now: Context,
): Problem[] {
  const neighbours = localNeighboursOf(route, now);
  if (neighbours.length === 0 || mustStayReachable(route, now)) return [];
  const [planned, stored] = [new RouteComparison(after), new RouteComparison(withoutAdmission(now))];
  const introduced = (other: KubeObject, comparison: RouteComparison): Undercut | undefined => {
    const opened = comparison
      .undercutsOf(other, [route])
      .filter(({ by, isIncomplete }) => asksForNothing(by) && !isIncomplete);
    if (opened.length === 0 || asksToBePublic(other, now)) return undefined;
    const known = before ? stored.undercutsOf(other, [before]).filter(({ by }) => asksForNothing(by)) : [];
    // The search by text comes first, so that an unrelated edit of a large route is not compared pair by pair.
    const same = new Set(known.map(urlOf));
    return opened.find((each) => !same.has(urlOf(each)) && !known.some((old) => isWithin(each, old)));
  };
  for (const other of neighbours) {
    const suspected = introduced(other, planned);
    const latest = suspected && now.admission ? asStored(other, after) : undefined;
    const undercut = latest ? latest.route && introduced(latest.route, new RouteComparison(latest.context)) : suspected;
    if (undercut) return [opensUrl(undercut)];
  }
  return [];
}

function opensUrl(undercut: Undercut): Problem {
  const { path, by, dropped } = undercut;
  const cause = dropped ? ` (${dropped.message})` : '';
  const harm = `the ${by.route.kind} has no list, and would let everyone in at ${quote(urlOf(undercut))}, which ${describe(path.route)} protects${cause}`;
  return blocker('NotProtected', `${harm}; set ${ANNOTATION.allow}, to "0.0.0.0/0, ::/0" if that is meant`);
}

export function urlOf({ urls }: Undercut): string {
  return urls.host + urls.path.path;
}

export function isWithin({ urls }: Undercut, { urls: wider }: Undercut): boolean {
  return covers(wider.host, urls.host) && coversPath(wider.path, urls.path);
}

/** The cluster as it will be once the route is stored and its policy objects have followed. */
function asPlanned<T extends KubeObject>(
  target: Target<T>,
  { object, children, placements }: Decision<T>,
  given: Context,
): Context {
  const context = { ...withoutAdmission(given), view: withWrite(given.view, object, object) };
  const changes = given.admission ? policyChanges(target, object, placements, forAllowlist(context)) : children;
  return {
    ...context,
    view: changes.reduce((view, change) => withWrite(view, targetOf(change), change.after), context.view),
  };
}

/** A refusal must not rest on a cache that lacks what was written a moment ago. */
export function latestOf(cached: KubeObject, { view, config }: Context): KubeObject | undefined {
  const { namespace, name } = refOf(cached);
  const kind = targetFor(cached, config)?.kind;
  return kind && view.getLatest(kind, namespace, name);
}

/** The latest version of the route, in a view that also fetches the Services and Middlewares that the cache lacks. */
function asStored(cached: KubeObject, context: Context): { route?: KubeObject; context: Context } {
  const route = latestOf(cached, context);
  const overlay = withWrite(context.view, cached, route);
  const fetched: readonly Kind[] = [Service, Middleware];
  const view: View = {
    ...overlay,
    get: (of, ...ref) => (fetched.includes(of) ? overlay.fetch(of, ...ref) : overlay.get(of, ...ref)),
  };
  return { route, context: { ...context, view } };
}

/** Its list then only keeps out what is revoked. */
export function asksToBePublic(route: KubeObject, context: Context): boolean {
  const { resolution, handWritten } = forAllowlist(context).governing(route);
  return resolution()?.isPublic === true && !handWritten();
}

/**
 * Lists follow a provider's edit one after another. So a route whose list is all Usher's, and that asks for no more than
 * this one, is not reported for being a moment behind. Whatever defeats its list is reported on it.
 */
function mayAdmitMore<T extends KubeObject>(
  { requested }: Decision<T>,
  context: Context,
): (other: KubeObject) => boolean {
  const answers = new Map<string, boolean>();
  return (other) => {
    if (!requested || managedKeysOf(other).length === 0 || hasDmzList(other)) return true;
    const { namespace } = refOf(other);
    const { request } = forAllowlist(context).governing(other);
    if (!request || request.paths !== undefined || requested.resolution.paths) return true;
    const key = `${namespace} ${request.isInherited ?? false} ${request.text}`;
    const answer =
      answers.get(key) ?? !requested.resolution.list.covers(resolveWithinLimit(request, namespace, context).list);
    answers.set(key, answer);
    return answer;
  };
}
