// Records Warning Events, and refreshes each for as long as its problem lasts.
import { messageOf } from '../core/errors.ts';
import { refOf } from '../core/metadata.ts';
import { hash, suffixed } from '../core/names.ts';
import type { KubeObject } from '../core/objects.ts';
import { format, REASONS, warning, type Problem } from '../core/problem.ts';
import { hasCode } from '../kube/api-error.ts';
import type { Client } from '../kube/client.ts';
import { timestamp } from '../kube/writer.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { Queue } from './queue.ts';
import type { WriteGuard } from './write-guard.ts';

/** The API server drops an Event after an hour. */
const REFRESH_MS = 20 * 60_000;
// These are client-go's rate limits for the new Events of one object: a burst, then one in each period.
const BURST = 25;
const PERIOD_MS = 5 * 60_000;
const MAX_MESSAGE_LENGTH = 1000;
/** Beyond this many undelivered Events, a problem waits for a later tick, and a one-off Event is dropped. */
const MAX_UNSENT = 10_000;

interface Report {
  /** The Event's `namespace/name`. It identifies one problem on one object, and is stable across restarts. */
  id: string;
  involvedObject: { apiVersion: string; kind: string; namespace?: string; name?: string; uid?: string };
  problem: Problem;
  count: number;
  /** When to send it again, by `performance.now()`. */
  due: number;
}

export class Recorder {
  private readonly open = new Map<string, Report[]>();
  private readonly unsent = new Map<string, Report>();
  /** How much of its burst each object has used, by UID. */
  private readonly spent = new Map<string, number>();
  private readonly queue = new Queue({ workers: 2, work: (id) => this.deliver(id) });
  private readonly timer = setInterval(() => this.tick(), PERIOD_MS);
  private readonly stopping = new AbortController();
  private readonly stopSampling: () => void;

  constructor(
    private readonly client: Client,
    private readonly writeGuard: Pick<WriteGuard, 'pass'>,
    private readonly telemetry: Telemetry,
  ) {
    this.stopSampling = telemetry.metrics.onScrape(() => this.sample());
  }

  /** Replaces the problems that are open under `topic`. Those that are new get an Event on each target. */
  report(topic: string, eventTargets: readonly KubeObject[], problems: readonly Problem[]): void {
    if (problems.length === 0) {
      this.open.delete(topic);
      return;
    }
    const known = new Map(this.open.get(topic)?.map((report) => [report.id, report]));
    const reports = reportsOf(eventTargets, problems).map((report) => known.get(report.id) ?? report);
    this.open.set(topic, reports);
    for (const report of reports) if (!known.has(report.id)) this.sendNew(report);
  }

  /** Like `report`, but the problems that are open under `topic` stay open. */
  add(topic: string, eventTargets: readonly KubeObject[], problems: readonly Problem[]): void {
    const open = this.open.get(topic) ?? [];
    const added = reportsOf(eventTargets, problems).filter(({ id }) => !open.some((report) => report.id === id));
    this.open.set(topic, [...open, ...added]);
    for (const report of added) this.sendNew(report);
  }

  /** Records a one-off Event, which is not refreshed. */
  notice(object: KubeObject, problem: Problem): void {
    this.sendNew(reportOf(object, problem));
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    this.stopping.abort();
    this.stopSampling();
    this.telemetry.metrics.problems.reset();
    this.telemetry.metrics.queueDepth.set({ name: 'events' }, 0);
    await this.queue.stop();
  }

  /** A problem that is over the rate limit is sent at the next tick, if it is still open then. */
  private sendNew(report: Report): void {
    const { uid = '' } = report.involvedObject;
    const spent = this.spent.get(uid) ?? 0;
    if (spent >= BURST) return;
    this.spent.set(uid, spent + 1);
    this.send(report);
  }

  private send(report: Report): void {
    if (this.unsent.size >= MAX_UNSENT) return;
    report.due = performance.now() + REFRESH_MS;
    this.unsent.set(report.id, report);
    this.queue.add(report.id);
  }

  private tick(): void {
    for (const [uid, spent] of this.spent) {
      if (spent > 1) this.spent.set(uid, spent - 1);
      else this.spent.delete(uid);
    }
    for (const report of [...this.open.values()].flat()) if (report.due <= performance.now()) this.send(report);
  }

  private async deliver(id: string): Promise<boolean> {
    const report = this.unsent.get(id);
    try {
      await this.writeGuard.pass();
      if (report) await this.store(report);
    } catch (error) {
      const isForbidden = hasCode(error, 403) && !error.message.includes('being terminated');
      this.telemetry.log[isForbidden ? 'warn' : 'debug']({ error: messageOf(error) }, 'could not store an Event');
      // An API server that has just started forbids everything for a moment, so the next tick tries again.
      if (isForbidden && report) report.due = 0;
      await this.queue.honourRetryAfter(id, error, this.stopping.signal);
      // These errors are permanent, as when the Namespace is terminating or gone. All others are retried.
      if (!hasCode(error, 400, 403, 404, 422)) return false;
    }
    this.unsent.delete(id);
    return true;
  }

  private async store(report: Report): Promise<void> {
    const { id, involvedObject, problem } = report;
    const [namespace = '', name = ''] = id.split('/');
    const path = `/api/v1/namespaces/${namespace}/events`;
    const now = timestamp();
    const event = {
      metadata: { name },
      involvedObject,
      type: 'Warning',
      reason: problem.reason,
      message: problem.message,
      source: { component: 'kube-usher' },
      reportingComponent: 'kube-usher',
      firstTimestamp: now,
      lastTimestamp: now,
      count: 1,
    };
    try {
      await this.client.call({ method: 'POST', path, body: event });
      report.count = 1;
    } catch (error) {
      if (!hasCode(error, 409)) throw error;
      // An empty patch reads the Event, with no right to `get` every Event in the cluster.
      const patch = (body: object): Promise<{ count?: number }> =>
        this.client.call({ method: 'PATCH', path: `${path}/${name}`, body });
      report.count = (report.count || ((await patch({})).count ?? 1)) + 1;
      await patch({ count: report.count, lastTimestamp: now });
    }
  }

  private sample(): void {
    const { problems, queueDepth } = this.telemetry.metrics;
    for (const reason of REASONS) problems.set({ reason }, 0);
    for (const reports of this.open.values())
      for (const { problem } of reports) problems.inc({ reason: problem.reason });
    queueDepth.set({ name: 'events' }, this.queue.depth + this.queue.active);
  }
}

function reportsOf(eventTargets: readonly KubeObject[], problems: readonly Problem[]): Report[] {
  return eventTargets.flatMap((object) => problems.slice(0, BURST).map((problem) => reportOf(object, problem)));
}

function reportOf(object: KubeObject, problem: Problem): Report {
  const { apiVersion, kind } = object;
  const { namespace, uid } = object.metadata;
  const involvedObject = { apiVersion, kind, namespace, name: refOf(object).name, uid };
  const name = suffixed(involvedObject.name, hash(`${uid ?? ''} ${format(problem)}`));
  // A message may quote a refusal of any length, and a substring would keep all of that alive, so store a copy.
  const kept = warning(problem.reason, structuredClone(problem.message.slice(0, MAX_MESSAGE_LENGTH)));
  return { id: `${namespace ?? 'default'}/${name}`, involvedObject, problem: kept, count: 0, due: 0 };
}
