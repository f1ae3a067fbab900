// Reads a body in a process of its own, so that no body or selector can stall admission or use up its memory. A worker
// thread would not do: JSON.parse cannot be interrupted, so one that outgrows its heap ends the whole process.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { Semaphore } from '../kube/semaphore.ts';
import type { BodySettings } from './body.ts';
import type { Body } from './download.ts';
import { FeedFailure } from './failure.ts';

export interface ReadJob {
  settings: BodySettings;
  timeoutMs: number;
}

export type ReadReply = { addresses: string[] } | { failure: string };

export interface ReaderOptions {
  /** The bundle of reader-main.ts. */
  script?: string;
  timeoutMs?: number;
}

const MIB = 1024 * 1024;
/** What a reader needs besides its heap, in MiB. */
const OVERHEAD = 16;
/** In MiB: enough for the largest body and one of 4 MiB beside it, or for three small ones. */
const MEMORY = 176;

export class BodyReader {
  private readonly memory = new Semaphore(MEMORY);
  private readonly script: string;
  private readonly timeoutMs: number;

  constructor({ script, timeoutMs = 20_000 }: ReaderOptions = {}) {
    this.script = script ?? fileURLToPath(new URL('feed-reader.js', import.meta.url));
    this.timeoutMs = timeoutMs;
  }

  /** Resolves to what `readBody` returns, or rejects with a `FeedFailure`. */
  async read(body: Body, settings: BodySettings, signal: AbortSignal): Promise<string[]> {
    const heap = 32 + Math.ceil((4 * body.bytes) / MIB);
    const release = await this.memory.take(heap + OVERHEAD, signal);
    const reply = await this.run(body, settings, heap, signal).finally(release);
    if ('failure' in reply) throw new FeedFailure(reply.failure);
    return reply.addresses;
  }

  private async run(body: Body, settings: BodySettings, heap: number, signal: AbortSignal): Promise<ReadReply> {
    const { select, minPrefixLength, allowEmpty } = settings;
    const job: ReadJob = { settings: { select, minPrefixLength, allowEmpty }, timeoutMs: this.timeoutMs };
    const flags = [`--max-old-space-size=${heap}`, '--max-semi-space-size=2'];
    // Its standard error is dropped, because a crash prints the text that it was working on.
    const child = spawn(process.execPath, [...flags, this.script, JSON.stringify(job)], {
      env: {},
      stdio: ['pipe', 'pipe', 'ignore'],
      timeout: this.timeoutMs + 5000,
      killSignal: 'SIGKILL',
      signal,
    });
    // A process that could not be started has no pipes.
    await once(child, 'spawn');
    const closed = once(child, 'close') as Promise<[number | null]>;
    // A reader that ends early closes the pipe. Its exit status tells the rest.
    Readable.from(body.chunks).pipe(child.stdin.on('error', () => undefined));
    const [output, [status]] = await Promise.all([text(child.stdout), closed]);
    if (status === 0) return JSON.parse(output) as ReadReply;
    const remedy = select.length > 0 ? 'simplify spec.select' : 'check spec.url';
    return { failure: `reading the body takes too much time or memory; ${remedy}` };
  }
}
