// Keeps the results of costly pure functions. `lru-cache` does not fit, because thousands of results may share one large
// value, which has to count once.
import { hash } from 'node:crypto';

/** Text counts by its value, and an object by its identity. Objects in a view never change in place. */
type KeyPart = string | object | undefined;

interface Options<Args extends unknown[], T> {
  /** All that the result depends on, so that nothing ever has to be invalidated. By default it is the arguments. */
  keyOf?: (...args: Args) => readonly KeyPart[];
  /** Checks the inputs that only the computation finds out about, and that a key therefore cannot cover. */
  isCurrent?: (result: T, ...args: Args) => boolean;
}

/** An object that the cache cannot measure by its fields, such as one that fills private fields on demand. */
export interface SelfMeasured {
  /** It must not change. */
  readonly retainedBytes: number;
}

interface Entry {
  result: unknown;
  keyBytes: number;
}

export const DEFAULT_CACHE_BYTES = 48 * 1024 * 1024;
const BYTES_PER_OBJECT = 80;
const BYTES_PER_FIELD = 16;
/** V8 hashes a string of over 16,383 characters by its length alone, so longer texts are replaced by a digest. */
const MAX_KEY_LENGTH = 4096;

/** The results of all cached functions, the least recently used first. */
const entries = new Map<string, Entry>();
let newest: Entry | undefined;
/** For each object in a result: how many references to it the cache has. */
const references = new Map<object, number>();
const ids = new WeakMap<object, number>();
let lastId = 0;
let bytes = 0;
let maxBytes = DEFAULT_CACHE_BYTES;

/** Returns the function with a cache in front of it. Callers share its results, so nobody may change one. */
export function cached<Args extends unknown[], T>(
  compute: (...args: Args) => T,
  { keyOf = (...args) => args as KeyPart[], isCurrent }: Options<Args, T> = {},
): (...args: Args) => T {
  const id = `${idOf(compute)}`;
  return (...args) => {
    const parts = keyOf(...args);
    const key = parts.reduce<string>((start, part) => `${start} ${keyFor(part)}`, id);
    const found = entries.get(key);
    if (found && (!isCurrent || isCurrent(found.result as T, ...args))) {
      if (found !== newest) keep(key, found);
      return found.result as T;
    }
    const result = compute(...args);
    // Text in a result may be a slice of a text in the key, and a slice keeps the whole text alive.
    const texts = count(result, 1) ? parts.filter((part) => typeof part === 'string') : [];
    const keyBytes = texts.reduce((sum, text) => sum + text.length, 3 * BYTES_PER_OBJECT + key.length);
    bytes += keyBytes;
    drop(key);
    keep(key, { result, keyBytes });
    evict();
    return result;
  };
}

/** Sets how much memory the results of all cached functions may take. Only the newest result can exceed it. */
export function resizeCache(newMaxBytes: number): void {
  maxBytes = newMaxBytes;
  newest = undefined;
  evict();
}

/** A number that stands for this very object, and does not keep it alive. */
export function idOf(object: object | undefined): number {
  if (!object) return 0;
  let id = ids.get(object);
  if (id === undefined) ids.set(object, (id = ++lastId));
  return id;
}

function keyFor(part: KeyPart): string | number {
  if (typeof part !== 'string') return idOf(part);
  return `${part.length}:${part.length > MAX_KEY_LENGTH ? hash('sha256', part, 'base64') : part}`;
}

function keep(key: string, entry: Entry): void {
  entries.delete(key);
  entries.set(key, (newest = entry));
}

function evict(): void {
  if (bytes <= maxBytes) return;
  for (const [key, entry] of entries) {
    if (bytes <= maxBytes || entry === newest) return;
    drop(key);
  }
}

function drop(key: string): void {
  const entry = entries.get(key);
  if (!entry) return;
  entries.delete(key);
  bytes -= entry.keyBytes;
  count(entry.result, -1);
}

/**
 * Adds or removes one reference to a value, and returns whether it met any text. An object counts from its first
 * reference until its last one goes.
 */
function count(value: unknown, step: 1 | -1): boolean {
  bytes += step * (BYTES_PER_FIELD + (typeof value === 'string' ? value.length : 0));
  if (typeof value !== 'object' || value === null) return typeof value === 'string';
  // Arrays are seldom shared, so it is quicker to count them with each object that has them.
  if (Array.isArray(value)) return value.reduce<boolean>((hasText, item) => count(item, step) || hasText, false);
  const before = references.get(value) ?? 0;
  if (before + step === 0) references.delete(value);
  else references.set(value, before + step);
  if (before !== 0 && before + step !== 0) return false;

  const { retainedBytes } = value as Partial<SelfMeasured>;
  bytes += step * (retainedBytes ?? BYTES_PER_OBJECT);
  const isCollection = value instanceof Map || value instanceof Set;
  return retainedBytes === undefined && count(isCollection ? [...value] : Object.values(value), step);
}
