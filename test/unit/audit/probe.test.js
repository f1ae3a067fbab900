import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { pathMatching, requestFor } from '../../../src/audit/probe/requests.ts';
import { probeAll } from '../../../src/audit/probe/run.ts';
import { send } from '../../../src/audit/probe/send.ts';
import { lookupUnlessLinkLocal } from '../../../src/feeds/lookup.ts';
import { createAuthority, issueCertificate } from '../../../src/certs/issue.ts';

const SHOP = { host: 'shop.test', path: '/admin', scheme: 'http' };
const NEVER = new AbortController().signal;

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { host: '127.0.0.1', port: server.address().port };
}

const probe = (endpoint, via, signal = NEVER) => send(requestFor(endpoint, via), via, signal);

describe('the request for a rule', () => {
  const via = { host: '127.0.0.1', port: 1 };
  test.each([
    [{ scheme: 'https', port: 8443 }, undefined, 'https://shop.test:8443/admin'],
    [{ scheme: 'https', port: 8443 }, { ...via, tls: false }, 'http://shop.test/admin'],
    [{ host: '*.shop.test' }, undefined, 'http://usher-probe.shop.test/admin'],
    [{ host: '*' }, via, 'http://usher-probe.invalid/admin'],
    [{ path: '//other.test/a b?c#d' }, undefined, 'http://shop.test//other.test/a%20b%3Fc%23d'],
  ])('%j, by way of %j, is %s', (change, by, url) => {
    expect(requestFor({ ...SHOP, ...change }, by)).toEqual({ url });
  });

  test.each([
    [{ host: '*' }, /names no host/],
    [{ host: 'user:secret@shop.test' }, /not a valid name/],
    [{ host: '0x7f.1' }, /is an address/],
    [{ port: 99_999 }, /port is not valid/],
    [{ port: 0 }, /port is not valid/],
    [{ doubt: 'the Gateway does not exist' }, /not sent: the Gateway does not exist/],
    [{ needs: 'a header' }, /also needs a header/],
    [{ path: '/(a+)+b', pathType: 'RegularExpression' }, /no path could be made/],
  ])('%j is not sent', (change, reason) => {
    expect(requestFor({ ...SHOP, ...change }).obstacle).toMatch(reason);
  });

  test.each(['/api(/|$)(.*)', '^/v[0-9]+/users/[^/]+$', '/a\\.b/?', '/shop(/.*)?', '.*', '/files/(.+)'])(
    'the path made for %s matches it',
    (pattern) => expect(pathMatching(pattern)).toMatch(new RegExp(`^(?:${pattern})$`)),
  );
});

describe('an answer', () => {
  test.each([
    [403, {}, 'refused'],
    [200, {}, 'answered'],
    [401, {}, 'answered'],
    [404, {}, 'answered'],
    [503, {}, 'answered'],
    [302, { location: '/login' }, 'answered'],
    [302, { location: 'https://shop.test/login' }, 'answered'],
    [308, { location: 'https://shop.test/admin' }, 'unreachable'],
    [421, {}, 'unreachable'],
    [200, { 'grpc-status': '7' }, 'answered'],
  ])('%i with %j is %s, after one request without credentials', async (status, headers, result) => {
    const seen = [];
    const via = await listening(
      createServer((request, response) => {
        seen.push([request.method, request.url, request.headers]);
        // The body never ends.
        response.writeHead(status, headers).write('…');
      }),
    );
    expect(await probe(SHOP, via)).toMatchObject({ result });
    const sent = { host: 'shop.test', 'user-agent': 'kube-usher-probe', connection: 'close' };
    expect(seen).toEqual([['GET', '/admin', sent]]);
  });

  test("gRPC's own refusal counts on a gRPC route", async () => {
    const via = await listening(createServer((_, response) => response.writeHead(200, { 'grpc-status': '7' }).end()));
    expect(await probe({ ...SHOP, isGrpc: true }, via)).toMatchObject({ result: 'refused' });
  });

  test('TLS names the host, and a certificate that is not trusted is mentioned', async () => {
    const keys = await issueCertificate(await createAuthority(1), ['shop.test'], 1);
    const answer = ({ socket }, response) => response.writeHead(socket.servername === 'shop.test' ? 403 : 404).end();
    const via = await listening(createTlsServer(keys, answer));
    const detail = '403 (certificate not trusted)';
    expect(await probe({ ...SHOP, scheme: 'https' }, via)).toEqual({ result: 'refused', detail });
  });

  test('a port without TLS gets a plain request, unless https:// was asked for', async () => {
    const via = await listening(createServer((_, response) => response.end()));
    expect(await probe({ ...SHOP, scheme: 'https' }, via)).toMatchObject({ result: 'answered' });
    expect(await probe(SHOP, { ...via, tls: true })).toMatchObject({ result: 'unreachable' });
  });

  test('a port that turns down the handshake gets no plain request', async () => {
    const HANDSHAKE_FAILURE = Buffer.from([21, 3, 3, 0, 2, 2, 40]);
    const server = createServer((_, response) => response.writeHead(403).end());
    const via = await listening(server.on('clientError', (_, socket) => socket.end(HANDSHAKE_FAILURE)));
    expect(await probe({ ...SHOP, scheme: 'https' }, via)).toEqual({ result: 'unreachable', detail: 'EPROTO' });
  });

  test('a server that never answers is given up after 5 s', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => vi.useRealTimers());
    const silent = await listening(createServer(() => vi.advanceTimersByTime(5000)));
    expect(await probe(SHOP, silent)).toEqual({ result: 'unreachable', detail: 'no answer within 5 s' });
  });

  test('a reset is a refusal from a proxy that refuses in that way', async () => {
    const via = await listening(createServer(({ socket }) => socket.resetAndDestroy()));
    const request = { url: 'http://shop.test/', refusesByReset: true };
    expect(await send(request, via, new AbortController().signal)).toEqual({
      result: 'refused',
      detail: 'connection reset',
    });
  });

  test('neither a closed connection nor silence is a refusal', async () => {
    const closing = await listening(createServer(({ socket }) => socket.destroy()));
    expect(await probe(SHOP, closing)).toMatchObject({ result: 'unreachable' });
    const timeout = new AbortController();
    const silent = await listening(createServer(() => timeout.abort()));
    expect(await probe(SHOP, silent, timeout.signal)).toMatchObject({ result: 'unreachable' });
  });
});

