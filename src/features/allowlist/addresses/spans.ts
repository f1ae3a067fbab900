// Arithmetic on sets of addresses. A set is an array of spans in ascending order, which neither overlap nor touch.
import { leadingBitsOf, type Span } from './cidr.ts';

/** A position below this fits into one number together with an address's leading bits. */
const POSITIONS = 2 ** 20;
const SHORT_LIST = 1000;

/** By first address, and the wider span first. */
export function compareSpans(a: Span, b: Span): number {
  if (a.first !== b.first) return a.first < b.first ? -1 : 1;
  return a.last === b.last ? 0 : a.last > b.last ? -1 : 1;
}

/** A copy in the order of `compareSpans`. Equal spans keep their order. */
export function sortSpans<S extends Span>(spans: readonly S[]): S[] {
  if (spans.length < SHORT_LIST || spans.length > POSITIONS) return spans.toSorted(compareSpans);
  // Numbers sort many times as fast as objects, and a list that is nearly in order then takes one pass.
  const keys = new Float64Array(spans.map((span, i) => leadingBitsOf(span) * POSITIONS + i)).sort();
  return spans.map((span, i) => spans[(keys[i] ?? i) % POSITIONS] ?? span).sort(compareSpans);
}

/** The set of spans that are already in the order of `compareSpans`. It shares those that it need not join. */
export function setOfSorted(sorted: readonly Span[]): Span[] {
  const set: Span[] = [];
  let open: Span | undefined;
  for (const span of sorted) {
    if (!open || span.first - 1n > open.last) set.push((open = span));
    else if (span.last > open.last) set[set.length - 1] = open = { first: open.first, last: span.last };
  }
  return set;
}

/** Whether no two of the spans overlap. They are already in the order of `compareSpans`. */
export function areDisjoint(sorted: readonly Span[]): boolean {
  return sorted.every((span, i) => i === 0 || (sorted[i - 1] ?? span).last < span.first);
}

export function setOf(spans: readonly Span[]): Span[] {
  return setOfSorted(sortSpans(spans));
}

/** The first span of the set that ends at or after the address. */
export function spanReaching(set: readonly Span[], address: bigint): Span | undefined {
  return set[positionReaching(set, address)];
}

export function overlapsSet(set: readonly Span[], { first, last }: Span): boolean {
  const span = spanReaching(set, first);
  return span !== undefined && span.first <= last;
}

export function setsOverlap(a: readonly Span[], b: readonly Span[]): boolean {
  return a.length > b.length ? setsOverlap(b, a) : a.some((span) => overlapsSet(b, span));
}

/** Appends the parts of the span that are outside the set. A span that is wholly outside is appended as it is. */
export function appendOutside(
  target: Span[],
  span: Span,
  set: readonly Span[],
  start = positionReaching(set, span.first),
): void {
  let next = span.first;
  for (let i = start, cut; (cut = set[i]) && cut.first <= span.last; i++) {
    if (cut.first > next) target.push({ first: next, last: cut.first - 1n });
    next = cut.last + 1n;
  }
  if (next <= span.last) target.push(next === span.first ? span : { first: next, last: span.last });
}

export function subtract(from: readonly Span[], set: readonly Span[]): Span[] {
  const rest: Span[] = [];
  let position = 0;
  for (const span of from) {
    position = nextPositionReaching(set, span.first, position);
    appendOutside(rest, span, set, position);
  }
  return rest;
}

/** Searches onward in growing steps, so that two sets of a like size are gone through in linear time. */
function nextPositionReaching(set: readonly Span[], address: bigint, start: number): number {
  let step = 1;
  while ((set[start + step - 1]?.last ?? address) < address) step *= 2;
  return positionReaching(set, address, start + (step >>> 1), Math.min(start + step - 1, set.length));
}

function positionReaching(set: readonly Span[], address: bigint, low = 0, high = set.length): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((set[middle]?.last ?? address) < address) low = middle + 1;
    else high = middle;
  }
  return low;
}
