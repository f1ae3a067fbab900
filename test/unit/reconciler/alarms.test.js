import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Alarms } from '../../../src/reconciler/alarms.ts';

const DAY = 86_400_000;
let woken, abort, alarms;

beforeEach(() => {
  vi.useFakeTimers({ now: 0 });
  [woken, abort] = [[], new AbortController()];
  alarms = new Alarms((key) => woken.push(`${key} at ${Date.now()}`), abort.signal);
});
afterEach(() => vi.useRealTimers());

test('each subject is woken once, at its time, and those with the same time share a timer', () => {
  alarms.set('a', 500);
  alarms.set('b', 500);
  alarms.set('c', 200);
  expect(vi.getTimerCount()).toBe(2);
  vi.advanceTimersByTime(DAY);
  expect(woken).toEqual(['c at 200', 'a at 500', 'b at 500']);
});

test('a new alarm replaces the old one, and does not disturb other subjects', () => {
  for (const key of 'abc') alarms.set(key, 500);
  alarms.set('a', 900);
  alarms.set('b', undefined);
  vi.advanceTimersByTime(DAY);
  expect(woken).toEqual(['c at 500', 'a at 900']);
});

test('a time in the past wakes the subject at once', () => {
  alarms.set('a', -1000);
  vi.advanceTimersByTime(1);
  expect(woken).toEqual(['a at 1']);
});

test('a wait longer than the 24 days that one timer can count ends on time', () => {
  alarms.set('a', 30 * DAY);
  vi.advanceTimersByTime(31 * DAY);
  expect(woken).toEqual([`a at ${30 * DAY}`]);
});

test('if the wall clock jumps forward, the subject is woken within a minute', () => {
  alarms.set('a', DAY);
  vi.setSystemTime(2 * DAY);
  vi.advanceTimersByTime(60_000);
  expect(woken).toHaveLength(1);
});

test('if the wall clock is set back, the subject is not woken early', () => {
  alarms.set('a', 500);
  vi.setSystemTime(-1000);
  vi.advanceTimersByTime(DAY);
  expect(woken).toEqual(['a at 500']);
});

test('no timer is left after a cancellation or a stop', () => {
  alarms.set('a', 500);
  alarms.set('a', undefined);
  expect(vi.getTimerCount()).toBe(0);
  alarms.set('b', 500);
  abort.abort();
  alarms.set('c', 900);
  expect(vi.getTimerCount()).toBe(0);
});
