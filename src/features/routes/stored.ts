// The route that a Service has now.
import { childrenOf, ownerOf } from '../../core/children.ts';
import { isDeleting } from '../../core/metadata.ts';
import type { View } from '../../core/view.ts';
import type { Service } from '../../kinds/index.ts';
import { recordedClaim, type Claim } from './claim.ts';
import { acceptances } from './kinds/httproute.ts';
import { ROUTE_OBJECT_KINDS, type RouteObject } from './route.ts';

export interface LiveRoute {
  claim: Claim;
  /** False for an HTTPRoute whose Gateway has accepted only an earlier version. */
  isCurrent: boolean;
}

export function routeObjectsOf(service: Service, view: View): RouteObject[] {
  return childrenOf(view, ownerOf(service), ROUTE_OBJECT_KINDS);
}

/** The Service's route, from when it is stored (an HTTPRoute: accepted) until its deletion begins. */
export function liveRoute(service: Service, view: View): LiveRoute | undefined {
  if (isDeleting(service)) return undefined;
  return [service, ...routeObjectsOf(service, view)].map(asLive).find(Boolean);
}

function asLive(carrier: Service | RouteObject): LiveRoute | undefined {
  const claim = isDeleting(carrier) ? undefined : recordedClaim(carrier);
  if (!claim || carrier.kind !== 'HTTPRoute') return claim && { claim, isCurrent: true };
  const { generation } = carrier.metadata;
  const accepted = acceptances(carrier);
  const isCurrent = accepted.some(({ observedGeneration = generation }) => observedGeneration === generation);
  return accepted.length > 0 ? { claim, isCurrent } : undefined;
}
