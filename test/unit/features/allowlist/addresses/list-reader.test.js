import { BlockList, isIPv4, isIPv6 } from 'node:net';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { countCidrs, readEntry, toCidrs } from '../../../../../src/features/allowlist/addresses/cidr.ts';
import { invalidRange, isStrictList, readList } from '../../../../../src/features/allowlist/addresses/list-reader.ts';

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
  ['10.0.0.4 - 10.0.0.7', '10.0.0.4/30', false],
  ['198.51.100.0 255.255.255.0', '198.51.100.0/24', false],
  ['198.51.100.0/255.255.255.0', '198.51.100.0/24', false],
  ['128.0.0.0/128.0.0.0', '128.0.0.0/1', false],
  ['10.0.0.1 255.255.255.255 10.1.0.0\t255.255.0.0 10.2.0.0 - 10.2.0.1', '10.0.0.1/32,10.1.0.0/16,10.2.0.0/31', false],
  ['10.1.2.3 255.0.0.0', '10.0.0.0/8', true],
  ['10.1.2.3/8', '10.0.0.0/8', true],
  ['2001:db8::1/32', '2001:db8::/32', true],
])('writes %s as %s', (text, canonical, isMasked) => {
  const { list, hostBitsSet } = readList(text);
  expect([list.text, hostBitsSet]).toEqual([canonical, isMasked ? [text] : []]);
});

test.each([
  ...['010.0.0.1', '10.1', '0x7f.0.0.1', '167772161', '10.0.0.256', '10.0.0.*', '10.0.0.1:80', 'example.com'],
  ...['fe80::1%eth0', '::ffff:1.2.3.4', '::ffff:102:304', '1::2::3', '1:2:3:4:5:6:7:8:9'],
  ...['10.0.0.0/', '10.0.0.0/33', '10.0.0.0/08', '10.0.0.0/8/8', '::/129', '/0'],
  ...['10.0.0.9-10.0.0.1', '10.0.0.1-9', '10.0.0.1 -10.0.0.9', '10.0.0.0/8 - 10.0.0.9', '10.0.0.0 /8'],
  ...['deny 192.0.2.1', '192.0.2.1 blocked', '!192.0.2.1', '-192.0.2.1', '// 192.0.2.1'],
])('skips %s and keeps the rest', (entry) => {
  const { list, invalid } = readList(`10.0.0.7\n${entry}\n10.0.0.8`);
  expect([list.text, invalid]).toEqual(['10.0.0.7/32,10.0.0.8/32', [entry]]);
});

