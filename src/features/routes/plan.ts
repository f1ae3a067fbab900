// The one decision about a Service's route.
import { isManagedByFlagger, prune, sourceOf } from '../../core/children.ts';
import type { Config } from '../../core/config.ts';
import type { Context } from '../../core/context.ts';
import { isDeleting, refOf } from '../../core/metadata.ts';
import type { Plan } from '../../core/plan.ts';
import type { Service } from '../../kinds/index.ts';
import { ownRequest, tightensList } from '../allowlist/index.ts';
import { askedRoute, keptRoute, noRoute, withInlineRoute, type Attempt } from './build.ts';
import type { Claim } from './claim.ts';
import { conflictOf } from './conflicts.ts';
import { asksForRoute } from './read.ts';
import type { RouteObject } from './route.ts';
import { routeObjectsOf } from './stored.ts';

export function planRoute(service: Service, context: Context): Plan<Service> {
  const objects = routeObjectsOf(service, context.view);
  const stored = objects.find((each) => refOf(each).name === refOf(service).name && !isDeleting(each));
  const attempt = routeIsWanted(service, context.config) ? chooseRoute(service, stored, context) : noRoute();
  return {
    object: isManagedByFlagger(service) ? service : withInlineRoute(service, attempt),
    children: [...attempt.changes, ...prune(objects, attempt.route ? [attempt.route] : [])],
    problems: attempt.problems,
  };
}

/** Without the feature `routes`, only the Services of pods and apps get one. */
export function routeIsWanted(service: Service, { features }: Config): boolean {
  return asksForRoute(service) && (features.has('routes') || sourceOf(service) !== undefined);
}

function chooseRoute(service: Service, stored: RouteObject | undefined, context: Context): Attempt {
  const asked = askedRoute(service, context);
  if (asked.problems.some(({ reason }) => reason === 'InvalidRoute')) {
    const kept = unlessTaken(service, keptRoute(service, stored, context), context);
    return { ...kept, problems: [...asked.problems, ...kept.problems] };
  }
  const attempt = unlessTaken(service, asked, context);
  const closed = tightensList(stored, attempt.route, context) ? keptRoute(service, stored, context) : undefined;
  return closed && ownRequest(closed.route) ? { ...closed, problems: attempt.problems } : attempt;
}

function unlessTaken(service: Service, attempt: Attempt, context: Context): Attempt {
  const viableClaim = (rival: Service): Claim | undefined =>
    routeIsWanted(rival, context.config) && !isDeleting(rival) ? askedRoute(rival, context).claim : undefined;
  const conflict = attempt.claim && conflictOf(service, attempt.claim, viableClaim, context);
  return conflict ? { ...noRoute(conflict.problem), waitsFor: conflict.waitsFor } : attempt;
}
