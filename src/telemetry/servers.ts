// The two plain HTTP servers: probes and metrics.
import { createServer, type Server } from 'node:http';
import type { Metrics } from './metrics.ts';

interface Page {
  status: number;
  body: string;
  type?: string;
}

/** `unready` returns the reason why the process is not ready, or undefined if it is ready. */
export function probeServer(unready: () => string | undefined): Server {
  return serve({
    // Liveness does not look at the API server: a restart would not bring that back.
    '/healthz': () => ({ status: 200, body: 'ok\n' }),
    '/readyz': () => {
      const reason = unready();
      return reason === undefined ? { status: 200, body: 'ok\n' } : { status: 503, body: `${reason}\n` };
    },
  });
}

export function metricsServer(metrics: Metrics): Server {
  return serve({
    '/metrics': async () => ({ status: 200, body: await metrics.scrape(), type: metrics.registry.contentType }),
  });
}

function serve(pages: Readonly<Record<`/${string}`, () => Page | Promise<Page>>>): Server {
  return createServer((request, response) => {
    const [, path = ''] = /^\/([^?]*)/.exec(request.url ?? '') ?? [];
    const page = pages[`/${path}`] ?? ((): Page => ({ status: 404, body: `try ${Object.keys(pages).join(' or ')}\n` }));
    Promise.resolve()
      .then(page)
      .then(({ status, body, type = 'text/plain; charset=utf-8' }) =>
        response.writeHead(status, { 'content-type': type }).end(body),
      )
      .catch(() => response.writeHead(500).end());
  });
}