// Looking up an address returns it as it is, so this sends nothing.
test.each([false, true])('a lookup fails if it finds a link-local address (all: %s)', async (all) => {
  const lookup = promisify(lookupUnlessLinkLocal);
  await expect(lookup('169.254.7.7', { all })).rejects.toThrow('link-local');
  expect(await lookup('127.0.0.1', { all })).toEqual(all ? [{ address: '127.0.0.1', family: 4 }] : '127.0.0.1');
});

describe('a run', () => {
  const requests = (lists) =>
    new Map(Object.entries(lists).map(([name, urls]) => [name, urls.map((url) => ({ url }))]));

  test('takes the objects in turns, sends a shared request once, and keeps to its rate', async () => {
    const sent = [];
    const fakeSend = async ({ url }) => {
      sent.push(url);
      return { result: { a2: 'answered', b2: 'unreachable' }[url] ?? 'refused', detail: '' };
    };
    const start = performance.now();
    const verdicts = await probeAll(requests({ a: ['a1', 'a2', 'b2'], b: ['b1', 'b2'], c: ['a1'] }), {
      requestsPerSecond: 20,
      timeoutMs: 60_000,
      send: fakeSend,
    });
    expect(sent).toEqual(['a1', 'b1', 'a2', 'b2']);
    expect([...verdicts.values()].map((verdict) => verdict.probe)).toEqual(['answered', 'unreachable', 'refused']);
    expect(performance.now() - start).toBeGreaterThan(3 * 45);
  });

  test('gives no warning of a leak when answers are slow', async () => {
    const warn = vi.spyOn(process, 'emitWarning');
    onTestFinished(() => warn.mockRestore());
    const via = await listening(createServer((_, response) => setTimeout(() => response.writeHead(403).end(), 200)));
    const urls = Array.from({ length: 30 }, (_, i) => `http://shop.test/${i}`);
    const verdicts = await probeAll(requests({ a: urls }), {
      requestsPerSecond: 200,
      timeoutMs: 60_000,
      send: (request, signal) => send(request, via, signal),
    });
    expect([verdicts.get('a').probe, warn.mock.calls]).toEqual(['refused', []]);
  });

  test('has at most ten requests waiting, and reports those that the time did not reach', async () => {
    let sent = 0;
    const hang = async (_, signal) => {
      sent++;
      await once(signal, 'abort');
      return { result: 'unreachable', detail: 'silent' };
    };
    const urls = Array.from({ length: 40 }, (_, i) => `u${i}`);
    const verdicts = await probeAll(requests({ a: urls }), { requestsPerSecond: 200, timeoutMs: 500, send: hang });
    expect(sent).toBeLessThanOrEqual(10);
    expect(verdicts.get('a').probes.at(-1)).toEqual({
      url: 'u39',
      result: 'unreachable',
      detail: 'not sent: --probe-timeout ran out',
    });
  });
});
