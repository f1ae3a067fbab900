import type { SelfMeasured } from '../../../core/cached.ts';
import { countWork } from './budget.ts';
import { countCidrs, MAPPED, textLengthOf, toCidrs, type Cidr, type Span } from './cidr.ts';
import {
  appendOutside,
  areDisjoint,
  compareSpans,
  overlapsSet,
  setOf,
  setOfSorted,
  setsOverlap,
  sortSpans,
  subtract,
} from './spans.ts';

/** More CIDRs than this fit into no Kubernetes object, so they are never written out. */
export const MAX_CIDRS = 100_000;

const BYTES_PER_SPAN = 110;
/** For `texts` and the like. It is counted whether or not they have been asked for. */
const BYTES_PER_TEXT = 90;
/** A longer segment fits on few objects, so it does not keep its `texts`. */
const MAX_TEXTS_KEPT = 25_000;

/**
 * A stretch of a list: CIDRs in order, without duplicates. It never changes, and many lists may share it, so each
 * derived form is worked out once.
 */
export class Segment implements SelfMeasured {
  /** The spans as they were given, where no two overlap. A range becomes CIDRs only when they are asked for. */
  #given?: readonly Span[];
  #entries?: readonly Cidr[];
  #sorted?: readonly Cidr[];
  #texts?: readonly string[];
  #text?: string;
  #textLength?: number;

  private constructor(
    /** The addresses as a set; see spans.ts. */
    readonly spans: readonly Span[],
    /** The number of CIDRs. */
    readonly size: number,
  ) {
    countWork(1 + this.weight);
  }

  /** Keeps the order of the spans, unless they come to more than `MAX_CIDRS`. They are then merged. */
  static of(spans: readonly Span[]): Segment {
    const size = countUpTo(MAX_CIDRS + 1, spans);
    if (size > MAX_CIDRS) return Segment.ofSet(setOf(spans));
    const sorted = size > spans.length ? sortSpans(spans) : undefined;
    // Only the CIDRs show which entries are duplicates, and which are left out as IPv4-mapped.
    if (!sorted || !areDisjoint(sorted) || overlapsSet(sorted, MAPPED)) return Segment.ofCidrs(expand(spans));
    const segment = new Segment(setOfSorted(sorted), size);
    segment.#given = spans;
    return segment;
  }

  private static ofCidrs(cidrs: readonly Cidr[]): Segment {
    const sorted = sortSpans(cidrs).filter((cidr, i, all) => i === 0 || compareSpans(cidr, all[i - 1] ?? cidr) !== 0);
    const segment = new Segment(setOfSorted(sorted), sorted.length);
    // The sort is stable, so it is the first of several equal entries that is left.
    const left = sorted.length < cidrs.length ? new Set(sorted) : undefined;
    segment.#entries = left ? cidrs.filter((cidr) => left.delete(cidr)) : cidrs;
    segment.#sorted = sorted;
    return segment;
  }

  /** The fewest CIDRs that cover a set, in ascending order. */
  static ofSet(set: readonly Span[]): Segment {
    return new Segment(set, countUpTo(Infinity, set));
  }

  /** If so, `entries`, `texts` and `text` end a little after `MAX_CIDRS`. All else covers every address. */
  get isOversized(): boolean {
    return this.size > MAX_CIDRS;
  }

  /** The cost of going through the segment: its entries, or its merged spans if it is oversized. */
  get weight(): number {
    return this.isOversized ? this.spans.length : this.size;
  }

  get retainedBytes(): number {
    return 400 + this.weight * (BYTES_PER_SPAN + (this.size > MAX_TEXTS_KEPT ? 0 : BYTES_PER_TEXT));
  }

  /**
   * Spans that cover the same addresses as `entries`, in the same order. Unlike `entries`, they never have to be
   * computed.
   */
  get inOrder(): readonly Span[] {
    return this.#entries ?? this.#given ?? this.spans;
  }

  get entries(): readonly Cidr[] {
    return this.isOversized ? expand(this.spans) : (this.#entries ??= expand(this.inOrder));
  }

  get texts(): readonly string[] {
    if (this.isOversized) return this.entries.map((entry) => entry.text);
    // The pieces of a split share the memory of the whole text.
    return this.size > MAX_TEXTS_KEPT ? this.text.split(',') : (this.#texts ??= this.text.split(','));
  }

  get text(): string {
    if (this.isOversized) return this.texts.join(',');
    return (this.#text ??= this.entries.map((entry) => entry.text).join(','));
  }

  /** The length of `text`, which this does not build. */
  get textLength(): number {
    return (this.#textLength ??= this.entries.reduce((sum, entry) => sum + textLengthOf(entry), this.size - 1));
  }

  /** Less the addresses of a set. An entry that loses a part is replaced, in place, by what is left of it. */
  without(set: readonly Span[]): Segment {
    if (!setsOverlap(this.spans, set)) return this;
    const rest: Span[] = [];
    const keepsOrder =
      !this.isOversized &&
      this.inOrder.every((span) => {
        appendOutside(rest, span, set);
        return rest.length <= MAX_CIDRS;
      });
    return keepsOrder ? Segment.of(rest) : Segment.ofSet(subtract(this.spans, set));
  }

  /** Removes the entries that the other segment has too. An entry that merely overlaps one of them stays. */
  withoutEntriesOf(other: Segment): Segment {
    const [few, many] = this.size < other.size ? [this, other] : [other, this];
    if (!few.entries.some((entry) => many.has(entry))) return this;
    return Segment.of(this.entries.filter((entry) => !other.has(entry)));
  }

  private has(entry: Cidr): boolean {
    const sorted = (this.#sorted ??= this.#given ? sortSpans(this.entries) : this.entries);
    for (let low = 0, high = sorted.length; low < high;) {
      const middle = (low + high) >>> 1;
      const order = compareSpans(sorted[middle] ?? entry, entry);
      if (order === 0) return true;
      if (order < 0) low = middle + 1;
      else high = middle;
    }
    return false;
  }
}

function countUpTo(max: number, spans: readonly Span[]): number {
  let count = 0;
  for (const span of spans) if ((count += countCidrs(span)) >= max) break;
  return count;
}

function expand(spans: readonly Span[]): Cidr[] {
  const cidrs: Cidr[] = [];
  for (const span of spans) {
    for (const cidr of toCidrs(span)) cidrs.push(cidr);
    if (cidrs.length > MAX_CIDRS) break;
  }
  return cidrs;
}
