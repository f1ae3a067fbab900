import type { IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { retryAfterMs } from './api-error.ts';
import { Client, type Call } from './client.ts';

/** client-go retries as often. */
const MAX_RETRIES = 10;

/**
 * A client for commands that run once. Like kubectl, it waits and tries again when a response has a Retry-After header.
 * The webhook and the reconciler use `Client`, because they have deadlines and queues of their own.
 */
export class RetryingClient extends Client {
  override async open(call: Call): Promise<IncomingMessage> {
    for (let retries = 0; ; retries++) {
      try {
        return await super.open(call);
      } catch (error) {
        if (retryAfterMs(error) === 0 || retries === MAX_RETRIES) throw error;
        await sleep(retryAfterMs(error), undefined, { signal: call.signal });
      }
    }
  }
}
