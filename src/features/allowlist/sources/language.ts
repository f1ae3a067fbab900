// Parses the list language: addresses, names, `include`, `except`, `!` and `until`. It looks no name up.
import { cached } from '../../../core/cached.ts';
import { AddressList } from '../addresses/address-list.ts';
import type { Span } from '../addresses/cidr.ts';
import {
  addressesIn,
  FOREIGN_COMMENT,
  MAX_ENTRIES,
  negatesOrCommentsOut,
  readAddresses,
  unwrap,
} from '../addresses/entry-reader.ts';
import { linesOf, MAX_INVALID, readLine, type EntrySink } from '../addresses/list-reader.ts';
import { readExpiry } from './expiry.ts';

/** A request takes a bare name for an include. `_revoked` takes no exceptions. */
export type Syntax = 'request' | 'provider' | 'revoked';

/** A name, or consecutive addresses that have the same `isException` and `until`. */
export interface Term {
  isException: boolean;
  until?: number;
  name?: string;
  /** The index of a name earlier on the line, such as `deny`, that negates this term unless it is a provider's. */
  negatedBy?: number;
  /** Empty for a name. */
  list: AddressList;
  /** The entries as they were written. To save memory, a provider keeps only its names and the entries with `until`. */
  written: readonly string[];
}

/** The text of a provider or a request, parsed. */
export interface Definition {
  terms: readonly Term[];
  invalid: readonly string[];
  /** Those of the invalid entries that were meant to keep someone out. */
  invalidExceptions: readonly string[];
  /** The number of invalid entries, counting repeats. */
  rejected: number;
  hostBitsSet: readonly string[];
  /** The maximum at which reading stopped, such as `1000 names`. */
  exceeded?: string;
}

const MAX_NAMES = 1000;
const MAX_TERMS = 10_000;

