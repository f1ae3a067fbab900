// An API server in memory that can be listed and watched, for tests of the caches and the loop on a fake clock.
import { PassThrough, Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { vi } from 'vitest';
import { ApiError } from '../../src/kube/api-error.ts';
import { Client } from '../../src/kube/client.ts';
import { pathOf } from '../../src/kube/paths.ts';

export const FAKE_CLOCK = { toFake: ['setTimeout', 'clearTimeout', 'Date', 'performance'] };

/** Lets streams, promises and queues run until they wait for a timer. */
export async function settle() {
  for (let turn = 0; turn < 20; turn++) await nextTurn();
}

/** Moves the fake clock, and lets what that wakes run. */
export async function elapse(ms) {
  await vi.advanceTimersByTimeAsync(ms);
  await settle();
}

/** Serves reads of whole kinds; it ignores selectors. `refuse(url)` may return an error for a request to fail with. */
export class WatchedApi extends Client {
  /** The URL of every request so far. */
  requests = [];
  refuse = () => undefined;
  #version = 0;
  #objects = new Map();
  #watches = new Map();

  constructor() {
    super({ server: new URL('https://127.0.0.1') });
  }

  /** Stores an object. With `silently`, the watches miss it. */
  put(kind, object, { silently = false } = {}) {
    const stored = this.#stamped(object);
    this.#objects.set(pathOf(kind, object.metadata), { collection: pathOf(kind), object: stored });
    if (!silently) this.emit(kind, 'MODIFIED', stored);
    return stored;
  }

  remove(kind, object, { silently = false } = {}) {
    this.#objects.delete(pathOf(kind, object.metadata));
    const last = this.#stamped(object);
    if (!silently) this.emit(kind, 'DELETED', last);
  }

  emit(kind, type, object) {
    this.watchOf(kind).write(`${JSON.stringify({ type, object })}\n`);
  }

  /** The stream of the latest watch. Before there is one, what is written goes nowhere. */
  watchOf(kind) {
    return this.#watches.get(pathOf(kind)) ?? new PassThrough().resume();
  }

  async open({ path, signal }) {
    const url = new URL(path, 'https://127.0.0.1');
    this.requests.push(url);
    const error = this.refuse(url);
    if (error) throw error;
    if (url.searchParams.has('watch')) {
      const stream = new PassThrough();
      signal?.addEventListener('abort', () => stream.destroy());
      this.#watches.set(url.pathname, stream);
      return stream;
    }
    const body = url.searchParams.has('limit') ? this.#page(url) : this.#objects.get(url.pathname)?.object;
    if (!body) throw new ApiError(404, 'not found');
    return Readable.from([Buffer.from(JSON.stringify(body))], { objectMode: false });
  }

  #page({ pathname, searchParams }) {
    const all = [...this.#objects.values()].filter(({ collection }) => collection === pathname);
    const start = Number(searchParams.get('continue'));
    const end = start + Number(searchParams.get('limit'));
    const metadata = { resourceVersion: String(this.#version), continue: end < all.length ? String(end) : undefined };
    return { metadata, items: all.slice(start, end).map(({ object }) => object) };
  }

  #stamped(object) {
    return { ...object, metadata: { ...object.metadata, resourceVersion: String(++this.#version) } };
  }
}
