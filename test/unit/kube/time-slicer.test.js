import { expect, onTestFinished, test, vi } from 'vitest';
import { TimeSlicer } from '../../../src/kube/time-slicer.ts';

test('namespaces take turns, and the tasks of each keep their order', async () => {
  const [slicer, ran] = [new TimeSlicer(), []];
  await Promise.all(['a1', 'a2', 'a3', 'b1', 'b2', 'c1'].map((name) => slicer.run(() => ran.push(name), name[0])));
  expect(ran).toEqual(['a1', 'b1', 'c1', 'a2', 'b2', 'a3']);
});

test('a task that throws rejects, and the next one still runs', async () => {
  const slicer = new TimeSlicer();
  const results = await Promise.allSettled([slicer.run(() => JSON.parse('{')), slicer.run(() => 1)]);
  expect(results.map(({ status }) => status)).toEqual(['rejected', 'fulfilled']);
});

test('an idle slicer runs a task at once, and leaves those that follow it to later turns', async () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => vi.useRealTimers());
  const slicer = new TimeSlicer();
  const ran = [];
  const results = ['first', 'second', 'third'].map((name) => slicer.runSoon(() => ran.push(name)));
  expect(ran).toEqual(['first']);
  expect(await Promise.all(results)).toEqual([1, 2, 3]);
  vi.advanceTimersByTime(10);
  expect(slicer.runSoon(() => 'again')).toBe('again');
});
