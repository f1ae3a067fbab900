// Reads request bodies, and bounds the memory and the work that large ones take at once. Small reviews never wait and
// are never refused, so one tenant's large objects cannot hold up the usual write.
//
// `express.json` reads to the end before it refuses a body, and costs more than the decision itself.
import type { IncomingMessage } from 'node:http';
import { BadRequest } from './review.ts';

const MIB = 2 ** 20;
/** A review holds two objects of up to 3 MiB each. */
const BODY_LIMIT = 7 * MIB;
const SMALL_BODY = 64 * 1024;
/** Large bodies are refused while this much has been read and not yet answered. */
const BUFFER_LIMIT = 64 * MIB;
/** How much may be parsed and decided at once. Each large body counts as at least a quarter of it. */
const WORK_LIMIT = 8 * MIB;
/** A review that takes longer is waiting for the API server, and must not keep others waiting too. */
const MAX_TURN_MS = 1000;

export class BodyReader {
  private buffered = 0;
  private working = 0;
  private readonly waiting: { cost: number; start: () => void }[] = [];

  /** Reads the body, and hands it to `handle` when it is its turn. */
  async withBody<T>(request: IncomingMessage, handle: (body: string) => Promise<T>): Promise<T> {
    const chunks: Buffer[] = [];
    let size = 0;
    const run = (): Promise<T> => handle((chunks.length === 1 ? chunks[0] : Buffer.concat(chunks))?.toString() ?? '');
    try {
      await read(request, (chunk) => {
        chunks.push(chunk);
        size += chunk.length;
        this.buffered += chunk.length;
        return this.refusalOf(size);
      });
      return await (size <= SMALL_BODY ? run() : this.inTurn(Math.max(size, WORK_LIMIT / 4), run));
    } finally {
      chunks.length = 0;
      this.buffered -= size;
    }
  }

  private refusalOf(size: number): BadRequest | undefined {
    if (size > BODY_LIMIT) return tooLarge();
    if (size <= SMALL_BODY || this.buffered <= BUFFER_LIMIT) return undefined;
    return new BadRequest('too many large objects are being reviewed at once; try again', 503);
  }

  private async inTurn<T>(cost: number, run: () => Promise<T>): Promise<T> {
    await new Promise<void>((start) => {
      this.waiting.push({ cost, start });
      this.startWaiting();
    });
    let held = cost;
    const release = (): void => {
      this.working -= held;
      held = 0;
      this.startWaiting();
    };
    const timer = setTimeout(release, MAX_TURN_MS);
    try {
      return await run();
    } finally {
      clearTimeout(timer);
      release();
    }
  }

  private startWaiting(): void {
    for (let next; (next = this.waiting[0]) && this.working + next.cost <= WORK_LIMIT; this.waiting.shift()) {
      this.working += next.cost;
      next.start();
    }
  }
}

/** Passes each chunk to `take`, and rejects as soon as that returns a refusal. */
function read(request: IncomingMessage, take: (chunk: Buffer) => BadRequest | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    const refuse = (refusal: BadRequest | undefined): void => {
      if (!refusal) return;
      // The rest is read and dropped, since a client that is cut off while it sends never sees the answer.
      request.removeAllListeners('data').resume();
      reject(refusal);
    };
    request.on('data', (chunk: Buffer) => refuse(take(chunk)));
    request.on('end', resolve).on('error', reject);
    if (Number(request.headers['content-length']) > BODY_LIMIT) refuse(tooLarge());
  });
}

function tooLarge(): BadRequest {
  return new BadRequest('the body is larger than 7 MiB', 413);
}
