import type { Observer } from '../../core/feature.ts';
import { RECORD } from '../../core/keys.ts';
import { annotation } from '../../core/metadata.ts';
import { nowPublic } from './problems.ts';
import { isOpen } from './protect.ts';
import { effectiveRequest } from './request/effective.ts';
import { targetFor } from './targets/index.ts';

/** Admission removes a list together with its request, so no plan ever sees that it was there. */
export const listRemoved: Observer = {
  appliesTo: (before, after) =>
    annotation(before, RECORD.managedKeys) !== undefined && annotation(after, RECORD.managedKeys) === undefined,
  problemsOf(_before, after, context) {
    const target = targetFor(after);
    return target && !effectiveRequest(target, after, context) && isOpen(target, after, context)
      ? [nowPublic(after)]
      : [];
  },
};
