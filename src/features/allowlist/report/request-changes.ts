// What becomes of the requests on an object or a Namespace, for the record of changes.
import type { Context } from '../../../core/context.ts';
import type { ChangeRecord } from '../../../core/feature.ts';
import { ANNOTATION } from '../../../core/keys.ts';
import { annotation, refOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { quote } from '../../../core/problem.ts';
import { Namespace } from '../../../kinds/index.ts';
import { limitRequestOf } from '../request/limit.ts';
import { parsePaths } from '../request/paths.ts';
import { ownRequest, requestOf, type Request } from '../request/request.ts';
import { definitionOf } from '../sources/language.ts';
import { contextAt, describeChanges, differenceOf, hasExpired, mayExpire } from '../sources/provider-changes.ts';
import { resolve } from '../sources/providers.ts';

export const requestChanges: ChangeRecord<KubeObject> = {
  // Deleting an object opens nothing, so that is not counted.
  concerns: ({ before, after }) =>
    before !== undefined &&
    after !== undefined &&
    (Namespace.is(after) || removedFrom(ownRequestsOn(before), ownRequestsOn(after)).length > 0),
  describeChange({ before, after }, context) {
    const [old = [], kept = []] = [before, after].map((each) => each && requestsOn(each, context));
    return removedFrom(old, kept).map(({ key, text }) => `${key}: removed, was ${quote(text)}`);
  },
  mayExpire(object) {
    const own = ownRequest(object);
    return mayExpire([own?.text, own?.paths, annotation(object, ANNOTATION.allowAtMost)].join('\n'));
  },
  describeExpiry(object, since, context) {
    // A Namespace's names are looked up cluster-wide first, and those of its limit only there.
    const { namespace, name } = refOf(object);
    const homes = Namespace.is(object) ? [name, context.config.namespace] : [namespace];
    const changes = requestsOn(object, context).flatMap((request, i) => {
      if (!request || !hasExpired(definitionOf(request.text, 'request'), since, context)) return [];
      const [old, next] = [contextAt(since, context), context].map((each) =>
        resolve(request, homes[i] ?? namespace, each),
      );
      return differenceOf(request.key, old?.requested, next?.requested);
    });
    return describeChanges(changes);
  },
};

/** An object's own request and those of its paths, or a Namespace's request and its limit. */
function requestsOn(object: KubeObject, context: Context): (Request | undefined)[] {
  return Namespace.is(object) ? [requestOf(object, context), limitRequestOf(object, context)] : ownRequestsOn(object);
}

function ownRequestsOn(object: KubeObject): (Request | undefined)[] {
  const own = ownRequest(object);
  const paths = own?.paths === undefined ? [] : parsePaths(own.paths).requests.values();
  return [own?.hasOnlyPaths ? undefined : own, ...paths];
}

/** The first request may change its key, as from dmz-controller's to Usher's. */
function removedFrom(old: readonly (Request | undefined)[], kept: readonly (Request | undefined)[]): Request[] {
  return old.flatMap((request, i) =>
    !request || (i === 0 ? kept[0] : kept.some((each) => each?.key === request.key)) ? [] : request,
  );
}
