// Thousands of objects may each hold a list of thousands of ranges, the same list or nearly so. The caches cut long
// values into chunks, keep one copy of each chunk, and put a value together again when it is read.
import { isRecord } from '../core/fields.ts';

/** Shorter text is not worth looking up. */
const MIN_SHARED_LENGTH = 256;
const MIN_SHARED_ITEMS = 17;
/** Longer text and longer lists are kept in chunks. */
const MAX_WHOLE_LENGTH = 4096;
const MAX_WHOLE_ITEMS = 128;

const MIN_CHUNK_LENGTH = 512;
/** V8 hashes a longer string by its length alone, so such keys would all collide. */
const MAX_CHUNK_LENGTH = 16_000;
/** A chunk ends where this many bits of a rolling hash are zero: about every 2 KB. */
const BOUNDARY_BITS = 11;

const TABLE_LENGTH = 4 * 1024 * 1024;
const ASSEMBLED_VALUES = 8;

export class SharedValues {
  private readonly texts = new RecentValues<string>();
  private readonly lists = new RecentValues<readonly string[]>();
  /** The values that were read last, by their chunks. A plan reads the same few values many times. */
  private readonly assembled = new Map<readonly string[], unknown>();

  /** Sets `holder[key]` to the text. If that is long, the property is a getter. */
  setText(holder: Record<string, string>, key: string, text: string): void {
    if (text.length > MAX_WHOLE_LENGTH) this.defineChunked(holder, key, text, (whole) => whole);
    else holder[key] = text.length < MIN_SHARED_LENGTH ? text : this.text(text);
  }

  /** Returns an equal list that other objects may share. Long lists are left to `chunkLongLists`. */
  list(list: readonly string[]): readonly string[] {
    if (list.length < MIN_SHARED_ITEMS || list.length > MAX_WHOLE_ITEMS) return list;
    // Where a CRD has no schema for the list, its items can be anything.
    if (list.some((item) => typeof item !== 'string')) return list;
    const key = JSON.stringify(list);
    return this.lists.get(key) ?? this.lists.add(key, list);
  }

  /** Replaces each long list anywhere inside the value by a getter. */
  chunkLongLists(value: unknown): void {
    if (Array.isArray(value)) for (const item of value) this.chunkLongLists(item);
    if (!isRecord(value)) return;
    for (const key in value) {
      const inner = value[key];
      const isLong = Array.isArray(inner) && inner.length > MAX_WHOLE_ITEMS;
      if (isLong) this.defineChunked(value, key, JSON.stringify(inner), JSON.parse);
      else this.chunkLongLists(inner);
    }
  }

  private text(text: string): string {
    const known = this.texts.get(text);
    if (known !== undefined) return known;
    // A substring keeps the whole of its parent alive, so store a copy.
    const copy = structuredClone(text);
    return this.texts.add(copy, copy);
  }

  private defineChunked(holder: object, key: string, text: string, decode: (text: string) => unknown): void {
    const get = this.getterFor(
      chunksOf(text).map((chunk) => this.text(chunk)),
      decode,
    );
    Object.defineProperty(holder, key, { get, enumerable: true, configurable: true });
  }

  /** This is a method of its own so that the closure cannot hold on to the whole text. */
  private getterFor(chunks: readonly string[], decode: (text: string) => unknown): () => unknown {
    return () => {
      const value = this.assembled.get(chunks) ?? decode(chunks.join(''));
      this.assembled.delete(chunks);
      this.assembled.set(chunks, value);
      const [oldest] = this.assembled.keys();
      if (oldest && this.assembled.size > ASSEMBLED_VALUES) this.assembled.delete(oldest);
      return value;
    };
  }
}

/** Cuts at places that depend only on the text just before them, as rsync does. An edit then changes only its own chunk. */
function chunksOf(text: string): string[] {
  const chunks: string[] = [];
  for (let start = 0; start < text.length;) {
    const limit = Math.min(start + MAX_CHUNK_LENGTH, text.length);
    let end = Math.min(start + MIN_CHUNK_LENGTH, limit);
    for (let hash = -1; end < limit && Math.imul(hash, 0x9e3779b1) >>> (32 - BOUNDARY_BITS) !== 0; end++)
      hash = ((hash << 1) + text.charCodeAt(end)) | 0;
    chunks.push(text.slice(start, end));
    start = end;
  }
  return chunks;
}

/** Remembers the values that were used recently. Objects keep a value that it forgets, but new ones get their own copy. */
class RecentValues<T> {
  private current = new Map<string, { key: string; value: T }>();
  private previous = new Map<string, { key: string; value: T }>();
  private length = 0;

  get(key: string): T | undefined {
    const entry = this.current.get(key);
    if (entry) return entry.value;
    const old = this.previous.get(key);
    return old && this.add(old.key, old.value);
  }

  add(key: string, value: T): T {
    if (this.length > TABLE_LENGTH) {
      this.previous = this.current;
      this.current = new Map();
      this.length = 0;
    }
    this.current.set(key, { key, value });
    this.length += key.length;
    return value;
  }
}
