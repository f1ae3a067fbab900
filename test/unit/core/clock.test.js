import { expect, test } from 'vitest';
import { Clock } from '../../../src/core/clock.ts';

test('the next run is the earliest future time that was asked for', () => {
  const clock = new Clock(100);
  for (const time of [900, 100, 300, 50, 500, NaN, Infinity]) clock.requeueAt(time);
  expect(clock.nextRun).toBe(300);
});

test.each([
  [99, true, undefined],
  [100, true, undefined],
  [101, false, 101],
])('at 100, has %i been reached: %s', (time, reached, nextRun) => {
  const clock = new Clock(100);
  expect([clock.hasReached(time), clock.nextRun]).toEqual([reached, nextRun]);
});
