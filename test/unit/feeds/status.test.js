import { expect, test } from 'vitest';
import { unexpectedStatus } from '../../../src/feeds/failure.ts';
import { nextFetchMs, settingsOf } from '../../../src/feeds/settings.ts';
import { statusChange } from '../../../src/feeds/status.ts';
import { simulate } from '../../../src/render/simulate.ts';
import { configWith, NOW, plannerOf } from '../../support/config.js';
import { addressFeed } from '../../support/feeds.js';

const [A, B] = [['192.0.2.1/32'], ['192.0.2.2/32']];
const unfetched = addressFeed('vendor', { url: 'https://localhost/' });
const after = (feed, result, now) => statusChange(feed, result, now)[0].after;
const fetched = after(unfetched, { addresses: A }, 'first');
const failing = after(fetched, { failure: 'it broke' }, 'second');

test('a failure keeps the list and its time', () => {
  expect(failing.status).toMatchObject({
    addresses: A,
    count: 1,
    lastChangeTime: 'first',
    conditions: [{ status: 'False', reason: 'FeedFailed', lastTransitionTime: 'second' }],
  });
});

test('the same result again is not written', () => {
  expect(statusChange(fetched, { addresses: [...A] }, 'later')).toEqual([]);
  expect(statusChange(failing, { failure: 'it broke' }, 'later')).toEqual([]);
});

test('the time of the last change moves only with the list', () => {
  expect(after(failing, { addresses: A }, 'third').status.lastChangeTime).toBe('first');
  expect(after(failing, { addresses: B }, 'third').status).toMatchObject({ addresses: B, lastChangeTime: 'third' });
});

test("others' conditions stay", () => {
  const conditions = [{ type: 'Reviewed', status: 'True' }];
  const { status } = after({ ...unfetched, status: { conditions } }, { addresses: A }, 'first');
  expect(status.conditions.map(({ type }) => type)).toEqual(['Reviewed', 'Ready']);
});

const createdAgo = (ms) => ({
  ...unfetched,
  metadata: { name: 'vendor', creationTimestamp: new Date(NOW - ms).toISOString() },
});

test.for([
  ['a fetched feed', fetched, []],
  ['addresses alone', { ...unfetched, status: { addresses: A } }, []],
  ['a failing feed', failing, [/^it broke. The last good list stays$/]],
  ['a manifest with no status', unfetched, [/has no status.addresses/]],
  ['a feed whose first fetch is under way', createdAgo(1000), []],
  ['a feed that nobody has fetched', createdAgo(120_000), [/has no status.addresses/]],
])('the problems of %s', ([, feed, messages]) => {
  expect(simulate([feed], plannerOf(configWith()), NOW).findings.map(({ problem }) => problem)).toEqual(
    messages.map((message) => ({ reason: 'FeedFailed', message: expect.stringMatching(message) })),
  );
});

test.for([
  [undefined, 3_600_000],
  ['1h30m', 5_400_000],
  ['1.5m500ms', 90_500],
  ['1s', 5000],
  ['9000h', 21 * 86_400_000],
])('the interval %s is %i ms', ([interval, ms]) => {
  expect(settingsOf({ spec: { interval } }).intervalMs).toBe(ms);
});

test('retries back off to the interval', () => {
  const waits = [0, 1, 2, 3, 4, 5000].map((failures) => nextFetchMs({ intervalMs: 30_000 }, failures) / 1000);
  expect(waits).toEqual([30, 5, 10, 20, 30, 30]);
});

test.for([
  ['120', 120_000],
  [new Date(NOW + 60_000).toUTCString(), 60_000],
  [new Date(NOW - 60_000).toUTCString(), 0],
  ['99999999999', 86_400_000],
  ['soon', 0],
  [undefined, 0],
])('Retry-After: %s is a wait of %i ms', ([header, ms]) => {
  expect(unexpectedStatus({ statusCode: 503, headers: { 'retry-after': header } }, NOW).retryAfterMs).toBe(ms);
});

const quota = (remaining, ms) => ({ 'x-ratelimit-remaining': remaining, 'x-ratelimit-reset': `${(NOW + ms) / 1000}` });

test.for([
  [429, {}, /429 Too Many Requests, a rate limit/, 60_000],
  [429, { 'retry-after': '8' }, /a rate limit/, 8000],
  [403, quota('0', 1_800_000), /403 Forbidden, a rate limit/, 1_800_000],
  [403, quota('0', -1000), /a rate limit/, 60_000],
  [403, { ...quota('59', 1_800_000), 'retry-after': '90' }, /a rate limit/, 90_000],
  [403, quota('59', 1_800_000), /403 Forbidden; check spec.url$/, 0],
  [401, {}, /401 Unauthorized, so it wants a login/, 0],
])('the status %i with %j is named, and waited out', ([statusCode, headers, message, retryAfterMs]) => {
  const failure = unexpectedStatus({ statusCode, headers }, NOW);
  expect([failure.message, failure.retryAfterMs]).toEqual([expect.stringMatching(message), retryAfterMs]);
});
