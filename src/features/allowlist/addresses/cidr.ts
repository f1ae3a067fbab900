// Addresses as numbers. They are read and printed by hand, because ipaddr.js takes forms that are ambiguous, and needs
// about a second for a ConfigMap that is full of IPv6 ranges.

/** Both ends are included. IPv4 and IPv6 lie on one line, far enough apart that no two of their spans touch. */
export interface Span {
  readonly first: bigint;
  readonly last: bigint;
}

export interface Cidr extends Span {
  /** The canonical form. */
  readonly text: string;
}

/** What an entry of a list stands for. A range is one span, however many CIDRs it takes to write. */
export interface Reading {
  spans: Span[];
  hostBitsSet: boolean;
}

export type Family = 'IPv4' | 'IPv6';

const V6_BASE = 1n << 128n;
const V4 = /^(?:(?:0|[1-9]\d{0,2})\.){3}(?:0|[1-9]\d{0,2})$/;
const ZERO = '0'.charCodeAt(0);
const V6_GROUPS = /^([0-9a-f]{1,4}(:[0-9a-f]{1,4})*)?$/i;
const PREFIX_LENGTH = /^(0|[1-9]\d{0,2})$/;
const MAX_ENTRY_LENGTH = 49;

/** By the number of host bits. */
const HOST_MASKS = Array.from({ length: 129 }, (_, bits) => (1n << BigInt(bits)) - 1n);

/** IPv4-mapped IPv6 addresses, which some proxies match against IPv4 clients and others never do. */
export const MAPPED: Span = { first: V6_BASE + 0xffff_0000_0000n, last: V6_BASE + 0xffff_ffff_ffffn };

/** Each address family, with its whole span. */
export const FAMILIES: readonly (Span & { name: Family })[] = [
  { name: 'IPv4', first: 0n, last: (1n << 32n) - 1n },
  { name: 'IPv6', first: V6_BASE, last: 2n * V6_BASE - 1n },
];

export function familyOf({ first }: Span): Family {
  return first < V6_BASE ? 'IPv4' : 'IPv6';
}

/** The family and the first 32 bits of a span's first address, as a number that rises with that address. */
export function leadingBitsOf({ first }: Span): number {
  return Number(first < V6_BASE ? first : first >> 96n);
}

/** Its text is not kept, because that would double the memory of a list. */
class Network implements Cidr {
  constructor(
    readonly first: bigint,
    readonly last: bigint,
  ) {}

  get text(): string {
    const hostBits = bitLength(this.last - this.first);
    return this.first < V6_BASE
      ? `${printV4(Number(this.first))}/${32 - hostBits}`
      : `${printV6(this.first)}/${128 - hostBits}`;
  }
}

/** Reads an address, a CIDR or an IPv4 range `a-b`. Returns undefined for text that could be taken in two ways. */
export function readEntry(text: string): (Reading & { cidrs: Cidr[] }) | undefined {
  const reading = readSpan(text);
  return reading && { ...reading, cidrs: reading.spans.flatMap(toCidrs) };
}

/** As `readEntry`, but leaves a range whole. */
export function readSpan(text: string): Reading | undefined {
  if (text.length > MAX_ENTRY_LENGTH) return undefined;
  const dash = text.indexOf('-');
  if (dash >= 0) return readRange(text.slice(0, dash), text.slice(dash + 1));
  const slash = text.indexOf('/');
  const host = slash < 0 ? text : text.slice(0, slash);
  const address = readV4(host) ?? readV6(host);
  if (address === undefined) return undefined;
  const width = address < V6_BASE ? 32 : 128;
  const length = slash < 0 ? width : readPrefixLength(text.slice(slash + 1));
  if (length === width) return { spans: [new Network(address, address)], hostBitsSet: false };
  const mask = HOST_MASKS[width - length];
  if (mask === undefined) return undefined;
  const last = address | mask;
  const first = last - mask;
  return { spans: [new Network(first, last)], hostBitsSet: first !== address };
}

function readPrefixLength(text: string): number {
  return PREFIX_LENGTH.test(text) ? Number(text) : Infinity;
}

function readRange(from: string, to: string): Reading | undefined {
  const [first, last] = [readV4(from), readV4(to)];
  if (first === undefined || last === undefined || first > last) return undefined;
  return { spans: [{ first, last }], hostBitsSet: false };
}

