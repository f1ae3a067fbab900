import type { Ref } from '../../core/metadata.ts';
import type { KubeObject, Strings } from '../../core/objects.ts';
import type { RouteKind } from './route-kind.ts';

export { ROUTE_OBJECT_KINDS } from './kinds/index.ts';

/** Which requests a route takes. This much can be read from a Service alone, and so can be indexed. */
export interface RouteMatch {
  kind: RouteKind;
  /** The Service that asked for the route. */
  service: Ref;
  /** As written: `name`, `namespace/name` or `mesh`. */
  gateways: string[];
  ingressClass?: string;
  /** Empty for any host. */
  hosts: string[];
  /** `/`, or whole segments with no slash at the end. */
  path: string;
}

/** A validated route, in terms that all kinds share. */
export interface Route extends RouteMatch {
  /** Never true for the path `/`. */
  stripPrefix: boolean;
  backends: [Backend, ...Backend[]];
  tlsSecret?: string;
  annotations: Strings;
}

/** A Service in the route's namespace. */
export interface Backend {
  name: string;
  port: number;
  weight: number;
}

/** A generated route that is an object of its own, such as an Ingress. */
export type RouteObject = KubeObject;
