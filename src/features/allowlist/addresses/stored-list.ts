import type { Memo, MemoTable } from '../../../core/memo.ts';
import { isStrictList, readList, type ParsedList } from './list-reader.ts';

export interface StoredList extends ParsedList {
  /** As `isStrictList` says: a controller is sure to read the value as a list. */
  isStrict: boolean;
}

const STORED_LISTS: MemoTable<StoredList> = { name: 'stored-list', bytesOf: ({ list }) => 200 * list.size };

/** Reads a list that an object holds. Thousands of objects may hold one long list, which is then read once. */
export function storedList(text: string, memo: Memo): StoredList {
  return memo.get(STORED_LISTS, text, () => ({ ...readList(text), isStrict: isStrictList(text) }));
}
