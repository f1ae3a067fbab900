import { childrenOf, draft, ownerOf, prune } from '../../core/children.ts';
import type { Context } from '../../core/context.ts';
import { refOf } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import { changeTo, type ChildChange } from '../../core/plan.ts';
import type { Placement } from './fill.ts';
import type { Target } from './outputs/output.ts';
import { policyObstacles } from './outputs/policy-object.ts';
import { policyKindsOf } from './targets/index.ts';

/** The writes that give an object the policy objects that its outputs need, and remove all its others. */
export function policyChanges<T extends KubeObject>(
  target: Target<T>,
  object: T,
  placements: readonly Placement<T>[],
  context: Context,
): ChildChange[] {
  const { view } = context;
  const owner = ownerOf(object);
  const wanted = placements.flatMap(
    ({ output: { policy }, list }) =>
      policy
        ?.templatesFor(object, context)
        .map((each) => ({ kind: policy.type.kind, body: policy.type.withList(each, list.texts) })) ?? [],
  );
  const writes = wanted.flatMap(({ kind, body }) => {
    if (policyObstacles(kind, object, view).length > 0) return [];
    const existing = view.get(kind, owner.namespace, refOf(body).name);
    return changeTo(existing, draft(owner, body, existing, context.config));
  });
  const kept = wanted.map(({ body }) => body);
  return [...writes, ...prune(childrenOf(view, owner, policyKindsOf(target)), kept)];
}
