import { beforeEach, expect, test, vi } from 'vitest';
import { cached, resizeCache } from '../../../src/core/cached.ts';

beforeEach(() => [0, 150_000].forEach(resizeCache));

/** Calls a cached function with each key in turn, and returns the keys that it had to compute. */
function computedAmong(keys, compute, options) {
  const spy = vi.fn(compute);
  const get = cached(spy, options);
  for (const key of keys) get(key);
  return spy.mock.calls.map(([key]) => key).join('');
}

const large = () => 'x'.repeat(60_000);

test.each([
  ['a field', () => ({ inner: { text: large() } })],
  ['an array', () => [large()]],
  ['a Set', () => new Set([large()])],
  ['a key of a Map', () => new Map([[large(), 1]])],
  ['an object that measures itself', () => ({ retainedBytes: 60_000 })],
])('results that are large by %s push out the least recently used', (_, compute) => {
  expect(computedAmong('abacab', compute)).toBe('abcb');
});

test('what several results share counts once, and until the last of them goes', () => {
  const shared = { retainedBytes: 100_000 };
  const compute = (key) => (key === 'X' ? large() : { shared });
  expect(computedAmong('abcabcXXcX', compute)).toBe('abcXcX');
});

test('a long text in a key counts only if the result may hold a slice of it', () => {
  const keys = [...'abca'].map((letter) => letter + large());
  const firstLetters = (compute) => computedAmong(keys, compute).replaceAll('x', '');
  expect(firstLetters((key) => [key.slice(0, 20)])).toBe('abca');
  expect(firstLetters((key) => [key.length])).toBe('abc');
});

test('the newest result is kept even if it is too large', () => {
  expect(computedAmong('aaba', () => ({ retainedBytes: 1e9 }))).toBe('aba');
});

test('functions, long texts, equal objects and the borders between arguments are told apart', () => {
  let calls = 0;
  const [get, other] = [cached(() => ++calls), cached(() => ++calls)];
  const object = {};
  const keys = [[`${large()}a`], [`${large()}b`], [object], [{}], ['a b', 'c'], ['a', 'b c']];
  expect([...keys, ...keys].map((key) => get(...key))).toEqual([1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 6]);
  expect(other(object)).toBe(7);
});

test('a result that is no longer current is replaced, and no longer counts', () => {
  expect(computedAmong('abbba', large, { isCurrent: (_, key) => key === 'a' })).toBe('abbb');
});
