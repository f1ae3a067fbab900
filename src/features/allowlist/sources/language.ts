// Parses the list language: addresses, names, `include`, `except`, `!` and `until`. It looks no name up.
import { cached } from '../../../core/cached.ts';
import { AddressList } from '../addresses/address-list.ts';
import type { Span } from '../addresses/cidr.ts';
import {
  addressesIn,
  beforeComment,
  FOREIGN_COMMENT,
  governsRestOfLine,
  hasMistypedPrefix,
  hasNegation,
  MAX_ENTRIES,
  negatesOrCommentsOut,
  readAddresses,
  unwrap,
} from '../addresses/entry-reader.ts';
import {
  BARE_ENTRY,
  fromNginx,
  linesOf,
  MAX_INVALID,
  readLine,
  type EntrySink,
  type Line,
} from '../addresses/list-reader.ts';
import { readExpiry } from './expiry.ts';

/** A request takes a bare name for an include. `_revoked` takes no exceptions. */
export type Syntax = 'request' | 'provider' | 'revoked';

/** A name, or consecutive addresses that have the same `isException` and `until`. */
export interface Term {
  isException: boolean;
  until?: number;
  name?: string;
  /** Empty for a name. */
  list: AddressList;
  /** The entries as they were written. To save memory, a provider keeps only its names and the entries with `until`. */
  written: readonly string[];
}

