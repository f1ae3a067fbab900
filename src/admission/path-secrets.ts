// Tells the API server from other clients of the webhook's port. It sends no credentials by default, but it knows the
// secret that ends each path in Usher's webhook configuration.
import { timingSafeEqual } from 'node:crypto';
import { messageOf } from '../core/errors.ts';
import type { Watch } from '../core/feature-set.ts';
import { WebhookConfiguration } from '../core/install.ts';
import { USHER } from '../core/keys.ts';
import type { Caches } from '../kube/caches.ts';
import type { Client } from '../kube/client.ts';
import { pathOf } from '../kube/paths.ts';
import type { Logger } from '../telemetry/log.ts';
import { isSecret, missingSecret, secretsIn } from './webhook-configuration.ts';

/** How long a secret counts after it was last seen, since an API server's copy of the configuration may be behind. */
const GRACE_MS = 60_000;
/** The pause after each direct read. It is well below the shortest time-out of a webhook entry. */
const READ_PAUSE_MS = 250;
const READ_TIMEOUT_MS = 5000;

export class PathSecrets {
  /** The caches must be started with this watch. */
  readonly watch: Watch = { kind: WebhookConfiguration, selector: { name: USHER } };
  /** Undefined while there is none, as early in an install. Nobody is answered then. */
  private configuration?: WebhookConfiguration;
  private current: Buffer[] = [];
  /** The secrets that have been replaced, or that only a direct read has shown, each with the timer that ends it. */
  private readonly recent = new Map<string, { bytes: Buffer; timer: NodeJS.Timeout }>();
  private nextRead?: Promise<void>;
  private readPause: Promise<void> = Promise.resolve();
  private started = false;

  constructor(
    caches: Pick<Caches, 'subscribe'>,
    private readonly client: Pick<Client, 'find'>,
    private readonly log: Logger,
  ) {
    caches.subscribe(({ before, after }) => {
      if (WebhookConfiguration.is(after)) this.follow(after);
      else if (WebhookConfiguration.is(before)) this.follow(undefined);
    });
  }

  /** Call this once the caches are filled. It throws if a path has no secret; from then on, that is only logged. */
  start(): void {
    const mistake = missingSecret(this.configuration);
    if (mistake !== undefined) throw new Error(mistake);
    this.started = true;
  }

  /** The API server may have a new secret before the watch does, so an unknown one is refused only after a direct read. */
  async accepts(secret: string): Promise<boolean> {
    if (!isSecret(secret)) return false;
    const bytes = Buffer.from(secret);
    if (this.knows(bytes)) return true;
    await this.sharedRead();
    return this.knows(bytes);
  }

  /** The time that this takes can tell a secret's length, but nothing of its 32 or more characters. */
  private knows(given: Buffer): boolean {
    const matches = (known: Buffer): boolean => known.length === given.length && timingSafeEqual(known, given);
    return this.current.some(matches) || [...this.recent.values()].some((each) => matches(each.bytes));
  }

  private follow(configuration: WebhookConfiguration | undefined): void {
    this.keepForGrace(this.configuration);
    this.configuration = configuration;
    this.current = secretsIn(configuration).map((secret) => Buffer.from(secret));
    const error = missingSecret(configuration);
    if (this.started && error !== undefined) this.log.error({ error }, 'refusing the reviews that have no secret');
  }

  private keepForGrace(configuration: WebhookConfiguration | undefined): void {
    for (const secret of secretsIn(configuration)) {
      clearTimeout(this.recent.get(secret)?.timer);
      const timer = setTimeout(() => this.recent.delete(secret), GRACE_MS).unref();
      this.recent.set(secret, { bytes: Buffer.from(secret), timer });
    }
  }

  /**
   * Resolves after a read that began later than this call. All who wait share that read, so any number of wrong secrets
   * costs a few reads a second, and cannot use up the read that a new secret needs.
   */
  private sharedRead(): Promise<void> {
    return (this.nextRead ??= this.readPause.then(() => {
      this.nextRead = undefined;
      const read = this.read();
      this.readPause = read.then(() => new Promise((resolve) => setTimeout(resolve, READ_PAUSE_MS)));
      return read;
    }));
  }

  private async read(): Promise<void> {
    const path = pathOf(WebhookConfiguration, { name: USHER });
    try {
      this.keepForGrace(await this.client.find<WebhookConfiguration>({ path, timeoutMs: READ_TIMEOUT_MS }));
    } catch (error) {
      // Anyone can cause this read, and the watch warns of the same fault.
      this.log.debug({ error: messageOf(error) }, 'could not read the webhook configuration');
    }
  }
}
