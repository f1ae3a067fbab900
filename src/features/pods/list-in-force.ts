// Whether the list that a game asks for is the one that its stored Service and route enforce.
import type { Context } from '../../core/context.ts';
import type { Service } from '../../kinds/index.ts';
import { denyAllList, inspect, requestFor } from '../allowlist/index.ts';
import { routeObjectsOf } from '../routes/index.ts';

export interface ListStatus {
  /** A route's own controller writes its policy objects after the route is stored, and has not done so yet. */
  isBehind: boolean;
  admitsNobody: boolean;
}

export function listStatusOf(service: Service, context: Context): ListStatus {
  const hasList = context.config.features.has('allowlist') && requestFor(service, context) !== undefined;
  const waysIn = hasList ? [service, ...routeObjectsOf(service, context.view)] : [];
  const inspections = waysIn.flatMap((object) => inspect(object, context) ?? []);
  return {
    isBehind: inspections.some(({ state }) => state === 'out-of-step'),
    admitsNobody: inspections.some(({ enforced }) => enforced && denyAllList(context.config).covers(enforced)),
  };
}
