import { Agent, request } from 'node:https';
import { LOOPBACK } from '../../src/demo/sandbox/ports.ts';

/**
 * Keep-alive HTTPS to a loopback port, with nothing to spare. The sandbox's client does more for each request, and a
 * slow baseline would flatter Usher.
 */
export class Caller {
  #options;

  constructor({ port, ca, token }) {
    const headers = token ? { authorization: `Bearer ${token}` } : {};
    this.#options = {
      host: LOOPBACK,
      port,
      headers,
      agent: new Agent({ keepAlive: true, ca, timeout: 70_000, maxFreeSockets: Infinity }),
    };
  }

  /** Gives the answer, parsed unless it is text, and throws for any but success. The error has the seconds of `Retry-After`, if any. */
  call(method, path, body) {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { ...this.#options.headers, 'content-type': type };
    return new Promise((resolve, reject) => {
      const outgoing = request({ ...this.#options, method, path, headers }, (response) => {
        const chunks = [];
        response.on('data', (chunk) => chunks.push(chunk)).on('error', reject);
        response.on('end', () => {
          const text = Buffer.concat(chunks).toString();
          const isJson = !response.headers['content-type']?.startsWith('text/');
          if (response.statusCode < 300) return resolve(isJson ? JSON.parse(text) : text);
          const error = new Error(`${method} ${path} answered ${response.statusCode}: ${text}`);
          reject(Object.assign(error, { retryAfter: response.headers['retry-after'] }));
        });
      });
      outgoing.on('timeout', () => outgoing.destroy(new Error(`${method} ${path} got no answer`)));
      outgoing.on('error', reject).end(body && JSON.stringify(body));
    });
  }

  close() {
    this.#options.agent.destroy();
  }
}
