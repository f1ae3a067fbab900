// What an object exposes, in terms that all APIs share.
import type { Config } from '../core/config.ts';
import type { Context } from '../core/context.ts';
import type { Kind } from '../core/kind.ts';
import { refOf, type Ref } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import type { Gateway, IstioGateway } from '../kinds/index.ts';

/**
 * Each of the hosts is served at each of the entry points with each of the rules. The three are kept apart because
 * their product can be far larger than the object.
 */
export interface Exposure {
  /** Names or wildcards in lower case. `ANY_HOST` also stands for hosts that cannot be told. */
  hosts: readonly string[];
  entryPoints: readonly EntryPoint[];
  /** They are read on demand, since most callers need only the hosts. */
  rules(): Rule[];
}

/** Where clients connect. A field is absent where the objects do not say. */
export interface EntryPoint {
  scheme: 'http' | 'https' | 'tcp' | 'udp';
  port?: number;
  /** The one address of the proxy on which it listens, if not on all. */
  bind?: string;
  /** The proxy, by its gateway or by its class. */
  gateway?: Gateway | IstioGateway;
  /** Tells the gateway's listeners apart. */
  listener?: string;
  ingressClass?: string;
  /** Only clients inside the mesh get here. */
  isMesh?: boolean;
  /** The proxy answers with a redirect to HTTPS before it looks at any rule. */
  redirects?: boolean;
  /** Says why Usher cannot tell whether the object is served here. */
  doubt?: string;
}

export interface PathMatch {
  path: string;
  /** `Prefix` matches whole segments, and `StringPrefix` any path that starts with the text. */
  pathType: 'Exact' | 'Prefix' | 'StringPrefix' | 'RegularExpression';
}

/** What a request must have besides its host, and the Services that it is then sent to. */
export interface Rule extends PathMatch {
  isGrpc?: boolean;
  /** It gets only the requests that no other rule matches. */
  isDefault?: boolean;
  /** Names what else a request needs to match, such as `a header`. */
  needs?: string;
  /** It takes no other method, which `needs` does not say. */
  onlyGet?: boolean;
  backends: readonly Backend[];
  /** The position of the object's rule that this comes from, in the kinds whose rules can have lists of their own. */
  position?: number;
}

export interface Backend extends Ref {
  /** Default: `Service`. */
  kind?: string;
  /** A number or a name. It is read only from the kinds that Traefik serves. */
  port?: number | string;
}

export type ReadContext = Pick<Context, 'view' | 'config'>;

/** Reads one kind. */
export interface Reader<T extends KubeObject = KubeObject> {
  kind: Kind<T>;
  exposuresOf(object: T, context: ReadContext): Exposure[];
  /** Every host that the object may serve, judged by it alone. A kind without this is not in the index by host. */
  hostsOf?(object: T, config: Config): readonly string[];
  /** Its rules at all of its hosts, judged by it alone. Absent where they depend on other objects. */
  rulesOf?(object: T): Rule[];
  /** The objects that it attaches to, for searching the index by host below one of them. */
  parentIdsOf?(object: T): readonly string[];
}

export function backendOf({ kind, name = '', namespace, port }: Partial<Backend>, route: KubeObject): Backend {
  return { kind, namespace: namespace || refOf(route).namespace, name, port };
}

export function isHttp({ scheme }: EntryPoint): boolean {
  return scheme === 'http' || scheme === 'https';
}

/** In most APIs, no rule or no match counts as one that is empty. */
export function orOne<T extends object>(items: readonly T[] | undefined): readonly Partial<T>[] {
  return items?.length ? items : [{}];
}
