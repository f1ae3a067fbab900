import { cached } from '../../../core/cached.ts';
import { unique } from '../../../core/maps.ts';
import { countCidrs, FAMILIES, toCidrs, type Cidr, type Family, type Span } from './cidr.ts';
import { MAX_CIDRS, Segment } from './segment.ts';
import { overlapsSet, setOf, spanReaching, subtract } from './spans.ts';

/** A segment with fewer CIDRs is copied, which is cheaper than to share it. */
const WORTH_SHARING = 64;
const MAX_SEGMENTS = 8;

/**
 * CIDRs in order, without duplicates. A list never changes. It is made of segments, so that thousands of lists, each
 * with one large provider and an address of its own, hold one copy of that provider.
 */
export class AddressList {
  static readonly EMPTY = new AddressList([]);
  static readonly EVERYONE = new AddressList(FAMILIES);

  /** Lists that have the very same segments are equal, so the segments can be the key of a cache. */
  readonly segments: readonly Segment[];
  /** The number of entries. */
  readonly size: number;

  /** Takes spans in order, or segments that have no entry in common. */
  constructor(content: readonly Span[] | { segments: readonly Segment[] }) {
    const segments = 'segments' in content ? content.segments : [Segment.of(content)];
    this.segments = segments.filter((segment) => segment.size > 0);
    this.size = this.segments.reduce((sum, segment) => sum + segment.size, 0);
  }

  /** A list for each array. They are merged if they come to more than any object can hold, which bounds their cost. */
  static ofEach(arrays: readonly (readonly Span[])[]): AddressList[] {
    let size = 0;
    for (const spans of arrays) for (const span of spans) if (size <= MAX_CIDRS) size += countCidrs(span);
    return arrays.map((spans) => {
      if (spans.length === 0) return AddressList.EMPTY;
      return new AddressList(size > MAX_CIDRS ? { segments: [Segment.ofSet(setOf(spans))] } : spans);
    });
  }

  /** The entries of all the lists, in order. Of several equal entries the first stays. */
  static union(lists: readonly AddressList[]): AddressList {
    const filled = lists.filter((list) => !list.isEmpty);
    if (filled.length < 2) return filled[0] ?? AddressList.EMPTY;
    return new AddressList({ segments: joined(filled.flatMap((list) => list.segments)) });
  }

  get isEmpty(): boolean {
    return this.size === 0;
  }

  /**
   * Whether the list has more entries than any object can hold, even merged. If so, `entries`, `texts` and `text` are
   * incomplete and slow. All other members still cover every address.
   */
  get isOversized(): boolean {
    return this.size > MAX_CIDRS;
  }

  /** The cost of going through the list. */
  get weight(): number {
    return this.segments.reduce((sum, segment) => sum + segment.weight, 0);
  }

  /** The weight of what this list does not share with any of the others. */
  weightBeyond(others: readonly AddressList[]): number {
    const isShared = (segment: Segment): boolean => others.some(({ segments }) => segments.includes(segment));
    return this.segments.reduce((sum, segment) => sum + (isShared(segment) ? 0 : segment.weight), 0);
  }

  get entries(): readonly Cidr[] {
    return concatenated(this.segments.map((segment) => segment.entries));
  }

  get texts(): readonly string[] {
    return concatenated(this.segments.map((segment) => segment.texts));
  }

  /** As an annotation holds it. */
  get text(): string {
    return this.segments.map((segment) => segment.text).join(',');
  }

  /** The length of `text`, which this does not build. It is infinite for an oversized list. */
  get textLength(): number {
    if (this.isOversized) return Infinity;
    return this.segments.reduce((sum, segment, i) => sum + segment.textLength + Math.sign(i), 0);
  }

  /** The same addresses in the fewest entries. */
  get merged(): AddressList {
    return new AddressList({ segments: [mergedSegments(...this.segments)] });
  }

  get admitsEveryone(): boolean {
    return FAMILIES.every((family) => this.contains(family));
  }

  firstTexts(count: number): string[] {
    return this.firstEntries(count).map((entry) => entry.text);
  }

  /** The first few entries, and how many more there are. */
  sample(max: number): string {
    return this.firstTexts(max).join(', ') + (this.size > max ? ` and ${this.size - max} more` : '');
  }

  /** This is quick however long the list is. */
  firstEntries(count: number): Cidr[] {
    const spans = this.segments.flatMap((each) => each.inOrder.slice(0, count));
    return spans.flatMap(toCidrs).slice(0, count);
  }

  /** The first entry that has an address of the span. */
  entryFor(span: Span): Cidr | undefined {
    const segment = this.segments.find(({ spans }) => overlapsSet(spans, span));
    if (!segment) return undefined;
    // A merged segment may never have been written out as CIDRs.
    const isMerged = segment.inOrder === segment.spans;
    const candidates = isMerged ? toCidrs(spanReaching(segment.spans, span.first) ?? span) : segment.entries;
    return candidates.find(({ first, last }) => first <= span.last && span.first <= last);
  }

