// Only Envoy Gateway takes a list for a TCPRoute. On any other implementation, it is a way in that no list closes.
import type { Context } from '../../../../core/context.ts';
import { isMeshParent, parentsOf } from '../../../../exposure/gateway-parents.ts';
import { TCPRoute } from '../../../../kinds/index.ts';
import { ownRequest } from '../../request/request.ts';
import { obstructed, type Obstacle, type Target } from '../../vendor/output.ts';
import { USE_A_LOAD_BALANCER } from '../../vendor/unprotectable.ts';
import { addedParts, hasBackends, servesOnlyMesh } from '../gateway-api.ts';
import { canTarget, envoyParentsOf } from './attachment.ts';
import { accessOf, enforcementOf, hasStoredPolicy, routeOutput } from './route.ts';

/** Why some client would reach the route without passing its policy. */
function unsupported(route: TCPRoute, { view }: Context): Obstacle[] {
  const parents = parentsOf(route, view).filter(({ ref }) => !isMeshParent(ref));
  const unknown = parents.filter((parent) => 'message' in parent);
  if (unknown.length > 0) return unknown;
  const isOnEnvoy = parents.length > 0 && envoyParentsOf(route, view).length === parents.length;
  const message = `a TCPRoute takes a list only on Envoy Gateway 1.6 or later; ${USE_A_LOAD_BALANCER}`;
  return isOnEnvoy && canTarget(TCPRoute, view) ? [] : [{ message }];
}

/** One that has a policy keeps it while its Gateway is missing, or it would be open when that comes back. */
function isElsewhere(route: TCPRoute, context: Context): boolean {
  return unsupported(route, context).length > 0 && !hasStoredPolicy(route, context.view);
}

export const tcpRouteTarget: Target<TCPRoute> = {
  kind: TCPRoute,
  outputs: [routeOutput()],
  hasBackends,
  addedParts,
  ownRequestOnly: (route, context) => servesOnlyMesh(route) || isElsewhere(route, context),
  openWay(route, context) {
    const isOpen = !servesOnlyMesh(route) && !ownRequest(route) && isElsewhere(route, context);
    return isOpen ? unsupported(route, context)[0]?.message : undefined;
  },
  enforcementOf(route, context) {
    const obstacles = unsupported(route, context);
    if (obstacles.length > 0) return obstructed(obstacles);
    return enforcementOf(route, context, envoyParentsOf(route, context.view));
  },
  accessOf: (route, context) =>
    unsupported(route, context).length > 0 ? [] : accessOf(route, context, envoyParentsOf(route, context.view)),
};
