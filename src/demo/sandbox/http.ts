import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { LOOPBACK } from './ports.ts';

export interface Page {
  status: number;
  body: string;
}

export interface Visit {
  path?: string;
  /** The Host header. */
  host?: string;
  /** The client's address. Linux routes all of 127.0.0.0/8 to loopback; macOS needs an alias for each address. */
  from?: string;
  /** The X-Forwarded-For header. */
  forwarded?: string;
}

/** Sends one GET to a loopback port, on a new connection. */
export async function visit(port: number, { path = '/', host, from, forwarded }: Visit = {}): Promise<Page> {
  const request = http.get({
    host: LOOPBACK,
    port,
    path,
    localAddress: from,
    headers: { ...(host && { host }), ...(forwarded && { 'x-forwarded-for': forwarded }) },
    agent: false,
    signal: AbortSignal.timeout(10_000),
  });
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  // From here on, the response reports errors.
  request.on('error', () => undefined);
  return { status: response.statusCode ?? 0, body: await text(response) };
}
