import type { Kind } from '../../core/kind.ts';
import type { Ref } from '../../core/metadata.ts';
import type { Strings } from '../../core/objects.ts';
import { HTTPRoute, Ingress, VirtualService } from '../../kinds/index.ts';

export const ROUTE_KINDS = ['istio', 'httproute', 'ingress', 'emissary'] as const;
export type RouteKind = (typeof ROUTE_KINDS)[number];

/** Istio's name for every sidecar, in place of a gateway. */
export const MESH = 'mesh';

/** A route that has been checked, in no kind's own terms. */
export interface Route {
  kind: RouteKind;
  /** The Service that asked for it. */
  service: Ref;
  /** Empty for any host. */
  hosts: string[];
  /** `/`, or whole segments with no slash at the end. */
  path: string;
  /** Never true for the path `/`. */
  stripPrefix: boolean;
  /** As written: `name`, `namespace/name` or `mesh`. */
  gateways: string[];
  backends: [Backend, ...Backend[]];
  ingressClass?: string;
  tlsSecret?: string;
  annotations: Strings;
}

/** A Service in the route's namespace. */
export interface Backend {
  name: string;
  port: number;
  weight: number;
}

export type RouteObject = HTTPRoute | Ingress | VirtualService;

export const ROUTE_OBJECT_KINDS: readonly Kind<RouteObject>[] = [HTTPRoute, Ingress, VirtualService];

export function isRouteKind(value: unknown): value is RouteKind {
  return ROUTE_KINDS.some((kind) => kind === value);
}

export function gatewayRef(gateway: string): { namespace?: string; name: string } {
  const slash = gateway.indexOf('/');
  return slash < 0 ? { name: gateway } : { namespace: gateway.slice(0, slash), name: gateway.slice(slash + 1) };
}

export function isMeshOnly({ gateways }: { gateways: readonly string[] }): boolean {
  return gateways.length === 1 && gateways[0] === MESH;
}

export function qualifiedName({ namespace, name }: Ref, clusterDomain: string): string {
  return `${name}.${namespace}.svc.${clusterDomain}`;
}