/** The text of a provider or a request, parsed. */
export interface Definition {
  terms: readonly Term[];
  invalid: readonly string[];
  /** Those of the invalid entries that may be meant to keep someone out. Without them the list could admit too many. */
  invalidExceptions: readonly string[];
  /** Those of them that are whole lines, and may or may not go on with the exceptions above them. */
  afterExceptions?: readonly string[];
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
const MISSPELLED_EXCEPT = /(?:^|\s)\p{Cf}*(ex[cept]{3,6}s?|ecxept|excepting)[\s(=]/iu;
/** What people write for `except`. Unlike `deny` or `removed`, these words can only be about the rest of the list. */
const SYNONYM_OF_EXCEPT = /^(exclude|excluding|without|minus)[\s:(=]/i;
/** An `until` that is separated from its entry by a comma or a line end. The entry would then never expire. */
const STRAY_UNTIL = /^until\s+\d/i;
const WORD = /(?:^|\s)\p{L}[-_\p{L}]*(?:[\s=(]|:(?![:\da-f])|$)/iu;
/** Such as `other than guests`, or an entry after a typographic dash. */
const PHRASE = /^(\p{L}+\s+[-.\w]|[\p{Pd}\u2212]|except[-_])/iu;
const ENDS_IN_COMMA = /,["'\]]?$/;
/** Nothing, or one entry after `!`. */
const ADMITS_NOBODY = /^(![^,;]+)?$/;
const INCLUDE = /^include\s+/i;
const UNTIL = /\suntil\s/i;

/** Equal texts give the very same lists, so an edit of one key leaves a ConfigMap's other providers as they are. */
export const definitionOf = cached((text: string, syntax: Syntax): Definition => new Parser(syntax).parse(text));

/** The definition of a list that holds addresses alone. */
export function definitionOfList(list: AddressList, invalid: readonly string[]): Definition {
  const terms = [{ isException: false, list, written: [] }];
  return { terms, invalid, invalidExceptions: [], rejected: invalid.length, hostBitsSet: [] };
}

export function hasExcept(text: string): boolean {
  return EXCEPT.test(text);
}

/** Every word of a text that could be a name. It is a quick way to tell what the text does not name. */
export function wordsOf(text: string): string[] {
  return text.match(/[-.\w]+/g) ?? [];
}

/** Whether a name in a request reads as a negation, as in `deny, 192.0.2.1`. A provider may have that name all the same. */
export function mayNegate({ name, isException, written }: Omit<Term, 'list'>): boolean {
  if (name === undefined || isException || written[0] !== name) return false;
  // Also `-guests`, `not-guests` and `except_guests`.
  return /^((except|not)[-_.]|-)/i.test(name) || negatesOrCommentsOut(`${name} `) || MISSPELLED_EXCEPT.test(`${name} `);
}

type Run = Omit<Term, 'list' | 'written'> & { spans: Span[]; written: string[] };

class Parser implements EntrySink {
  private readonly runs: Run[] = [];
  private readonly names = new Set<string>();
  private readonly invalid = new Set<string>();
  private readonly invalidExceptions = new Set<string>();
  private readonly hostBitsSet = new Set<string>();
  private readonly afterExceptions: string[] = [];
  private entries = 0;
  private rejected = 0;
  private isAfterExcept = false;
  /** The last line that held entries, if it ended among exceptions. */
  private lineOfExceptions?: Line;

  constructor(private readonly syntax: Syntax) {}

  parse(text: string): Definition {
    for (const line of linesOf(this.syntax === 'revoked' ? text : fromNginx(text)))
      if (!this.isFull()) this.parseLine(line);
    const lists = AddressList.ofEach(this.runs.map(({ spans }) => spans));
    const terms = this.runs.map(({ isException, until, name, written }, i): Term => {
      return { isException, until, name, written, list: lists[i] ?? AddressList.EMPTY };
    });
    return {
      terms,
      invalid: [...this.invalid],
      invalidExceptions: [...this.invalidExceptions],
      afterExceptions: this.afterExceptions,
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
    this.add(addressesIn(SYNONYM_OF_EXCEPT.test(entry) ? entry : (negated ?? '')), true);
    if (this.isAfterExcept || this.mayKeepOut(entry)) this.invalidExceptions.add(entry);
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

  /** Whether an invalid entry may be meant to narrow the list. */
  private mayKeepOut(entry: string): boolean {
    if (hasNegation(entry) || MISSPELLED_EXCEPT.test(`${entry} `) || STRAY_UNTIL.test(entry)) return true;
    // No list of words is complete, so in a request any heading counts, and any word or dash before an entry. A provider
    // needs no such rule, because an edit that gives it an invalid entry is refused.
    const text = beforeComment(entry).trim();
    if (this.syntax !== 'request') return false;
    return PHRASE.test(text) || (WORD.test(text) && (/[^:]:$/.test(text) || governsRestOfLine(text)));
  }

  private parseLine(line: Line): void {
    const { text } = line;
    const before = this.lineOfExceptions;
    this.lineOfExceptions = undefined;
    if (!before && BARE_ENTRY.test(text) && this.takeAddresses(text, text, false, undefined)) return;
    if (before && (ENDS_IN_COMMA.test(before.text) || text.startsWith(','))) {
      this.parseExceptions(text, { text, indent: before.indent });
      return;
    }
    const start = this.syntax === 'revoked' ? -1 : text.search(EXCEPT);
    const entries = unwrap(start < 0 ? text : text.slice(0, start));
    if (before && ADMITS_NOBODY.test(entries)) this.lineOfExceptions = before;
    // A line below exceptions may be meant as more of them, unless it says `include` and starts anew.
    else if (before && !(INCLUDE.test(entries) && line.indent <= before.indent && !before.text.endsWith(';'))) {
      this.afterExceptions.push(text);
      this.rejectUnclear(text);
    }
    if (start < 0 || FOREIGN_COMMENT.test(text.slice(0, start))) {
      readLine(text, this);
      return;
    }
    readLine(text.slice(0, start), this);
    const exceptions = text.slice(start + 'except'.length);
    if (/^[\s,;:"'[\]]*$/.test(exceptions)) this.reject(unwrap(text.slice(start)));
    else this.parseExceptions(exceptions.trim(), line);
  }

  private parseExceptions(text: string, line: Line): void {
    this.isAfterExcept = true;
    readLine(text, this);
    this.isAfterExcept = false;
    this.lineOfExceptions = line;
  }

  /** Marks a mistake in text that is still read, so that an object which has its addresses keeps them. */
  private rejectUnclear(text: string): void {
    this.rejected++;
    this.invalid.add(text);
    if (this.syntax !== 'revoked') this.invalidExceptions.add(text);
  }

  private takeAddresses(body: string, entry: string, isException: boolean, until: number | undefined): boolean {
    const reading = readAddresses(body);
    if (!reading) return false;
    if (reading.hostBitsSet && hasMistypedPrefix(body)) this.rejectUnclear(body);
    else if (reading.hostBitsSet) this.hostBitsSet.add(body);
    this.add(reading.spans, isException, until, until !== undefined || this.syntax === 'request' ? entry : undefined);
    return true;
  }

  private addName(name: string, isException: boolean, until: number | undefined, entry: string): void {
    const run = { isException, until, name, spans: [], written: [entry] };
    const key = [isException, until, mayNegate(run), name].join(' ');
    if (!this.names.has(key)) this.runs.push(run);
    this.names.add(key);
    this.entries++;
  }

  private add(spans: readonly Span[], isException: boolean, until?: number, written?: string): void {
    if (spans.length === 0) return;
    let run = this.runs.at(-1);
    const isAlike = run?.isException === isException && run.until === until;
    if (!run || run.name !== undefined || !isAlike)
      this.runs.push((run = { isException, until, spans: [], written: [] }));
    for (const span of spans) run.spans.push(span);
    if (written !== undefined) run.written.push(written);
    this.entries += spans.length;
  }
}
