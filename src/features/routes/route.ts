// A route, and the interface behind each value of `kube-usher.io/route`. The implementations are in `kinds/`.
import type { Config } from '../../core/config.ts';
import type { Kind } from '../../core/kind.ts';
import type { Ref } from '../../core/metadata.ts';
import type { KubeObject, Strings } from '../../core/objects.ts';
import type { Problem } from '../../core/problem.ts';
import type { View } from '../../core/view.ts';
import type { ReadContext } from '../../exposure/exposure.ts';
import type { Service, ServicePort } from '../../kinds/index.ts';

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
  /** The prefixes below `path` that have lists of their own. */
  listedPaths: readonly string[];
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

/** The annotations that only some kinds of route act on, by their names in `ANNOTATION`. */
export const SETTINGS = [
  'gateway',
  'listener',
  'split',
  'stripPrefix',
  'timeout',
  'ingressClass',
  'tlsSecret',
  'routeAnnotations',
] as const;
export type Setting = (typeof SETTINGS)[number];

/** One kind of route. A method that reads annotations throws `InvalidRoute` for a value that the kind cannot take. */
export interface RouteKind {
  /** The value of `kube-usher.io/route`. Stored claims contain it, so it never changes. */
  name: string;
  settings: readonly Setting[];
  output: ObjectOutput | InlineOutput;
  /** The other kinds that it reads. Watches and RBAC rules follow from this and from `output`. */
  reads?: readonly Kind[];
  /** Whether the gateway `mesh` stands for all sidecars. */
  servesMesh?: boolean;
  /** Default: the route has no gateways. */
  gatewaysOf?(service: Service, config: Config): string[];
  /** Adapts the hosts that the Service names, which are valid and in lower case. Default: they stay as they are. */
  hostsOf?(service: Service, match: RouteMatch, config: Config): string[];
  /** The class of a route that names none, for a kind whose proxy is chosen by class. */
  defaultClass?(view: View): string | undefined;
  /** The hosts that a route without any would take, with `*` for all. Default: all. */
  impliedHosts?(claim: Claim, namespace: string, view: View): string[];
  /** Applies the kind's own rules to a route that is otherwise valid. */
  validate?(service: Service, route: Route, view: View): void;
  /** Returns `RouteNotAccepted` for each gateway that is missing, or that has rejected the stored route. */
  rejections?(route: Route, stored: RouteObject | undefined, view: View): Problem[];
}

/** The route is an object of its own, which has the Service's name. */
export interface ObjectOutput<T extends KubeObject = KubeObject> {
  kind: Kind<T>;
  build(route: Route, context: ReadContext): T;
  /** Default: a route counts as accepted as soon as it is stored. */
  acceptanceOf?(stored: T, view: View): Acceptance;
  /** The scheme, host and port at which clients reach the route, if the cluster's objects tell them. */
  originOf?(stored: T, view: View): string | undefined;
}

/** `outdated` means that the route's controller has accepted only an earlier generation. */
export type Acceptance = 'accepted' | 'outdated' | 'pending';

/** The route is a list of documents in an annotation of the Service. It cannot carry an allowlist. */
export interface InlineOutput {
  kind?: undefined;
  /** Such as `an Emissary Mapping`, for messages. */
  description: string;
  build(route: Route, service: Service, config: Config): string[];
  /** Returns the documents that Usher wrote. */
  read(service: Service): string[];
  /** Replaces the documents that Usher wrote, and keeps all others. */
  write(service: Service, documents: readonly string[]): Service;
}

/** Checks that an output's functions take its kind. */
export function objectOutput<T extends KubeObject>(output: ObjectOutput<T>): ObjectOutput {
  return output;
}
