// Keeps an audit of a large cluster small enough for a CI job. The defaults suit a process that runs for months.
import { setFlagsFromString } from 'node:v8';
import { DEFAULT_CACHE_BYTES, resizeCache } from '../core/cached.ts';
import type { View } from '../core/view.ts';
import { AddressFeed, ConfigMap } from '../kinds/index.ts';

const BASE_BYTES = 12 * 1024 * 1024;
/** Room for a provider's entries in several forms: as written, less what is revoked, and as stored. */
const BYTES_PER_CHARACTER = 60;

/**
 * With much memory at hand, V8 lets the heap grow to four times what is in use before it collects garbage, and keeps
 * doubling its space for new objects.
 */
export function collectGarbageEarly(): void {
  setFlagsFromString('--heap-growing-percent=25');
  setFlagsFromString('--semi-space-growth-factor=1');
}

/** An audit looks at each object once, so only what many objects share is worth keeping: mostly the providers. */
export function sizeCacheFor(view: View): void {
  const texts = [
    ...view.select(ConfigMap, {}).flatMap(({ data = {} }) => Object.values(data)),
    ...view.select(AddressFeed, {}).flatMap(({ status }) => status?.addresses ?? []),
  ];
  const bytes = texts.reduce((sum, text) => sum + BYTES_PER_CHARACTER * text.length, BASE_BYTES);
  resizeCache(Math.min(bytes, DEFAULT_CACHE_BYTES));
}
