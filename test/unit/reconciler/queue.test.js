import { setImmediate as nextTurn } from 'node:timers/promises';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Queue } from '../../../src/reconciler/queue.ts';

beforeEach(() => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] }));
afterEach(() => vi.useRealTimers());

async function settle() {
  for (let turn = 0; turn < 4; turn++) await nextTurn();
}

/** A queue whose work ends only when the test says so. */
function manual(workers) {
  const [started, running] = [[], new Map()];
  const work = (key, failures) =>
    new Promise((resolve) => {
      started.push(failures ? `${key} after ${failures}` : key);
      running.set(key, resolve);
    });
  const queue = new Queue({ workers, work });
  const add = (...keys) => (keys.forEach((key) => queue.add(key)), settle());
  const finish = (key, done = true) => (running.get(key)(done), settle());
  return { queue, started, add, finish };
}

const pass = (ms) => (vi.advanceTimersByTime(ms), settle());

test('a key that waits is not added twice, and no more run than there are workers', async () => {
  const { queue, started, add, finish } = manual(2);
  await add('a', 'b', 'c', 'a', 'c');
  expect([started, queue.depth, queue.active]).toEqual([['a', 'b'], 1, 2]);
  for (const key of 'abc') await finish(key);
  expect([started, queue.depth, queue.active]).toEqual([['a', 'b', 'c'], 0, 0]);
});

test('a key that is added while it runs runs once more, and only afterwards', async () => {
  const { started, add, finish } = manual(4);
  await add('a');
  await add('a', 'a');
  expect(started).toEqual(['a']);
  await finish('a');
  await finish('a');
  expect(started).toEqual(['a', 'a']);
});

test('an urgent key overtakes a fan-out, and leaves its old place', async () => {
  const { queue, started, add, finish } = manual(1);
  await add('a', 'b', 'c');
  queue.add('c', true);
  queue.add('c');
  for (const key of 'acb') await finish(key);
  expect(started).toEqual(['a', 'c', 'b']);
});

test('retries double from 5 ms to 30 s, and a success starts them afresh', async () => {
  const { started, add, finish } = manual(1);
  await add('a');
  for (let failures = 1; failures <= 16; failures++) {
    const delay = Math.min(5 * 2 ** (failures - 1), 30_000);
    await finish('a', false);
    await pass(delay - 1);
    expect(started).toHaveLength(failures);
    await pass(delay / 10 + 2);
    expect(started.at(-1)).toBe(`a after ${failures}`);
  }
  await finish('a');
  await add('a');
  expect(started.at(-1)).toBe('a');
});

test('a key that is added again does not wait for a long backoff, and cancels it', async () => {
  const { started, add, finish } = manual(1);
  for (let failures = 0; failures < 15; failures++) await add('a').then(() => finish('a', false));
  await add('a');
  await add('a');
  await finish('a', false);
  await pass(1101);
  await finish('a');
  await pass(60_000);
  expect(started).toHaveLength(17);
});

test('stopping drops what waits, and waits for what runs', async () => {
  const { queue, started, add, finish } = manual(1);
  await add('a', 'b');
  const stopped = vi.fn();
  void queue.stop().then(stopped);
  await add('c');
  expect(stopped).not.toHaveBeenCalled();
  await finish('a', false);
  await pass(60_000);
  expect([started, stopped.mock.calls.length]).toEqual([['a'], 1]);
});

test('work without I/O leaves turns of the event loop to admission', async () => {
  let done = 0;
  const work = async () => {
    for (const end = performance.now() + 1; performance.now() < end;);
    return ++done > 0;
  };
  const queue = new Queue({ workers: 4, work });
  for (let key = 0; key < 200; key++) queue.add(String(key));
  while (done === 0) await nextTurn();
  expect(done).toBeLessThan(100);
  await queue.stop();
});
