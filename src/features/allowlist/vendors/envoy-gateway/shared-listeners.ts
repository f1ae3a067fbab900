// Envoy Gateway puts a TCPRoute's policy on every route of its listener, and the first policy to get there stays. So a
// TCPRoute with a list needs its listeners to itself.
import type { Kind } from '../../../../core/kind.ts';
import { unique } from '../../../../core/maps.ts';
import { describe, refOf } from '../../../../core/metadata.ts';
import type { View } from '../../../../core/view.ts';
import { acceptsRoute, idOf, listenersOf, parentIdsOf, type AnyRoute } from '../../../../exposure/gateway-parents.ts';
import { TCPRoute, TLSRoute } from '../../../../kinds/index.ts';
import type { Obstacle } from '../../vendor/output.ts';
import { BY_PARENT } from '../gateway-api.ts';
import { envoyParentsOf, policiesOn, servesTcp } from './attachment.ts';

export const CONNECTION_KINDS: readonly Kind<AnyRoute>[] = [TCPRoute, TLSRoute];

/** The listeners that take the route, each as its parent's `idOf` and its name. */
function listenerIdsOf(route: AnyRoute, view: View): string[] {
  const identity = { kind: route.kind, namespace: refOf(route).namespace };
  return envoyParentsOf(route, view).flatMap((parent) =>
    listenersOf(parent, servesTcp)
      .filter(({ protocol }) => TCPRoute.is(route) || protocol === 'TLS')
      .filter((listener) => acceptsRoute(listener, parent.object, identity, view) !== false)
      .map(({ name }) => `${idOf(parent.object)}/${name}`),
  );
}

/** The other routes on the route's listeners. */
export function sharingListeners(route: AnyRoute, view: View): AnyRoute[] {
  const own = new Set(listenerIdsOf(route, view));
  const siblings = parentIdsOf(route).flatMap((id) =>
    CONNECTION_KINDS.flatMap((kind) => view.list(kind, BY_PARENT, id)),
  );
  return unique(own.size > 0 ? siblings : []).filter(
    (other) => idOf(other) !== idOf(route) && listenerIdsOf(other, view).some((id) => own.has(id)),
  );
}

export function sharedListenerObstacles(route: TCPRoute, view: View): Obstacle[] {
  return sharingListeners(route, view).map((other) => ({
    message: `spec.parentRefs: ${describe(other)} is on the same listener, and Envoy Gateway would apply one policy to both; give each route a listener of its own, with sectionName`,
    keepsStoredList: policiesOn(other, view).size === 0,
  }));
}
