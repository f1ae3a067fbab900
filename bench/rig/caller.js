import { Pool } from 'undici';
import { LOOPBACK } from '../../src/demo/sandbox/ports.ts';

const TIMEOUT_MS = 70_000;

/**
 * Keep-alive HTTPS to a loopback port, with nothing to spare. It makes the raw writes, where a slow client would flatter
 * Usher. It also sends the reviews, and node:https cannot send them as fast as Usher answers them.
 */
export class Caller {
  #newPool;
  #pool;
  #headers;

  constructor({ port, ca, token }) {
    const timeouts = { keepAliveTimeout: TIMEOUT_MS, headersTimeout: TIMEOUT_MS, bodyTimeout: TIMEOUT_MS };
    this.#newPool = () =>
      new Pool(`https://${LOOPBACK}:${port}`, { connect: { ca, timeout: TIMEOUT_MS }, ...timeouts });
    this.#headers = token ? { authorization: `Bearer ${token}` } : {};
  }

  /** Gives the answer, parsed unless it is text, and throws for any but success. The error has the seconds of `Retry-After`, if any. */
  async call(method, path, body) {
    const { text, isJson } = await this.send(method, path, body && JSON.stringify(body));
    return isJson ? JSON.parse(text) : text;
  }

  /** The same for a body that is JSON already, and without parsing the answer. */
  async send(method, path, body) {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { ...this.#headers, 'content-type': type };
    const response = await (this.#pool ??= this.#newPool()).request({ method, path, headers, body });
    const text = await response.body.text();
    if (response.statusCode < 300) return { text, isJson: !response.headers['content-type']?.startsWith('text/') };
    const error = new Error(`${method} ${path} answered ${response.statusCode}: ${text}`);
    throw Object.assign(error, { retryAfter: response.headers['retry-after'] });
  }

  /** A later call connects again. */
  close() {
    this.#pool?.destroy();
    this.#pool = undefined;
  }
}
