// Thousands of objects may each hold a list of thousands of ranges, the same list or nearly so. The caches cut long
// values into chunks, keep one copy of each chunk, and put a value together again when it is read.
import { LRUCache } from 'lru-cache';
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

/** Objects keep a value that such a table has forgotten, but new objects get a copy of their own. */
const RECENT_VALUES = { maxSize: 8 * 1024 * 1024, sizeCalculation: (_: unknown, key: string) => key.length };

export class SharedValues {
  private readonly texts = new LRUCache<string, string>(RECENT_VALUES);
  private readonly lists = new LRUCache<string, readonly string[]>(RECENT_VALUES);
  /** The values that were read last, by their chunks. A plan reads the same few values many times. */
  private readonly assembled = new LRUCache<readonly string[], string | object>({ max: 8 });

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
    const shared = this.lists.get(key) ?? list;
    if (shared === list) this.lists.set(key, list);
    return shared;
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
    this.texts.set(copy, copy);
    return copy;
  }

  private defineChunked(holder: object, key: string, text: string, decode: (text: string) => string | object): void {
    const chunks = chunksOf(text).map((chunk) => this.text(chunk));
    Object.defineProperty(holder, key, { get: this.getterFor(chunks, decode), enumerable: true, configurable: true });
  }

  /** This is a method of its own so that the closure cannot hold on to the whole text. */
  private getterFor(chunks: readonly string[], decode: (text: string) => string | object): () => unknown {
    return () => {
      const value = this.assembled.get(chunks) ?? decode(chunks.join(''));
      this.assembled.set(chunks, value);
      return value;
    };
  }
}

/** Cuts at places that depend only on the text just before them, as rsync does. An edit then changes only its own chunk. */
function chunksOf(text: string): string[] {
  const chunks: string[] = [];
  for (let start = 0; start < text.length;) {
    const maxEnd = Math.min(start + MAX_CHUNK_LENGTH, text.length);
    let end = Math.min(start + MIN_CHUNK_LENGTH, maxEnd);
    for (let hash = -1; end < maxEnd && Math.imul(hash, 0x9e3779b1) >>> (32 - BOUNDARY_BITS) !== 0; end++)
      hash = ((hash << 1) + text.charCodeAt(end)) | 0;
    chunks.push(text.slice(start, end));
    start = end;
  }
  return chunks;
}
