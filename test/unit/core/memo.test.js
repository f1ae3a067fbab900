import { expect, test } from 'vitest';
import { Memo } from '../../../src/core/memo.ts';

const TABLE = { name: 'test', bytesOf: () => 0, sharedBy: (value) => [value] };

test('what several results share is counted once, and until the last of them goes', () => {
  const memo = new Memo(150_000);
  const large = { bytes: 100_000 };
  for (const key of ['a', 'b', 'c']) memo.get(TABLE, key, () => ({ bytes: 0, holds: [large] }));
  expect(memo.bytes).toBeGreaterThan(100_000);
  expect(memo.bytes).toBeLessThan(102_000);
  memo.get(TABLE, 'other', () => ({ bytes: 60_000 }));
  expect(memo.bytes).toBeLessThan(61_000);
  expect(memo.get(TABLE, 'c', () => ({ bytes: 1 }))).toEqual({ bytes: 1 });
});

test('long keys are told apart, and are not kept', () => {
  const memo = new Memo();
  const get = (end, bytes) => memo.get(TABLE, 'x'.repeat(100_000) + end, () => ({ bytes })).bytes;
  expect([get('a', 1), get('b', 2), get('a', 3)]).toEqual([1, 2, 1]);
  expect(memo.bytes).toBeLessThan(1000);
});

test('a result that is no longer current is replaced', () => {
  const memo = new Memo();
  memo.get(TABLE, 'key', () => ({ bytes: 5000 }));
  expect(
    memo.get(
      TABLE,
      'key',
      () => ({ bytes: 1 }),
      () => false,
    ),
  ).toEqual({ bytes: 1 });
  expect(memo.bytes).toBeLessThan(1000);
});
