// Opens one HTTPS request, directly or through a proxy. The tunnel is made by hand because `https-proxy-agent` passes a
// proxy's refusal off as the server's answer, and Node's own agent needs version 22.21.
import { once } from 'node:events';
import { request as plainRequest, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { request as tlsRequest, type RequestOptions } from 'node:https';
import { isIP, type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { connect } from 'node:tls';
import { hostOf, proxyFor } from './destination.ts';
import { FeedFailure } from './failure.ts';
import { lookupUnlessLinkLocal } from './lookup.ts';

/** Resolves once the headers have arrived. Aborting the signal closes the connection, also after that. */
export async function get(url: URL, headers: OutgoingHttpHeaders, signal: AbortSignal): Promise<IncomingMessage> {
  const proxy = proxyFor(url, process.env);
  const host = hostOf(url);
  const socket = proxy && (await tunnel(proxy, url, signal));
  // Spelled out, so that NODE_TLS_REJECT_UNAUTHORIZED does not switch it off.
  const tls = { rejectUnauthorized: true, servername: isIP(host) ? undefined : host };
  const route: RequestOptions = socket
    ? { createConnection: () => connect({ ...tls, host, socket }), defaultPort: 443 }
    : { ...tls, agent: false, lookup: lookupUnlessLinkLocal };
  return new Promise((resolve, reject) => {
    tlsRequest(url, { ...route, headers, signal }, resolve)
      .on('error', reject)
      // A request that gets a protocol switch for an answer closes with neither a response nor an error.
      .on('close', () => reject(new FeedFailure('the server closed the connection without an answer')))
      .end();
  });
}

async function tunnel(proxy: URL, url: URL, signal: AbortSignal): Promise<Socket> {
  const target = `${url.hostname}:${url.port || '443'}`;
  const login = Buffer.from(unescape(`${proxy.username}:${proxy.password}`)).toString('base64');
  const request = (proxy.protocol === 'https:' ? tlsRequest : plainRequest)({
    method: 'CONNECT',
    host: hostOf(proxy),
    port: proxy.port,
    // Node would take the name from the Host header, which here is the feed's.
    servername: isIP(hostOf(proxy)) ? '' : hostOf(proxy),
    path: target,
    headers: { host: target, ...(proxy.username && { 'proxy-authorization': `Basic ${login}` }) },
    agent: false,
    lookup: lookupUnlessLinkLocal,
    signal,
  });
  const [{ statusCode }, socket] = (await once(request.end(), 'connect')) as [IncomingMessage, Socket];
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new FeedFailure(`the proxy answered ${statusCode ?? 0}; check HTTPS_PROXY and NO_PROXY in Usher's environment`);
}
