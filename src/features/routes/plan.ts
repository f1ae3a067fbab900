// Plans a Service's route.
import { isManagedByFlagger, prune, sourceOf } from '../../core/children.ts';
import type { Config } from '../../core/config.ts';
import type { Context } from '../../core/context.ts';
import { isDeleting, refOf } from '../../core/metadata.ts';
import type { Plan } from '../../core/plan.ts';
import type { Service } from '../../kinds/index.ts';
import { ownRequest, tightensList } from '../allowlist/index.ts';
import { lastGoodRoute, noRoute, requestedRoute, withInlineRoute, type BuiltRoute } from './build.ts';
import type { Claim } from './claim.ts';
import { conflictOf } from './conflicts.ts';
import { asksForRoute } from './read.ts';
import type { RouteObject } from './route.ts';
import { routeObjectsOf } from './stored.ts';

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

function chooseRoute(service: Service, stored: RouteObject | undefined, context: Context): BuiltRoute {
  const requested = requestedRoute(service, context);
  if (requested.problems.some(({ reason }) => reason === 'InvalidRoute')) {
    const kept = unlessInConflict(service, lastGoodRoute(service, stored, context), context);
    return { ...kept, problems: [...requested.problems, ...kept.problems] };
  }
  const built = unlessInConflict(service, requested, context);
  // A stricter list is written by itself first, so that it holds even if the cluster rejects the rest of the edit.
  const tightened = tightensList(stored, built.route, context) ? lastGoodRoute(service, stored, context) : undefined;
  return tightened && ownRequest(tightened.route) ? { ...tightened, problems: built.problems } : built;
}

function unlessInConflict(service: Service, built: BuiltRoute, context: Context): BuiltRoute {
  const viableClaim = (rival: Service): Claim | undefined =>
    routeIsWanted(rival, context.config) && !isDeleting(rival) ? requestedRoute(rival, context).claim : undefined;
  const conflict = built.claim && conflictOf(service, built.claim, viableClaim, context);
  return conflict ? { ...noRoute(conflict.problem), waitsFor: conflict.waitsFor } : built;
}
