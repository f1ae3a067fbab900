// One conditional GET of a feed, bounded in time and in size.
import { createHash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { Transform, Writable, type Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { get } from './connect.ts';
import { firstUrl, redirectedUrl } from './destination.ts';
import { FeedFailure, unexpectedStatus } from './failure.ts';

const MAX_BODY_BYTES = 16 * 1024 * 1024;
const BLOCK_BYTES = 64 * 1024;
const TIMEOUT_MS = 30_000;
const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface DownloadOptions {
  /** Of the last body that was good. */
  etag?: string;
  /** The selectors need JSON, in which a missing end shows. */
  isJson: boolean;
  /** Called with the size so far as the body grows. Nothing more is read until it resolves. */
  reserve(bytes: number, signal: AbortSignal): Promise<void>;
  signal: AbortSignal;
}

export interface Body {
  chunks: readonly Buffer[];
  bytes: number;
  digest: string;
  etag?: string;
}

/** Returns undefined if the body still has that ETag. Rejects only with a `FeedFailure`. */
export async function download(url: string, options: DownloadOptions): Promise<Body | undefined> {
  const abort = new AbortController();
  const stop = (): void => abort.abort();
  // One deadline for everything, because a server that sends a byte now and then is never idle.
  const deadline = setTimeout(stop, TIMEOUT_MS);
  options.signal.addEventListener('abort', stop);
  try {
    options.signal.throwIfAborted();
    const inTime = { ...options, signal: abort.signal };
    const response = await follow(firstUrl(url), inTime);
    if (response.statusCode === 304 && options.etag !== undefined) return undefined;
    if (response.statusCode !== 200) throw unexpectedStatus(response, Date.now());
    return await collect(response, inTime);
  } catch (error) {
    if (abort.signal.aborted) throw new FeedFailure(`the server did not send the whole body in ${TIMEOUT_MS / 1000} s`);
    throw error instanceof FeedFailure ? error : new FeedFailure(explain((error as NodeJS.ErrnoException).code));
  } finally {
    clearTimeout(deadline);
    options.signal.removeEventListener('abort', stop);
    stop();
  }
}

async function follow(first: URL, { etag, signal }: DownloadOptions): Promise<IncomingMessage> {
  const headers = {
    'user-agent': 'kube-usher',
    accept: '*/*',
    'accept-encoding': 'gzip',
    ...(etag !== undefined && { 'if-none-match': etag }),
  };
  for (let url = first, redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await get(url, headers, signal);
    if (!REDIRECTS.includes(response.statusCode ?? 0)) return response;
    response.destroy();
    url = redirectedUrl(url, response.headers.location);
  }
  throw new FeedFailure(`the server redirects more than ${MAX_REDIRECTS} times; put the final URL in spec.url`);
}

async function collect(response: IncomingMessage, options: DownloadOptions): Promise<Body> {
  const { headers } = response;
  const decoders = decodersFor(headers['content-encoding']);
  const isFramed = headers['content-length'] !== undefined || /chunked$/i.test(headers['transfer-encoding'] ?? '');
  // If the connection broke, `203.0.113.77` could arrive as `203.0.113.7`, and nothing would show it.
  if (!isFramed && decoders.length === 0 && !options.isJson)
    throw new FeedFailure('the server does not say where the body ends; make it send Content-Length');
  if (Number(headers['content-length']) > MAX_BODY_BYTES) throw tooLarge();

  const chunks: Buffer[] = [];
  const hash = createHash('sha256');
  let bytes = 0;
  const sink = new Writable({
    write(chunk: Buffer, _encoding, done) {
      append(chunks, bytes, chunk);
      hash.update(chunk);
      options.reserve((bytes += chunk.length), options.signal).then(() => done(), done);
    },
  });
  await pipeline([response, sizeCheck(), ...decoders, sink], { signal: options.signal });
  const filled = chunks.map((block, i) => block.subarray(0, bytes - i * BLOCK_BYTES));
  return { chunks: filled, bytes, digest: hash.digest('base64'), etag: headers.etag };
}

/** Copies into blocks of one size. A body that came a byte at a time would otherwise cost a hundred times its size. */
function append(blocks: Buffer[], offset: number, chunk: Buffer): void {
  for (let copied = 0; copied < chunk.length;) {
    const position = offset + copied;
    const block = (blocks[Math.floor(position / BLOCK_BYTES)] ??= Buffer.allocUnsafe(BLOCK_BYTES));
    copied += chunk.copy(block, position % BLOCK_BYTES, copied);
  }
}

function decodersFor(encoding = 'identity'): Duplex[] {
  if (/^identity$/i.test(encoding)) return [];
  if (/^(x-)?gzip$/i.test(encoding)) return [createGunzip(), sizeCheck()];
  throw new FeedFailure('the body has an encoding other than gzip, which Usher did not ask for');
}

function sizeCheck(): Transform {
  let bytes = 0;
  return new Transform({
    transform: (chunk: Buffer, _encoding, done) =>
      done((bytes += chunk.length) > MAX_BODY_BYTES ? tooLarge() : null, chunk),
  });
}

function tooLarge(): FeedFailure {
  return new FeedFailure('the body is over 16 MiB; check spec.url');
}

/** Goes by the error's code alone. Its message may quote the server, or name an address that changes with each try. */
function explain(code = 'an unknown error'): string {
  if (/CERT|^UNABLE_TO_|^INVALID_CA$/.test(code))
    return `the server's certificate is not valid (${code}); for a private authority, set NODE_EXTRA_CA_CERTS`;
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN') return 'the host name cannot be resolved; check spec.url';
  if (code === 'ECONNRESET' || code === 'ERR_STREAM_PREMATURE_CLOSE' || code === 'Z_BUF_ERROR')
    return 'the response was cut short';
  return `the request failed with ${code}; check spec.url, and that Usher's pods may reach it`;
}
