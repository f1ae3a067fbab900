import type { Ref } from '../../core/metadata.ts';
import type { KubeObject, Strings } from '../../core/objects.ts';
import type { ServicePort } from '../../kinds/index.ts';
import type { RouteKind } from './route-kind.ts';

/** Which requests a route takes. This much can be read from a Service alone, and so can be indexed. */
export interface RouteMatch {
  kind: RouteKind;
  /** The Service that asked for the route. */
  service: Ref;
  /** As written: `name`, `namespace/name` or `mesh`. */
  gateways: string[];
  listener?: string;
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
  /** The port of the Service that asked for the route. */
  port: ServicePort;
  backends: [Backend, ...Backend[]];
  /** `text` is in the Gateway API's notation, such as `1m30s`. Zero means no time-out. */
  timeout?: { text: string; milliseconds: number };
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

/** The requests that a stored route takes, as its annotation `kube-usher.io/claim` records them. */
export interface Claim {
  /** The name of the route's kind. */
  kind: string;
  /** `namespace/name` or `mesh`; for an Ingress, its class; else one empty name. */
  gateways: string[];
  /** Empty for any host. */
  hosts: string[];
  path: string;
  /** Absent for all of the gateways' listeners. */
  listener?: string;
}
