import { messageOf } from '../core/errors.ts';
import { pause } from '../kube/backoff.ts';
import { FeedFailure } from './failure.ts';
import { nextFetchMs, type FeedSettings } from './settings.ts';
import type { FeedSource, Fetched } from './source.ts';
import type { FetchResult } from './status.ts';

export interface PollerOptions {
  settings: FeedSettings;
  fetch: FeedSource['fetch'];
  /** Called after each fetch, whatever came of it. */
  onResult(result: FetchResult): void;
  /** The time before which the server asked not to be called. */
  notBefore?: number;
}

/** Fetches one version of one feed, at once and then at its interval, until it is stopped. */
export class Poller {
  /** Undefined until the first fetch has ended. */
  result?: FetchResult;
  /** When a fetch last succeeded. Times are in milliseconds since 1970. */
  succeededAt = 0;
  notBefore: number;
  readonly settings: FeedSettings;
  private readonly abort = new AbortController();
  private readonly running: Promise<void>;

  constructor(private readonly options: PollerOptions) {
    this.settings = options.settings;
    this.notBefore = options.notBefore ?? 0;
    this.running = this.run(this.abort.signal);
  }

  /** No result is reported after the call. Resolves once the fetch that was under way has ended. */
  stop(): Promise<void> {
    this.abort.abort();
    return this.running;
  }

  private async run(signal: AbortSignal): Promise<void> {
    const isStopped = (): boolean => signal.aborted;
    let last: Fetched | undefined;
    for (let failures = 0, wait = 0; ; wait = nextFetchMs(this.settings, failures)) {
      await pause(Math.max(wait, this.notBefore - Date.now()), signal);
      if (isStopped()) return;
      let failure: string | undefined;
      try {
        last = await this.options.fetch(this.settings, last, signal);
        failure = last.failure;
      } catch (error) {
        failure = messageOf(error);
        if (error instanceof FeedFailure) this.notBefore = Date.now() + error.retryAfterMs;
      }
      failures = failure === undefined ? 0 : failures + 1;
      if (failures === 0) this.succeededAt = Date.now();
      if (isStopped()) return;
      this.result = { ...last, failure };
      this.options.onResult(this.result);
    }
  }
}
