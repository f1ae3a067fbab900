import { createHash } from 'node:crypto';

/** One sort of result that is worth keeping between plans. */
export interface MemoTable<T> {
  name: string;
  /** An estimate of the memory that the value holds on to, apart from what `sharedBy` returns. */
  bytesOf(value: T): number;
  sharedBy?(value: T): readonly Shared[];
}

/** Memory that several results may hold on to. It is counted once, for as long as any of them is kept. */
export interface Shared {
  /** An estimate, which leaves out what it `holds`. Neither may change. */
  readonly bytes: number;
  readonly holds?: readonly Shared[];
}

const DEFAULT_LIMIT = 48 * 1024 * 1024;
const BYTES_PER_ENTRY = 300;

/** V8 hashes a string of over 16,383 characters by its length alone, so longer keys are replaced by a digest. */
const LONGEST_KEY = 4096;

/**
 * Keeps the results of pure functions, and drops the least recently used once they exceed a number of bytes. Each
 * command owns one. A key must cover all that its result depends on, so nothing ever has to be invalidated.
 */
export class Memo {
  private readonly entries = new Map<string, Shared & { value: unknown }>();
  private readonly holders = new Map<Shared, number>();
  private readonly ids = new WeakMap<object, number>();
  private lastId = 0;
  private total = 0;
  private added = 0;

  constructor(private readonly limit = DEFAULT_LIMIT) {}

  /** The estimated size of all that is kept. Only the newest result can take it past the limit. */
  get bytes(): number {
    return this.total;
  }

  /** The size of all results so far, kept or not. How fast it grows is a measure of the work that is being done. */
  get bytesEverAdded(): number {
    return this.added;
  }

  /** A number that stands for this very object in a key. Objects in a view never change in place. */
  idOf(object: object | undefined): number {
    if (!object) return 0;
    let id = this.ids.get(object);
    if (id === undefined) this.ids.set(object, (id = ++this.lastId));
    return id;
  }

  /** `isCurrent` is for inputs that only the computation finds out about, and that a key therefore cannot cover. */
  get<T>(table: MemoTable<T>, key: string, compute: () => T, isCurrent?: (value: T) => boolean): T {
    const name = `${table.name} ${key.length > LONGEST_KEY ? createHash('sha256').update(key).digest('base64') : key}`;
    const found = this.entries.get(name);
    if (found && (!isCurrent || isCurrent(found.value as T))) {
      this.entries.delete(name);
      this.entries.set(name, found);
      return found.value as T;
    }
    const value = compute();
    const entry = {
      value,
      bytes: BYTES_PER_ENTRY + name.length + table.bytesOf(value),
      holds: table.sharedBy?.(value),
    };
    this.count(entry, 1);
    this.drop(name);
    this.entries.set(name, entry);
    if (this.total > this.limit) this.evictAllBut(name);
    return value;
  }

  private evictAllBut(newest: string): void {
    for (const name of this.entries.keys()) {
      if (this.total <= this.limit || name === newest) return;
      this.drop(name);
    }
  }

  private drop(name: string): void {
    const entry = this.entries.get(name);
    if (entry) this.count(entry, -1);
    this.entries.delete(name);
  }

  /** Adds or removes the bytes of an item, and of all that nothing else holds. */
  private count({ bytes, holds = [] }: Shared, step: 1 | -1): void {
    this.total += step * bytes;
    if (step > 0) this.added += bytes;
    for (const held of holds) {
      const before = this.holders.get(held) ?? 0;
      if (before + step === 0) this.holders.delete(held);
      else this.holders.set(held, before + step);
      if (before === 0 || before + step === 0) this.count(held, step);
    }
  }
}
