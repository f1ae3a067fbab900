// One GET, on a connection of its own. It uses no proxy, sends no credentials, follows no redirect and reads no body.
import { request as plainRequest } from 'node:http';
import { request as tlsRequest, type RequestOptions } from 'node:https';
import { isIP } from 'node:net';
import { TLSSocket } from 'node:tls';
import { messageOf } from '../../core/errors.ts';
import { lookupUnlessLinkLocal } from '../../feeds/lookup.ts';
import type { ProbeRequest, Via } from './requests.ts';
import { resultOf, unreachable, type RequestResult } from './results.ts';

const REQUEST_TIMEOUT_MS = 5000;
/** What OpenSSL says of a reply that is not TLS at all. A server that turns down the handshake has the same error code. */
const NOT_TLS = /wrong version number|packet length too long/;

export async function send(request: ProbeRequest, via: Via | undefined, signal: AbortSignal): Promise<RequestResult> {
  try {
    return await get(request, via, signal);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    // One port serves every object here, and it may not speak TLS. The failed handshake carried no request.
    if (NOT_TLS.test(messageOf(error)) && via && via.tls === undefined) {
      const url = request.url.replace(/^https/, 'http');
      const plain = await send({ ...request, url }, { ...via, tls: false }, signal);
      return { ...plain, detail: `${plain.detail} (without TLS, which the port does not speak)` };
    }
    if (request.refusesByReset && code === 'ECONNRESET' && !signal.aborted)
      return { result: 'refused', detail: 'connection reset' };
    return unreachable(signal.aborted ? 'no answer before --probe-timeout ran out' : (code ?? messageOf(error)));
  }
}

function get({ url: href, isGrpc }: ProbeRequest, via: Via | undefined, signal: AbortSignal): Promise<RequestResult> {
  const url = new URL(href);
  const options: RequestOptions = {
    host: via?.host ?? url.hostname,
    port: via?.port ?? url.port,
    path: url.pathname,
    headers: {
      host: url.host,
      'user-agent': 'kube-usher-probe',
      ...(isGrpc && { 'content-type': 'application/grpc' }),
    },
    agent: false,
    signal,
    // Whoever writes a route chooses its host, and must not be able to send the probe to a cloud's metadata service.
    lookup: via ? undefined : lookupUnlessLinkLocal,
    servername: isIP(url.hostname) ? '' : url.hostname,
    // An outsider would not be stopped by a bad certificate, and nothing secret is sent. The result mentions it.
    rejectUnauthorized: false,
  };
  return new Promise((resolve, reject) => {
    const request = (url.protocol === 'https:' ? tlsRequest : plainRequest)(options, (response) => {
      const { statusCode: status = 0, headers, socket } = response;
      const grpcStatus = isGrpc ? headers['grpc-status']?.toString() : undefined;
      const { result, detail } = resultOf(url, { status, location: headers.location, grpcStatus });
      const isUntrusted = socket instanceof TLSSocket && !socket.authorized;
      resolve({ result, detail: isUntrusted ? `${detail} (certificate not trusted)` : detail });
      request.destroy();
    });
    const timer = setTimeout(
      () => request.destroy(new Error(`no answer within ${REQUEST_TIMEOUT_MS / 1000} s`)),
      REQUEST_TIMEOUT_MS,
    );
    request.on('error', reject).on('close', () => {
      clearTimeout(timer);
      reject(new Error('the connection was closed with no answer'));
    });
    request.end();
  });
}
