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
