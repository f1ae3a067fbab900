// The only code that writes the cluster's objects. Whose they are, and whether they differ, the plan has settled.
import { mergePatch, satisfies } from '../core/diff.ts';
import type { Kind, Scheme } from '../core/kind.ts';
import { describe, refOf } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import { targetOf, type Change } from '../core/plan.ts';
import type { Condition } from '../kinds/index.ts';
import type { Caches } from '../kube/caches.ts';
import type { Client } from '../kube/client.ts';
import { pathOf } from '../kube/paths.ts';
import type { Logger } from '../telemetry/log.ts';
import type { WriteGuard } from './write-guard.ts';

const AS_USHER = '?fieldManager=kube-usher';

/** The API server took the write, but stored something else: another webhook or a policy is at work. */
export class PatchNotApplied extends Error {}

/**
 * Every write holds only if the object is still as the plan saw it. Children are created and merge-patched, and not
 * applied server-side: an apply can neither insist that the name is free, nor remove a port or a rule that someone added.
 */
export class Writer {
  constructor(
    private readonly client: Client,
    private readonly caches: Caches,
    private readonly scheme: Scheme,
    private readonly writeGuard: WriteGuard,
    private readonly log: Logger,
  ) {}

  async write(change: Change): Promise<void> {
    await this.writeGuard.pass();
    const kind = this.scheme.kindOf(targetOf(change));
    if (!kind) throw new Error(`no feature declares the kind of ${describe(targetOf(change))}`);
    if (change.action === 'create') await this.create(kind, change.after);
    else if (change.action === 'delete') await this.delete(kind, change.before);
    else if (change.action === 'update') await this.patch(kind, change.before, change.after, '');
    else await this.patch(kind, change.before, withConditionTimes(change.after), '/status');
    this.log.debug({ action: change.action, object: describe(targetOf(change)) }, 'wrote');
  }

  private async create(kind: Kind, object: KubeObject): Promise<void> {
    const path = pathOf(kind, { namespace: refOf(object).namespace }) + AS_USHER;
    this.caches.written(kind, await this.client.call({ method: 'POST', path, body: object }));
  }

  private async patch(kind: Kind, before: KubeObject, after: KubeObject, subresource: string): Promise<void> {
    const patch = mergePatch(before, after) ?? {};
    const body = {
      ...patch,
      metadata: { ...(patch.metadata as object), resourceVersion: before.metadata.resourceVersion },
    };
    const path = pathOf(kind, refOf(before)) + subresource + AS_USHER;
    const stored = this.caches.written(kind, await this.client.call({ method: 'PATCH', path, body }));
    // A write that changes nothing brings no watch event, so nothing else would notice.
    if (!satisfies(stored, patch))
      throw new PatchNotApplied('the change was not stored as sent; look for another webhook that edits it');
  }

  private async delete(kind: Kind, object: KubeObject): Promise<void> {
    const { uid, resourceVersion } = object.metadata;
    const body = { preconditions: { uid, resourceVersion }, propagationPolicy: 'Background' };
    await this.client.find({ method: 'DELETE', path: pathOf(kind, refOf(object)), body });
  }
}

/** The time as the API has it, to the second. */
export function timestamp(): string {
  return new Date().toISOString().replace(/\.\d+Z$/, 'Z');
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
