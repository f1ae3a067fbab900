import { STATUS_CODES, type IncomingMessage } from 'node:http';

/** One answer can pause a feed for a day at most. */
const MAX_WAIT_MS = 86_400_000;
/** For a rate limit that does not say when it ends. */
const RATE_LIMIT_MS = 60_000;

/**
 * Why a fetch gave no list. The message goes into the feed's status and Events, so it never quotes the response, which
 * may be a page that its readers could not fetch themselves. It also holds nothing that differs from one try to the
 * next, because each new message is a write.
 */
export class FeedFailure extends Error {
  constructor(
    message: string,
    /** How long the server asked to be left alone. */
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

/** The failure for a response whose status gives no list. */
export function unexpectedStatus(
  { statusCode = 0, headers }: Pick<IncomingMessage, 'statusCode' | 'headers'>,
  now: number,
): FeedFailure {
  const answered = `the server answered ${statusCode} ${STATUS_CODES[statusCode] ?? ''}`.trim();
  const { 'retry-after': retryAfter = '', 'x-ratelimit-remaining': remaining, 'x-ratelimit-reset': reset } = headers;
  const ends = [
    /^\d+$/.test(retryAfter) ? now + Number(retryAfter) * 1000 : Date.parse(retryAfter),
    remaining === '0' ? Number(reset) * 1000 : 0,
  ];
  const wait = Math.min(Math.max(0, ...ends.map((end) => end - now || 0)), MAX_WAIT_MS);
  // GitHub answers 403 to a client that is over its limit.
  if (statusCode === 429 || (statusCode === 403 && (remaining === '0' || retryAfter !== ''))) {
    const message = `${answered}, a rate limit, which Usher waits out; raise spec.interval if it recurs`;
    return new FeedFailure(message, wait || RATE_LIMIT_MS);
  }
  if (statusCode === 401) return new FeedFailure(`${answered}, so it wants a login; give spec.url a public URL`, wait);
  return new FeedFailure(statusCode < 500 ? `${answered}; check spec.url` : answered, wait);
}
