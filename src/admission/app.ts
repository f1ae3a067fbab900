import type { IncomingMessage } from 'node:http';
import express, { type Express, type NextFunction, type Request, type Response } from 'express';
import type { Metrics } from '../telemetry/metrics.ts';
import { API_VERSION, BadRequest, readReview, type Review, type ReviewResponse } from './review.ts';

/** A review holds two objects of up to 3 MiB each. */
const BODY_LIMIT = 7 * 1024 * 1024;

/**
 * Whether each path fails closed. All make the same decision, and differ in what a fault of Usher's own means: refused, or
 * allowed. `/protect` is `/guard` for the kinds that 0.1.0 does not know: during an upgrade an old replica answers it with
 * 404, and the write is refused instead of being stored without its list.
 */
export const WEBHOOKS = { '/guard': true, '/protect': true, '/assist': false } as const;

export interface AppOptions {
  review(review: Review, failsClosed: boolean): Promise<ReviewResponse>;
  /** While true, each answer closes its connection, so that the API server moves on to another replica. */
  isDraining(): boolean;
  metrics: Metrics;
}

export function createApp(options: AppOptions): Express {
  const app = express().disable('x-powered-by');

  // Not `response.json`, which works out an ETag and a charset for every answer.
  const send = (response: Response, status: number, body: object): void => {
    const text = JSON.stringify(body);
    if (options.isDraining()) response.setHeader('connection', 'close');
    response
      .writeHead(status, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(text) })
      .end(text);
  };

  for (const [webhook, failsClosed] of Object.entries(WEBHOOKS)) {
    const latency = options.metrics.webhookLatency.labels({ webhook });
    app.post(webhook, async (request, response) => {
      const started = performance.now();
      const answer = await options.review(readReview(await bodyOf(request)), failsClosed);
      send(response, 200, { apiVersion: API_VERSION, kind: 'AdmissionReview', response: answer });
      latency.observe((performance.now() - started) / 1000);
    });
  }
  app.use((_request, response) =>
    send(response, 404, { error: `POST an AdmissionReview to ${Object.keys(WEBHOOKS).join(', ')}` }),
  );
  app.use((error: unknown, _request: Request, response: Response, next: NextFunction) => {
    if (response.headersSent) next(error);
    else if (error instanceof BadRequest) send(response, error.status, { error: error.message });
    else send(response, 400, { error: 'the request could not be read' });
  });
  return app;
}

/** `express.json` would do, but reads to the end before it refuses a body, and costs more than the decision itself. */
function bodyOf(request: IncomingMessage): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const refuse = (): void => {
      // The rest is read and dropped, since a client that is cut off while it sends never sees the answer.
      request.removeAllListeners('data').resume();
      chunks.length = 0;
      reject(new BadRequest('the body is larger than 7 MiB', 413));
    };
    request.on('data', (chunk: Buffer) => ((size += chunk.length) > BODY_LIMIT ? refuse() : chunks.push(chunk)));
    request.on('end', () => resolve((chunks.length === 1 ? chunks[0] : Buffer.concat(chunks))?.toString() ?? ''));
    request.on('error', reject);
    if (Number(request.headers['content-length']) > BODY_LIMIT) refuse();
  });
}
