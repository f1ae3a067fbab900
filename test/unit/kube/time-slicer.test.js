import { expect, test } from 'vitest';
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
