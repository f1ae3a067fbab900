// Plans a Service's route.
import { isManagedByFlagger, prune, sourceOf } from '../../children/index.ts';
import type { Config } from '../../core/config.ts';
import type { Context } from '../../core/context.ts';
import { ANNOTATION } from '../../core/keys.ts';
import { annotation, describe, isDeleting, refOf, withAnnotations } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import type { Plan } from '../../core/plan.ts';
import { warning, type Problem } from '../../core/problem.ts';
import { nearMisses } from '../../core/unknown-keys.ts';
import { Service } from '../../kinds/index.ts';
import { askingFor, overlaid, ownRequest, tightensList } from '../allowlist/index.ts';
import { unknownBackends } from './backends.ts';
import { buildRoute, lastGoodRoute, noRoute, withInlineRoute, type BuiltRoute } from './build.ts';
import { awaitedService, claimOf } from './claim.ts';
import { conflictOf, routeConflict, type ViableClaim } from './conflicts.ts';
import { asksForRoute, readRoute } from './read.ts';
import { hostNotAllowed } from './reserved-hosts.ts';
import type { Claim, Route, RouteObject } from './route.ts';
import { ignoredSettings } from './settings.ts';
import { routeObjectsOf } from './stored.ts';
import { contestHost, takenHost, type TakenHost } from './taken-hosts.ts';

export function planRoute(service: Service, context: Context): Plan<Service> {
  const objects = routeObjectsOf(service, context.view);
  const stored = objects.find((each) => refOf(each).name === refOf(service).name && !isDeleting(each));
  const built = routeIsWanted(service, context.config) ? chooseRoute(service, stored, context) : noRoute();
  return {
    object: isManagedByFlagger(service) ? service : withInlineRoute(service, built),
    children: [...built.changes, ...prune(objects, built.route ? [built.route] : [])],
    problems: built.problems,
  };
}

/** Without the feature `routes`, only the Services of pods and apps get one. */
export function routeIsWanted(service: Service, { features }: Config): boolean {
  return asksForRoute(service) && (features.has('routes') || sourceOf(service) !== undefined);
}

/** Returns why an app config may not have a rule with this claim. `path` is the entry's field, for the message. */
export function appClaimProblem(
  appConfig: KubeObject,
  claim: Claim,
  path: string,
  context: Context,
): Problem | undefined {
  const notAllowed = hostNotAllowed(claim, refOf(appConfig).namespace, context, `${path}.host`);
  if (notAllowed) return notAllowed;
  const conflict = conflictOf(appConfig, claim, viableClaims(context), context);
  if (conflict) return routeConflict(claim, conflict, `the host or path of ${path}`);
  return takenHost(appConfig, claim, context, `${path}.host`)?.problem;
}

function chooseRoute(service: Service, stored: RouteObject | undefined, context: Context): BuiltRoute {
  if (nearMisses(service).length > 0) {
    // The mistyped key may be the request, so the stored route keeps its own unless the Service has one.
    const source = annotation(service, ANNOTATION.via) === undefined ? stored : service;
    const asking = withAnnotations(service, askingFor(overlaid(ownRequest(stored), ownRequest(service)), source));
    return keepLastGood(asking, stored, [], context);
  }
  const route = readRoute(service, context);
  if ('reason' in route) return keepLastGood(service, stored, [route], context);
  const requested = buildIfAllowed(service, route, context);
  if (requested.problems.some(({ reason }) => reason === 'InvalidRoute' || reason === 'HostNotAllowed'))
    return keepLastGood(service, stored, requested.problems, context);

  const built = unlessInConflict(service, requested, context);
  const taken =
    built.claim && (takenHost(service, built.claim, context) ?? keptForHolder(service, built.claim, context));
  if (taken) {
    const kept = keepLastGood(service, stored, [taken.problem], context);
    return kept.inline || !Service.is(taken.holder) ? kept : { ...kept, waitsFor: taken.holder };
  }
  const problems = [...built.problems, ...(built.claim ? warningsFor(service, route, stored, context) : [])];
  // A stricter list is written by itself first, so that it holds even if the cluster rejects the rest of the edit.
  const tightened = tightensList(stored, built.route, context) ? lastGoodRoute(service, stored, context) : undefined;
  return { ...(tightened && ownRequest(tightened.route) ? tightened : built), problems };
}

function buildIfAllowed(service: Service, route: Route, context: Context): BuiltRoute {
  const claim = claimOf(route, context.view);
  const notAllowed = hostNotAllowed(claim, route.service.namespace, context);
  return notAllowed ? noRoute(notAllowed) : buildRoute(service, route, claim, context);
}

/** While the request cannot be met, the stored route stays, unless it has lost its own hosts or its claim. */
function keepLastGood(
  service: Service,
  stored: RouteObject | undefined,
  problems: readonly Problem[],
  context: Context,
): BuiltRoute {
  const last = lastGoodRoute(service, stored, context);
  const notAllowed = last.claim && hostNotAllowed(last.claim, refOf(service).namespace, context);
  const kept = notAllowed ? noRoute(notAllowed) : unlessInConflict(service, last, context);
  return { ...kept, problems: [...problems, ...kept.problems] };
}

/** A Service keeps its hosts while its deleted route is being restored, so one that has lost to it goes on waiting. */
function keptForHolder(service: Service, claim: Claim, context: Context): TakenHost | undefined {
  const holder = awaitedService(service, context.view);
  // One that waits itself holds nothing, so no two can wait for each other.
  const held = holder && !awaitedService(holder, context.view) ? viableClaims(context)(holder) : undefined;
  if (!holder || !held || !contestHost(service, claim, holder, held, context)) return undefined;
  const message = `${ANNOTATION.host}: ${describe(holder)} has this route's host; use another, or have it listed in ${ANNOTATION.reservedHosts} of both Namespaces`;
  return { problem: warning('HostNotAllowed', message), holder };
}

function unlessInConflict(service: Service, built: BuiltRoute, context: Context): BuiltRoute {
  const { claim } = built;
  const conflict = claim && conflictOf(service, claim, viableClaims(context), context);
  return conflict ? { ...noRoute(routeConflict(claim, conflict)), waitsFor: conflict.waitsFor } : built;
}

function viableClaims(context: Context): ViableClaim {
  return (rival) => {
    if (!routeIsWanted(rival, context.config) || isDeleting(rival)) return undefined;
    const route = readRoute(rival, context);
    const claim = 'reason' in route ? undefined : buildIfAllowed(rival, route, context).claim;
    return claim && !takenHost(rival, claim, context) ? claim : undefined;
  };
}

/** The problems of a route that is written all the same. */
function warningsFor(service: Service, route: Route, stored: RouteObject | undefined, { view }: Context): Problem[] {
  return [
    ...ignoredSettings(service, route.kind),
    ...unknownBackends(route, view),
    ...(route.kind.rejections?.(route, stored, view) ?? []),
  ];
}
