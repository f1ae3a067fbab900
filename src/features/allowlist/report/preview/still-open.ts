// What a Namespace's request would leave open.
import type { Context } from '../../../../core/context.ts';
import { same } from '../../../../core/diff.ts';
import type { Write } from '../../../../core/feature.ts';
import { RECORD } from '../../../../core/keys.ts';
import { annotation, refOf } from '../../../../core/metadata.ts';
import type { KubeObject } from '../../../../core/objects.ts';
import { quote } from '../../../../core/problem.ts';
import { EVERYTHING } from '../../../../core/view.ts';
import { Namespace } from '../../../../kinds/index.ts';
import { countWork, type Budget } from '../../addresses/budget.ts';
import { protect } from '../../decide/protect.ts';
import { forAllowlist } from '../../ownership/governing.ts';
import { limitRequestOf, resolveWithinLimit } from '../../request/limit.ts';
import { requestOf } from '../../request/request.ts';
import { takesList, targetsFor } from '../../targets/index.ts';
import type { Target } from '../../vendor/output.ts';

export interface StillOpen {
  found: { object: KubeObject; why: string }[];
  /** How many objects there was no time to look at. */
  unchecked: number;
}

/** Finds nothing unless the edit gives a private Namespace a new request or limit that keeps someone out. */
export function stillOpenAfter({ before, after }: Write, next: Context, budget: Budget): StillOpen {
  const result: StillOpen = { found: [], unchecked: 0 };
  if (!Namespace.is(before) || !Namespace.is(after)) return result;
  const [request, { name }] = [requestOf(after, next), refOf(after)];
  const isEdited =
    !same(requestOf(before, next), request) || !same(limitRequestOf(before, next), limitRequestOf(after, next));
  if (!request || !isEdited || resolveWithinLimit(request, name, next).isPublic) return result;

  for (const { target, object } of candidatesIn(name, next)) {
    if (budget.isSpent) {
      result.unchecked++;
      continue;
    }
    const why = whyOpen(target, object, next);
    if (why !== undefined) result.found.push({ object, why });
  }
  return result;
}

/** The likeliest come first: the ways in that no list closes, and then the objects that have no list of Usher's. */
function candidatesIn(namespace: string, next: Context): { target: Target; object: KubeObject }[] {
  const context = forAllowlist(next);
  const ranked = targetsFor(context.config).flatMap((target) =>
    context.view.list(target.kind, EVERYTHING, '').flatMap((object) => {
      if (object.metadata.namespace !== namespace) return [];
      if (target.openWay?.(object, context) !== undefined) return { target, object, rank: 0 };
      const isManaged = annotation(object, RECORD.managedKeys) !== undefined;
      return takesList(target, object) ? { target, object, rank: isManaged ? 2 : 1 } : [];
    }),
  );
  return ranked.sort((a, b) => a.rank - b.rank);
}

function whyOpen(target: Target, object: KubeObject, context: Context): string | undefined {
  const { problems, requested } = protect(target, object, context);
  countWork(160 + (requested?.resolution.list.weight ?? 0) / 6);
  if (requested?.resolution.isPublic) return `${requested.request.key} is ${quote(requested.request.text)}`;
  return problems.find(({ reason }) => reason === 'NotProtected' || reason === 'CannotProtect')?.message;
}
