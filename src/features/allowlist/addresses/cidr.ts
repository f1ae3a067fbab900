// Addresses as numbers. ipaddr.js reads and prints them, but takes forms that are ambiguous, so a pattern goes first.
import ipaddr from 'ipaddr.js';

/** Both ends are included. IPv4 and IPv6 lie on one line, far enough apart that no two of their spans touch. */
export interface Span {
  first: bigint;
  last: bigint;
}

export interface Cidr extends Span {
  /** The canonical form. */
  text: string;
}

export interface Reading {
  cidrs: Cidr[];
  hostBitsSet?: boolean;
}

const V6_BASE = 1n << 128n;
const OCTET = '(0|[1-9]\\d{0,2})';
const V4 = new RegExp(`^${OCTET}(\\.${OCTET}){3}$`);
const V6 = /^[0-9a-f]{0,4}(:[0-9a-f]{0,4}){2,8}$/i;
const PREFIX_LENGTH = new RegExp(`^${OCTET}$`);

export type Family = 'IPv4' | 'IPv6';

/** Each address family, with its whole span. */
export const FAMILIES: readonly (Span & { name: Family })[] = [
  { name: 'IPv4', first: 0n, last: (1n << 32n) - 1n },
  { name: 'IPv6', first: V6_BASE, last: 2n * V6_BASE - 1n },
];

export const ALL_ADDRESSES: readonly Span[] = FAMILIES;

export function familyOf({ first }: Span): Family {
  return first < V6_BASE ? 'IPv4' : 'IPv6';
}

/** Reads an address, a CIDR or an IPv4 range `a-b`. Returns nothing for text that could be taken in two ways. */
export function readEntry(text: string): Reading | undefined {
  if (text.length > 49) return undefined;
  if (text.includes('-')) return readRange(text);
  const [host = '', length, ...extra] = text.split('/');
  const address = readAddress(host);
  if (address === undefined || extra.length > 0) return undefined;
  const width = widthAt(address);
  if (length !== undefined && (!PREFIX_LENGTH.test(length) || Number(length) > width)) return undefined;
  const hostBits = length === undefined ? 0 : width - Number(length);
  const first = (address >> BigInt(hostBits)) << BigInt(hostBits);
  return { cidrs: [cidrAt(first, hostBits)], hostBitsSet: first !== address };
}

function readRange(text: string): Reading | undefined {
  const ends = text.split('-');
  const [first, last] = ends.map((end) => (V4.test(end) ? readAddress(end) : undefined));
  if (ends.length !== 2 || first === undefined || last === undefined || first > last) return undefined;
  return { cidrs: toCidrs({ first, last }) };
}

function readAddress(text: string): bigint | undefined {
  if (V4.test(text)) {
    const octets = text.split('.').map(Number);
    return octets.every((octet) => octet < 256) ? BigInt(octets.reduce((sum, octet) => sum * 256 + octet)) : undefined;
  }
  if (!V6.test(text) || !ipaddr.IPv6.isValid(text)) return undefined;
  const address = ipaddr.IPv6.parse(text).parts.reduce((sum, part) => (sum << 16n) | BigInt(part), 1n);
  return isMapped(address) ? undefined : address;
}

/** IPv4 in IPv6's clothing, which some proxies match against IPv4 clients and others never do. */
function isMapped(address: bigint): boolean {
  return (address - V6_BASE) >> 32n === 0xffffn;
}

function widthAt(address: bigint): number {
  return address < V6_BASE ? 32 : 128;
}

function cidrAt(first: bigint, hostBits: number): Cidr {
  const width = widthAt(first);
  const piece = (bits: number) => (_: unknown, i: number) =>
    Number(BigInt.asUintN(bits, first >> BigInt(width - bits * (i + 1))));
  const host =
    width === 32
      ? Array.from({ length: 4 }, piece(8)).join('.')
      : new ipaddr.IPv6(Array.from({ length: 8 }, piece(16))).toRFC5952String();
  return { first, last: first + (1n << BigInt(hostBits)) - 1n, text: `${host}/${width - hostBits}` };
}

/** The fewest CIDRs that cover the span exactly, less any that could only be written as IPv4-mapped. */
export function toCidrs({ first, last }: Span): Cidr[] {
  const highestBit = (value: bigint): number => value.toString(2).length - 1;
  const cidrs: Cidr[] = [];
  for (let next = first; next <= last;) {
    const alignment = next === 0n ? 32 : highestBit(next & -next);
    const cidr = cidrAt(next, Math.min(alignment, highestBit(last - next + 1n)));
    if (!isMapped(next)) cidrs.push(cidr);
    next = cidr.last + 1n;
  }
  return cidrs;
}
