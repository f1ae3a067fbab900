import { object, type Field, type Fields, type Shape } from './fields.ts';
import { grouped } from './maps.ts';
import type { KubeObject } from './objects.ts';

export interface TypeMeta {
  apiVersion: string;
  kind: string;
}

/** Describes one Kubernetes kind: where the API serves it, and which of its fields Usher reads. */
export interface Kind<T extends KubeObject = KubeObject> extends TypeMeta {
  /** Tells it from its namesakes in other groups, such as Istio's Gateway or Knative's Service. */
  id: string;
  group: string;
  /** Every version that a cluster may serve it in, the preferred one first. The fields that Usher reads are alike in all. */
  apiVersions: readonly string[];
  plural: string;
  /** What logs and metrics call its resource. No two kinds share one. */
  resourceName: string;
  clusterScoped: boolean;
  /** It may be cluster-scoped after all, so an object that names no namespace is not given one. */
  scopeUnknown?: boolean;
  /** It is served through a CRD, which may come and go while Usher runs. */
  optional: boolean;
  /** The `apiVersion` and `kind` of a new object. */
  type: { apiVersion: string; kind: T['kind'] };
  /** All fields other than `apiVersion`, `kind` and `metadata`. */
  fields: Field<object>;
  /** Paths that Usher writes and that users' manifests often set too, perhaps to an empty value. */
  filledFields: readonly string[];
  /** Whether the object is of this kind, in any version. */
  is(object: TypeMeta | undefined): object is T;
}

export type ObjectOf<K> = K extends Kind<infer T> ? T : never;

export interface KindSpec<Name extends string, S extends Shape> {
  apiVersion: string;
  /** Tried in order where the cluster does not serve `apiVersion`, such as `v1alpha2`. */
  otherVersions?: readonly string[];
  kind: Name;
  plural: string;
  /** Default: the plural. Add the group where another kind has the same plural. */
  resourceName?: string;
  clusterScoped?: boolean;
  optional?: boolean;
  fields: S;
  filledFields?: readonly string[];
}

export function defineKind<Name extends string, S extends Shape>(
  spec: KindSpec<Name, S>,
): Kind<KubeObject & { kind: Name } & Fields<S>> {
  type Described = KubeObject & { kind: Name } & Fields<S>;
  const { apiVersion, kind, plural, resourceName = plural, clusterScoped = false, optional = false } = spec;
  const group = groupOf(apiVersion);
  return {
    apiVersion,
    kind,
    id: kindIdOf(spec),
    group,
    apiVersions: [apiVersion, ...(spec.otherVersions ?? []).map((version) => `${group}/${version}`)],
    plural,
    resourceName,
    clusterScoped,
    optional,
    type: { apiVersion, kind: kind as Described['kind'] },
    fields: object(spec.fields),
    filledFields: spec.filledFields ?? [],
    is: (other): other is Described =>
      other?.kind === kind && (other.apiVersion === apiVersion || groupOf(other.apiVersion) === group),
  };
}

/** The kind as a cluster may serve it, for paths and for the objects read from them. Views know only the kind itself. */
export function inVersion<T extends KubeObject>(kind: Kind<T>, apiVersion = kind.apiVersion): Kind<T> {
  return apiVersion === kind.apiVersion ? kind : { ...kind, apiVersion, type: { ...kind.type, apiVersion } };
}

function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

/** The `id` of an object's kind. */
export function kindIdOf({ apiVersion, kind }: TypeMeta): string {
  return `${kind}.${groupOf(apiVersion)}`;
}

/** Finds the descriptor for an object. */
export class Scheme {
  readonly kinds: readonly Kind[];
  private readonly byName: ReadonlyMap<string, readonly Kind[]>;

  constructor(kinds: readonly Kind[]) {
    this.kinds = [...new Map(kinds.map((kind) => [kind.id, kind])).values()];
    this.byName = grouped(this.kinds.map((kind) => [kind.kind, kind]));
  }

  /** Returns undefined for a kind that Usher does not know. */
  kindOf(type: TypeMeta): Kind | undefined {
    return this.byName.get(type.kind)?.find((kind) => kind.is(type));
  }
}
