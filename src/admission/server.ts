import type { Express, Request, Response } from 'express';
import { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { Telemetry } from '../telemetry/telemetry.ts';
import type { ServingCertificate } from './certificate.ts';

/** The API server keeps an idle connection for 90 s. If Node closed it first, a write sent in that instant would fail. */
const KEEP_ALIVE_MS = 120_000;

/** Where `certificate` has authorities for clients, a client without a certificate from them cannot send a request. */
export function webhookServer(app: Express, certificate: ServingCertificate, log: Telemetry['log']): Server {
  // express sets the prototype of every request and response, which undoes V8's optimisations for both. Classes that
  // have its prototypes from the start make that a no-op.
  class AppRequest extends IncomingMessage {}
  class AppResponse<R extends IncomingMessage> extends ServerResponse<R> {}
  app.request = Object.setPrototypeOf(AppRequest.prototype, app.request) as Request;
  app.response = Object.setPrototypeOf(AppResponse.prototype, app.response) as Response;

  const classes = { IncomingMessage: AppRequest, ServerResponse: AppResponse };
  // The last two also end a spare connection that has not carried a request yet.
  const timeouts = { keepAliveTimeout: KEEP_ALIVE_MS, headersTimeout: KEEP_ALIVE_MS, requestTimeout: KEEP_ALIVE_MS };
  const requestCert = certificate.files.ca !== undefined;
  const server = createServer({ ...certificate.files, requestCert, ...classes, ...timeouts }, app);
  const stopFollowing = certificate.follow((files) => server.setSecureContext(files));
  server.once('close', stopFollowing);
  if (requestCert) logRefusedClients(server, log);
  return server;
}

/** The API server sees only a closed connection, so the log gives the cause: once for each, as anyone can connect. */
function logRefusedClients(server: Server, log: Telemetry['log']): void {
  const logged = new Set<string>();
  server.on('tlsClientError', (error: NodeJS.ErrnoException, socket) => {
    // Despite its type, `authorizationError` is a code, or null if no certificate was checked.
    const rejection: unknown = socket.authorizationError;
    const cause = typeof rejection === 'string' ? rejection : (error.code ?? 'unknown');
    if (logged.has(cause)) return;
    logged.add(cause);
    log.warn({ cause }, 'refused a client without a certificate from --webhook-client-ca');
  });
}
