// What becomes of the requests on an object or a Namespace, for the record of changes.
import type { Context } from '../../../core/context.ts';
import type { ChangeRecord } from '../../../core/feature.ts';
import { ANNOTATION } from '../../../core/keys.ts';
import { annotation, refOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { quote } from '../../../core/problem.ts';
import { Namespace } from '../../../kinds/index.ts';
import { limitRequestOf } from '../request/limit.ts';
import { ownRequest, requestOf, type Request } from '../request/request.ts';
import { definitionOf } from '../sources/language.ts';
import { contextAt, describeChanges, differenceOf, hasExpired, mayExpire } from '../sources/provider-changes.ts';
import { resolve } from '../sources/providers.ts';

export const requestChanges: ChangeRecord<KubeObject> = {
  // Deleting an object opens nothing, so that is not counted.
  concerns: ({ before, after }) =>
    before !== undefined &&
    after !== undefined &&
    (Namespace.is(after) || (!!ownRequest(before) && !ownRequest(after))),
  describeChange({ before, after }, context) {
    const [old = [], kept = []] = [before, after].map((each) => each && requestsOn(each, context));
    return old.flatMap((request, i) =>
      request && !kept[i] ? `${request.key}: removed, was ${quote(request.text)}` : [],
    );
  },
  mayExpire: (object) =>
    mayExpire(`${ownRequest(object)?.text ?? ''}\n${annotation(object, ANNOTATION.allowAtMost) ?? ''}`),
  describeExpiry(object, since, context) {
    // A Namespace's names are looked up cluster-wide first, and those of its limit only there.
    const { namespace, name } = refOf(object);
    const homes = Namespace.is(object) ? [name, context.config.namespace] : [namespace];
    const changes = requestsOn(object, context).flatMap((request, i) => {
      if (!request || !hasExpired(definitionOf(request.text, 'request'), since, context)) return [];
      const [old, next] = [contextAt(since, context), context].map((each) => resolve(request, homes[i] ?? '', each));
      return differenceOf(request.key, old?.requested, next?.requested);
    });
    return describeChanges(changes);
  },
};

/** An object's own request, or a Namespace's request and its limit. */
function requestsOn(object: KubeObject, context: Context): (Request | undefined)[] {
  return Namespace.is(object) ? [requestOf(object, context), limitRequestOf(object, context)] : [ownRequest(object)];
}
