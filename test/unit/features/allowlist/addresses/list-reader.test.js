import { BlockList, isIPv4, isIPv6 } from 'node:net';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readEntry } from '../../../../../src/features/allowlist/addresses/cidr.ts';
import { isStrictList, readList } from '../../../../../src/features/allowlist/addresses/list-reader.ts';

const RUNS = { seed: 1, numRuns: 500 };

test.each([
  ['commas', '10.0.0.1,10.0.0.2, '],
  ['semicolons', '10.0.0.1; 10.0.0.2'],
  ['CRLF and a byte-order mark', '\ufeff10.0.0.1\r\n10.0.0.2\r\n'],
  ['comments', '# was 10.9.9.9, 10.8.8.8\n10.0.0.1 # desk; 10.7.7.7\n10.0.0.2#lab'],
  ['stray quotes', `"10.0.0.1, '10.0.0.2'\u201d`],
  ['a JSON array', '[\n  "10.0.0.1/32",\n  "10.0.0.2"\n]'],
  ['a YAML list', '---\n- 10.0.0.1\n  - "10.0.0.2" # lab\n'],
  ['spaces', '10.0.0.1 \t 10.0.0.2'],
  ['a range', '10.0.0.1-10.0.0.2'],
  ['duplicates', '10.0.0.1, 10.0.0.2, 10.0.0.1/32'],
])('reads %s', (_, text) => {
  const { list, invalid, hostBitsSet } = readList(text);
  expect([list.text, invalid, hostBitsSet]).toEqual(['10.0.0.1/32,10.0.0.2/32', [], []]);
});

test.each([
  ['2001:DB8:0:0:0:0:0:1', '2001:db8::1/128', false],
  ['2001:0db8:0:0:1:0:0:0/80', '2001:db8:0:0:1::/80', false],
  ['2001:db8:0:1:1:1:1:1', '2001:db8:0:1:1:1:1:1/128', false],
  ['10.0.0.255-10.0.2.0', '10.0.0.255/32,10.0.1.0/24,10.0.2.0/32', false],
  ['0.0.0.0-255.255.255.255', '0.0.0.0/0', false],
  ['10.1.2.3/8', '10.0.0.0/8', true],
  ['2001:db8::1/32', '2001:db8::/32', true],
])('writes %s as %s', (text, canonical, isMasked) => {
  const { list, hostBitsSet } = readList(text);
  expect([list.text, hostBitsSet]).toEqual([canonical, isMasked ? [text] : []]);
});

test.each([
  ...['010.0.0.1', '10.1', '0x7f.0.0.1', '167772161', '10.0.0.256', '10.0.0.*', '10.0.0.1:80', 'example.com'],
  ...['fe80::1%eth0', '::ffff:1.2.3.4', '::ffff:102:304', '1::2::3', '1:2:3:4:5:6:7:8:9'],
  ...['10.0.0.0/', '10.0.0.0/33', '10.0.0.0/08', '10.0.0.0/8/8', '10.0.0.0/255.0.0.0', '::/129', '/0'],
  ...['10.0.0.9-10.0.0.1', '10.0.0.1-9', '10.0.0.1 - 10.0.0.9', '10.0.0.0 /8'],
  ...['deny 192.0.2.1', '192.0.2.1 blocked', '!192.0.2.1', '-192.0.2.1', '// 192.0.2.1'],
])('skips %s and keeps the rest', (entry) => {
  const { list, invalid } = readList(`10.0.0.7\n${entry}\n10.0.0.8`);
  expect([list.text, invalid]).toEqual(['10.0.0.7/32,10.0.0.8/32', [entry]]);
});

test.each(['', ' ', '10.0.0.0/8,', '10.0.0.0/8;10.1.0.0/16', '10.0.0.1-10.0.0.2', '\ufeff10.0.0.0/8', '"10.0.0.0/8"'])(
  'does not trust a controller to read %j as a list',
  (text) => expect(isStrictList(text)).toBe(false),
);

describe("against Node's own address parser", () => {
  const v4 = fc.tuple(fc.ipV4(), fc.nat(32), fc.constant('ipv4'));
  const groups = fc.array(fc.oneof(fc.constant(0), fc.nat(0xfffe)), { minLength: 8, maxLength: 8 });
  const v6 = fc.tuple(
    groups.map((each) => each.map((group) => group.toString(16).toUpperCase()).join(':')),
    fc.nat(128),
    fc.constant('ipv6'),
  );

  test('the canonical form is the same network, and reads back as itself', () => {
    const property = fc.property(fc.oneof(v4, v6), ([address, length, family]) => {
      const [{ text }] = readEntry(`${address}/${length}`).cidrs;
      const [network, bits] = text.split('/');
      const node = new BlockList();
      node.addSubnet(network, Number(bits), family);
      expect([node.check(address, family), Number(bits)]).toEqual([true, length]);
      expect(readEntry(text)).toMatchObject({ cidrs: [{ text }], hostBitsSet: false });
      if (family === 'ipv6') expect(new URL(`http://[${network}]`).hostname).toBe(`[${network}]`);
    });
    fc.assert(property, RUNS);
  });

  test('nothing is an address that it rejects', () => {
    const joined = (parts, separator, most) =>
      fc.array(fc.constantFrom(...parts), { maxLength: most, size: 'max' }).map((each) => each.join(separator));
    const almost = fc.oneof(
      joined(['', '0', '1', 'ab', '00001'], ':', 10),
      joined(['', '0', '01', '255', '256'], '.', 5),
    );
    const property = fc.property(almost, (text) => !readEntry(text) || isIPv4(text) || isIPv6(text));
    fc.assert(property, { ...RUNS, numRuns: 20_000 });
  });
});

test('any text gives a list that controllers can read, and that reads back as itself', () => {
  const piece = fc.oneof(fc.ipV4(), fc.ipV6(), fc.string(), fc.constantFrom(...',;\n #"[]-/', '/8', '\r\n'));
  const property = fc.property(fc.array(piece), (pieces) => {
    const { list } = readList(pieces.join(''));
    expect(isStrictList(list.text, true)).toBe(!list.isEmpty);
    expect(readList(list.text)).toMatchObject({ list: { text: list.text }, invalid: [], hostBitsSet: [] });
  });
  fc.assert(property, RUNS);
});