export const NAME = /^[-.\w]+$/;
const EXCEPT = /(?<=^|[\s,;"'[])except(?=[\s,;:"']|$)/i;
/** Also after an invisible character, which text that is copied from a web page may have. */
const MISSPELLED_EXCEPT = /^\p{Cf}*(ex[cept]{3,6}s?|ecxept|excepting)[\s(=]/iu;
/** What people write for `except`. Unlike `deny` or `removed`, these words can only be about the rest of the list. */
const SYNONYM_OF_EXCEPT = /^(exclude|excluding|without|minus)[\s:(=]/i;
/** An `until` that is separated from its entry by a comma or a line end. The entry would then never expire. */
const STRAY_UNTIL = /^until\s+\d/i;
const INCLUDE = /^include\s+/i;
const UNTIL = /\suntil\s/i;

/** Equal texts give the very same lists, so an edit of one key leaves a ConfigMap's other providers as they are. */
export const definitionOf = cached((text: string, syntax: Syntax): Definition => new Parser(syntax).parse(text));

/** The definition of a list that holds addresses alone. */
export function definitionOfList(list: AddressList, invalid: readonly string[]): Definition {
  const terms = [{ isException: false, list, written: [] }];
  return { terms, invalid, invalidExceptions: [], rejected: invalid.length, hostBitsSet: [] };
}

/** Every word of a text that could be a name. It is a quick way to tell what the text does not name. */
export function wordsOf(text: string): string[] {
  return text.match(/[-.\w]+/g) ?? [];
}

/** Whether a name in a request reads as a negation, as in `deny, 192.0.2.1`. A provider may have that name all the same. */
export function mayNegate({ name, isException, written }: Omit<Term, 'list'>): boolean {
  if (name === undefined || isException || written[0] !== name) return false;
  return negatesOrCommentsOut(`${name} `) || MISSPELLED_EXCEPT.test(`${name} `);
}

type Run = Omit<Term, 'list' | 'written'> & { spans: Span[]; written: string[] };

class Parser implements EntrySink {
  private readonly runs: Run[] = [];
  /** The index of each name's run. */
  private readonly names = new Map<string, number>();
  private readonly invalid = new Set<string>();
  private readonly invalidExceptions = new Set<string>();
  private readonly hostBitsSet = new Set<string>();
  private entries = 0;
  private rejected = 0;
  private isAfterExcept = false;
  private negatedBy?: number;

  constructor(private readonly syntax: Syntax) {}

  parse(text: string): Definition {
    for (const line of linesOf(text)) if (!this.isFull()) this.parseLine(line);
    const lists = AddressList.ofEach(this.runs.map(({ spans }) => spans));
    const terms = this.runs.map(({ isException, until, name, negatedBy, written }, i): Term => {
      return { isException, until, name, negatedBy, written, list: lists[i] ?? AddressList.EMPTY };
    });
    return {
      terms,
      invalid: [...this.invalid],
      invalidExceptions: [...this.invalidExceptions],
      rejected: this.rejected,
      hostBitsSet: [...this.hostBitsSet],
      exceeded: this.exceeded(),
    };
  }

  take(entry: string): boolean {
    const end = entry.search(UNTIL);
    // Nearly every entry is a plain address.
    if (end < 0 && this.takeAddresses(entry, entry, this.isAfterExcept, undefined)) return true;

    const until = end < 0 ? undefined : readExpiry(unwrap(entry.slice(end + ' until '.length)));
    if (end >= 0 && until === undefined) return false;
    let body = end < 0 ? entry : unwrap(entry.slice(0, end));
    const isNegated = !this.isAfterExcept && this.syntax !== 'revoked' && /^!\S/.test(body);
    if (isNegated) body = body.slice(1);
    else if (this.isAfterExcept) body = body.replace(/^except\s+/i, '');
    const isException = isNegated || this.isAfterExcept;
    if (this.takeAddresses(body, entry, isException, until)) return true;

    const name = body.replace(INCLUDE, '');
    const mayBeBare = isException || this.syntax === 'request';
    if (!NAME.test(name) || /^-[\d.]+$/.test(name) || (name === body && !mayBeBare)) return false;
    // An address after `include` is a mistake, even if some provider has that name.
    if (readAddresses(name)) return false;
    this.addName(name, isException, until, entry);
    return true;
  }

  reject(entry: string, negated?: string): void {
    this.rejected++;
    this.invalid.add(entry);
    if (this.syntax === 'revoked') {
      // Whoever wrote an address here wants it kept out, whatever else is wrong with the entry.
      if (!/^except\b/i.test(entry) && entry.search(FOREIGN_COMMENT) !== 0) this.add(addressesIn(entry), false);
      if (/^in[clud]{3,5}e?\s/i.test(entry)) this.invalidExceptions.add(entry);
      return;
    }
    const isSynonym = SYNONYM_OF_EXCEPT.test(entry);
    const keptOut = addressesIn(isSynonym ? entry : (negated ?? ''));
    this.add(keptOut, true);
    const negatesAName = keptOut.length === 0 && (isSynonym || (negated !== undefined && this.syntax === 'request'));
    const isException = this.isAfterExcept || entry.startsWith('!') || MISSPELLED_EXCEPT.test(entry);
    if (isException || negatesAName || STRAY_UNTIL.test(entry)) this.invalidExceptions.add(entry);
  }

  isFull(): boolean {
    return this.exceeded() !== undefined;
  }

  private exceeded(): string | undefined {
    if (this.entries > MAX_ENTRIES) return `${MAX_ENTRIES} entries`;
    if (this.rejected > MAX_INVALID) return `${MAX_INVALID} invalid entries`;
    if (this.names.size > MAX_NAMES) return `${MAX_NAMES} names`;
    return this.runs.length > MAX_TERMS ? `${MAX_TERMS} exceptions and entries with an end` : undefined;
  }

  private parseLine(line: string): void {
    this.negatedBy = undefined;
    const start = this.syntax === 'revoked' ? -1 : line.search(EXCEPT);
    if (start < 0 || FOREIGN_COMMENT.test(line.slice(0, start))) {
      readLine(line, this);
      return;
    }
    readLine(line.slice(0, start), this);
    const exceptions = line.slice(start + 'except'.length);
    this.isAfterExcept = true;
    if (/^[\s,;:"'\]]*$/.test(exceptions)) this.reject(unwrap(line.slice(start)));
    else readLine(exceptions.trim(), this);
    this.isAfterExcept = false;
  }

  private takeAddresses(body: string, entry: string, isException: boolean, until: number | undefined): boolean {
    const reading = readAddresses(body);
    if (!reading) return false;
    if (reading.hostBitsSet) this.hostBitsSet.add(body);
    this.add(reading.spans, isException, until, until !== undefined || this.syntax === 'request' ? entry : undefined);
    return true;
  }

  private addName(name: string, isException: boolean, until: number | undefined, entry: string): void {
    const negatedBy = isException ? undefined : this.negatedBy;
    const run = { isException, until, name, negatedBy, spans: [], written: [entry] };
    const negates = mayNegate(run);
    const key = [isException, until, negatedBy, negates, name].join(' ');
    if (!this.names.has(key)) this.names.set(key, this.runs.push(run) - 1);
    if (negates) this.negatedBy = this.names.get(key);
    this.entries++;
  }

  private add(spans: readonly Span[], isException: boolean, until?: number, written?: string): void {
    if (spans.length === 0) return;
    const negatedBy = isException ? undefined : this.negatedBy;
    let run = this.runs.at(-1);
    const isAlike = run?.isException === isException && run.until === until && run.negatedBy === negatedBy;
    if (!run || run.name !== undefined || !isAlike)
      this.runs.push((run = { isException, until, negatedBy, spans: [], written: [] }));
    for (const span of spans) run.spans.push(span);
    if (written !== undefined) run.written.push(written);
    this.entries += spans.length;
  }
}
