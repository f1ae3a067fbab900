import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { onTestFinished } from 'vitest';
import { kubeconfigFor } from './sandbox/index.js';

/** Puts a proxy between one replica and the sandbox's API server. Start the replica with `proxy.args`. */
export async function startProxy({ sandbox: { workspace }, installation: { certPath, authority, credentials } }) {
  const proxy = new ApiProxy(credentials);
  const [cert, key] = ['tls.crt', 'tls.key'].map((file) => readFileSync(join(certPath, file)));
  const server = https.createServer({ cert, key, keepAliveTimeout: 120_000 }, (...exchange) => proxy.take(...exchange));
  server.on('secureConnection', () => proxy.connections++);
  const port = await workspace.port();
  await once(server.listen(port, '127.0.0.1'), 'listening');
  workspace.defer(() => server.close().closeAllConnections());
  const through = { ...credentials, server: `https://127.0.0.1:${port}`, ca: authority.cert };
  proxy.args = ['--kubeconfig', workspace.write('proxy.kubeconfig', kubeconfigFor(through))];
  return proxy;
}

/** A request is `{ method, url, resource, isWatch, at }`. A pattern is some of those fields, or a function. */
class ApiProxy {
  connections = 0;
  #log = [];
  #rules = new Set();
  #watches = new Set();
  #target;

  constructor({ server, ca }) {
    this.#target = { server, agent: new https.Agent({ keepAlive: true, ca }) };
  }

  requests(pattern = {}) {
    return this.#log.filter((request) => fits(request, pattern));
  }

  /**
   * Hands matching requests to `handle(response, forward, request)`, until the returned function is called or the test
   * ends. A handler that does nothing leaves the request hanging.
   */
  intercept(pattern, handle, times = Infinity) {
    const rule = { pattern, handle, times };
    const lift = () => void this.#rules.delete(rule);
    this.#rules.add(rule);
    onTestFinished(lift);
    return lift;
  }

  /** Takes the open watches of a resource from the API server, and gives their responses. They stay open, and silent. */
  seize(resource, name = '') {
    const watches = [...this.#watches].filter(
      ({ request }) => request.resource === resource && request.url.includes(name),
    );
    for (const { answer } of watches) answer.removeAllListeners('data').removeAllListeners('end');
    return watches.map(({ response }) => response);
  }

  /** Holds back what the watches of a resource bring, present and future, until the returned function is called. */
  delay(resource) {
    const held = [];
    const lift = this.intercept({ resource, isWatch: true }, (_, forward) => held.push(forward));
    for (const { request, answer } of this.#watches) {
      if (request.resource !== resource) continue;
      answer.pause();
      held.push(() => answer.resume());
    }
    const release = () => [lift, ...held.splice(0)].forEach((go) => go());
    onTestFinished(release);
    return release;
  }

  take(incoming, response) {
    const { pathname, searchParams } = new URL(incoming.url, this.#target.server);
    const [, resource] = /^\/(?:api|apis\/[^/]+)\/[^/]+\/(?:namespaces\/[^/]+\/)?([^/]+)/.exec(pathname) ?? [];
    const { method, url } = incoming;
    const request = { method, url, resource, isWatch: searchParams.has('watch'), at: performance.now() };
    this.#log.push(request);
    const forward = () => this.#forward(request, incoming, response);
    const rule = [...this.#rules].find(({ pattern, times }) => times > 0 && fits(request, pattern));
    if (!rule) return forward();
    rule.times--;
    rule.handle(response, forward, request);
  }

  #forward(request, incoming, response) {
    if (response.destroyed) return;
    const { server, agent } = this.#target;
    const headers = { ...incoming.headers, host: new URL(server).host };
    const outgoing = https.request(server, { path: request.url, method: request.method, headers, agent }, (answer) => {
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.on('data', (chunk) => response.write(chunk));
      answer.on('end', () => response.end());
      answer.on('error', () => response.destroy());
      const watch = { request, answer, response };
      if (request.isWatch) this.#watches.add(watch);
      response.on('close', () => {
        this.#watches.delete(watch);
        if (!answer.complete) answer.destroy();
      });
    });
    outgoing.on('error', () => response.destroy());
    pipeline(incoming, outgoing, () => undefined);
  }
}

function fits(request, pattern) {
  if (typeof pattern === 'function') return pattern(request);
  return Object.entries(pattern).every(([field, value]) => request[field] === value);
}

/** A handler that answers as the API server does when it refuses. */
export function failWith(code, headers = {}) {
  const status = { kind: 'Status', status: 'Failure', code, message: `the proxy answers ${code}` };
  return (response) =>
    response.writeHead(code, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(status));
}
