// What an edit of a providers ConfigMap or of a Namespace would do to the lists of other objects.
import { withoutAdmission, type Context } from '../../../core/context.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { withWrite } from '../../../core/overlay-view.ts';
import type { Problem } from '../../../core/problem.ts';
import { Budget } from '../addresses/budget.ts';
import { compare, compareInFull, needsFullLook, type Effect } from './preview/effect.ts';
import { groupsTouchedBy, type Edit, type Versions } from './preview/groups.ts';
import { warningsFor } from './preview/warnings.ts';

/** The maximum work of each pass, in list entries. A group that has been begun is finished, so one very long list can exceed them. */
const FIRST_PASS = 100_000;
const SECOND_PASS = 40_000;

/**
 * Compares the decisions before and after the edit. Objects that it cannot touch are skipped, and those that ask for
 * the same are judged together. If there is still too much to look at, the warnings say how many objects are left.
 */
export function previewEdit(edit: Edit, context: Context): Problem[] {
  const subject = edit.after ?? edit.before;
  if (!subject) return [];
  const contextWith = (version: KubeObject | undefined): Context => ({
    ...withoutAdmission(context),
    view: withWrite(context.view, subject, version),
  });
  const versions: Versions = { now: contextWith(edit.before), next: contextWith(edit.after) };

  const effects: Effect[] = [];
  let unchecked = 0;
  const first = new Budget(FIRST_PASS);
  // The largest groups first, so that most objects are covered.
  const groups = groupsTouchedBy(edit, versions, first).sort((a, b) => b.objects.length - a.objects.length);
  for (const group of groups) {
    if (first.isSpent) unchecked += group.objects.length;
    else effects.push(...compare(group, versions));
  }

  const second = new Budget(SECOND_PASS);
  const settled = effects.flatMap((effect) => {
    if (!needsFullLook(effect)) return effect;
    return second.isSpent ? { ...effect, isUnsettled: true } : compareInFull(effect.group, versions);
  });
  return warningsFor(settled, unchecked, context.config);
}
