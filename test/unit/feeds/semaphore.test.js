import { expect, test } from 'vitest';
import { Semaphore } from '../../../src/kube/semaphore.ts';

const { signal } = new AbortController();

test('a task waits until it fits, and a smaller one goes ahead', async () => {
  const semaphore = new Semaphore(3);
  const order = [];
  const release = await semaphore.take(2, signal);
  const large = semaphore.take(2, signal).then(() => order.push('large'));
  await semaphore.take(1, signal).then(() => order.push('small'));
  release();
  await large;
  expect(order).toEqual(['small', 'large']);
});

test('a task that is aborted while it waits takes nothing', async () => {
  const [semaphore, abort] = [new Semaphore(1), new AbortController()];
  const release = await semaphore.take(1, signal);
  const waiting = semaphore.take(1, abort.signal);
  abort.abort();
  await expect(waiting).rejects.toThrow(/aborted/);
  release();
  await expect(semaphore.take(1, signal)).resolves.toBeTypeOf('function');
});
