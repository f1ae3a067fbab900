import express, { type Express, type NextFunction, type Request, type Response } from 'express';
import type { Metrics } from '../telemetry/metrics.ts';
import { BodyReader } from './body-reader.ts';
import { API_VERSION, BadRequest, readReview, type Review, type ReviewResponse } from './review.ts';

/**
 * Whether each webhook fails closed. Both make the same decision, and differ in what a fault of Usher's own means: refused,
 * or allowed. A webhook's path is its name here, followed by `/` and the secret.
 */
const WEBHOOKS = { '/guard': true, '/assist': false } as const;

/** The API server passes this on to whoever made the write, if it is plain text and comes with the status 403. */
const NO_SECRET =
  "the webhook's path does not end in the secret of the MutatingWebhookConfiguration kube-usher; see Usher's log";

const HEADER_ROOM = 1024;

export interface AppOptions {
  acceptsSecret(secret: string): Promise<boolean>;
  review(review: Review, failsClosed: boolean): Promise<ReviewResponse>;
  /** While true, each answer closes its connection, so that the API server moves on to another replica. */
  isDraining(): boolean;
  metrics: Metrics;
}

export function createApp(options: AppOptions): Express {
  const app = express().disable('x-powered-by');
  const bodies = new BodyReader();

  // Not `response.json`, which works out an ETag and a charset for every answer.
  const send = (response: Response, status: number, body: object): void => {
    const text = JSON.stringify(body);
    // If the next request arrives before Node has seen a full write buffer drain, its HTTPS server drops the connection
    // with HPE_PAUSED, and that write fails. So a connection is not used again after an answer that fills the buffer.
    const fillsBuffer = text.length + HEADER_ROOM >= response.writableHighWaterMark;
    if (fillsBuffer || options.isDraining()) response.setHeader('connection', 'close');
    response
      .writeHead(status, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(text) })
      .end(text);
  };

  for (const [webhook, failsClosed] of Object.entries(WEBHOOKS)) {
    const latency = options.metrics.webhookLatency.labels({ webhook });
    // Not a route parameter, which express would decode. A secret has only letters and digits.
    app.post(new RegExp(`^${webhook}(?:/[^/]*)?$`), async (request, response) => {
      const started = performance.now();
      if (!(await options.acceptsSecret(request.path.slice(webhook.length + 1)))) {
        response.writeHead(403, { 'content-type': 'text/plain' }).end(NO_SECRET);
        return;
      }
      // A client that left during that wait has sent its last event, so reading its body would never end.
      if (request.destroyed) return;
      const answer = await bodies.withBody(request, (body) => options.review(readReview(body), failsClosed));
      send(response, 200, { apiVersion: API_VERSION, kind: 'AdmissionReview', response: answer });
      latency.observe((performance.now() - started) / 1000);
    });
  }
  const paths = Object.keys(WEBHOOKS).map((webhook) => `${webhook}/SECRET`);
  app.use((_request, response) => send(response, 404, { error: `POST an AdmissionReview to ${paths.join(' or ')}` }));
  app.use((error: unknown, _request: Request, response: Response, next: NextFunction) => {
    if (response.headersSent) next(error);
    else if (error instanceof BadRequest) send(response, error.status, { error: error.message });
    else send(response, 400, { error: 'the request could not be read' });
  });
  return app;
}
