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
    this.#options = { host: LOOPBACK, port, headers, agent: new Agent({ keepAlive: true, ca, timeout: 70_000 }) };
  }

  /** Gives the parsed answer, and throws for any but success. */
  call(method, path, body) {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { ...this.#options.headers, 'content-type': type };
    return new Promise((resolve, reject) => {
      const outgoing = request({ ...this.#options, method, path, headers }, (response) => {
        const chunks = [];
        response.on('data', (chunk) => chunks.push(chunk)).on('error', reject);
        response.on('end', () => {
          const text = Buffer.concat(chunks).toString();
          if (response.statusCode < 300) resolve(JSON.parse(text));
          else reject(new Error(`${method} ${path} answered ${response.statusCode}: ${text}`));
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
