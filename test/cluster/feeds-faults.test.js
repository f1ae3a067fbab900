// Every way in which a feed's server can misbehave. Each feed first gets a good list, and must keep it.
import { createGzip, gzipSync } from 'node:zlib';
import { afterEach, beforeAll, expect, test } from 'vitest';
import { startFeedServer } from '../../src/demo/sandbox/feed-server.ts';
import { addressFeed, feedWhenReadyIs } from '../support/feeds.js';
import { eventually, ref, samples, useCluster } from '../support/index.js';

const GOOD = ['198.51.100.0/24'];
/** Stands for whatever in a response must not reach a status, an Event or the log. */
const SECRET = 's3cret';
const MIB = 1024 * 1024;

let server, other, untrusted;
const cluster = useCluster({
  controllerManager: false,
  async usher({ sandbox: { workspace } }) {
    const start = (hosts) => startFeedServer(workspace, hosts);
    [server, other, untrusted] = await Promise.all([start(['127.0.0.1']), start(), start()]);
    return { env: { NODE_EXTRA_CA_CERTS: server.caFile } };
  },
});

const status = (code, headers) => (_request, response) => response.writeHead(code, SECRET, headers).end(SECRET);
const endless = (stream, chunk) => {
  const write = () => stream.write(chunk, (error) => error || write());
  write();
};
let callsElsewhere = 0;

/** For each fault: the server's answer, what the status must say, and any change to the spec. */
const FAULTS = {
  'login-page': [`<html>\n<form>${SECRET} 203.0.113.7</form>`, /^line 1 of the body is not a valid address/],
  'login-page-for-json': [`<html>${SECRET}`, /not valid JSON/, () => ({ select: ['$.hooks[*]'] })],
  empty: ['', /has no addresses/],
  'empty-selection': ['{"hooks": []}', /finds nothing/, () => ({ select: ['$.hooks[*]'] })],
  'bad-selector': ['{}', /not valid JSONPath/, () => ({ select: ['$.hooks['] })],
  everyone: ['203.0.113.7\n0.0.0.0/0', /^line 2 of the body is wider than \/8/],
  'names-a-provider': ['203.0.113.7\ninclude office', /^line 2 of the body is not a valid address/],
  cut: [
    (_request, response) =>
      response.writeHead(200, { 'content-length': 12 }).write('203.0.113.7', () => response.destroy()),
    /cut short/,
  ],
  'cut-chunks': [(_request, response) => response.write('203.0.113.7\n', () => response.destroy()), /cut short/],
  'cut-gzip': [
    (_request, response) =>
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('203.0.113.7\n').subarray(0, -4)),
    /cut short/,
  ],
  'no-length': [({ socket }) => socket.end('HTTP/1.1 200 OK\r\n\r\n203.0.113.7'), /where the body ends/],
  'not-http': [({ socket }) => socket.end(SECRET), /failed with HPE_/],
  oversized: [(_request, response) => response.end(Buffer.alloc(16 * MIB + 1, '\n')), /over 16 MiB/],
  endless: [(_request, response) => endless(response, Buffer.alloc(MIB, '\n')), /over 16 MiB/],
  'endless-gzip': [
    (_request, response) => {
      const gzip = createGzip();
      gzip.pipe(response.writeHead(200, { 'content-encoding': 'gzip' }));
      response.on('close', () => gzip.destroy());
      endless(gzip, Buffer.alloc(MIB, '\n'));
    },
    /over 16 MiB/,
  ],
  partial: [status(206), /answered 206/],
  'unasked-304': [status(304), /answered 304/],
  'too-many-requests': [status(429), /answered 429 Too Many Requests/],
  'server-error': [status(500), /answered 500 Internal Server Error/],
  'redirect-elsewhere': [
    (request, response) => {
      const location = other.serve(SECRET, () => callsElsewhere++);
      status(302, { location })(request, response);
    },
    /redirects to another host/,
  ],
  'redirect-loop': [status(307, { location: '/redirect-loop' }), /redirects more than 5 times/],
  'unknown-authority': ['', /certificate is not valid/, () => ({ url: untrusted.serve('list', '203.0.113.7') })],
  'wrong-name': ['203.0.113.7', /ALTNAME/, () => ({ url: `https://localhost:${server.port}/wrong-name` })],
};

/** An answer that never ends, and the number of requests that are getting it. */
function dripping() {
  const drips = {
    open: 0,
    answer(_request, response) {
      const timer = setInterval(() => response.write('\n'), 200);
      drips.open++;
      response.on('close', () => (clearInterval(timer), drips.open--));
    },
  };
  return drips;
}

/** An edit of the spec makes Usher fetch at once. */
async function turnBad(name, answer, spec = () => ({})) {
  const { api } = cluster;
  await api.create(addressFeed(name, { url: server.serve(name, GOOD.join()) }));
  await feedWhenReadyIs(api, name, 'True');
  server.serve(name, answer);
  await api.patch(ref('AddressFeed', name), { spec: { interval: '2h', ...spec() } });
}

const failures = new Map();

