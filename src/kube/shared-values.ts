import { Memo, type MemoTable } from '../core/memo.ts';

const LONG_TEXT = 256;
const LONG_LIST = 16;
const LIMIT_BYTES = 8 * 1024 * 1024;

const TEXTS: MemoTable<string> = { name: 'text', bytesOf: (text) => text.length };
const LISTS: MemoTable<readonly string[]> = { name: 'list', bytesOf: (list) => 48 * list.length };

/** Thousands of objects may hold the same list of thousands of ranges. This lets them share one copy of it. */
export class SharedValues {
  private readonly recent = new Memo(LIMIT_BYTES);

  text(text: string): string {
    return text.length < LONG_TEXT ? text : this.recent.get(TEXTS, text, () => text);
  }

  list(list: readonly string[]): readonly string[] {
    return list.length <= LONG_LIST ? list : this.recent.get(LISTS, list.join('\0'), () => list);
  }
}
