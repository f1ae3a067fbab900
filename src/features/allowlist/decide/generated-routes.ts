// Allowlists for generated routes.
import { withoutAdmission, type Context } from '../../../core/context.ts';
import { same } from '../../../core/diff.ts';
import { ANNOTATION, RECORD } from '../../../core/keys.ts';
import { refOf } from '../../../core/metadata.ts';
import type { KubeObject, Strings } from '../../../core/objects.ts';
import { withWrite } from '../../../core/overlay-view.ts';
import { changesFor, changeTo, type Change } from '../../../core/plan.ts';
import { blocker, quote, warning, type Problem } from '../../../core/problem.ts';
import { unlessUnknown } from '../../../core/view.ts';
import type { AddressList } from '../addresses/address-list.ts';
import { forAllowlist } from '../ownership/governing.ts';
import { listNotAppliedYet } from '../policies/gap.ts';
import { prepareGenerated } from '../policies/prepare.ts';
import { currentTemplates, wantedPolicies } from '../policies/wanted.ts';
import { resolutionAt, resolutionsIn, resolveWithinLimit } from '../request/limit.ts';
import { pathsAskedBy, under } from '../request/paths.ts';
import { ownRequest, type Request } from '../request/request.ts';
import { DIRECT, viaOn } from '../request/via.ts';
import { targetFor } from '../targets/index.ts';
import { protect } from './protect.ts';
import { wouldUndercut } from './undercuts.ts';
import { survivableViaProblems } from './via.ts';

/** The annotations by which a generated object asks for the list, and names the proxies that its source does. */
export function askingFor(request: Request | undefined, source?: KubeObject): Strings {
  const via = viaOn(source);
  const proxies: Strings = via ? { [ANNOTATION.via]: via.text } : {};
  if (!request) return proxies;
  return {
    ...proxies,
    ...(!request.hasOnlyPaths && { [ANNOTATION.allow]: request.text }),
    ...(request.paths !== undefined && { [ANNOTATION.allowPaths]: request.paths }),
    ...(request.isInherited && { [RECORD.inherited]: 'true' }),
  };
}

export interface ProtectedRoute<T> {
  /** The route with its list. Absent if it cannot carry that list, and so must not exist. */
  route?: T;
  /** The writes that store it, after its policy objects. */
  changes: readonly Change[];
  problems: readonly Problem[];
}

/** Runs a generated route through the same decision that admission makes for users' own. */
export function protectGenerated<T extends KubeObject>(
  route: T,
  stored: T | undefined,
  given: Context,
): ProtectedRoute<T> {
  const context = forAllowlist(given);
  const target = targetFor(route, context.config);
  if (!target?.outputs.length || !context.config.features.has('allowlist')) {
    const problem = cannotCarry(`a ${route.kind}`, route, ownRequest(route), context);
    return problem ? { changes: [], problems: [problem] } : { route, changes: changeTo(stored, route), problems: [] };
  }
  const { object, placements, problems, requested } = protect(target, route, withoutAdmission(context));
  // While an exception cannot be read, a route that is stored keeps its list, as any other object does.
  const isHeld = requested && resolutionsIn(requested.resolution).some(({ keepAtMost }) => keepAtMost);
  const tolerated = stored
    ? [...(isHeld ? requested.resolution.problems : []), ...survivableViaProblems(object, context)]
    : [];
  const fatal = problems.find(({ blocks }) => blocks && !tolerated.some((each) => each.blocks === blocks));
  // Paths that cannot be read get no rules, and it would not help to hear of those.
  if (fatal) return notMade(route, problems.find(({ reason }) => reason === 'InvalidPaths') ?? fatal);
  const reported = problems.filter((problem) => problem.reason !== 'EntriesReplaced');
  // Once the route is stored, its own controller keeps its policy objects current.
  if (same(stored, object)) return { route: object, changes: [], problems: reported };
  const after = { ...withoutAdmission(context), view: withWrite(context.view, object, object) };
  const [opens] = requested ? [] : unlessUnknown(() => wouldUndercut(object, stored, after, withoutAdmission(context)));
  if (opens) {
    const message = `${stored ? `the ${route.kind} stays as it is` : `no ${route.kind} is made`}: ${opens.message}`;
    return { route: stored, changes: [], problems: [warning(opens.reason, message)] };
  }
  const wanted = wantedPolicies(object, placements, context);
  const write = {
    target,
    route: object,
    before: stored,
    wanted,
    current: currentTemplates(target, stored, placements, context),
  };
  // An edit waits for that controller, so that the clients of an earlier list never reach a new backend.
  if (listNotAppliedYet(write, context)) return { route: stored, changes: [], problems: reported };
  const { children, problems: unprepared } = prepareGenerated(write, context);
  // A stored route that cannot be edited safely is deleted, and then created anew.
  if (unprepared[0]) return notMade(route, unprepared[0]);
  return { route: object, changes: changesFor(stored, { object, children, problems }), problems: reported };
}

function notMade<T extends KubeObject>({ kind }: T, { reason, key, message }: Problem): ProtectedRoute<T> {
  // A mistake in the paths is refused on the route's source, so that the stored route stays.
  const report = reason === 'InvalidPaths' || key === ANNOTATION.allowPaths ? blocker : warning;
  return { changes: [], problems: [report('CannotProtect', `no ${kind} is made: ${message}`)] };
}

/** Why a route of a kind that has no place for a list must not be made, if the request needs one. */
export function cannotCarry(
  what: string,
  source: KubeObject,
  asked: Request | undefined,
  context: Context,
): Problem | undefined {
  const via = viaOn(source)?.text === DIRECT ? undefined : viaOn(source);
  const request = asked && needsEnforcing(asked, refOf(source).namespace, context) ? asked : via;
  if (!request) return undefined;
  const remedy = context.config.features.has('allowlist')
    ? `set ${ANNOTATION.route} to ingress, httproute or istio`
    : 'run Usher with the feature allowlist';
  if (request.paths !== undefined && context.config.features.has('allowlist')) {
    const message = `${ANNOTATION.allowPaths}: ${what} holds no list; set ${ANNOTATION.route} to httproute or istio`;
    return blocker('CannotProtect', message);
  }
  return warning(
    'CannotProtect',
    `${request.key}: ${what} cannot carry the list for ${quote(request.text)}, so none is made; ${remedy}`,
  );
}

/** False for a request that admits everyone. */
export function needsEnforcing(request: Request, namespace: string, context: Context): boolean {
  return !resolveWithinLimit(request, namespace, context).isPublic;
}

/** Whether the next version of a route asks for a list that shuts out someone whom the stored one admits. */
export function tightensList(stored: KubeObject | undefined, next: KubeObject | undefined, context: Context): boolean {
  if (!stored || stored.kind !== next?.kind) return false;
  const { namespace } = refOf(stored);
  const [before, after] = [ownRequest(stored), ownRequest(next)];
  if (!after || same(after, before) || !needsEnforcing(after, namespace, context)) return false;
  if (!before) return true;
  const listAt = (request: Request, path: string): AddressList =>
    resolutionAt(resolveWithinLimit(request, namespace, context), under(path)).list;
  return [before, after].flatMap(pathsAskedBy).some((path) => !listAt(after, path).covers(listAt(before, path)));
}
