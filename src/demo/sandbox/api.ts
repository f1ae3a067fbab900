import { hasCode } from '../../kube/api-error.ts';
import type { Connection, Reply, RequestOptions } from './connection.ts';
import { apiRoot, discover, type Resource } from './discovery.ts';

/** Names an object. Every manifest and every stored object is a Ref. */
export interface Ref {
  apiVersion?: string;
  kind: string;
  metadata: { name?: string; namespace?: string };
}

export interface Manifest extends Ref {
  metadata: Ref['metadata'] & {
    generateName?: string;
    uid?: string;
    resourceVersion?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
  };
  [field: string]: unknown;
}

export interface WriteOptions {
  dryRun?: boolean;
  fieldManager?: string;
  subresource?: string;
}

type Written = Promise<Reply<Manifest>>;

export function ref(kind: string, name: string, namespace?: string): Ref {
  return { kind, metadata: { name, namespace } };
}

/** A dynamic client. Reads return objects, writes return `{ object, warnings }`, and failures throw an `ApiError`. */
export class Api {
  readonly connection: Connection;
  readonly #resources = new Map<string, Resource>();

  constructor(connection: Connection) {
    this.connection = connection;
  }

  /** Returns undefined if the object does not exist. */
  async get(target: Ref): Promise<Manifest | undefined> {
    return (await this.call(target, {}).catch(ignoreNotFound))?.object;
  }

  create(body: Manifest, options?: WriteOptions): Written {
    const target = { ...body, metadata: { namespace: body.metadata.namespace } };
    return this.call(target, { method: 'POST', body }, options);
  }

  /** Server-side apply. Like kubectl, it fails on a conflict with another field manager unless forced. */
  apply(body: Manifest, { force = false, ...options }: WriteOptions & { force?: boolean } = {}): Written {
    const contentType = 'application/apply-patch+yaml';
    return this.call(body, { method: 'PATCH', body, contentType, query: { force: `${force}` } }, options);
  }

  /** A JSON merge patch: null removes a key. */
  patch(target: Ref, body: object, options?: WriteOptions): Written {
    return this.call(target, { method: 'PATCH', body }, options);
  }

  /** Asks for deletion, and does not wait for it. An object that is already gone is not an error. */
  async delete(target: Ref, deleteOptions: object = {}): Promise<void> {
    await this.call(target, { method: 'DELETE', body: deleteOptions }).catch(ignoreNotFound);
  }

  /** Returns the URL path of an object, or of its collection if it has no name. */
  async pathOf({ apiVersion, kind, metadata: { name, namespace = 'default' } }: Ref): Promise<string> {
    const collection = await this.collection(kind, apiVersion, namespace);
    return name ? `${collection}/${encodeURIComponent(name)}` : collection;
  }

  protected async call(
    target: Ref,
    call: RequestOptions,
    { dryRun, fieldManager = 'sandbox', subresource }: WriteOptions = {},
  ): Written {
    if (!target.metadata.name && call.method !== 'POST') throw new Error(`the ${target.kind} has no name`);
    const path = (await this.pathOf(target)) + (subresource ? `/${subresource}` : '');
    const query = call.method ? { ...call.query, fieldManager, dryRun: dryRun ? 'All' : undefined } : {};
    return this.connection.request(path, { ...call, query });
  }

  protected async collection(kind: string, apiVersion?: string, namespace?: string): Promise<string> {
    const key = `${apiVersion ?? ''} ${kind}`;
    const resource = this.#resources.get(key) ?? (await discover(this.connection, kind, apiVersion));
    this.#resources.set(key, resource);
    const scope = resource.namespaced && namespace ? `/namespaces/${namespace}` : '';
    return `${apiRoot(resource.apiVersion)}${scope}/${resource.plural}`;
  }
}

function ignoreNotFound(error: unknown): undefined {
  if (hasCode(error, 404)) return undefined;
  throw error;
}
