import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readList } from '../../../../../src/features/allowlist/addresses/list-reader.ts';

const RUNS = { seed: 2, numRuns: 300 };
const listOf = (text) => readList(text).list;

// In a space of 256 addresses, a set can be worked out by counting.
describe.each([
  ['IPv4', (n) => `10.0.0.${n}`, 32, (host) => Number(host.split('.')[3])],
  ['IPv6', (n) => `2001:db8::${n.toString(16)}`, 128, (host) => parseInt(host.split('::')[1] || '0', 16)],
])('%s', (_, addressOf, width, numberOf) => {
  const entry = fc.tuple(fc.nat(255), fc.nat(6)).map(([n, bits]) => `${addressOf(n)}/${width - bits}`);
  const list = fc.array(entry, { maxLength: 20 }).map((entries) => listOf(entries.join()));

  function members({ texts }) {
    const ranges = texts.map((text) => text.split('/')).map(([host, bits]) => [numberOf(host), 2 ** (width - bits)]);
    return new Set(ranges.flatMap(([first, length]) => Array.from({ length }, (_, i) => first + i)));
  }

  test('merging never changes the set, and never adds entries', () => {
    const property = fc.property(list, (a) => {
      expect(members(a.merged)).toEqual(members(a));
      expect(a.merged.entries.length).toBeLessThanOrEqual(a.entries.length);
      expect(a.merged.merged.text).toBe(a.merged.text);
    });
    fc.assert(property, RUNS);
  });

  test('subtracting removes those addresses and no others', () => {
    const property = fc.property(list, list, (a, b) => {
      const gone = members(b);
      expect(members(a.without(b))).toEqual(new Set([...members(a)].filter((n) => !gone.has(n))));
    });
    fc.assert(property, RUNS);
  });

  test('a list contains an entry when it has all its addresses, and overlaps it when it has one', () => {
    const property = fc.property(list, entry.map(listOf), (a, b) => {
      const inside = members(a);
      const shared = [...members(b)].map((n) => inside.has(n));
      expect(a.contains(b.entries[0])).toBe(!shared.includes(false));
      expect(a.overlaps(b.entries[0])).toBe(shared.includes(true));
    });
    fc.assert(property, RUNS);
  });
});

test('the two families never merge', () => {
  expect(listOf('::/1, 128.0.0.0/1, 8000::/1, 0.0.0.0/1').merged.text).toBe('0.0.0.0/0,::/0');
});

test.each([
  ['0.0.0.0/0, ::/0', true],
  ['::/0, 0.0.0.0/1, 128.0.0.0/1', true],
  ['0.0.0.0/0', false],
  ['::/0', false],
])('%s admits everyone: %s', (text, expected) => expect(listOf(text).admitsEveryone).toBe(expected));

test('subtracting leaves no IPv4-mapped entry', () => {
  expect(readList(listOf('::/64').without(listOf('::fffe:0:0/96')).text).invalid).toEqual([]);
});
