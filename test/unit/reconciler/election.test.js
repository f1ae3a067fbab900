import { once } from 'node:events';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ApiError } from '../../../src/kube/api-error.ts';
import { Election } from '../../../src/reconciler/election.ts';
import { FakeApi, quietTelemetry } from '../../support/fake-api.js';

let leases;
beforeEach(() => {
  vi.useFakeTimers();
  leases = new Map();
});
afterEach(() => vi.useRealTimers());

const spec = () => [...leases.values()][0].spec;
const seconds = (count) => vi.advanceTimersByTimeAsync(count * 1000);

/** `terms` has 'start' and 'end' for each time that it led. */
async function candidate(windDown = () => undefined) {
  const [api, stopping, terms] = [new FakeApi(leases), new AbortController(), []];
  const election = new Election(api, 'kube-usher', quietTelemetry().log, '{}');
  await election.enter();
  const lead = async (until) => {
    terms.push('start');
    await once(until, 'abort');
    await windDown();
    terms.push('end');
  };
  const ran = election.run(lead, stopping.signal);
  return { api, terms, isLeading: election.isLeading, stop: () => (stopping.abort(), ran) };
}

test('a leader that renews is never displaced, whatever the wall clock does', async () => {
  const [first, second] = [await candidate(), await candidate()];
  for (const jump of [3_600_000, -7_200_000]) {
    vi.setSystemTime(Date.now() + jump);
    await seconds(60);
  }
  expect([first.terms, second.terms, spec().leaseTransitions]).toEqual([['start'], [], 0]);
});

test('a leader that is cut off stops before the other starts, within 20 s, and can lead again', async () => {
  const [first, second] = [await candidate(), await candidate()];
  await seconds(4);
  first.api.fault = new Error('no route');
  await seconds(12);
  expect([first.terms, second.terms]).toEqual([['start', 'end'], []]);
  await seconds(8);
  expect([first.isLeading(), second.isLeading(), spec().leaseTransitions]).toEqual([false, true, 1]);

  first.api.fault = undefined;
  await second.stop();
  await seconds(3);
  expect(first.terms).toEqual(['start', 'end', 'start']);
});

test('a short outage ends no term', async () => {
  const only = await candidate();
  only.api.fault = new ApiError(500, 'etcd is electing');
  await seconds(7);
  only.api.fault = undefined;
  await seconds(30);
  expect(only.terms).toEqual(['start']);
});

test('the Lease is released only once the work has stopped, and taken within 3 s', async () => {
  const first = await candidate(() => new Promise((resolve) => setTimeout(resolve, 5000)));
  const second = await candidate();
  void first.stop();
  await seconds(4.9);
  expect(second.terms).toEqual([]);
  await seconds(3);
  expect([first.terms, second.terms]).toEqual([['start', 'end'], ['start']]);
});

test("a standby that stops leaves the leader's Lease alone", async () => {
  await candidate();
  const held = spec();
  await (await candidate()).stop();
  expect(spec()).toEqual(held);
});

test('of candidates that start at once, one leads', async () => {
  const all = await Promise.all([candidate(), candidate(), candidate()]);
  await seconds(30);
  expect(all.flatMap(({ terms }) => terms)).toEqual(['start']);
});

test('a Lease that is deleted never makes two leaders', async () => {
  const [first, second] = [await candidate(), await candidate()];
  await seconds(0.5);
  leases.clear();
  for (let step = 0; step < 100; step++) {
    await seconds(0.2);
    expect(first.isLeading() && second.isLeading()).toBe(false);
  }
  expect(first.isLeading() || second.isLeading()).toBe(true);
});
