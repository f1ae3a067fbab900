import { afterEach, expect, test, vi } from 'vitest';
import { TimeSlicer } from '../../../src/kube/time-slicer.ts';
import { keepCounting } from '../../../src/reconciler/census.ts';
import { quietTelemetry } from '../../support/fake-api.js';
import { samples } from '../../support/metrics.js';

afterEach(() => vi.useRealTimers());

const turn = () => new Promise(setImmediate);

/** Each object is in the state that it is named after. */
function counting(names, judge = (name) => name, isBusy = () => false) {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date', 'performance'] });
  const { log, metrics } = quietTelemetry();
  const stateOf = vi.fn(({ metadata }, context) => judge(metadata.name, context));
  const subscribe = vi.fn(() => () => undefined);
  const caches = {
    subscribe,
    *objects() {
      for (const name of names) yield { kind: 'Service', metadata: { name } };
    },
  };
  const term = new AbortController();
  const census = { gauge: metrics.waysIn, states: ['public', 'protected'], stateOf };
  const ran = keepCounting(census, { planner: {}, caches, slicer: new TimeSlicer(), log, isBusy }, term.signal);
  return {
    stateOf,
    announce: subscribe.mock.calls[0][0],
    stop: () => (term.abort(), ran),
    async after(ms, turns = names.length + 1) {
      await vi.advanceTimersByTimeAsync(ms);
      for (let i = 0; i < turns; i++) await turn();
      return samples(await metrics.scrape(), 'usher_ways_in');
    },
  };
}

test('it yields between objects, shows only whole counts, and shows none once the term has ended', async () => {
  const { stateOf, after, stop } = counting(Array(100).fill('public'));
  expect(await after(0, 3)).toEqual([]);
  expect(stateOf.mock.calls.length).toBeLessThan(20);
  expect(await after(0)).toEqual([100, 0]);
  await stop();
  expect(await after(0)).toEqual([]);
});

test('it counts again only after a change or an expiry', async () => {
  const end = Date.now() + 3_600_000;
  const { stateOf, announce, after, stop } = counting(['web'], (_, { clock }) =>
    clock.hasReached(end) ? 'public' : 'protected',
  );
  await after(0);
  expect([await after(600_000), stateOf.mock.calls.length]).toEqual([[0, 1], 1]);
  announce();
  expect([await after(1000), stateOf.mock.calls.length]).toEqual([[0, 1], 2]);
  expect(await after(3_600_000)).toEqual([1, 0]);
  await stop();
});

test('a slow count is followed by a long rest, and an object that cannot be judged holds up no other', async () => {
  const { stateOf, announce, after, stop } = counting(['broken', 'public'], (name) => {
    vi.advanceTimersByTime(1000);
    if (name === 'broken') throw new Error('not synced');
    return name;
  });
  expect(await after(0)).toEqual([1, 0]);
  announce();
  await after(59_000);
  expect(stateOf).toHaveBeenCalledTimes(2);
  await after(1000);
  expect(stateOf).toHaveBeenCalledTimes(4);
  await stop();
});

test('a count waits for the controllers, but not for ever', async () => {
  let isBusy = true;
  const { stateOf, announce, after, stop } = counting(['public'], undefined, () => isBusy);
  expect(await after(29_000)).toEqual([]);
  expect(await after(1000)).toEqual([1, 0]);
  announce();
  await after(5000);
  expect(stateOf).toHaveBeenCalledTimes(1);
  isBusy = false;
  await after(100);
  expect(stateOf).toHaveBeenCalledTimes(2);
  await stop();
});

test('a count that is under way gives way to the controllers too, and goes on with what they have left', async () => {
  let isBusy = false;
  const judge = (name) => {
    isBusy = name === 'public';
    return name;
  };
  const names = ['public', 'outdated'];
  const { stateOf, after, stop } = counting(names, judge, () => isBusy);
  expect([await after(0), await after(5000), stateOf.mock.calls.length]).toEqual([[], [], 1]);
  names[1] = 'protected';
  isBusy = false;
  expect(await after(100)).toEqual([1, 1]);
  await stop();
});
