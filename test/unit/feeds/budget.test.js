import { expect, test } from 'vitest';
import { Budget } from '../../../src/feeds/budget.ts';

const { signal } = new AbortController();

test('a task waits until it fits, and a smaller one goes ahead', async () => {
  const budget = new Budget(3);
  const order = [];
  const release = await budget.take(2, signal);
  const large = budget.take(2, signal).then(() => order.push('large'));
  await budget.take(1, signal).then(() => order.push('small'));
  release();
  await large;
  expect(order).toEqual(['small', 'large']);
});

test('a task that is aborted while it waits takes nothing', async () => {
  const [budget, abort] = [new Budget(1), new AbortController()];
  const release = await budget.take(1, signal);
  const waiting = budget.take(1, abort.signal);
  abort.abort();
  await expect(waiting).rejects.toThrow(/aborted/);
  release();
  await expect(budget.take(1, signal)).resolves.toBeTypeOf('function');
});
