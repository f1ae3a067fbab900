import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { AddressList } from '../../../../../src/features/allowlist/addresses/address-list.ts';
import { readList } from '../../../../../src/features/allowlist/addresses/list-reader.ts';
import { manyAddresses, tenDot } from '../../../../support/allowlist.js';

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

  test('what lies outside another list is the same set, however the lengths of the two compare', () => {
    const spaced = fc.nat(127).map((n) => addressOf(2 * n));
    const scattered = fc.array(spaced, { maxLength: 150, size: 'max' }).map((entries) => listOf(entries.join()));
    const property = fc.property(fc.oneof(list, scattered), fc.oneof(list, scattered), (a, b) => {
      const gone = members(b);
      expect(members(a.withoutMerged(b))).toEqual(new Set([...members(a)].filter((n) => !gone.has(n))));
    });
    fc.assert(property, RUNS);
  });

  // Lists this long are shared as segments, and not copied.
  const long = fc.array(entry, { minLength: 100, maxLength: 200 }).map((entries) => listOf(entries.join()));

  test('a list of segments behaves like one that was read whole', () => {
    const property = fc.property(fc.array(fc.oneof(list, long), { maxLength: 12 }), list, (lists, other) => {
      const union = AddressList.union(lists);
      const whole = listOf(lists.map(({ text }) => text).join());
      const describe = (each) => [
        [each.text, each.texts, each.size, each.textLength, each.merged.text],
        [each.without(other).text, each.intersect(other).text, other.without(each).text],
        [each.covers(other), other.covers(each), each.equals(whole)],
      ];
      expect(describe(union)).toEqual(describe(whole));
      expect(union.textLength).toBe(union.text.length);
    });
    fc.assert(property, { ...RUNS, numRuns: 60 });
  });

  test('intersecting keeps the addresses that are in both', () => {
    const property = fc.property(list, list, (a, b) => {
      const inside = members(b);
      expect(members(a.intersect(b))).toEqual(new Set([...members(a)].filter((n) => inside.has(n))));
      expect(b.covers(a)).toBe([...members(a)].every((n) => inside.has(n)));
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

test('a list of ranges behaves like the list of its CIDRs', () => {
  const range = fc.tuple(fc.nat(2000), fc.nat(40)).map(([first, more]) => `${tenDot(first)}-${tenDot(first + more)}`);
  const ranges = fc.array(range, { maxLength: 30, size: 'max' });
  const property = fc.property(ranges, ranges, (...both) => {
    const describe = (read) => {
      // Each question gets new lists, since a list keeps the CIDRs that an earlier one asked for.
      const ask = (question) => question(...both.map((each) => listOf(each.map(read).join())));
      return [
        ask((a) => [a.size, a.firstTexts(3), a.text]),
        ask((a, b) => a.without(b).text),
        ask((a, b) => a.intersect(b).text),
        ask((a, b) => a.concat(b).text),
      ];
    };
    expect(describe((entry) => entry)).toEqual(describe((entry) => listOf(entry).text));
  });
  fc.assert(property, { ...RUNS, numRuns: 100 });
});

test('lists that together outgrow any object are merged, and smaller ones keep their order', () => {
  const spansOf = (count) =>
    Array.from({ length: count }, (_, i) => ({
      first: BigInt(256 * (count - i) + 1),
      last: BigInt(256 * (count - i) + 254),
    }));
  const firstOf = (count) => AddressList.ofEach([spansOf(count), spansOf(count)]).map((list) => list.firstTexts(1)[0]);
  expect([firstOf(3000), firstOf(4000)]).toEqual([Array(2).fill('0.11.184.1/32'), Array(2).fill('0.0.1.1/32')]);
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

test('the length of a text is known without printing it', () => {
  const cidr = fc.tuple(fc.ipV4(), fc.nat(32)).map((parts) => parts.join('/'));
  const property = fc.property(fc.array(cidr), (cidrs) => {
    const list = listOf(cidrs.join());
    expect(list.textLength).toBe(list.text.length);
  });
  fc.assert(property, RUNS);
});

test('subtracting leaves no IPv4-mapped entry', () => {
  expect(readList(listOf('::/64').without(listOf('::fffe:0:0/96')).text).invalid).toEqual([]);
});

test('a family is picked out in order', () => {
  const list = listOf('10.0.0.2, 2001:db8::1, 10.0.0.1');
  expect([list.ofFamily('IPv4').text, list.ofFamily('IPv6').text]).toEqual([
    '10.0.0.2/32,10.0.0.1/32',
    '2001:db8::1/128',
  ]);
});

test('lists share a large provider, and what a revocation leaves of it', () => {
  const [provider, revoked] = [listOf(`10.9.0.0/16\n${manyAddresses(500, 2)}`), listOf('10.9.0.1')];
  const [a, b] = ['192.0.2.1', '192.0.2.2'].map((own) => provider.concat(listOf(own)));
  expect(a.segments[0]).toBe(b.segments[0]);
  expect(a.without(revoked).segments[0]).toBe(b.without(revoked).segments[0]);
});

test('ranges that come to more CIDRs than any object holds are never written out, and lose no address', () => {
  const list = listOf(
    Array.from({ length: 10_000 }, (_, i) => `${tenDot(256 * i + 1)}-${tenDot(256 * i + 254)}`).join(),
  );
  expect([list.size, list.weight, list.isOversized, list.textLength]).toEqual([140_000, 10_000, true, Infinity]);
  const last = listOf(tenDot(256 * 9999 + 254));
  expect([list.covers(last), list.without(last).covers(last), last.without(list).isEmpty]).toEqual([true, false, true]);
  expect(list.concat(listOf('10.0.0.0/8')).text).toBe('10.0.0.0/8');
});