export function readV4(text: string): bigint | undefined {
  if (!V4.test(text)) return undefined;
  let address = 0;
  let octet = 0;
  for (let i = 0; i < text.length; i++) {
    if (text[i] === '.') {
      address = address * 256 + octet;
      octet = 0;
    } else octet = octet * 10 + text.charCodeAt(i) - ZERO;
    if (octet > 255) return undefined;
  }
  return BigInt(address * 256 + octet);
}

function readV6(text: string): bigint | undefined {
  const gap = text.indexOf('::');
  const [before, after] = gap < 0 ? [text, ''] : [text.slice(0, gap), text.slice(gap + 2)];
  if (!V6_GROUPS.test(before) || !V6_GROUPS.test(after)) return undefined;
  const [head, tail] = [hexOf(before), hexOf(after)];
  if (gap < 0 ? head.length !== 32 : head.length + tail.length >= 32) return undefined;
  const address = BigInt(`0x1${head.padEnd(32 - tail.length, '0')}${tail}`);
  return isMapped(address) ? undefined : address;
}

function hexOf(groups: string): string {
  let hex = '';
  if (groups) for (const group of groups.split(':')) hex += group.padStart(4, '0');
  return hex;
}

function isMapped(address: bigint): boolean {
  return MAPPED.first <= address && address <= MAPPED.last;
}

function printV4(address: number): string {
  return `${address >>> 24}.${(address >>> 16) & 255}.${(address >>> 8) & 255}.${address & 255}`;
}

/** The length of a CIDR's `text`. For IPv4 it is counted, which is many times as fast as to print it. */
export function textLengthOf(cidr: Cidr): number {
  if (cidr.first >= V6_BASE) return cidr.text.length;
  const [first, last] = [Number(cidr.first), Number(cidr.last)];
  let length = '.../'.length + digitsOf(Math.clz32(last - first));
  for (let shift = 0; shift < 32; shift += 8) length += digitsOf((first >>> shift) & 255);
  return length;
}

function digitsOf(byte: number): number {
  return byte < 10 ? 1 : byte < 100 ? 2 : 3;
}

/** RFC 5952: `::` stands for the first of the longest runs of two or more zero groups. */
function printV6(address: bigint): string {
  const hex = address.toString(16);
  const groups: string[] = [];
  let [start, longest, run] = [0, 0, 0];
  for (let i = 0; i < 8; i++) {
    let from = 1 + 4 * i;
    while (from < 4 + 4 * i && hex[from] === '0') from++;
    const group = hex.slice(from, 5 + 4 * i);
    groups.push(group);
    run = group === '0' ? run + 1 : 0;
    if (run > longest) [start, longest] = [i + 1 - run, run];
  }
  if (longest < 2) return groups.join(':');
  return `${groups.slice(0, start).join(':')}::${groups.slice(start + longest).join(':')}`;
}

/** The fewest CIDRs that cover the span exactly, less any that could only be written as IPv4-mapped. */
export function toCidrs(span: Span): Cidr[] {
  if (span instanceof Network) return [span];
  const cidrs: Cidr[] = [];
  const end = span.last + 1n;
  for (let next = span.first; next < end;) {
    const alignment = next & -next;
    const room = end - next;
    const size = alignment !== 0n && alignment <= room ? alignment : (HOST_MASKS[bitLength(room) - 1] ?? 0n) + 1n;
    const after = next + size;
    if (!isMapped(next)) cidrs.push(new Network(next, after - 1n));
    next = after;
  }
  return cidrs;
}

/** How many CIDRs `toCidrs` gives, without making them. */
export function countCidrs(span: Span): number {
  if (span instanceof Network) return 1;
  const { first, last } = span;
  if (first <= MAPPED.last && MAPPED.first <= last) return toCidrs(span).length;
  const differing = bitLength(first ^ last);
  if (last - first === HOST_MASKS[differing]) return 1;
  // The CIDRs grow up to the address at which the highest differing bit flips, and shrink after it.
  const pivot = (first | (HOST_MASKS[differing - 1] ?? 0n)) + 1n;
  return countOnes(pivot - first) + countOnes(last + 1n - pivot);
}

function bitLength(value: bigint): number {
  return value <= 0xffff_ffffn ? 32 - Math.clz32(Number(value)) : 32 + bitLength(value >> 32n);
}

function countOnes(value: bigint): number {
  let ones = 0;
  for (let rest = value; rest > 0n; rest >>= 32n)
    for (let word = Number(rest & 0xffff_ffffn); word !== 0; word &= word - 1) ones++;
  return ones;
}
