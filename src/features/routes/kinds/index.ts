import type { Kind } from '../../../core/kind.ts';
import type { RouteKind } from '../route.ts';
import { emissary } from './emissary.ts';
import { httpRoute } from './httproute.ts';
import { ingress } from './ingress.ts';
import { istio } from './istio.ts';

/** Every kind of route. The choices of `--default-route`, the watches and the RBAC rules follow from this list. */
export const ROUTE_KINDS: readonly RouteKind[] = [istio, httpRoute, ingress, emissary];

export const ROUTE_KIND_NAMES = ROUTE_KINDS.map(({ name }) => name);

/** The Kubernetes kinds of the routes that are objects of their own. */
export const ROUTE_OBJECT_KINDS: readonly Kind[] = ROUTE_KINDS.flatMap(({ output }) => output.kind ?? []);

export function routeKindNamed(name: unknown): RouteKind | undefined {
  return ROUTE_KINDS.find((kind) => kind.name === name);
}
