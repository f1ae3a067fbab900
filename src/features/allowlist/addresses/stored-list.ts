import type { Memo, MemoTable } from '../../../core/memo.ts';
import type { AddressList } from './address-list.ts';
import { isStrictList, readList, type ParsedList } from './list-reader.ts';

export interface StoredList extends ParsedList {
  /** As `isStrictList` says: a controller is sure to read the value as a list. */
  isStrict: boolean;
}

const STORED_LISTS: MemoTable<StoredList & { bytes: number }> = {
  name: 'stored-list',
  bytesOf: ({ bytes }) => bytes,
  sharedBy: ({ list }) => [list],
};

/** Reads a list that an object holds. Thousands of objects may hold one long list, which is then read once. */
export function storedList(text: string, memo: Memo): StoredList {
  return memo.get(STORED_LISTS, text, () => {
    const parsed = readList(text);
    // Each entry that is kept as text is a slice, which keeps the whole text alive.
    const slices = parsed.invalid.length + parsed.hostBitsSet.length;
    return { ...parsed, isStrict: isStrictList(text), bytes: slices > 0 ? 2 * text.length + 40 * slices : 0 };
  });
}

/**
 * Tells `storedList` what this list's text reads as. Thousands of objects may each hold one long provider and an address
 * of their own, and reading each such text anew would take milliseconds, and a copy of the provider.
 */
export function expectStored(list: AddressList, memo: Memo): void {
  if (list.holds.length < 2 || list.isOversized) return;
  memo.get(STORED_LISTS, list.text, () => ({ list, invalid: [], hostBitsSet: [], isStrict: true, bytes: 0 }));
}
