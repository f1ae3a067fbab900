// Makes the writes of a plan. The plan has already checked who owns each object, and that it has to change.
import { mergePatch, satisfies } from '../core/diff.ts';
import { USHER } from '../core/keys.ts';
import type { Kind, Scheme } from '../core/kind.ts';
import { describe, refOf } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import { targetOf, type Change } from '../core/plan.ts';
import { timestampOf } from '../core/time.ts';
import type { Condition } from '../kinds/index.ts';
import type { Logger } from '../telemetry/log.ts';
import { hasCode } from './api-error.ts';
import type { Caches } from './caches.ts';
import type { Client } from './client.ts';
import { lostFields } from './managed-fields.ts';
import { pathOf } from './paths.ts';

/** The API server accepted the write, but stored something else: another webhook or a policy is at work. */
export class PatchNotApplied extends Error {}

/** Whether the cluster does not accept a write as it is, so that sending it again would not help. */
export function isRefusal(error: unknown): boolean {
  return error instanceof PatchNotApplied || hasCode(error, 400, 403, 413, 422);
}

export interface WriterOptions {
  /** Asked before each write. It throws if none may start now. */
  guard?: { pass(): Promise<void> };
  /** The API server checks each write, and stores nothing. */
  dryRun?: boolean;
  /** For each create or patch. Default: the client's. */
  timeoutMs?: number;
}

/**
 * Every write holds only if the object is still as the plan saw it. Children are created and merge-patched, and not
 * applied server-side: an apply can neither insist that the name is free, nor remove a port or a rule that someone added.
 */
export class Writer {
  constructor(
    private readonly client: Client,
    private readonly caches: Caches,
    private readonly scheme: Scheme,
    private readonly log: Logger,
    private readonly options: WriterOptions = {},
  ) {}

  async write(change: Change): Promise<void> {
    await this.options.guard?.pass();
    const kind = this.scheme.kindOf(targetOf(change));
    if (!kind) throw new Error(`no feature declares the kind of ${describe(targetOf(change))}`);
    if (change.action === 'create') await this.create(kind, change.after);
    else if (change.action === 'delete') await this.delete(kind, change.before);
    else if (change.action === 'update') await this.patch(kind, change.before, change.after, '');
    else await this.patch(kind, change.before, withConditionTimes(change.after), '/status');
    this.log.debug({ action: change.action, object: describe(targetOf(change)) }, 'wrote');
  }

  private async create(kind: Kind, object: KubeObject): Promise<void> {
    const served = this.caches.served(kind);
    const path = pathOf(served, { namespace: refOf(object).namespace });
    this.remember(kind, await this.send('POST', path, { ...object, ...served.type }));
  }

  private async patch(kind: Kind, before: KubeObject, after: KubeObject, subresource: string): Promise<void> {
    const patch = mergePatch(before, after) ?? {};
    const path = pathOf(this.caches.served(kind), refOf(before));
    const { resourceVersion, managedFields } = before.metadata;
    let answer = await this.send('PATCH', path + subresource, {
      ...patch,
      metadata: { ...(patch.metadata as object), resourceVersion },
    });
    if (!this.options.dryRun && lostFields(managedFields, answer.metadata.managedFields))
      answer = await this.send('PATCH', path, {
        metadata: { managedFields, resourceVersion: answer.metadata.resourceVersion },
      });
    // A write that changes nothing brings no watch event, so nothing else would notice.
    if (!satisfies(this.remember(kind, answer), patch))
      throw new PatchNotApplied('the change was not stored as sent; look for another webhook that edits it');
  }

  private async delete(kind: Kind, object: KubeObject): Promise<void> {
    const { uid, resourceVersion } = object.metadata;
    const dryRun = this.options.dryRun ? ['All'] : undefined;
    const body = { preconditions: { uid, resourceVersion }, propagationPolicy: 'Background', dryRun };
    await this.client.find({ method: 'DELETE', path: pathOf(this.caches.served(kind), refOf(object)), body });
  }

  private send(method: 'POST' | 'PATCH', path: string, body: object): Promise<KubeObject> {
    const query = `?fieldManager=${USHER}${this.options.dryRun ? '&dryRun=All' : ''}`;
    return this.client.call({ method, path: path + query, body, timeoutMs: this.options.timeoutMs });
  }

  /** Puts what was stored into the caches, so that the next plan sees it. */
  private remember(kind: Kind, answer: KubeObject): KubeObject {
    return this.options.dryRun ? answer : this.caches.written(kind, answer);
  }
}

/** The time as the API has it, to the second. */
export function timestamp(): string {
  return timestampOf(Date.now());
}

type WithConditions = KubeObject & { status?: { conditions?: Condition[] } };

/** A plan leaves out the time of a condition that has just changed, so that `usher render` prints the same every time. */
function withConditionTimes(object: WithConditions): WithConditions {
  const conditions = object.status?.conditions?.map((each) => ({
    ...each,
    lastTransitionTime: each.lastTransitionTime ?? timestamp(),
  }));
  return { ...object, status: { ...object.status, conditions } };
}
