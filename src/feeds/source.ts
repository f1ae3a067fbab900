// Gets a feed's list from its server, or from DNS. This and all that it imports are loaded only once a feed exists.
import { Semaphore } from '../kube/semaphore.ts';
import { download, type DownloadOptions } from './download.ts';
import { failureOf, lookUp } from './hosts.ts';
import { BodyReader } from './reader.ts';
import type { FeedSettings } from './settings.ts';
import type { FetchResult } from './status.ts';

/** A result, with what tells whether the server still has the same body. */
export interface Fetched extends FetchResult {
  etag?: string;
  digest?: string;
}

/** A body up to this size waits for no other. */
const SMALL_BODY_BYTES = 512 * 1024;
const LARGE_BODIES_AT_ONCE = 3;

export class FeedSource {
  private readonly largeBodies = new Semaphore(LARGE_BODIES_AT_ONCE);

  constructor(private readonly reader = new BodyReader()) {}

  /** `last` must have been fetched with the same settings. */
  async fetch(settings: FeedSettings, last: Fetched | undefined, signal: AbortSignal): Promise<Fetched> {
    if (settings.hosts.length > 0) {
      const lookups = await lookUp(settings.hosts, signal);
      return { lookups, failure: failureOf(lookups, settings) };
    }
    let place: Promise<() => void> | undefined;
    const reserve: DownloadOptions['reserve'] = async (bytes, inTime) => {
      if (bytes > SMALL_BODY_BYTES) await (place ??= this.largeBodies.take(1, inTime));
    };
    try {
      const body = await download(settings.url, {
        etag: last?.etag,
        isJson: settings.select.length > 0,
        reserve,
        signal,
      });
      // Only a request with the last ETag is answered without a body.
      if (!body) return last as Fetched;
      const addresses = body.digest === last?.digest ? last.addresses : await this.reader.read(body, settings, signal);
      return { addresses, etag: body.etag, digest: body.digest };
    } finally {
      await place?.then(
        (release) => release(),
        () => undefined,
      );
    }
  }
}
