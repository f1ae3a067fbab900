import { messageOf } from '../core/errors.ts';
import type { Verdict } from '../core/feature.ts';
import type { Kind } from '../core/kind.ts';
import { describe } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import { targetOf, type Change } from '../core/plan.ts';
import { contextFor, type Planner } from '../core/planner.ts';
import { blocker, type Problem } from '../core/problem.ts';
import { hasCode } from '../kube/api-error.ts';
import type { Caches } from '../kube/caches.ts';
import type { Client } from '../kube/client.ts';
import { ClusterView } from '../kube/cluster-view.ts';
import { Semaphore } from '../kube/semaphore.ts';
import { TimeSlicer } from '../kube/time-slicer.ts';
import { isRefusal, Writer } from '../kube/writer.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { watchPlan } from '../telemetry/watchdog.ts';
import { respond, respondToFault, type Review, type ReviewResponse } from './review.ts';

/** What admission decides about one review. A deletion has no object. */
type Answer = Omit<Verdict, 'object'> & {
  object?: KubeObject;
  /** What the write changes, for the audit log. */
  change?: string;
};

/** How often to decide again because a prerequisite's object has changed since the cache saw it. */
const MAX_ATTEMPTS = 5;

/** How many reviews of one namespace may write at once. It bounds how far they can pass a maximum together. */
const MAX_WRITING = 16;
/** For a write, and for the wait before it. The API server gives a webhook ten seconds in all. */
const WRITE_TIMEOUT_MS = 5000;

/** Answers reviews from the caches. It asks the API server only where a feature says that a stale cache could do harm. */
export class Reviewer {
  private readonly slicer = new TimeSlicer();
  /** By namespace, for those that have reviews which write. */
  private readonly writing = new Map<string, Semaphore>();

  constructor(
    private readonly planner: Planner,
    private readonly caches: Caches,
    private readonly client: Client,
    private readonly telemetry: Telemetry,
  ) {}

  /** `failsClosed` is the failure policy of the webhook entry that sent the review. Never rejects. */
  async review(review: Review, failsClosed: boolean): Promise<ReviewResponse> {
    const { log, metrics } = this.telemetry;
    const subject = review.object ?? review.previous;
    const kind = (subject && this.planner.features.scheme.kindOf(subject)?.kind) ?? 'other';
    try {
      const first = await this.decide(review, failsClosed, []);
      const mustPrepare = first.refusals.length === 0 && first.prerequisites.length > 0;
      const answer = mustPrepare ? await this.prepareInTurn(review, failsClosed, first) : first;
      const response = respond(review, answer);
      if (answer.change !== undefined) response.auditAnnotations = { change: answer.change };
      const outcome = !response.allowed ? 'refused' : response.patch ? 'patched' : 'unchanged';
      metrics.admissions.inc({ kind, outcome });
      return response;
    } catch (error) {
      log.error({ kind, uid: review.uid, error: messageOf(error) }, 'could not decide on a review');
      metrics.admissions.inc({ kind, outcome: 'error' });
      return respondToFault(review, failsClosed, error);
    }
  }

  /** Makes the writes that the object must not be stored without. */
  private async prepareInTurn(review: Review, failsClosed: boolean, answer: Answer): Promise<Answer> {
    const namespace = review.object?.metadata.namespace ?? '';
    const turns = this.writing.get(namespace) ?? new Semaphore(MAX_WRITING);
    this.writing.set(namespace, turns);
    const mustWait = turns.isFull;
    const release = await turns.take(1, AbortSignal.timeout(WRITE_TIMEOUT_MS));
    try {
      return await this.prepare(review, failsClosed, mustWait ? await this.decide(review, failsClosed, []) : answer);
    } finally {
      release();
      if (turns.isIdle) this.writing.delete(namespace);
    }
  }