test.each([
  '',
  ' ',
  '10.0.0.0/8,',
  '10.0.0.0/8;10.1.0.0/16',
  '10.0.0.1-10.0.0.2',
  '\ufeff10.0.0.0/8',
  '"10.0.0.0/8"',
  '10.0.0.0/255.0.0.0',
])('does not trust a controller to read %j as a list', (text) => expect(isStrictList(text)).toBe(false));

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

  test('the two agree on what is an address', () => {
    const joined = (parts, separator, most) =>
      fc.array(fc.constantFrom(...parts), { maxLength: most, size: 'max' }).map((each) => each.join(separator));
    const almost = fc.oneof(
      joined(['', '0', '1', 'ab', '00001'], ':', 10),
      joined(['', '0', '01', '255', '256'], '.', 5),
    );
    const property = fc.property(almost, (text) => Boolean(readEntry(text)) === (isIPv4(text) || isIPv6(text)));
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

test.each([
  ['10.0.0.0 0.0.0.255', 'wildcard mask'],
  ['0.0.0.0/0.0.0.0', 'wildcard mask'],
  ['10.0.0.0 255.0.255.0', 'invalid or ambiguous netmask'],
  ['10.0.0.0 192.0.0.0', 'invalid or ambiguous netmask'],
  ['10.0.0.1\tMain office', 'description'],
  ['office: 10.0.0.1', 'description'],
  ['10.0.0.1 // desk', 'begin it with #'],
  ['deny 10.0.0.1, 10.0.0.2', 'negated'],
  ['10.0.0.9 - 10.0.0.1', 'the lower first'],
  ['010.0.0.1', 'leading zero'],
  ['10.0.0.1:80', 'port'],
  ['::ffff:1.2.3.4', 'IPv4-mapped'],
  ['10.0.*.*', 'wildcard'],
  ['vpn.example.com', 'host name'],
  ['10.1', 'not a valid address'],
])('the message about %j names the cause', (entry, cause) => {
  expect(readList(entry)).toMatchObject({ list: { isEmpty: true }, invalid: [entry] });
  expect(invalidRange('office', entry).message).toContain(cause);
});

test.each([
  ['; 10.0.0.2, 10.0.0.3', []],
  ['/* old\n10.0.0.2\n10.0.0.3 */', ['/* old']],
  ['<!--\n10.0.0.2\n-->', ['<!--']],
])('%j is commented out', (comment, reported) => {
  const { list, invalid } = readList(`10.0.0.1\n${comment}\n10.0.0.9`);
  expect([list.text, invalid]).toEqual(['10.0.0.1/32,10.0.0.9/32', reported]);
});

test('a malformed address does not take its neighbours with it', () => {
  expect(readList('10.0.0.256, 10.0.0.1, 10.0.0.2:80, 1::2::3, desk, 10.0.0.3').list.texts).toHaveLength(2);
});

describe('no line admits an address that it negates or comments out', () => {
  const negations = [
    'deny ',
    'DENY from ',
    'block: ',
    'not ',
    'no ',
    'except ',
    'exclude=',
    'drop,',
    '!',
    '! ',
    '-',
    '~',
  ];
  const comments = ['#', '// ', '//', '-- ', '/* ', '<!-- ', '% ', 'REM '];
  const atLineStart = [';', ';; ', ':: ', "' ", '" ', '* ', 'verboten ', 'old: '];
  const address = fc.oneof(
    fc.nat(255).map((n) => `10.0.0.${n}`),
    fc.nat(0xffff).map((n) => `2001:db8::${n.toString(16)}`),
  );
  const addresses = fc.array(address, { minLength: 1, maxLength: 4 });
  const separator = fc.constantFrom(', ', ',', '; ', ' ');
  const admitted = (text, all) => all.filter((each) => readList(text).list.overlaps(readEntry(each).cidrs[0]));

  test('at its start', () => {
    const mark = fc.constantFrom(...negations, ...comments, ...atLineStart);
    const property = fc.property(
      fc.constantFrom('', '  ', '- '),
      mark,
      addresses,
      separator,
      (indent, by, all, gap) => {
        const text = `192.0.2.1\n${indent}${by}${all.join(gap)}\n`;
        expect(admitted(text, ['192.0.2.1', ...all]), text).toEqual(['192.0.2.1']);
      },
    );
    fc.assert(property, { ...RUNS, numRuns: 2000 });
  });

  test('after other entries', () => {
    const line = fc.oneof(
      fc.tuple(fc.constant('10.0.0.0/8, 2001:db8::/32'), fc.constantFrom(...negations)),
      fc.tuple(fc.constant('192.0.2.1'), fc.constantFrom(...comments)),
    );
    const property = fc.property(
      line,
      fc.constantFrom(', ', ' '),
      addresses,
      separator,
      ([start, by], space, all, gap) => {
        const text = `${start}${space}${by}${all.join(gap)}`;
        expect(admitted(text, all), text).toEqual([]);
      },
    );
    fc.assert(property, { ...RUNS, numRuns: 2000 });
  });
});

test('a list that goes past the limits admits nobody', () => {
  expect(readList('::1,'.repeat(100_000)).list.text).toBe('::1/128');
  expect(readList('::1,'.repeat(100_001))).toMatchObject({ list: { size: 0 }, invalid: ['more than 100000 entries'] });
  expect(readList(`::1,${'x,'.repeat(1001)}`)).toMatchObject({ list: { size: 0 }, invalid: ['x'] });
});

test('the CIDRs of a span are counted without making them', () => {
  const ends = (bits, base) => fc.tuple(...[0, 1].map(() => fc.bigInt(base, base + 2n ** bits - 1n)));
  const property = fc.property(fc.oneof(ends(6n, 0n), ends(32n, 0n), ends(128n, 2n ** 128n)), ([a, b]) => {
    const span = a < b ? { first: a, last: b } : { first: b, last: a };
    expect(countCidrs(span)).toBe(toCidrs(span).length);
  });
  fc.assert(property, RUNS);
});
