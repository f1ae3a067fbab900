import { messageOf } from '../core/errors.ts';
import type { Verdict } from '../core/feature.ts';
import type { Kind } from '../core/kind.ts';
import type { KubeObject } from '../core/objects.ts';
import { contextFor, type Planner } from '../core/planner.ts';
import type { Caches } from '../kube/caches.ts';
import type { Client } from '../kube/client.ts';
import { ClusterView } from '../kube/cluster-view.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { respond, respondToFault, type Review, type ReviewResponse } from './review.ts';

/** What admission decides about one review. A deletion has no object. */
type Answer = Omit<Verdict, 'object'> & { object?: KubeObject };

const NO_OBJECTION: Answer = { prerequisites: [], refusals: [], warnings: [] };

/** Answers reviews from the caches. It asks the API server only where a feature says that a stale cache could do harm. */
export class Reviewer {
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
      const response = respond(review, await this.decide(review, failsClosed));
      metrics.admissions.inc({
        kind,
        outcome: !response.allowed ? 'refused' : response.patch ? 'patched' : 'unchanged',
      });
      return response;
    } catch (error) {
      log.error({ kind, uid: review.uid, error: messageOf(error) }, 'could not decide on a review');
      metrics.admissions.inc({ kind, outcome: 'error' });
      return respondToFault(review, !failsClosed, messageOf(error));
    }
  }

  private async decide(review: Review, failsClosed: boolean): Promise<Answer> {
    const { liveReads } = this.planner.features;
    const { object } = review;
    if (failsClosed) {
      const behind = this.caches.kindsBehind(liveReads);
      // If the API server is out of reach altogether, the last known list is still better than a refusal.
      const answer = behind.length > 0 && (await this.answer(review, behind).catch(() => undefined));
      if (answer) return answer;

      const view = new ClusterView(this.caches, this.client);
      const context = contextFor(this.planner, view, Date.now());
      const required = object ? liveReads.flatMap((each) => each.beforeAdmitting(object, context)) : [];
      if (required.length > 0) return this.answer(review, required);
    }
    const answer = await this.answer(review);
    const recheck = liveReads.flatMap((each) => each.afterVerdict(answer));
    return recheck.length > 0 ? this.answer(review, recheck).catch(() => answer) : answer;
  }

  private answer({ uid: nonce, object, previous }: Review, live?: readonly Kind[]): Promise<Answer> {
    const { features } = this.planner;
    const view = new ClusterView(this.caches, this.client, { live });
    const context = { ...contextFor(this.planner, view, Date.now()), admission: { previous, nonce } };
    return view.settle(() => {
      const answer = object ? features.admit(object, context) : NO_OBJECTION;
      const effects = answer.refusals.length === 0 ? features.preview(object, context) : [];
      return effects.length > 0 ? { ...answer, warnings: [...effects, ...answer.warnings] } : answer;
    });
  }
}
