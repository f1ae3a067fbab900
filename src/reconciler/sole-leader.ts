import { same } from '../core/diff.ts';
import { messageOf } from '../core/errors.ts';
import { hasCode } from '../kube/api-error.ts';
import { pause } from '../kube/backoff.ts';
import type { Client } from '../kube/client.ts';
import type { Logger } from '../telemetry/log.ts';
import { readLease, withSettings, writeLease, type Leadership } from './lease.ts';

/** How often to read the Lease, in case someone has edited or deleted it. */
const CHECK_MS = 60_000;

/** Leads without an election. It never holds the Lease, and writes it only if that lacks its settings. */
export class SoleLeader implements Leadership {
  readonly isLeading = (): boolean => true;
  /** RBAC forbids the Lease, or the Namespace is missing. Usher works without it, so it does not keep trying. */
  private isRefused = false;

  constructor(
    private readonly client: Client,
    private readonly namespace: string,
    private readonly log: Logger,
    private readonly settings: string,
  ) {}

  async enter(): Promise<void> {
    try {
      const lease = await readLease(this.client, this.namespace);
      const wanted = withSettings(lease, this.settings);
      if (!same(lease, wanted)) await writeLease(this.client, this.namespace, wanted);
    } catch (error) {
      this.isRefused = hasCode(error, 403, 404);
      this.log.warn({ error: messageOf(error) }, 'could not publish the settings; the commands need them as flags');
    }
  }

  async run(lead: (until: AbortSignal) => Promise<void>, signal: AbortSignal): Promise<void> {
    await Promise.all([lead(signal), this.keepPublished(signal)]);
  }

  private async keepPublished(signal: AbortSignal): Promise<void> {
    while (!this.isRefused) {
      await pause(CHECK_MS, signal);
      if (signal.aborted) return;
      await this.enter();
    }
  }
}
