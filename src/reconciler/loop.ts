import { Clock } from '../core/clock.ts';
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
import { ApiError, hasCode } from '../kube/api-error.ts';
import type { Caches } from '../kube/caches.ts';
import type { Client } from '../kube/client.ts';
import { ClusterView } from '../kube/cluster-view.ts';
import { NestedTooDeeply } from '../kube/nesting.ts';
import type { TimeSlicer } from '../kube/time-slicer.ts';
import { isRefusal, type Writer } from '../kube/writer.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { watchPlan } from '../telemetry/watchdog.ts';
import { Alarms } from './alarms.ts';
import { Dependencies } from './dependencies.ts';
import type { Recorder } from './events.ts';
import type { Overflow } from './fair-scheduler.ts';
import { Queue } from './queue.ts';
import { Stopwatches } from './stopwatches.ts';
import { WritesDisabled } from './write-guard.ts';

const WORKERS = 32;
/** A server error or a time-out is treated as transient until it has lasted this long. */
const TRANSIENT_MS = 5000;

export interface LoopParts extends Telemetry {
  planner: Planner;
  client: Client;
  caches: Caches;
  writer: Writer;
  recorder: Recorder;
  /** All loops share these three. */
  slicer: TimeSlicer;
  overflow: Overflow;
  /** The writes that have been planned, and have not ended. */
  underWay: Set<Change>;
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
  private readonly stopwatches = new Stopwatches();

  constructor(
    readonly controller: Controller,
    private readonly parts: LoopParts,
  ) {
    const onRetry = (): void => parts.metrics.queueRetries.inc({ name: controller.name });
    const { slicer, overflow } = parts;
    this.queue = new Queue({ workers: WORKERS, slicer, overflow, work: this.work.bind(this), onRetry });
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

  /** Queues every subject whose last plan read one of the topics. */
  wake(topics: readonly string[]): void {
    if (this.dependencies.isEmpty) return;
    for (const topic of topics) for (const key of this.dependencies.readersOf(topic)) this.queue.add(key);
  }

  private async work(key: string, firstAttempt: number): Promise<boolean> {
    const { metrics } = this.parts;
    const controller = this.controller.name;
    const started = performance.now();
    const result = await this.reconcile(key, firstAttempt).catch((error: unknown) => this.failed(key, error));
    metrics.reconciles.inc({ controller, result });
    metrics.reconcileTime.observe({ controller }, (performance.now() - started) / 1000);
    return result === 'success';
  }

  private async reconcile(key: string, firstAttempt: number): Promise<Result> {
    const reads = new Set<string>();
    const cached = await this.plan(key, reads);
    const live = cached ? this.kindsToReadLive(key, cached) : [];
    if (live.length === 0) this.edited.delete(key);
    const outcome = live.length > 0 ? await this.plan(key, reads, live) : cached;
    const { changes: planned = [], eventTargets = [], problems = [], retry = false } = outcome ?? {};
    const changes = this.begin(planned);
    const topic = `${this.controller.name} ${key}`;
    const rejections: Problem[] = [];
    // A watch may never report what a live read saw, so the subject is retried until the caches give the same plan.
    let result: Result = retry || live.length > 0 || changes.length < planned.length ? 'requeue' : 'success';
    // A write that fails holds up only those that depend on it.
    const succeeded = new Set<Change>();
    for (const change of changes) {
      if (!isUnblocked(change, succeeded)) continue;
      const started = performance.now();
      try {
        await this.parts.writer.write(change);
        succeeded.add(change);
      } catch (error) {
        if (shouldReport(error, started, firstAttempt)) {
          rejections.push(writeFailed(change, error));
          // The next write may hang as long as this one, so do not wait for it.
          this.parts.recorder.add(topic, eventTargets, rejections.slice(-1));
        }
        const failure = await this.failed(key, error);
        if (result !== 'error') result = failure;
      }
    }
    for (const change of changes) this.parts.underWay.delete(change);
    this.parts.recorder.report(topic, eventTargets, problems.concat(rejections));
    return result;
  }

  /** Returns the writes that need not wait for others, and counts them as under way. */
  private begin(changes: readonly Change[]): Change[] {
    const { planner, caches, client, underWay } = this.parts;
    if (changes.length === 0) return [];
    const context = contextFor(planner, new ClusterView(caches, client), Date.now());
    const free = changes.filter((change) => !planner.features.mustWait(change, underWay, context));
    for (const change of free) underWay.add(change);
    return free;
  }

  /** The kinds to read from the API server before the outcome's changes are made. Usually there are none. */
  private kindsToReadLive(key: string, outcome: Outcome): Kind[] {
    if (outcome.changes.length === 0) return [];
    const { liveReads } = this.parts.planner.features;
    const asked = liveReads.flatMap((each) => each.beforeWriting(outcome, this.edited.has(key)));
    return [...this.parts.caches.kindsBehind(liveReads), ...asked];
  }

  private plan(key: string, reads: Set<string>, live?: readonly Kind[]): Promise<Outcome | undefined> {
    const { caches, client, log, slicer } = this.parts;
    const view = new ClusterView(caches, client, { live, reads });
    const subject = { controller: this.controller.name, subject: key };
    const plan = (): Outcome | undefined => watchPlan(log, subject, () => this.planOnce(key, view, reads));
    // The queue started the first plan in a time slice. Each later one has to wait for a slice of its own.
    let plans = live ? 1 : 0;
    return view.settle(() => (plans++ === 0 ? plan() : slicer.run(plan)));
  }

  private planOnce(key: string, view: View, reads: Set<string>): Outcome | undefined {
    const [namespace = '', name = ''] = key.split('/');
    const clock = new Clock(Date.now(), (wait) => this.stopwatches.elapsed(key, wait));
    const context = { ...contextFor(this.parts.planner, view, clock.now), clock };
    try {
      const outcome = this.controller.plan({ namespace, name }, context);
      this.stopwatches.set(key, clock.waits);
      if (outcome?.changes.length) return { ...outcome, changes: writable(outcome.changes, view) };
      if (!outcome) reads.clear();
      return outcome;
    } finally {
      // This runs in the same turn of the event loop as the reads, so that no change is missed in between.
      this.dependencies.set(key, reads);
      this.alarms.set(key, clock.nextRun);
    }
  }

  private async failed(key: string, error: unknown): Promise<Result> {
    const { log, signal } = this.parts;
    // A cache that is a moment behind, or not filled yet, is routine.
    const isRoutine = error instanceof Unknown || error instanceof WritesDisabled || hasCode(error, 404, 409);
    const fields = { controller: this.controller.name, subject: key, error: messageOf(error) };
    log[isRoutine ? 'debug' : 'warn'](fields, 'will try again');
    await this.queue.honourRetryAfter(key, error, signal);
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
function shouldReport(error: unknown, writeStarted: number, firstAttempt: number): boolean {
  if (isRefusal(error) || error instanceof NestedTooDeeply) return true;
  if (error instanceof ApiError) return error.code >= 500 && performance.now() - firstAttempt >= TRANSIENT_MS;
  // There was no response. A refused connection fails at once, while a webhook that hangs makes the request time out.
  return !(error instanceof WritesDisabled) && performance.now() - writeStarted >= TRANSIENT_MS;
}

function writeFailed(change: Change, error: unknown): Problem {
  const verb = change.action === 'status' ? 'update' : change.action;
  return warning('WriteFailed', `cannot ${verb} ${describe(targetOf(change))}: ${messageOf(error)}`);
}
