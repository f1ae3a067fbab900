import type { Controller, Outcome } from '../core/controller.ts';
import { messageOf } from '../core/errors.ts';
import type { Kind } from '../core/kind.ts';
import { describe, isDeleting, keyOf, refOf } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import { targetOf, type Change } from '../core/plan.ts';
import { contextFor, type Planner } from '../core/planner.ts';
import { warning, type Problem } from '../core/problem.ts';
import { Unknown, type View } from '../core/view.ts';
import { inWriteOrder, isUnblocked } from '../core/write-order.ts';
import { Namespace } from '../kinds/index.ts';
import { ApiError, hasCode, retryAfterMs } from '../kube/api-error.ts';
import { pause } from '../kube/backoff.ts';
import type { Caches } from '../kube/caches.ts';
import type { Client } from '../kube/client.ts';
import { ClusterView } from '../kube/cluster-view.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { Alarms } from './alarms.ts';
import { Dependencies } from './dependencies.ts';
import type { Recorder } from './events.ts';
import { Queue } from './queue.ts';
import { WritesDisabled } from './write-guard.ts';
import { PatchNotApplied, type Writer } from './writer.ts';

const WORKERS = 32;
/** After this many failures in a row, which take five seconds, a server error is no longer treated as transient. */
const TRANSIENT_FAILURES = 10;

export interface LoopParts extends Telemetry {
  planner: Planner;
  client: Client;
  caches: Caches;
  writer: Writer;
  recorder: Recorder;
  /** Aborted when the reconciler stops. */
  signal: AbortSignal;
}

type Result = 'success' | 'requeue' | 'error';

/** Drives one controller. Each has a queue of its own, so that a fan-out in one holds up no other. */
export class Loop {
  readonly queue: Queue;
  readonly dependencies = new Dependencies();
  /** The subjects that someone else has written. Each stays here until a plan for it needs no live read. */
  private readonly edited = new Set<string>();
  private readonly alarms: Alarms;

  constructor(
    readonly controller: Controller,
    private readonly parts: LoopParts,
  ) {
    const onRetry = (): void => parts.metrics.queueRetries.inc({ name: controller.name });
    this.queue = new Queue({ workers: WORKERS, work: (key, failures) => this.work(key, failures), onRetry });
    this.alarms = new Alarms((key) => this.queue.add(key), parts.signal);
  }

  /** Queues the object's subject: the object itself, or the one that it was generated for. */
  notice(object: KubeObject, urgent: boolean): void {
    const subject = this.controller.subjectOf(object);
    if (!subject) return;
    const key = keyOf(subject);
    // What changes while its subject runs is nearly always this loop's own write.
    if (urgent && !this.queue.isRunning(key)) this.edited.add(key);
    this.queue.add(key, urgent);
  }

  /** Queues every subject whose last plan read the topic. */
  wake(topic: string): void {
    for (const key of this.dependencies.readersOf(topic)) this.queue.add(key);
  }

  private async work(key: string, failures: number): Promise<boolean> {
    const { metrics } = this.parts;
    const controller = this.controller.name;
    const started = performance.now();
    const result = await this.reconcile(key, failures).catch((error: unknown) => this.failed(key, error));
    metrics.reconciles.inc({ controller, result });
    metrics.reconcileTime.observe({ controller }, (performance.now() - started) / 1000);
    return result === 'success';
  }

  private async reconcile(key: string, failures: number): Promise<Result> {
    const reads = new Set<string>();
    const cached = await this.plan(key, reads);
    const live = cached ? this.kindsToReadLive(key, cached) : [];
    if (live.length === 0) this.edited.delete(key);
    const outcome = live.length > 0 ? await this.plan(key, reads, live) : cached;
    const { changes = [], eventTargets = [], problems = [], retry = false } = outcome ?? {};
    const rejections: Problem[] = [];
    // A watch may never report what a live read saw, so the subject is retried until the caches give the same plan.
    let result: Result = retry || live.length > 0 ? 'requeue' : 'success';
    // A write that fails holds up only those that depend on it.
    const succeeded = new Set<Change>();
    for (const change of changes) {
      if (!isUnblocked(change, succeeded)) continue;
      try {
        await this.parts.writer.write(change);
        succeeded.add(change);
      } catch (error) {
        if (shouldReport(error, failures)) rejections.push(writeFailed(change, error));
        const failure = await this.failed(key, error);
        if (result !== 'error') result = failure;
      }
    }
    this.parts.recorder.report(`${this.controller.name} ${key}`, eventTargets, problems.concat(rejections));
    return result;
  }

  /** The kinds to read from the API server before the outcome's changes are made. Usually there are none. */
  private kindsToReadLive(key: string, outcome: Outcome): Kind[] {
    if (outcome.changes.length === 0) return [];
    const { liveReads } = this.parts.planner.features;
    const asked = liveReads.flatMap((each) => each.beforeWriting(outcome, this.edited.has(key)));
    return [...this.parts.caches.kindsBehind(liveReads), ...asked];
  }

  private plan(key: string, reads: Set<string>, live?: readonly Kind[]): Promise<Outcome | undefined> {
    const { caches, client, planner } = this.parts;
    const [namespace = '', name = ''] = key.split('/');
    const view = new ClusterView(caches, client, { live, onRead: (topic) => reads.add(topic) });
    return view.settle(() => {
      const context = contextFor(planner, view, Date.now());
      try {
        const outcome = this.controller.plan({ namespace, name }, context);
        if (outcome?.changes.length) return { ...outcome, changes: writable(outcome.changes, view) };
        if (!outcome) reads.clear();
        return outcome;
      } finally {
        // This runs in the same turn of the event loop as the reads, so that no change is missed in between.
        this.dependencies.set(key, reads);
        this.alarms.set(key, context.clock.nextRun);
      }
    });
  }

  private async failed(key: string, error: unknown): Promise<Result> {
    const { log, signal } = this.parts;
    // A cache that is a moment behind, or not filled yet, is routine.
    const isRoutine = error instanceof Unknown || error instanceof WritesDisabled || hasCode(error, 404, 409);
    log[isRoutine ? 'debug' : 'warn'](
      { controller: this.controller.name, subject: key, error: messageOf(error) },
      'will try again',
    );
    // The worker itself waits, because the API server would throttle its next key too.
    if (retryAfterMs(error) > 0) await pause(retryAfterMs(error), signal);
    return isRoutine ? 'requeue' : 'error';
  }
}

/** Orders the changes, and drops the creates in a terminating Namespace, which the API server would refuse. */
function writable(changes: readonly Change[], view: View): Change[] {
  return inWriteOrder(changes).filter(
    (change) => change.action !== 'create' || !isDeleting(view.get(Namespace, '', refOf(change.after).namespace)),
  );
}

/** Whether a failed write gets an Event. Transient errors do not, since the object's owners cannot fix them. */
function shouldReport(error: unknown, failures: number): boolean {
  if (error instanceof PatchNotApplied || hasCode(error, 400, 403, 413, 422)) return true;
  return failures >= TRANSIENT_FAILURES && error instanceof ApiError && error.code >= 500;
}

function writeFailed(change: Change, error: unknown): Problem {
  const verb = change.action === 'status' ? 'update' : change.action;
  return warning('WriteFailed', `cannot ${verb} ${describe(targetOf(change))}: ${messageOf(error)}`);
}
