// What an edit to a providers ConfigMap would do.
import { withoutAdmission, type Context } from '../../core/context.ts';
import { describe, refOf } from '../../core/metadata.ts';
import { withWrite } from '../../core/overlay-view.ts';
import { sample, warning, type Problem } from '../../core/problem.ts';
import { EVERYTHING } from '../../core/view.ts';
import type { ConfigMap } from '../../kinds/index.ts';
import { protect } from './protect.ts';
import { requestEnforcedOn } from './request/effective.ts';
import { resolveWithinLimit } from './request/limit.ts';
import { takesList, TARGETS } from './targets/index.ts';

/** Covers the ConfigMap's own namespace, or every namespace if that is Usher's. */
export function previewEdit({ before, after }: { before?: ConfigMap; after?: ConfigMap }, context: Context): Problem[] {
  const configMap = after ?? before;
  if (!configMap) return [];
  const contextWith = (version: ConfigMap | undefined): Context => ({
    ...withoutAdmission(context),
    view: withWrite(context.view, configMap, version),
  });
  const [now, next] = [contextWith(before), contextWith(after)];
  const reaches = (namespace: string): boolean =>
    [context.config.namespace, namespace].includes(refOf(configMap).namespace);

  const shutOut: string[] = [];
  let changed = 0;
  for (const target of TARGETS) {
    for (const object of context.view.list(target.kind, EVERYTHING, '')) {
      const { namespace } = refOf(object);
      if (!reaches(namespace) || !takesList(target, object)) continue;
      const request = requestEnforcedOn(target, object, now);
      const list = request && resolveWithinLimit(request, namespace, next).list;
      if (!list || list.text === resolveWithinLimit(request, namespace, now).list.text) continue;
      changed++;
      if (list.isEmpty && protect(target, object, next).admitsNobody) shutOut.push(describe(object));
    }
  }
  const objects = `${changed} ${changed === 1 ? 'object' : 'objects'}`;
  return [
    ...(changed > 0 ? [warning('ListsChanged', `this edit changes the list of ${objects}`)] : []),
    ...(shutOut.length > 0
      ? [warning('NobodyAllowed', `${sample(shutOut.sort())} would then admit nobody; change the request first`)]
      : []),
  ];
}
