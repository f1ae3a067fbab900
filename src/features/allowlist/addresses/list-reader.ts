// Reads lists as people type them. No reading may admit an address that the writer did not mean.
import { quote, warning, type Problem } from '../../../core/problem.ts';
import { AddressList } from './address-list.ts';
import { readEntry, type Cidr, type Reading } from './cidr.ts';

export interface ParsedList {
  list: AddressList;
  invalid: readonly string[];
  hostBitsSet: readonly string[];
}

// `\s` includes the byte-order mark.
const WRAPPING = /[\s"'`\u2018\u2019\u201c\u201d[\]]/;

/** The entries of a list, without comments, quotes, brackets or bullets. */
export function splitEntries(text: string): string[] {
  return text
    .split(/[\r\n\u0085\u2028\u2029]+/)
    .flatMap((line) => (line.split('#', 1)[0] ?? '').replace(/^\s*(-\s|-$|---\s*$)/, '').split(/[,;]/))
    .map(unwrap)
    .filter(Boolean);
}

// A loop, because a pattern anchored at the end takes quadratic time on a long run of quotes.
function unwrap(entry: string): string {
  let [start, end] = [0, entry.length];
  while (start < end && WRAPPING.test(entry.charAt(start))) start++;
  while (end > start && WRAPPING.test(entry.charAt(end - 1))) end--;
  return entry.slice(start, end);
}

/** Spaces separate addresses only where every part is one: `deny 192.0.2.1` must not admit 192.0.2.1. */
export function readAddresses(entry: string): Reading | undefined {
  if (!/\s/.test(entry)) return readEntry(entry);
  const parts = entry.split(/\s+/).map((part) => readEntry(unwrap(part)));
  if (!parts.every((part) => part !== undefined)) return undefined;
  return { cidrs: parts.flatMap((part) => part.cidrs), hostBitsSet: parts.some((part) => part.hostBitsSet) };
}

export function readList(text: string): ParsedList {
  const cidrs: Cidr[][] = [];
  const [invalid, hostBitsSet] = [new Set<string>(), new Set<string>()];
  for (const entry of splitEntries(text)) {
    const reading = readAddresses(entry);
    if (reading) cidrs.push(reading.cidrs);
    else invalid.add(entry);
    if (reading?.hostBitsSet) hostBitsSet.add(entry);
  }
  return { list: new AddressList(cidrs.flat()), invalid: [...invalid], hostBitsSet: [...hostBitsSet] };
}

/** Whether an ingress controller is sure to read the value as a list. Most take anything else for "no list". */
export function isStrictList(text: string, cidrsOnly = false): boolean {
  const isStrict = (entry: string): boolean =>
    (!cidrsOnly || entry.includes('/')) && readEntry(entry.trim()) !== undefined;
  // No ranges, and no byte-order mark, which `trim` would drop and a controller would not.
  return /^[\da-f.:/, \t\r\n]+$/i.test(text) && text.split(',').every(isStrict);
}

export function invalidRange(place: string, entry: string): Problem {
  return warning('InvalidRange', `${place}: ${quote(entry)} is no address, CIDR or range; correct or remove it`);
}

export function maskedRange(place: string, entry: string): Problem {
  const meant =
    readAddresses(entry)
      ?.cidrs.slice(0, 3)
      .map((cidr) => cidr.text) ?? [];
  return warning(
    'HostBitsSet',
    `${place}: ${quote(entry)} is read as ${meant.join(' ')}; write that, or a single address`,
  );
}

const MOST_REPORTED = 5;

/** The first few problems of each sort, so that a file pasted by mistake does not become a thousand Events. */
export function problemsOf(place: string, { invalid, hostBitsSet }: Omit<ParsedList, 'list'>): Problem[] {
  return [
    ...invalid.slice(0, MOST_REPORTED).map((entry) => invalidRange(place, entry)),
    ...hostBitsSet.slice(0, MOST_REPORTED).map((entry) => maskedRange(place, entry)),
  ];
}
