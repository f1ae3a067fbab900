import { createInterface } from 'node:readline';
import { hasCode } from '../kube/api-error.ts';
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

export interface Selection {
  apiVersion?: string;
  /** Default: all namespaces. */
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
}

export interface WriteOptions {
  dryRun?: boolean;
  fieldManager?: string;
  subresource?: string;
}

export interface Change {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK' | 'ERROR';
  object: Manifest;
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
    return (await this.#call(target, {}).catch(ignoreNotFound))?.object;
  }

  async list(kind: string, selection: Selection = {}): Promise<Manifest[]> {
    return (await this.snapshot(kind, selection)).items;
  }

  /** Like `list`, but also returns the resourceVersion to watch from. */
  async snapshot(kind: string, selection: Selection = {}): Promise<{ items: Manifest[]; resourceVersion: string }> {
    const { apiVersion: version, namespace, ...query } = selection;
    const { object } = await this.connection.request<{
      apiVersion: string;
      items: Manifest[];
      metadata: { resourceVersion: string };
    }>(await this.#collection(kind, version, namespace), { query });
    const items = object.items.map((item) => ({ ...item, apiVersion: object.apiVersion, kind }));
    return { items, resourceVersion: object.metadata.resourceVersion };
  }

  /** Yields the changes after a resourceVersion, until the server closes the watch or `signal` aborts. */
  async *watch(
    kind: string,
    from: Selection & { resourceVersion: string },
    signal: AbortSignal,
  ): AsyncIterable<Change> {
    const { apiVersion, namespace, ...query } = from;
    const path = await this.#collection(kind, apiVersion, namespace);
    const input = await this.connection.open(path, { query: { ...query, watch: 'true' }, signal });
    // Errors reach the loop below while it runs. Without this listener, an abort after that would crash the process.
    const lines = createInterface({ input }).on('error', () => undefined);
    for await (const line of lines) yield JSON.parse(line) as Change;
  }

  create(body: Manifest, options?: WriteOptions): Written {
    const target = { ...body, metadata: { namespace: body.metadata.namespace } };
    return this.#call(target, { method: 'POST', body }, options);
  }

  /** Server-side apply. Like kubectl, it fails on a conflict with another field manager unless forced. */
  apply(body: Manifest, { force = false, ...options }: WriteOptions & { force?: boolean } = {}): Written {
    const contentType = 'application/apply-patch+yaml';
    return this.#call(body, { method: 'PATCH', body, contentType, query: { force: `${force}` } }, options);
  }

  /** A JSON merge patch: null removes a key. */
  patch(target: Ref, body: object, options?: WriteOptions): Written {
    return this.#call(target, { method: 'PATCH', body }, options);
  }

  replace(body: Manifest, options?: WriteOptions): Written {
    return this.#call(body, { method: 'PUT', body }, options);
  }

  /** Merges into the object's status. */
  status(target: Ref, status: object): Written {
    return this.patch(target, { status }, { subresource: 'status' });
  }

  /** Asks for deletion, and does not wait for it. An object that is already gone is not an error. */
  async delete(target: Ref, deleteOptions: object = {}): Promise<void> {
    await this.#call(target, { method: 'DELETE', body: deleteOptions }).catch(ignoreNotFound);
  }

  /** Returns the URL path of an object, or of its collection if it has no name. */
  async pathOf({ apiVersion, kind, metadata: { name, namespace = 'default' } }: Ref): Promise<string> {
    const collection = await this.#collection(kind, apiVersion, namespace);
    return name ? `${collection}/${encodeURIComponent(name)}` : collection;
  }

  async #call(
    target: Ref,
    call: RequestOptions,
    { dryRun, fieldManager = 'sandbox', subresource }: WriteOptions = {},
  ): Written {
    if (!target.metadata.name && call.method !== 'POST') throw new Error(`the ${target.kind} has no name`);
    const path = (await this.pathOf(target)) + (subresource ? `/${subresource}` : '');
    const query = call.method ? { ...call.query, fieldManager, dryRun: dryRun ? 'All' : undefined } : {};
    return this.connection.request(path, { ...call, query });
  }

  async #collection(kind: string, apiVersion?: string, namespace?: string): Promise<string> {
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
