// Gets a feed's list from its server. This and all that it imports are loaded only once a feed exists.
import { Semaphore } from '../kube/semaphore.ts';
import { download, type DownloadOptions } from './download.ts';
import { BodyReader } from './reader.ts';
import type { FeedSettings } from './settings.ts';

/** A good list, with what tells whether the server still has the same. */
export interface Fetched {
  addresses: readonly string[];
  etag?: string;
  digest: string;
}

/** A body up to this size waits for no other. */
const SMALL_BODY_BYTES = 512 * 1024;
const LARGE_BODIES_AT_ONCE = 3;

export class FeedSource {
  private readonly largeBodies = new Semaphore(LARGE_BODIES_AT_ONCE);

  constructor(private readonly reader = new BodyReader()) {}

  /** `last` must have been fetched with the same settings. */
  async fetch(settings: FeedSettings, last: Fetched | undefined, signal: AbortSignal): Promise<Fetched> {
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
