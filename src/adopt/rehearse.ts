// Puts an adoption through admission in memory, to see that the object would admit exactly whom it admits now.
import type { Context } from '../core/context.ts';
import type { FeatureSet } from '../core/feature-set.ts';
import { ANNOTATION } from '../core/keys.ts';
import { refOf, withAnnotation } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import { withWrite } from '../core/overlay-view.ts';
import { targetOf } from '../core/plan.ts';
import { format, sample } from '../core/problem.ts';
import {
  handWrittenList,
  inspect,
  resolve,
  REVOKED,
  sameAddresses,
  type AddressList,
} from '../features/allowlist/index.ts';

export interface Candidate {
  object: KubeObject;
  /** The addresses that it admits now. */
  list: AddressList;
}

/** Why the request, or removing it again, would change who gets in. Returns undefined if neither would. */
export function whyNotExact(
  { object, list }: Candidate,
  request: string,
  features: FeatureSet,
  context: Context,
): string | undefined {
  const adopted = write(object, request, features, context);
  if (adopted.refusal !== undefined) return `the request would be refused: ${adopted.refusal}`;
  const { enforced, resolution, via, notes = [] } = inspect(adopted.object, adopted.context) ?? {};
  if (!enforced) return `no list would be enforced: ${notes.join('; ')}`;
  if (via && !inspect(object, context)?.via)
    return `clients would have to come through the proxies of the ${ANNOTATION.via} that it inherits; set that to none on it first`;
  const [lost, gained] = [list.withoutMerged(enforced), enforced.withoutMerged(list)];
  if (!lost.isEmpty) {
    const isLimited = resolution?.requested.covers(lost) === false;
    const cause = isLimited ? `its Namespace's ${ANNOTATION.allowAtMost} leaves out` : 'Usher would leave out';
    return `${cause} ${sample(lost.texts)}; remove that from the list first`;
  }
  if (!gained.isEmpty) return `it would also admit ${sample(gained.texts)}`;

  const restored = write(adopted.object, undefined, features, adopted.context);
  const kept = restored.refusal === undefined ? handWrittenList(restored.object, restored.context)?.list : undefined;
  return kept && sameAddresses(kept, list) ? undefined : 'removing the request again would not leave its list as it is';
}

/** A hand-written list is not cut by `_revoked`, and a request is. */
export function whyRevoked({ object, list }: Candidate, context: Context): string | undefined {
  const cut = list.intersect(resolve({ key: 'adopt', text: '' }, refOf(object).namespace, context).revoked);
  if (cut.isEmpty) return undefined;
  return `it admits ${sample(cut.texts)}, which is in ${REVOKED}; remove that from the list first`;
}

/** The object and the cluster after a write that sets or removes the request. */
function write(
  previous: KubeObject,
  request: string | undefined,
  features: FeatureSet,
  context: Context,
): { object: KubeObject; context: Context; refusal?: string } {
  const edited = withAnnotation(previous, ANNOTATION.allow, request);
  const admission = { previous, nonce: 'adopt' };
  const { object, prerequisites, refusals } = features.admit(edited, { ...context, admission });
  const view = prerequisites.reduce(
    (current, change) => withWrite(current, targetOf(change), change.after),
    withWrite(context.view, previous, object),
  );
  return { object, context: { ...context, view }, refusal: refusals.map(format)[0] };
}
