import type { Context } from '../core/context.ts';
import type { FeatureSet } from '../core/feature-set.ts';
import { kindIdOf } from '../core/kind.ts';
import { describe, keyOf, refOf } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import type { Announcement } from '../kube/caches.ts';
import type { Logger } from '../telemetry/log.ts';
import { Alarms } from './alarms.ts';

/** Asks a question about an object, outside any controller's plan. Returns undefined if it cannot be answered. */
type Examine = <T>(object: KubeObject, question: (context: Context) => T) => Promise<T | undefined>;

/** The leader's record of changes: a log line for each stored write that is worth one, and for each expiry. */
export class ChangeLog {
  /** The objects that have an entry which may expire, and the time up to which that has been recorded. */
  private readonly expiring = new Map<string, { object: KubeObject; since: number }>();
  private readonly alarms: Alarms;

  constructor(
    private readonly features: FeatureSet,
    private readonly examine: Examine,
    private readonly log: Logger,
    signal: AbortSignal,
  ) {
    this.alarms = new Alarms((key) => void this.recordExpiry(key), signal);
  }

  observe(write: Announcement): void {
    const { before, after } = write;
    if (before && this.expiring.size > 0) this.forget(keyFor(before));
    if (after) this.awaitExpiry(after);
    const object = after ?? before;
    if (object && this.features.records(write)) void this.recordWrite(object, write);
  }

  awaitExpiry(object: KubeObject): void {
    if (!this.features.mayExpire(object)) return;
    this.expiring.set(keyFor(object), { object, since: Date.now() });
    void this.recordExpiry(keyFor(object));
  }

  private async recordWrite(object: KubeObject, write: Announcement): Promise<void> {
    this.record(object, await this.examine(object, (context) => this.features.describeChange(write, context)));
  }

  private async recordExpiry(key: string): Promise<void> {
    const entry = this.expiring.get(key);
    if (!entry) return;
    const { object } = entry;
    const change = await this.examine(object, (context) => {
      // A later version has taken this one's place.
      if (this.expiring.get(key) !== entry) return undefined;
      const expired = this.features.describeExpiry(object, entry.since, context);
      entry.since = context.clock.now;
      if (context.clock.nextRun === undefined) this.forget(key);
      else this.alarms.set(key, context.clock.nextRun);
      return expired && `on expiry, ${expired}`;
    });
    this.record(object, change);
  }

  private forget(key: string): void {
    this.expiring.delete(key);
    this.alarms.set(key, undefined);
  }

  private record(object: KubeObject, change: string | undefined): void {
    if (change === undefined) return;
    this.log.info({ object: describe(object), resourceVersion: object.metadata.resourceVersion, change }, 'changed');
  }
}

function keyFor(object: KubeObject): string {
  return `${kindIdOf(object)} ${keyOf(refOf(object))}`;
}
