import { once, setMaxListeners } from 'node:events';
import type { Context } from '../core/context.ts';
import { messageOf } from '../core/errors.ts';
import type { Observer } from '../core/feature.ts';
import { describe } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import type { Change } from '../core/plan.ts';
import { contextFor, type Planner } from '../core/planner.ts';
import type { Announcement, Caches } from '../kube/caches.ts';
import type { Client } from '../kube/client.ts';
import { ClusterView } from '../kube/cluster-view.ts';
import { TimeSlicer } from '../kube/time-slicer.ts';
import { Writer } from '../kube/writer.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { keepCounting, type Census } from './census.ts';
import { ChangeLog } from './change-log.ts';
import { Recorder } from './events.ts';
import { Overflow } from './fair-scheduler.ts';
import { Loop } from './loop.ts';
import { WriteGuard } from './write-guard.ts';

/** How long an on-demand watch may keep running after the last plan has stopped reading it. */
const RELEASE_MS = 30_000;
/** About half of the seats that the API server's flow control gives to service accounts by default. */
const MAX_SLOW_KEYS = 128;

export interface ReconcilerOptions extends Telemetry {
  planner: Planner;
  client: Client;
  /** They must be synced already. */
  caches: Caches;
  /** Called before every write. */
  isLeading: () => boolean;
  census?: Census;
  /** Other work that only the leader does. It must end once the signal is aborted. */
  alongside?: (writer: Writer, until: AbortSignal) => Promise<void>;
}

/** One term of reconciling: from the moment a replica leads until it stops. */
export class Reconciler {
  private readonly abort = new AbortController();
  private readonly writeGuard: WriteGuard;
  private readonly recorder: Recorder;
  private readonly writer: Writer;
  private readonly slicer = new TimeSlicer();
  private readonly changeLog: ChangeLog;
  private readonly loops: Loop[];

  constructor(private readonly options: ReconcilerOptions) {
    const { planner, client, caches, isLeading, log } = options;
    const { config, features } = planner;
    const { signal } = this.abort;
    setMaxListeners(0, signal);
    this.writeGuard = new WriteGuard(config.namespace, () => !signal.aborted && isLeading(), caches, client);
    this.recorder = new Recorder(client, this.writeGuard, options);
    this.writer = new Writer(client, caches, features.scheme, log, { guard: this.writeGuard });
    this.changeLog = new ChangeLog(features, this.examine.bind(this), log, signal);
    const { writer, recorder, slicer } = this;
    const shared = { slicer, overflow: new Overflow(MAX_SLOW_KEYS), underWay: new Set<Change>() };
    const parts = { ...options, ...shared, writer, recorder, signal };
    this.loops = features.controllers.map((controller) => new Loop(controller, parts));
  }

  /** Plans everything once, then whatever changes. Resolves after `until` is aborted and the last write has ended. */
  async run(until: AbortSignal): Promise<void> {
    const { caches, metrics, census } = this.options;
    const unsubscribe = caches.subscribe((announcement) => this.dispatch(announcement));
    const stopSampling = metrics.onScrape(() => this.sample());
    const isRead = (topic: string): boolean => this.loops.some((loop) => loop.dependencies.isRead(topic));
    const releasing = setInterval(() => caches.releaseUnless(isRead), RELEASE_MS);
    for (const object of caches.objects()) {
      for (const loop of this.loops) loop.notice(object, false);
      this.changeLog.awaitExpiry(object);
    }
    const isBusy = (): boolean => this.loops.some(({ queue }) => queue.depth > 0);
    const counting =
      census && keepCounting(census, { ...this.options, slicer: this.slicer, isBusy }, this.abort.signal);
    const alongside = this.options.alongside?.(this.writer, this.abort.signal);

    if (!until.aborted) await once(until, 'abort');
    this.abort.abort();
    unsubscribe();
    stopSampling();
    clearInterval(releasing);
    await Promise.all([alongside, counting, this.recorder.stop(), ...this.loops.map((loop) => loop.queue.stop())]);
    caches.releaseUnless(() => false);
    metrics.queueDepth.reset();
    metrics.activeWorkers.reset();
  }

  private dispatch(announcement: Announcement): void {
    const { topics, before, after } = announcement;
    this.writeGuard.observe(announcement);
    for (const loop of this.loops) {
      if (before) loop.notice(before, true);
      if (after) loop.notice(after, true);
      loop.wake(topics);
    }
    this.changeLog.observe(announcement);
    if (!before || !after) return;
    for (const observer of this.options.planner.features.observers)
      if (observer.appliesTo(before, after)) void this.observe(observer, before, after);
  }

  private async observe(observer: Observer, before: KubeObject, after: KubeObject): Promise<void> {
    const problems = await this.examine(after, (context) => observer.problemsOf(before, after, context));
    for (const problem of problems ?? []) this.recorder.notice(after, problem);
  }

  /** Asks a question about a change, outside any controller's plan. Returns undefined if it cannot be answered. */
  private async examine<T>(object: KubeObject, question: (context: Context) => T): Promise<T | undefined> {
    const { planner, caches, client, log } = this.options;
    const view = new ClusterView(caches, client);
    const ask = (): T => question(contextFor(planner, view, Date.now()));
    try {
      return await view.settle(() => this.slicer.run(ask, object.metadata.namespace));
    } catch (error) {
      log.warn({ object: describe(object), error: messageOf(error) }, 'could not check a change');
      return undefined;
    }
  }

  private sample(): void {
    const { queueDepth, activeWorkers } = this.options.metrics;
    for (const { controller, queue } of this.loops) {
      queueDepth.set({ name: controller.name }, queue.depth);
      activeWorkers.set({ controller: controller.name }, queue.active);
    }
  }
}
