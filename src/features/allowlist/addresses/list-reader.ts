// Reads lists as people type them. No reading may admit an address that the writer did not mean.
import { quote, warning, type Problem } from '../../../core/problem.ts';
import { AddressList } from './address-list.ts';
import { readSpan, type Span } from './cidr.ts';
import {
  addressesIn,
  causeOf,
  governsRestOfLine,
  MAX_ENTRIES,
  NEGATION,
  readAddresses,
  unwrap,
} from './entry-reader.ts';

export interface ParsedList {
  list: AddressList;
  invalid: readonly string[];
  hostBitsSet: readonly string[];
}

/** A list is read only up to this many invalid entries. */
export const MAX_INVALID = 1000;

export interface Line {
  /** Without its comment or bullet. */
  text: string;
  /** The column at which the text begins. */
  indent: number;
}

/** Most lines of a long list are like this, and so need no search for comments, words or other entries. */
export const BARE_ENTRY = /^[\da-f][\da-f.:/]*$/;

/** The lines of a list that hold something. */
export function linesOf(text: string): Line[] {
  const lines: Line[] = [];
  let closing: string | undefined;
  for (const whole of text.split(/[\r\n\u0085\u2028\u2029]+/)) {
    // The line that opens another language's block comment is reported as invalid. Those after it are skipped.
    if (closing !== undefined) {
      if (whole.includes(closing)) closing = undefined;
      continue;
    }
    if (BARE_ENTRY.test(whole)) {
      lines.push({ text: whole, indent: 0 });
      continue;
    }
    const hash = whole.indexOf('#');
    const line = (hash < 0 ? whole : whole.slice(0, hash)).trim().replace(/^(-\s+|-$|---$)/, '');
    if (line === '' || line.startsWith(';')) continue;
    closing = openComment(line);
    lines.push({ text: line, indent: whole.replace(/^\ufeff/, '').indexOf(line.charAt(0)) });
  }
  return lines;
}

const NGINX_ALLOW = /allow[ \t]+((?=\d|[\da-fA-F]*:)[\da-fA-F.:/]+)[ \t]*;/g;

/**
 * Turns nginx's `allow ADDRESS;` lines, with or without `deny all;` at their end, into a plain list with the same line
 * numbers. A text with anything else is returned as it is, so that no `allow` counts without the `deny` that narrows it.
 */
export function fromNginx(text: string): string {
  if (!text.includes('allow')) return text;
  const rules = text.replace(/#.*/g, '').replace(/deny[ \t]+all[ \t]*;\s*$/, '');
  return rules.replace(NGINX_ALLOW, '').trim() === '' ? rules.replace(NGINX_ALLOW, '$1,') : text;
}

/** The mark that will close a block comment that the line leaves open. */
function openComment(line: string): string | undefined {
  if (line.lastIndexOf('<!--') > line.lastIndexOf('-->')) return '-->';
  return /(^|\s)\/\*/.test(line) && line.lastIndexOf('/*') > line.lastIndexOf('*/') ? '*/' : undefined;
}

/** Takes the entries of a list as `readLine` finds them. */
export interface EntrySink {
  /** Returns false if the entry is invalid. */
  take(entry: string): boolean;
  /** `negated` is the part of the entry that negates something earlier on the same line, as in `a, not b`. */
  reject(entry: string, negated?: string): void;
  /** Whether it takes no more. */
  isFull(): boolean;
}

/** A line of a batch file, of Visual Basic or of Vim that is commented out. It would otherwise pass for addresses. */
const COMMENTED_OUT = /^::\s|^'\s[^']*$|^"\s[^"]*$/;

/** An invalid entry that may negate those after it on the line is rejected together with them. */
export function readLine(line: string, sink: EntrySink): void {
  if (COMMENTED_OUT.test(line)) {
    sink.reject(line);
    return;
  }
  let start = 0;
  for (const piece of line.split(/[,;]/)) {
    const entry = unwrap(piece);
    if (entry !== '' && sink.isFull()) return;
    if (entry !== '' && !sink.take(entry)) {
      if (governsRestOfLine(entry)) {
        const [rest, negation] = [unwrap(line.slice(start)), entry.search(NEGATION)];
        sink.reject(rest, start > 0 && negation >= 0 ? rest.slice(negation) : undefined);
        return;
      }
      sink.reject(entry);
    }
    start += piece.length + 1;
  }
}

/**
 * Reads a list of addresses alone. A list with too many entries admits nobody, because the unread rest could negate any
 * of them.
 */
export function readList(text: string): ParsedList {
  const [spans, negatedSpans]: [Span[], Span[]] = [[], []];
  const [invalid, hostBitsSet] = [new Set<string>(), new Set<string>()];
  let rejected = 0;
  const sink: EntrySink = {
    take(entry) {
      const reading = readAddresses(entry);
      for (const span of reading?.spans ?? []) spans.push(span);
      if (reading?.hostBitsSet) hostBitsSet.add(entry);
      return reading !== undefined;
    },
    reject(entry, negated) {
      rejected++;
      invalid.add(entry);
      for (const span of addressesIn(negated ?? '')) negatedSpans.push(span);
    },
    isFull: () => spans.length > MAX_ENTRIES || rejected > MAX_INVALID,
  };
  for (const line of linesOf(text)) if (!sink.isFull()) readLine(line.text, sink);
  if (spans.length > MAX_ENTRIES) invalid.add(`more than ${MAX_ENTRIES} entries`);
  const list = sink.isFull() ? AddressList.EMPTY : new AddressList(spans).without(new AddressList(negatedSpans));
  return { list, invalid: [...invalid], hostBitsSet: [...hostBitsSet] };
}

/** Whether an ingress controller is sure to read the value as a list. Most take anything else for "no list". */
export function isStrictList(text: string, cidrsOnly = false): boolean {
  const isStrict = (entry: string): boolean =>
    (!cidrsOnly || entry.includes('/')) && readSpan(entry.trim()) !== undefined;
  // No ranges, and no byte-order mark, which `trim` would drop and a controller would not.
  return /^[\da-f.:/, \t\r\n]+$/i.test(text) && text.split(',').every(isStrict);
}

export function invalidRange(place: string, entry: string): Problem {
  return warning('InvalidRange', `${place}: ${quote(entry)} ${causeOf(entry).text}`);
}

export function maskedRange(place: string, entry: string): Problem {
  const meant = new AddressList(readAddresses(entry)?.spans.slice(0, 3) ?? []).firstTexts(3);
  const message = `${place}: ${quote(entry)} is read as ${meant.join(' ')}; write that, or a single address`;
  return warning('HostBitsSet', message);
}

export const MAX_REPORTED = 5;

/** The first few problems of each sort, so that a file pasted by mistake does not become a thousand Events. */
export function problemsOf(place: string, { invalid, hostBitsSet }: Omit<ParsedList, 'list'>): Problem[] {
  return [
    ...invalid.slice(0, MAX_REPORTED).map((entry) => invalidRange(place, entry)),
    ...hostBitsSet.slice(0, MAX_REPORTED).map((entry) => maskedRange(place, entry)),
  ];
}
