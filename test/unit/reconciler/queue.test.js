import { setImmediate as nextTurn } from 'node:timers/promises';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { TimeSlicer } from '../../../src/kube/time-slicer.ts';
import { Overflow } from '../../../src/reconciler/fair-scheduler.ts';
import { Queue } from '../../../src/reconciler/queue.ts';

beforeEach(() => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] }));
afterEach(() => vi.useRealTimers());

async function settle() {
  for (let turn = 0; turn < 4; turn++) await nextTurn();
}

const queueOf = (workers, work, slicer = new TimeSlicer()) =>
  new Queue({ workers, work, slicer, overflow: new Overflow(128) });

/** A queue whose work ends only when the test says so. */
function manual(workers) {
  const [started, running] = [[], new Map()];
  const work = (key) =>
    new Promise((resolve) => {
      started.push(key);
      running.set(key, resolve);
    });
  const queue = queueOf(workers, work);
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
    expect(started).toHaveLength(failures + 1);
  }
  await finish('a');
  await add('a');
  await finish('a', false);
  await pass(6);
  expect(started).toHaveLength(19);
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

test('however many workers and queues have heavy work, one turn of the event loop runs only one piece of it', async () => {
  let done = 0;
  const work = async () => {
    for (const end = performance.now() + 5; performance.now() < end;);
    return ++done > 0;
  };
  const slicer = new TimeSlicer();
  const queues = [queueOf(32, work, slicer), queueOf(32, work, slicer)];
  for (const queue of queues) for (let key = 0; key < 20; key++) queue.add(`team-${key}/web`);
  const perTurn = new Set();
  for (let before = 0; done < 40; before = done) perTurn.add(await nextTurn().then(() => done - before));
  expect(Math.max(...perTurn)).toBe(1);
  await Promise.all(queues.map((queue) => queue.stop()));
});

test('a flood of urgent keys does not starve the others', async () => {
  const { queue, started, add, finish } = manual(1);
  await add('shop/first', 'shop/bulk');
  for (const key of ['shop/a', 'shop/b']) queue.add(key, true);
  for (const key of ['shop/first', 'shop/a']) await finish(key);
  expect(started).toEqual(['shop/first', 'shop/a', 'shop/bulk']);
});

test('namespaces take turns', async () => {
  const { started, add, finish } = manual(1);
  await add('a/1', 'a/2', 'a/3', 'b/1', 'b/2');
  for (let key = 0; key < 4; key++) await finish(started.at(-1));
  expect(started).toEqual(['a/1', 'b/1', 'a/2', 'b/2', 'a/3']);
});
