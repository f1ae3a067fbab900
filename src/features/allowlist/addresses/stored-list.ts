import { cached } from '../../../core/cached.ts';
import type { AddressList } from './address-list.ts';
import { isStrictList, readList, type ParsedList } from './list-reader.ts';

export interface StoredList extends ParsedList {
  /** As `isStrictList` says: a controller is sure to read the value as a list. */
  isStrict: boolean;
}

const readStored = cached(
  (text: string, known?: AddressList): StoredList =>
    known
      ? { list: known, invalid: [], hostBitsSet: [], isStrict: true }
      : { ...readList(text), isStrict: isStrictList(text) },
  { keyOf: (...[text]) => [text] },
);

/** Reads a list that an object holds. Thousands of objects may hold one long list, which is then read once. */
export function storedList(text: string): StoredList {
  return readStored(text);
}

/**
 * Caches the list as the result of `storedList` for its text. Thousands of objects may each hold one long provider and
 * an address of their own. To parse each such text would take milliseconds, and make a copy of the provider.
 */
export function expectStored(list: AddressList): void {
  if (list.segments.length > 1 && !list.isOversized) readStored(list.text, list);
}

/** The addresses of a stored list. They are unknown if it only names a file that the controller has. */
export type StoredAddresses = AddressList | 'unknown';
