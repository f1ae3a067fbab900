/** One sort of result that is worth keeping between plans. */
export interface MemoTable<T> {
  name: string;
  /** An estimate of the memory that the value holds on to. */
  bytesOf(value: T): number;
}

const DEFAULT_LIMIT = 32 * 1024 * 1024;
const BYTES_PER_ENTRY = 200;

/**
 * Keeps the results of pure functions, and drops the least recently used once they exceed a number of bytes. Each
 * command owns one. A key must cover all that its result depends on, so nothing ever has to be invalidated.
 */
export class Memo {
  private readonly entries = new Map<string, { value: unknown; bytes: number }>();
  private readonly ids = new WeakMap<object, number>();
  private lastId = 0;
  private bytes = 0;

  constructor(private readonly limit = DEFAULT_LIMIT) {}

  /** A number that stands for this very object in a key. Objects in a view never change in place. */
  idOf(object: object | undefined): number {
    if (!object) return 0;
    const id = this.ids.get(object) ?? ++this.lastId;
    this.ids.set(object, id);
    return id;
  }

  get<T>(table: MemoTable<T>, key: string, compute: () => T): T {
    const name = `${table.name} ${key}`;
    const found = this.entries.get(name);
    if (found) {
      this.entries.delete(name);
      this.entries.set(name, found);
      return found.value as T;
    }
    const value = compute();
    const bytes = BYTES_PER_ENTRY + name.length + table.bytesOf(value);
    this.entries.set(name, { value, bytes });
    this.bytes += bytes;
    this.evictAllBut(name);
    return value;
  }

  private evictAllBut(newest: string): void {
    for (const [name, { bytes }] of this.entries) {
      if (this.bytes <= this.limit || name === newest) return;
      this.entries.delete(name);
      this.bytes -= bytes;
    }
  }
}
