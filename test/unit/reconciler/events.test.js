import { setImmediate as nextTurn } from 'node:timers/promises';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { warning } from '../../../src/core/problem.ts';
import { ApiError } from '../../../src/kube/api-error.ts';
import { Recorder } from '../../../src/reconciler/events.ts';
import { FakeApi, quietTelemetry } from '../../support/fake-api.js';
import { total } from '../../support/metrics.js';
import { ingress } from '../../support/objects.js';

const web = ingress({ namespace: 'shop', uid: 'first' });
const problems = (count) => Array.from({ length: count }, (_, i) => warning('UnknownProvider', `no provider ${i}`));
let api, recorder, telemetry;

beforeEach(() => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'performance', 'Date'] });
  [api, telemetry] = [new FakeApi(), quietTelemetry()];
  recorder = new Recorder(api, { pass: async () => undefined }, telemetry);
});
afterEach(() => recorder.stop().then(() => vi.useRealTimers()));

/** The stored Events after that many minutes. */
async function eventsAfter(minutes) {
  for (let minute = 0; minute <= minutes; minute++) {
    if (minute > 0) vi.advanceTimersByTime(60_000);
    for (let turn = 0; turn < 20; turn++) await nextTurn();
  }
  return [...api.objects.values()];
}

test('planning the same problem again sends nothing', async () => {
  for (let plan = 0; plan < 3; plan++) {
    recorder.report('web', [web], problems(1));
    await eventsAfter(1);
  }
  expect(api.calls).toBe(1);
});

test('every open problem is refreshed before its Event expires, and a closed one is not', async () => {
  recorder.report('web', [web], problems(25));
  const events = await eventsAfter(180);
  expect(events.filter(({ lastTimestamp }) => Date.now() - Date.parse(lastTimestamp) < 3_600_000)).toHaveLength(25);
  expect(total(await telemetry.metrics.scrape(), 'usher_problems', { reason: 'UnknownProvider' })).toBe(25);

  recorder.report('web', [web], []);
  expect(await eventsAfter(60)).toEqual(events);
  expect(total(await telemetry.metrics.scrape(), 'usher_problems')).toBe(0);
});

test('an Event that was deleted comes back', async () => {
  recorder.report('web', [web], problems(1));
  await eventsAfter(0);
  api.objects.clear();
  expect(await eventsAfter(25)).toMatchObject([{ count: 1, message: 'no provider 0' }]);
});

test('one object cannot flood the cluster, and its last problem still gets through', async () => {
  recorder.report('web', [web], problems(1000));
  for (const problem of problems(100)) recorder.report('web', [web], [{ ...problem, reason: 'InvalidRange' }]);
  expect(await eventsAfter(0)).toHaveLength(25);
  expect((await eventsAfter(5)).slice(25)).toMatchObject([{ reason: 'InvalidRange', message: 'no provider 99' }]);
});

test('a new object of the same name gets an Event of its own', async () => {
  recorder.report('web', [web], problems(1));
  recorder.report('web', [ingress({ namespace: 'shop', uid: 'second' })], problems(1));
  expect((await eventsAfter(0)).map(({ involvedObject }) => involvedObject.uid)).toEqual(['first', 'second']);
});

test.each([
  [500, 'etcd is away', 1],
  [403, 'cannot create resource "events"', 1],
  [403, 'the namespace is being terminated', 0],
])('five minutes after a %i (%s) there are %i Events', async (code, message, count) => {
  api.fault = new ApiError(code, message);
  recorder.report('web', [web], problems(1));
  await eventsAfter(0);
  api.fault = undefined;
  expect(await eventsAfter(5)).toHaveLength(count);
});

test('a problem that is added leaves the others open, and is not sent again by the next report', async () => {
  const [first, second] = problems(2);
  recorder.report('web', [web], [first]);
  recorder.add('web', [web], [second]);
  await eventsAfter(0);
  recorder.report('web', [web], [first, second]);
  expect([(await eventsAfter(0)).length, api.calls]).toEqual([2, 2]);
});

test('a long message is cut', async () => {
  recorder.report('web', [web], [warning('WriteFailed', 'x'.repeat(1_000_000))]);
  expect((await eventsAfter(0))[0].message).toHaveLength(1000);
});

test("one namespace's Events do not wait for another's, and only so many wait at all", async () => {
  const noisy = (i) => ingress({ namespace: 'noisy', name: `web-${i}`, uid: `uid-${i}` });
  recorder.report('first', [noisy('first')], problems(25));
  recorder.report('web', [web], problems(1));
  for (let i = 0; i < 500; i++) recorder.report(`noisy ${i}`, [noisy(i)], problems(25));
  expect(total(await telemetry.metrics.scrape(), 'workqueue_depth')).toBe(10_000);
  expect((await eventsAfter(0)).slice(0, 2).map(({ involvedObject }) => involvedObject.namespace)).toContain('shop');
});
