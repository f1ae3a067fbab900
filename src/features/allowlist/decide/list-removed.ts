import { same } from '../../../core/diff.ts';
import type { Observer } from '../../../core/feature.ts';
import { RECORD } from '../../../core/keys.ts';
import { annotation } from '../../../core/metadata.ts';
import { forAllowlist, hasNoUsersList } from '../ownership/governing.ts';
import { ownRequest } from '../request/request.ts';
import { outputFor, targetFor } from '../targets/index.ts';
import { managedKeysOf } from '../vendor/output.ts';
import { openedPaths } from './path-lists.ts';
import { listKept, nowPublic } from './problems.ts';

/**
 * Admission removes a list together with its request, so no plan ever sees that it was there. A policy object that attaches
 * itself outlasts the request, so the plan that deletes it reports that.
 */
export const listRemoved: Observer = {
  appliesTo: (before, after) =>
    annotation(before, RECORD.managedKeys) !== undefined && annotation(after, RECORD.managedKeys) === undefined,
  problemsOf(before, after, given) {
    const context = forAllowlist(given);
    const target = targetFor(after, context.config);
    if (!target || ownRequest(after)) return [];
    const stillHasList = (key: string): boolean => outputFor(target, key)?.read(after, context) !== undefined;
    const keepsList = target.fillsInPlace ?? annotation(before, RECORD.adopted) !== undefined;
    if (!hasNoUsersList(target, after, context))
      return keepsList && managedKeysOf(before).some(stillHasList) ? [listKept(after)] : [];
    return context.governing(after).request ? [] : [nowPublic(after)];
  },
};

/** The same for the paths that lose their list while the request stays. */
export const pathsOpened: Observer = {
  appliesTo: (before, after) =>
    ownRequest(after)?.hasOnlyPaths === true && !same(ownRequest(before), ownRequest(after)),
  problemsOf: openedPaths,
};
