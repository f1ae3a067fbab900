// Parses a LIST response one item at a time. A page of 500 large objects can be hundreds of megabytes, which JSON.parse
// would need in memory whole, and would parse without yielding. `@streamparser/json` takes three times as long on
// objects of the usual size as finding where each item ends and handing it to JSON.parse.

const [QUOTE, BACKSLASH, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');

/** The nesting inside `{"items": [`. No other field of a list is an array. */
const ITEMS_DEPTH = 2;

/** A page of up to this size is quicker to parse whole. */
const SMALL_PAGE_BYTES = 256 * 1024;

/** Passes each item to `onItem`, and returns the rest of the page. Throws if the response was cut short. */
export async function readPage(
  response: AsyncIterable<Buffer>,
  onItem: (item: object) => void,
  smallBytes = SMALL_PAGE_BYTES,
): Promise<unknown> {
  const parser = new ListParser(onItem);
  const held: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    held.push(chunk);
    size += chunk.length;
    if (size > smallBytes) for (const each of held.splice(0)) parser.write(each);
  }
  if (size > smallBytes) return parser.end();
  const { items, ...page } = JSON.parse(Buffer.concat(held).toString()) as { items?: object[] | null };
  for (const item of items ?? []) onItem(item);
  return page;
}

class ListParser {
  private depth = 0;
  private inString = false;
  private inItems = false;
  private isEscaped = false;
  /** The bytes of the item that is being read. */
  private item: Buffer[] = [];
  /** The bytes outside the array of items. */
  private readonly envelope: Buffer[] = [];

  constructor(private readonly onItem: (item: object) => void) {}

  write(chunk: Buffer): void {
    let start = 0;
    for (let i = this.nextBracket(chunk, 0); i < chunk.length; i = this.nextBracket(chunk, i + 1)) {
      const opens = chunk[i] === OPEN_OBJECT || chunk[i] === OPEN_ARRAY;
      const outerDepth = opens ? this.depth++ : --this.depth;
      if (outerDepth === ITEMS_DEPTH - 1 && (chunk[i] === OPEN_ARRAY || chunk[i] === CLOSE_ARRAY)) {
        this.inItems = opens;
        if (opens) this.envelope.push(chunk.subarray(start, i + 1));
        else start = i;
      } else if (outerDepth === ITEMS_DEPTH && this.inItems) {
        if (opens) start = i;
        else this.endItem(chunk.subarray(start, i + 1));
      }
    }
    if (!this.inItems) this.envelope.push(chunk.subarray(start));
    else if (this.depth > ITEMS_DEPTH) this.item.push(chunk.subarray(start));
  }

  /** Returns the list without its items. */
  end(): unknown {
    return JSON.parse(Buffer.concat(this.envelope).toString());
  }

  private endItem(last: Buffer): void {
    const bytes = this.item.length === 0 ? last : Buffer.concat([...this.item, last]);
    this.item = [];
    this.onItem(JSON.parse(bytes.toString()) as object);
  }

  /** The position of the next bracket or brace that is not inside a string, or the chunk's length if there is none. */
  private nextBracket(chunk: Buffer, from: number): number {
    let { inString, isEscaped } = this;
    let i = from;
    for (; i < chunk.length; i++) {
      const byte = chunk[i];
      if (isEscaped) isEscaped = false;
      else if (byte === QUOTE) inString = !inString;
      else if (inString) isEscaped = byte === BACKSLASH;
      else if (byte === OPEN_OBJECT || byte === CLOSE_OBJECT || byte === OPEN_ARRAY || byte === CLOSE_ARRAY) break;
    }
    this.inString = inString;
    this.isEscaped = isEscaped;
    return i;
  }
}
