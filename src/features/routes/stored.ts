// The route that a Service has now.
import { childrenOf, ownerOf } from '../../children/index.ts';
import { isDeleting } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import type { View } from '../../core/view.ts';
import type { Service } from '../../kinds/index.ts';
import { recordedClaim } from './claim.ts';
import { ROUTE_OBJECT_KINDS, routeKindNamed } from './kinds/index.ts';
import type { Acceptance, RouteObject } from './route.ts';
import { firstNamedHost } from './syntax.ts';

export interface StoredRoute {
  acceptance: Acceptance;
  /** The first host that is not a wildcard, if there is one, and the path. */
  url: string;
  /** The whole URL, if the route's kind can tell its scheme, host and port. */
  publicUrl?: string;
}

export function routeObjectsOf(service: Service, view: View): RouteObject[] {
  return childrenOf(view, ownerOf(service), ROUTE_OBJECT_KINDS);
}

/** Returns the Service's route, from when it is stored until its deletion begins. */
export function storedRoute(service: Service, view: View): StoredRoute | undefined {
  if (isDeleting(service)) return undefined;
  return [service, ...routeObjectsOf(service, view)].map((object) => routeIn(object, view)).find(Boolean);
}

function routeIn(object: KubeObject, view: View): StoredRoute | undefined {
  const claim = isDeleting(object) ? undefined : recordedClaim(object);
  if (!claim) return undefined;
  const url = (firstNamedHost(claim.hosts) ?? '') + claim.path;
  const output = routeKindNamed(claim.kind)?.output;
  if (!output?.kind?.is(object)) return { acceptance: 'accepted', url };
  const origin = output.originOf?.(object, view);
  return {
    acceptance: output.acceptanceOf?.(object, view) ?? 'accepted',
    url,
    publicUrl: origin && origin + claim.path,
  };
}
