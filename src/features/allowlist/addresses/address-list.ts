import { FAMILIES, familyOf, toCidrs, type Cidr, type Family, type Span } from './cidr.ts';

/**
 * CIDRs in order, without duplicates. A list never changes and thousands of objects may share one, so each derived
 * form is worked out once.
 */
export class AddressList {
  static readonly EMPTY = new AddressList([]);
  static readonly EVERYONE = new AddressList(FAMILIES.flatMap(toCidrs));

  readonly entries: readonly Cidr[];
  #texts?: readonly string[];
  #text?: string;
  #spans?: readonly Span[];
  #merged?: AddressList;

  constructor(entries: readonly Cidr[]) {
    this.entries = [...new Map(entries.map((entry) => [entry.text, entry])).values()];
  }

  get isEmpty(): boolean {
    return this.entries.length === 0;
  }

  /** The number of entries. */
  get size(): number {
    return this.entries.length;
  }

  get texts(): readonly string[] {
    return (this.#texts ??= this.entries.map((entry) => entry.text));
  }

  /** As an annotation holds it. */
  get text(): string {
    return (this.#text ??= this.texts.join(','));
  }

  /** The same addresses in the fewest entries. */
  get merged(): AddressList {
    return (this.#merged ??= new AddressList(this.spans.flatMap(toCidrs)));
  }

  get admitsEveryone(): boolean {
    return FAMILIES.every((family) => this.contains(family));
  }

  contains({ first, last }: Span): boolean {
    const span = this.spans[this.firstReaching(first)];
    return span !== undefined && span.first <= first && last <= span.last;
  }

  overlaps({ first, last }: Span): boolean {
    const span = this.spans[this.firstReaching(first)];
    return span !== undefined && span.first <= last;
  }

  /** Whether every address of the other list is in this one. */
  covers(other: AddressList): boolean {
    return other.spans.every((span) => this.contains(span));
  }

  ofFamily(family: Family): AddressList {
    return this.filter((entry) => familyOf(entry) === family);
  }

  /** The addresses that are in both lists, in this list's order. Returns this very list if the other covers it. */
  intersect(other: AddressList): AddressList {
    return other.covers(this) ? this : this.without(AddressList.EVERYONE.without(other));
  }

  concat(other: AddressList): AddressList {
    return other.isEmpty ? this : new AddressList(this.entries.concat(other.entries));
  }

  filter(keep: (entry: Cidr) => boolean): AddressList {
    return new AddressList(this.entries.filter(keep));
  }

  /** This list less the other's addresses. An entry that loses a part is replaced, in place, by what is left of it. */
  without(other: AddressList): AddressList {
    if (other.isEmpty) return this;
    return new AddressList(
      this.entries.flatMap((entry) => (other.overlaps(entry) ? other.gapsIn(entry).flatMap(toCidrs) : entry)),
    );
  }

  private gapsIn({ first, last }: Span): Span[] {
    const gaps: Span[] = [];
    let next = first;
    for (let i = this.firstReaching(first), span; (span = this.spans[i]) && span.first <= last; i++) {
      if (span.first > next) gaps.push({ first: next, last: span.first - 1n });
      next = span.last + 1n;
    }
    return next <= last ? [...gaps, { first: next, last }] : gaps;
  }

  /** The addresses as sorted spans that neither overlap nor touch. */
  private get spans(): readonly Span[] {
    if (this.#spans) return this.#spans;
    const spans: Span[] = [];
    for (const { first, last } of this.entries.toSorted(
      (a, b) => Number(a.first > b.first) - Number(a.first < b.first),
    )) {
      const open = spans.at(-1);
      if (!open || first > open.last + 1n) spans.push({ first, last });
      else if (last > open.last) open.last = last;
    }
    return (this.#spans = spans);
  }

  /** The position of the first span that ends at or after the address. */
  private firstReaching(address: bigint): number {
    let [low, high] = [0, this.spans.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.spans[middle]?.last ?? address) < address) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