/** What Usher first reported of a fault. Its feed is made once, for whichever test asks first. */
function failureOf(name) {
  if (!failures.has(name)) failures.set(name, provoke(name));
  return failures.get(name);
}

async function provoke(name) {
  const [answer, , spec] = FAULTS[name];
  await turnBad(name, answer, spec);
  const feed = await feedWhenReadyIs(cluster.api, name, 'False');
  const events = await eventually(async () => {
    const found = await cluster.events(ref('AddressFeed', name), 'FeedFailed');
    return found.length > 0 && found;
  });
  return { feed, events };
}

const SLOW = {
  catastrophic: /too much time or memory; simplify spec.select/,
  drip: /whole body in 30 s/,
  silence: /whole body in 30 s/,
};
const timedOut = (name) => feedWhenReadyIs(cluster.api, name, 'False', { timeout: 60_000 });
/** The slow feeds, as they were when a quick one that came after them had its list. */
let overtaken;

// The slow feeds run beside the tests, until their time is up.
beforeAll(async () => {
  const drips = dripping();
  await turnBad('drip', drips.answer);
  await turnBad('silence', () => undefined);
  const select = ["$[?match(@, '(a+)+b')]"];
  await turnBad('catastrophic', JSON.stringify(['a'.repeat(100)]), () => ({ select }));

  await eventually(() => drips.open === 1);
  await cluster.api.create(addressFeed('quick', { url: server.serve('quick', '192.0.2.1') }));
  await feedWhenReadyIs(cluster.api, 'quick', 'True');
  overtaken = await Promise.all(Object.keys(SLOW).map((name) => cluster.api.get(ref('AddressFeed', name))));
});

// Whatever a test does, nothing from a response is repeated, and no redirect is followed elsewhere.
afterEach(async () => {
  const { api, usher } = cluster;
  expect(JSON.stringify([await api.list('AddressFeed'), await api.list('Event'), usher.logs()])).not.toContain(SECRET);
  expect(callsElsewhere).toBe(0);
});

test('slow feeds delay no other', () => {
  expect(overtaken.map(({ status }) => status.observedGeneration)).toEqual([1, 1, 1]);
});

test.for(Object.entries(FAULTS))('%s keeps the last good list', async ([name, [, message]]) => {
  const { feed, events } = await failureOf(name);
  expect(feed).toEqual({ addresses: GOOD, reason: 'FeedFailed', message: expect.stringMatching(message) });
  expect(events).toMatchObject([{ message: feed.message }]);
});

test('Retry-After is honoured, also over an edit that keeps the URL', async () => {
  const calls = [];
  const url = server.serve('busy', (request, response) => {
    if (calls.push(Date.now()) === 1) status(429, { 'retry-after': 8 })(request, response);
    else response.end('192.0.2.1');
  });
  await cluster.api.create(addressFeed('busy', { url, interval: '5s' }));
  expect((await feedWhenReadyIs(cluster.api, 'busy', 'False')).message).toMatch(/has no list yet$/);
  const lastSuccess = samples(await cluster.usher.metrics(), 'usher_feed_last_success_timestamp_seconds', {
    feed: 'busy',
  });
  expect(lastSuccess).toEqual([0]);
  await cluster.api.patch(ref('AddressFeed', 'busy'), { spec: { interval: '1h' } });
  await feedWhenReadyIs(cluster.api, 'busy', 'True');
  expect(calls[1] - calls[0]).toBeGreaterThan(7900);
});

test.for(Object.entries(SLOW))('%s runs out of time, and keeps the last good list', async ([name, message]) => {
  expect(await timedOut(name)).toMatchObject({ addresses: GOOD, message: expect.stringMatching(message) });
});

test('a restart keeps every list, and writes nothing', { timeout: 240_000 }, async () => {
  const { api, usher } = cluster;
  for (const name of Object.keys(FAULTS)) await failureOf(name);
  for (const name of Object.keys(SLOW)) await timedOut(name);
  const before = await api.list('AddressFeed');
  const successOf = async (feed) =>
    samples(await usher.metrics(), 'usher_feed_last_success_timestamp_seconds', { feed })[0];
  let calls = 0;
  const writes = await cluster.writesDuring(async () => {
    await cluster.whileUsherIsDown(() => server.serve('empty', (_request, response) => (calls++, response.end())));
    // The first retry comes after 5 s, so by then every quick fault has been met again.
    await eventually(() => calls === 2);
  });
  expect(writes).toEqual([]);
  expect(await api.list('AddressFeed')).toEqual(before);

  // A feed that was failing does not look fresh to the new leader.
  const { status } = before.find(({ metadata }) => metadata.name === 'empty');
  expect(await successOf('empty')).toBe(Date.parse(status.conditions[0].lastTransitionTime) / 1000);
});

test('deleting a feed ends its fetch, and its metrics', async () => {
  const drips = dripping();
  await turnBad('deleted', drips.answer);
  await eventually(() => drips.open === 1);
  await cluster.api.delete(ref('AddressFeed', 'deleted'));
  await eventually(() => drips.open === 0, { timeout: 15_000 });
  expect(samples(await cluster.usher.metrics(), 'usher_feed_interval_seconds', { feed: 'deleted' })).toEqual([]);
});
