// Bounds the work of a preview by a count of list entries, so that its outcome does not depend on the machine's load.

let entriesHandled = 0;

/** Records work on so many entries. Other work is given as the number of entries that take as long to read. */
export function countWork(entries: number): void {
  entriesHandled += entries;
}

/** Permits work on so many entries from now on. A list that is already cached takes no work to read. */
export class Budget {
  private readonly end: number;

  constructor(entries: number) {
    this.end = entriesHandled + entries;
  }

  get isSpent(): boolean {
    return entriesHandled >= this.end;
  }
}