  contains({ first, last }: Span): boolean {
    // The span may reach from one segment's entries into another's.
    for (let next = first, from; next !== from;) {
      from = next;
      for (const { spans } of this.segments) {
        const span = spanReaching(spans, next);
        if (!span || span.first > next) continue;
        if (span.last >= last) return true;
        next = span.last + 1n;
      }
    }
    return false;
  }

  overlaps(span: Span): boolean {
    return this.segments.some(({ spans }) => overlapsSet(spans, span));
  }

  /** Whether every address of the other list is in this one. */
  covers(other: AddressList): boolean {
    return other.segments.every(
      (segment) => this.segments.includes(segment) || segment.spans.every((span) => this.contains(span)),
    );
  }

  /** Whether the two have the same entries in the same order. */
  equals(other: AddressList): boolean {
    if (this.size !== other.size) return false;
    if (this.segments.every((segment, i) => segment === other.segments[i])) return true;
    if (this.isOversized) return this.covers(other) && other.covers(this);
    const { entries } = other;
    return this.entries.every((entry, i) => entry.first === entries[i]?.first && entry.last === entries[i].last);
  }

  concat(other: AddressList): AddressList {
    return AddressList.union([this, other]);
  }

  /** Returns this very list if every entry is kept. */
  filter(keep: (entry: Cidr) => boolean): AddressList {
    const kept = this.entries.filter(keep);
    return kept.length === this.size ? this : new AddressList(kept);
  }

  ofFamily(family: Family): AddressList {
    return this.without(family === 'IPv4' ? IPV6 : IPV4);
  }

  /**
   * This list less the other's addresses. An entry that loses a part is replaced, in place, by what is left of it.
   * Returns this very list if it loses nothing. Lists that share a segment share what is left of it too.
   */
  without(other: AddressList): AddressList {
    return other.segments.reduce<AddressList>((list, cut) => list.cutEach((each) => segmentWithout(each, cut)), this);
  }

  /** The addresses of `without`, but merged, which is much quicker for long lists. */
  withoutMerged(other: AddressList): AddressList {
    const own = setOfAll(this.segments.filter((segment) => !other.segments.includes(segment)));
    const rest = other.segments.reduce((left, { spans }) => subtract(left, spans), own);
    return new AddressList({ segments: [Segment.ofSet(rest)] });
  }

  /** The addresses that are in both lists, in this list's order. Returns this very list if it loses nothing. */
  intersect(other: AddressList): AddressList {
    return this.cutEach((segment) =>
      other.segments.includes(segment) ? segment : segmentWithin(segment, ...other.segments),
    );
  }

  private cutEach(cut: (segment: Segment) => Segment): AddressList {
    const left = this.segments.map(cut);
    return left.every((segment, i) => segment === this.segments[i])
      ? this
      : new AddressList({ segments: joined(left) });
  }
}

const segmentWithout = cached((segment: Segment, cut: Segment) => segment.without(cut.spans));
const segmentWithin = cached((segment: Segment, ...others: Segment[]) =>
  segment.without(subtract(FAMILIES, setOfAll(others))),
);
const mergedSegments = cached((...segments: Segment[]) => Segment.ofSet(setOfAll(segments)));

const IPV4 = new AddressList(FAMILIES.slice(0, 1));
const IPV6 = new AddressList(FAMILIES.slice(1));

/** The same entries in a few segments that have no entry in common. Large segments are shared where they can be. */
function joined(all: readonly Segment[]): Segment[] {
  const segments = unique(all).filter((segment) => segment.size > 0);
  if (segments.length < 2) return segments;
  const size = segments.reduce((sum, segment) => sum + segment.size, 0);
  if (size > MAX_CIDRS) return [Segment.ofSet(setOfAll(segments))];

  const runs: Segment[][] = [];
  let small: Segment[] | undefined;
  for (const segment of segments) {
    if (segment.size < WORTH_SHARING && small) small.push(segment);
    else runs.push([segment]);
    small = segment.size < WORTH_SHARING ? runs.at(-1) : undefined;
  }
  const result: Segment[] = [];
  for (const run of runs.length > MAX_SEGMENTS ? [segments] : runs) {
    const whole = run.length === 1 && run[0] ? run[0] : Segment.of(concatenated(run.map((each) => each.entries)));
    result.push(result.reduce((rest, earlier) => rest.withoutEntriesOf(earlier), whole));
  }
  return result;
}

function setOfAll(segments: readonly Segment[]): readonly Span[] {
  const spans = concatenated(segments.map((segment) => segment.spans));
  return segments.length < 2 ? spans : setOf(spans);
}

/** Many times as fast as `flat`. A single array is returned as it is. */
function concatenated<T>(arrays: readonly (readonly T[])[]): readonly T[] {
  if (arrays.length === 1 && arrays[0]) return arrays[0];
  const all: T[] = [];
  for (const array of arrays) for (const item of array) all.push(item);
  return all;
}
