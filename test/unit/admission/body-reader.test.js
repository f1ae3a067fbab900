import { PassThrough } from 'node:stream';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { BodyReader } from '../../../src/admission/body-reader.ts';
import { elapse, FAKE_CLOCK } from '../../support/watched-api.js';

const [KIB, MIB] = [2 ** 10, 2 ** 20];
let reader, reviews;

beforeEach(() => {
  vi.useFakeTimers(FAKE_CLOCK);
  [reader, reviews] = [new BodyReader(), []];
});
afterEach(() => vi.useRealTimers());

/** Sends bodies of these sizes. Their reviews end only when the test says so. */
function send(sizes, { complete = true } = {}) {
  for (const size of sizes) {
    const review = { state: 'waits', request: Object.assign(new PassThrough(), { headers: {} }) };
    const handle = (body) =>
      new Promise((resolve) => Object.assign(review, { state: body.length === size ? 'runs' : 'cut', end: resolve }));
    reader.withBody(review.request, handle).then(
      () => (review.state = 'done'),
      (error) => (review.state = error.status ?? 'failed'),
    );
    review.request[complete ? 'end' : 'write'](Buffer.alloc(size));
    reviews.push(review);
  }
}

const statesAfter = (ms) => elapse(ms).then(() => reviews.map(({ state }) => state).join(' '));

test('four large reviews run at once, and a small one passes those that wait', async () => {
  send([...Array(6).fill(200 * KIB), 3 * KIB]);
  expect(await statesAfter(0)).toBe('runs runs runs runs waits waits runs');
  reviews[0].end();
  expect(await statesAfter(0)).toBe('done runs runs runs runs waits runs');
});

test('a review of the largest size runs alone, and later ones do not overtake it', async () => {
  send([MIB, 7 * MIB, MIB, 7 * MIB + 1]);
  expect(await statesAfter(0)).toBe('runs waits waits 413');
  reviews[0].end();
  expect(await statesAfter(0)).toBe('done runs waits 413');
});

test('a review that hangs gives up its turn after a second, and only once', async () => {
  send([7 * MIB, 7 * MIB, 7 * MIB]);
  await elapse(0);
  expect(await statesAfter(999)).toBe('runs waits waits');
  expect(await statesAfter(1)).toBe('runs runs waits');
  reviews[0].end();
  expect(await statesAfter(0)).toBe('done runs waits');
});

test('with 64 MiB in flight, large bodies are refused and small ones are not, until there is room again', async () => {
  send(Array(16).fill(4 * MIB), { complete: false });
  await elapse(0);
  const [abandoned] = reviews.splice(0);
  send([MIB, 3 * KIB]);
  expect(await statesAfter(0)).toBe('503 runs');

  abandoned.request.destroy(new Error('aborted'));
  await elapse(0);
  send([MIB]);
  expect(await statesAfter(0)).toBe('503 runs runs');
});
