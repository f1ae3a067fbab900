// The route that a Service has now.
import { childrenOf, ownerOf } from '../../core/children.ts';
import { isDeleting } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import type { View } from '../../core/view.ts';
import type { Service } from '../../kinds/index.ts';
import { recordedClaim, type Claim } from './claim.ts';
import { ROUTE_OBJECT_KINDS, routeKindNamed } from './kinds/index.ts';
import type { Acceptance } from './route-kind.ts';
import type { RouteObject } from './route.ts';

export interface StoredRoute {
  claim: Claim;
  acceptance: Acceptance;
}

export function routeObjectsOf(service: Service, view: View): RouteObject[] {
  return childrenOf(view, ownerOf(service), ROUTE_OBJECT_KINDS);
}

/** Returns the Service's route, from when it is stored until its deletion begins. */
export function storedRoute(service: Service, view: View): StoredRoute | undefined {
  if (isDeleting(service)) return undefined;
  return [service, ...routeObjectsOf(service, view)].map(routeIn).find(Boolean);
}

function routeIn(object: KubeObject): StoredRoute | undefined {
  const claim = isDeleting(object) ? undefined : recordedClaim(object);
  if (!claim) return undefined;
  const output = routeKindNamed(claim.kind)?.output;
  const acceptance = output?.kind?.is(object) ? output.acceptanceOf?.(object) : undefined;
  return { claim, acceptance: acceptance ?? 'accepted' };
}
