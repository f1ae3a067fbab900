// What becomes of the requests on an object or a Namespace, for the record of changes.
import type { ChangeRecord } from '../../../core/feature.ts';
import { refOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { quote } from '../../../core/problem.ts';
import { Namespace } from '../../../kinds/index.ts';
import { limitRequestOf } from '../request/limit.ts';
import { ownRequest, requestOf, type Request } from '../request/request.ts';
import { definitionOf } from '../sources/language.ts';
import { contextAt, describeChanges, differenceOf, hasExpired, mayExpire } from '../sources/provider-changes.ts';
import { resolve } from '../sources/providers.ts';

export const requestChanges: ChangeRecord<KubeObject> = {
  concerns: (write) => removedBy(write).length > 0,
  describeChange: (write) => removedBy(write).map(({ key, text }) => `${key}: removed, was ${quote(text)}`),
  mayExpire: (object) => requestsOn(object).some((request) => request !== undefined && mayExpire(request.text)),
  describeExpiry(object, since, context) {
    // A Namespace's names are looked up cluster-wide first, and those of its limit only there.
    const { namespace, name } = refOf(object);
    const homes = Namespace.is(object) ? [name, context.config.namespace] : [namespace];
    const changes = requestsOn(object).flatMap((request, i) => {
      if (!request || !hasExpired(definitionOf(request.text, 'request'), since, context)) return [];
      const [old, next] = [contextAt(since, context), context].map((each) => resolve(request, homes[i] ?? '', each));
      return differenceOf(request.key, old?.requested, next?.requested);
    });
    return describeChanges(changes);
  },
};

/** An object's own request, or a Namespace's request and its limit. */
function requestsOn(object: KubeObject): (Request | undefined)[] {
  return Namespace.is(object) ? [requestOf(object), limitRequestOf(object)] : [ownRequest(object)];
}

/** Deleting an object opens nothing, so that is not counted. */
function removedBy({ before, after }: { before?: KubeObject; after?: KubeObject }): Request[] {
  if (!before || !after) return [];
  const kept = requestsOn(after);
  return requestsOn(before).flatMap((request, i) => (request && !kept[i] ? request : []));
}
