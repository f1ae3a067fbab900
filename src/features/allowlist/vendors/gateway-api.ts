// What the routes of the Gateway API have in common, and the kinds that no implementation takes a list for.
import { same } from '../../../core/diff.ts';
import { unique } from '../../../core/maps.ts';
import type { Index } from '../../../core/view.ts';
import { hostnamesOf } from '../../../exposure/gateway-api.ts';
import { isMeshParent, parentIdsOf, type AnyRoute } from '../../../exposure/gateway-parents.ts';
import { Gateway, TCPRoute, TLSRoute, UDPRoute, type GatewayRoute, type ParentRef } from '../../../kinds/index.ts';
import { hostsBeyond, narrowedTo } from '../vendor/added-parts.ts';
import type { Vendor } from '../vendor/output.ts';
import { unprotectable, USE_A_LOAD_BALANCER } from '../vendor/unprotectable.ts';

/** Whether the route attaches only to Services, as a mesh's routes do, and so lets nothing into the cluster. */
export function servesOnlyMesh({ spec }: { spec?: { parentRefs?: readonly ParentRef[] } }): boolean {
  const parents = spec?.parentRefs ?? [];
  return parents.length > 0 && parents.every(isMeshParent);
}

export function hasBackends({ spec }: { spec?: { rules?: readonly { backendRefs?: readonly object[] }[] } }): boolean {
  return spec?.rules?.some(({ backendRefs }) => backendRefs?.length) === true;
}

export function addedParts<T extends GatewayRoute | TCPRoute>(route: T, before: T): T[] {
  if (TCPRoute.is(route) && !same(route.spec?.rules, before.spec?.rules)) return [route];
  const known = parentIdsOf(before);
  const isKnown = ({ sectionName, port }: ParentRef, id: string | undefined): boolean =>
    (before.spec?.parentRefs ?? []).some(
      (old, i) => known[i] === id && (old.sectionName ?? sectionName) === sectionName && (old.port ?? port) === port,
    );
  const ids = parentIdsOf(route);
  const hostsOf = (each: GatewayRoute | TCPRoute): readonly string[] => (TCPRoute.is(each) ? [] : hostnamesOf(each));
  return narrowedTo(route, {
    parentRefs: (route.spec?.parentRefs ?? []).filter((ref, i) => !isKnown(ref, ids[i])),
    hostnames: hostsBeyond(hostsOf(route), hostsOf(before)),
  });
}

/** Istio's waypoint takes only the mesh's own tunnels. The chart's policy for limits has the same test. */
function isWaypoint({ spec }: Gateway): boolean {
  const { gatewayClassName, listeners = [] } = spec ?? {};
  return gatewayClassName === 'istio-waypoint' && listeners.every(({ protocol }) => protocol === 'HBONE');
}

export const gatewayApi: Vendor = {
  targets: [
    unprotectable(Gateway, 'put the request on its routes, or on its LoadBalancer Service', isWaypoint),
    unprotectable(TLSRoute, USE_A_LOAD_BALANCER, servesOnlyMesh),
    unprotectable(UDPRoute, USE_A_LOAD_BALANCER, servesOnlyMesh),
  ],
};

/** Routes by the `idOf` of each of their parents. */
export const BY_PARENT: Index<AnyRoute> = { name: 'parent-id', keysOf: (route) => unique(parentIdsOf(route)) };
