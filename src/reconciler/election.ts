// Leader election by a Lease, with client-go's timings. @kubernetes/client-node has none.
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { same } from '../core/diff.ts';
import { messageOf } from '../core/errors.ts';
import { USHER } from '../core/keys.ts';
import { hasCode } from '../kube/api-error.ts';
import { pause } from '../kube/backoff.ts';
import type { Client } from '../kube/client.ts';
import type { Logger } from '../telemetry/log.ts';
import { readLease, withSettings, writeLease, type Leadership, type Lease } from './lease.ts';

const LEASE_SECONDS = 15;
/** A leader that has not renewed for this long stops writing, well before another replica may take the Lease. */
const RENEW_DEADLINE_MS = 10_000;
const RENEW_MS = 2000;
const STANDBY_MS = 1000;

export class Election implements Leadership {
  private readonly identity = `${hostname()}_${randomUUID()}`;
  /** Clocks differ between nodes, so a Lease's age is the time since this process saw it change. */
  private seen?: { lease?: Lease; at: number };
  private leadsUntil = 0;

  constructor(
    private readonly client: Client,
    private readonly namespace: string,
    private readonly log: Logger,
    /** Every write to the Lease carries them, so publishing takes no request of its own. */
    private readonly settings: string,
  ) {}

  /** Checks the clock on each call, so that a process that was paused notices the loss of the Lease before it writes. */
  readonly isLeading = (): boolean => performance.now() < this.leadsUntil;

  /** Makes the first attempt to take the Lease. Throws if retrying cannot help: RBAC forbids it, or the Namespace is missing. */
  async enter(): Promise<void> {
    await this.claim().catch((error: unknown) => {
      if (!hasCode(error, 403, 404)) return;
      const remedy = error.code === 403 ? 'apply the Role from webhook-config' : 'create the Namespace';
      throw new Error(`cannot hold the Lease ${this.namespace}/${USHER}; ${remedy}, or correct --namespace`);
    });
  }

  /**
   * Runs `lead` for each term in which this replica holds the Lease, until `signal` is aborted. A replica that loses
   * the Lease stands by again and does not exit: it still has admission to serve.
   */
  async run(lead: (until: AbortSignal) => Promise<void>, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      if (this.isLeading()) await this.serveTerm(lead, signal);
      else await this.claimAfter(STANDBY_MS, signal);
    }
    await this.release().catch((error: unknown) =>
      this.log.warn({ error: messageOf(error) }, 'could not release the Lease'),
    );
  }

  private async serveTerm(lead: (until: AbortSignal) => Promise<void>, signal: AbortSignal): Promise<void> {
    const term = new AbortController();
    const end = (): void => term.abort();
    signal.addEventListener('abort', end);
    this.log.info({ identity: this.identity }, 'leading');
    const leading = lead(term.signal).finally(end);
    leading.catch(() => undefined);
    while (!term.signal.aborted && this.isLeading()) await this.claimAfter(RENEW_MS, term.signal);
    if (!term.signal.aborted) this.log.warn('lost the Lease; standing by');
    end();
    signal.removeEventListener('abort', end);
    await leading;
  }

  private async claimAfter(ms: number, signal: AbortSignal): Promise<void> {
    await pause(ms, signal);
    if (signal.aborted) return;
    await this.claim().catch((error: unknown) => {
      // A conflict means that another replica was quicker.
      if (!hasCode(error, 409)) this.log.warn({ error: messageOf(error) }, 'could not reach the Lease');
    });
  }

  /** Takes or renews the Lease, unless someone else holds it. */
  private async claim(): Promise<void> {
    const started = performance.now();
    const lease = await readLease(this.client, this.namespace);
    // A deleted Lease is honoured until it expires, because its holder may still believe that it leads.
    if (!this.seen || (lease && !same(lease.spec, this.seen.lease?.spec))) this.seen = { lease, at: performance.now() };
    const spec = this.seen.lease?.spec ?? {};
    const { holderIdentity, leaseDurationSeconds = LEASE_SECONDS, acquireTime, leaseTransitions = -1 } = spec;

    const isMine = holderIdentity === this.identity;
    if (holderIdentity && !isMine) {
      this.leadsUntil = 0;
      if (performance.now() < this.seen.at + leaseDurationSeconds * 1000) return;
    }
    const now = new Date().toISOString().replace('Z', '000Z');
    await this.write(lease, {
      holderIdentity: this.identity,
      leaseDurationSeconds: LEASE_SECONDS,
      acquireTime: isMine ? acquireTime : now,
      renewTime: now,
      leaseTransitions: isMine ? Math.max(leaseTransitions, 0) : leaseTransitions + 1,
    });
    this.leadsUntil = started + RENEW_DEADLINE_MS;
  }

  private async release(): Promise<void> {
    if (this.leadsUntil === 0) return;
    this.leadsUntil = 0;
    const lease = await readLease(this.client, this.namespace);
    if (lease?.spec?.holderIdentity === this.identity) await this.write(lease, { ...lease.spec, holderIdentity: '' });
  }

  private async write(lease: Lease | undefined, spec: Lease['spec']): Promise<void> {
    const wanted = { ...withSettings(lease, this.settings, this.identity), spec };
    this.seen = { lease: await writeLease(this.client, this.namespace, wanted), at: performance.now() };
  }
}
