import type { Memo } from '../../core/memo.ts';

/** Reading or cutting a list takes about a microsecond for each entry, and an entry takes this much of the memo. */
const BYTES_PER_MICROSECOND = 200;

/** Bounds the work of a comparison without a clock. It counts estimates, and what the memo has had to work out anew. */
export class Budget {
  private readonly computedAtStart: number;

  constructor(
    private left: number,
    private readonly memo: Memo,
  ) {
    this.computedAtStart = memo.bytesEverAdded;
  }

  get isSpent(): boolean {
    return (this.memo.bytesEverAdded - this.computedAtStart) / BYTES_PER_MICROSECOND >= this.left;
  }

  spend(microseconds: number): void {
    this.left -= microseconds;
  }
}