  /** If the cluster forbids a prerequisite, the write is refused. Any other failure is thrown, since it may pass. */
  private async prepare(review: Review, failsClosed: boolean, first: Answer): Promise<Answer> {
    let live: Kind[] = [];
    for (let attempt = 1, answer = first; ; attempt++, answer = await this.decide(review, failsClosed, live)) {
      const failure = answer.refusals.length > 0 ? undefined : await this.write(answer.prerequisites, review);
      if (!failure) return answer;
      const { object, error } = failure;
      if (isRefusal(error)) {
        const message = `cannot store ${describe(object)}, which has to come first: ${messageOf(error)}`;
        return { ...answer, refusals: [blocker('CannotProtect', message)] };
      }
      if (!hasCode(error, 404, 409) || attempt === MAX_ATTEMPTS) throw error;
      live = live.concat(this.planner.features.scheme.kindOf(object) ?? []);
    }
  }

  /** Returns the first failure, or undefined if every write succeeds. */
  private async write(
    changes: readonly Change[],
    { dryRun }: Review,
  ): Promise<{ object: KubeObject; error: unknown } | undefined> {
    const options = { dryRun, timeoutMs: WRITE_TIMEOUT_MS };
    const writer = new Writer(this.client, this.caches, this.planner.features.scheme, this.telemetry.log, options);
    for (const change of changes) {
      try {
        await writer.write(change);
      } catch (error) {
        return { object: targetOf(change), error };
      }
    }
    return undefined;
  }

  /** `live` names kinds that are known to be behind in the caches. */
  private async decide(review: Review, failsClosed: boolean, live: readonly Kind[]): Promise<Answer> {
    const { liveReads } = this.planner.features;
    const { object } = review;
    if (failsClosed) {
      const behind = this.caches.kindsBehind(liveReads);
      // If the API server is out of reach altogether, the last known list is still better than a refusal.
      const answer = behind.length > 0 && (await this.answer(review, [...live, ...behind]).catch(() => undefined));
      if (answer) return answer;

      const view = new ClusterView(this.caches, this.client);
      const context = contextFor(this.planner, view, Date.now());
      const required = object ? liveReads.flatMap((each) => each.beforeAdmitting(object, context)) : [];
      if (required.length > 0) return this.answer(review, [...live, ...required]);
    }
    const answer = await this.answer(review, live);
    const recheck = liveReads.flatMap((each) => each.afterVerdict(answer));
    return recheck.length > 0 ? this.answer(review, [...live, ...recheck]).catch(() => answer) : answer;
  }

  private async answer({ uid: nonce, object, previous, dryRun }: Review, live: readonly Kind[]): Promise<Answer> {
    const { features } = this.planner;
    const view = new ClusterView(this.caches, this.client, { live: live.length > 0 ? live : undefined });
    const context = contextFor(this.planner, view, Date.now(), { previous, nonce, dryRun });
    const admit = (): Answer =>
      object
        ? features.admit(object, context)
        : { prerequisites: [], warnings: [], refusals: previous ? features.deletionRefusals(previous, context) : [] };
    const withPreview = (answer: Answer): Answer =>
      answer.refusals.length > 0 ? answer : withWarnings(answer, features.preview(object, context));
    const target = object ?? previous;
    const subject = { review: nonce, subject: target && describe(target) };
    const namespace = target?.metadata.namespace;
    const run = <T>(plan: () => T, when: 'run' | 'runSoon' = 'run'): Promise<T> =>
      view.settle(() => this.slicer[when](() => watchPlan(this.telemetry.log, subject, plan), namespace));
    const write = { before: previous, after: object };
    if (!features.records(write)) return run(() => withPreview(admit()), 'runSoon');
    // A full ConfigMap takes long to check and long to compare, so other reviews get a turn in between.
    const answer = await run(admit);
    if (answer.refusals.length > 0) return answer;
    const previewed = await run(() => withPreview(answer));
    const change = await run(() => features.describeChange(write, context));
    return { ...previewed, change };
  }
}

function withWarnings(answer: Answer, first: readonly Problem[]): Answer {
  return first.length === 0 ? answer : { ...answer, warnings: [...first, ...answer.warnings] };
}
