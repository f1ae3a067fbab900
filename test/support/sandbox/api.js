import { createInterface } from 'node:readline';
import { Api as DemoApi } from '../../../src/demo/sandbox/api.ts';

/** The demo's client with the remaining verbs. A selection is `{ apiVersion, namespace, labelSelector, fieldSelector }`. */
export class Api extends DemoApi {
  async list(kind, selection) {
    return (await this.snapshot(kind, selection)).items;
  }

  /** Like `list`, but also returns the resourceVersion to watch from. */
  async snapshot(kind, { apiVersion, namespace, ...query } = {}) {
    const { object } = await this.connection.request(await this.collection(kind, apiVersion, namespace), { query });
    const items = object.items.map((item) => ({ ...item, apiVersion: object.apiVersion, kind }));
    return { items, resourceVersion: object.metadata.resourceVersion };
  }

  /** Yields the changes after the selection's `resourceVersion`, until the server closes the watch or `signal` aborts. */
  async *watch(kind, { apiVersion, namespace, ...query }, signal) {
    const path = await this.collection(kind, apiVersion, namespace);
    const input = await this.connection.open(path, { query: { ...query, watch: 'true' }, signal });
    // Errors reach the loop below while it runs. Without this listener, an abort after that would crash the process.
    const lines = createInterface({ input }).on('error', () => undefined);
    for await (const line of lines) yield JSON.parse(line);
  }

  replace(body, options) {
    return this.call(body, { method: 'PUT', body }, options);
  }

  /** Merges into the object's status. */
  status(target, status) {
    return this.patch(target, { status }, { subresource: 'status' });
  }
}
