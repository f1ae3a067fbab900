// What an edit of a providers ConfigMap or of a Namespace would do to the lists of other objects.
import { withoutAdmission, type Context } from '../../../core/context.ts';
import type { Write } from '../../../core/feature.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { withWrite } from '../../../core/overlay-view.ts';
import type { Problem } from '../../../core/problem.ts';
import { Budget } from '../addresses/budget.ts';
import { compare, compareInFull, needsFullDecision, type Effect } from './preview/effect.ts';
import { groupsTouchedBy, type Versions } from './preview/groups.ts';
import { previewProxies } from './preview/proxies.ts';
import { stillOpenAfter } from './preview/still-open.ts';
import { stillOpenWarnings, warningsFor } from './preview/warnings.ts';

/**
 * In list entries, for comparing requests and then for each round of full decisions. The budget is checked between
 * groups, so one very long list can exceed it.
 */
const MAX_REQUEST_WORK = 100_000;
const MAX_DECISION_WORK = 40_000;

/**
 * Compares the decisions before and after the edit. Objects that it cannot touch are skipped, and those that ask for
 * the same are judged together. If there is still too much to look at, the warnings say how many objects are left.
 */
export function previewEdit(edit: Write, context: Context): Problem[] {
  const subject = edit.after ?? edit.before;
  if (!subject) return [];
  const contextWith = (version: KubeObject | undefined): Context => ({
    ...withoutAdmission(context),
    view: withWrite(context.view, subject, version),
  });
  const versions: Versions = { now: contextWith(edit.before), next: contextWith(edit.after) };

  const effects: Effect[] = [];
  let unchecked = 0;
  const first = new Budget(MAX_REQUEST_WORK);
  // The largest groups first, so that most objects are covered.
  const groups = groupsTouchedBy(edit, versions, first).sort((a, b) => b.objects.length - a.objects.length);
  for (const group of groups) {
    if (first.isSpent) unchecked += group.objects.length;
    else effects.push(...compare(group, versions));
  }

  const second = new Budget(MAX_DECISION_WORK);
  const decided = effects.flatMap((effect) => {
    if (!needsFullDecision(effect)) return effect;
    return second.isSpent ? { ...effect, lacksFullDecision: true } : compareInFull(effect.group, versions);
  });
  const stillOpen = stillOpenAfter(edit, versions.next, new Budget(MAX_DECISION_WORK));
  return [
    ...stillOpenWarnings(stillOpen),
    ...warningsFor(decided, unchecked, context.config),
    ...previewProxies(edit, versions),
  ];
}
