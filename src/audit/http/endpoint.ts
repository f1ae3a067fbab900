import type { Field } from '../../core/fields.ts';
import type { Kind } from '../../core/kind.ts';
import type { KubeObject } from '../../core/objects.ts';
import type { View } from '../../core/view.ts';

export const ANY_HOST = '*';

/** One host and path that an object serves over HTTP. */
export interface HttpEndpoint extends HttpMatch {
  /** A name, a wildcard such as `*.example.com`, or `ANY_HOST`. */
  host: string;
  tls: boolean;
  /** Absent where the object does not say. */
  port?: number;
}

/** What a rule asks of a request besides its host. */
export interface HttpMatch {
  path: string;
  /** The path is a regular expression. */
  isPattern?: boolean;
  isGrpc?: boolean;
  /** Names what else a request needs to match, such as `a header`. */
  needs?: string;
}

/** Reads the hosts and paths of one kind. */
export interface HttpReader<T extends KubeObject = KubeObject> {
  kind: Kind<T>;
  /** The fields that it reads beyond those that Usher's caches keep, by kind. Only an audit keeps these too. */
  extraFields?: ReadonlyMap<Kind, Field<object>>;
  endpointsOf(object: T, view: View): HttpEndpoint[];
}

/** Reads the fields that a reader describes from a part of an object that its kind leaves open. */
export function partOf<T>(fields: Field<T>, value: unknown): T {
  return fields.trim(value, { generated: false, share: (list) => list });
}
