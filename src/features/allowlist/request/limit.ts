// `kube-usher.io/allow-at-most`: the most that any list in a private Namespace may admit.
import type { Context } from '../../../core/context.ts';
import { ANNOTATION } from '../../../core/keys.ts';
import { annotation, refOf } from '../../../core/metadata.ts';
import { blocker, quote, warning, type Problem } from '../../../core/problem.ts';
import type { PathMatch } from '../../../exposure/exposure.ts';
import { coversPath } from '../../../exposure/match.ts';
import { Namespace } from '../../../kinds/index.ts';
import { AddressList } from '../addresses/address-list.ts';
import type { StoredAddresses } from '../addresses/stored-list.ts';
import { resolve, type Resolution } from '../sources/providers.ts';
import { OTHER_PATHS, parsePaths, under } from './paths.ts';
import { namespaceRequest, requestOf, type Request } from './request.ts';

export interface Limit {
  request: Request;
  list: AddressList;
  /** As in a `Resolution`. */
  keepAtMost?: AddressList;
}

/** A resolution whose list may have been cut down to a limit. */
export interface LimitedResolution extends Resolution {
  limit?: Limit;
  /**
   * Set for a request with `allow-paths`: each path, deepest first, and last `OTHER_PATHS`. `list` is then that of the
   * other paths, while `isPublic` and `problems` speak of all.
   */
  paths?: readonly PathList[];
}

export interface PathList {
  path: string;
  request: Request;
  resolution: LimitedResolution;
}

/** The limit as it is written. Returns undefined for a Namespace that has none, or is not private. */
export function limitRequestOf(namespace: Namespace | undefined, context: Context): Request | undefined {
  const text = annotation(namespace, ANNOTATION.allowAtMost);
  if (!namespace || text === undefined || !requestOf(namespace, context)) return undefined;
  return { key: `${ANNOTATION.allowAtMost} of the Namespace ${refOf(namespace).name}`, text };
}

/** Names are looked up in Usher's own namespace, because tenants can redefine them in theirs. */
export function resolveLimit(request: Request, context: Context): Resolution {
  return resolve(request, context.config.namespace, context);
}

/** Returns undefined if the Namespace has no limit, or one that admits everyone. */
export function limitOn(namespace: string, context: Context): Limit | undefined {
  if (namespace === '' || !context.config.features.has('allowlist')) return undefined;
  const request = limitRequestOf(context.view.fetch(Namespace, '', namespace), context);
  const resolution = request && resolveLimit(request, context);
  return !resolution || resolution.isPublic
    ? undefined
    : { request, list: resolution.list, keepAtMost: resolution.keepAtMost };
}

/** The addresses that a request comes to in a namespace, cut down to that Namespace's limit. */
export function resolveWithinLimit(request: Request, namespace: string, context: Context): LimitedResolution {
  if (request.paths !== undefined) return resolvePaths(request, request.paths, namespace, context);
  const resolution = resolve(request, namespace, context);
  const limit = limitOn(namespace, context);
  if (!limit) return resolution;
  return {
    ...resolution,
    limit,
    ...admittedByBoth(resolution, limit),
    requested: resolution.requested.intersect(limit.list),
    isPublic: false,
    problems: [...resolution.problems, ...limited(request.key, resolution.list, limit)],
  };
}

type Admitted = Pick<Resolution, 'list' | 'keepAtMost'>;

export function admittedByBoth(a: Admitted, b: Admitted): Admitted {
  return {
    list: a.list.intersect(b.list),
    keepAtMost: (a.keepAtMost ?? b.keepAtMost) && (a.keepAtMost ?? a.list).intersect(b.keepAtMost ?? b.list),
  };
}

function resolvePaths(request: Request, text: string, namespace: string, context: Context): LimitedResolution {
  const { requests, mistake } = parsePaths(text);
  const listAt = (path: string, each: Request): PathList => {
    const resolution = resolveWithinLimit(each, namespace, context);
    return { path, request: each, resolution: mistake ? gainingNothing(resolution) : resolution };
  };
  const inherits = request.hasOnlyPaths && context.config.features.has('allowlist');
  const others = listAt(
    OTHER_PATHS,
    (inherits ? namespaceRequest(namespace, context) : undefined) ??
      (request.hasOnlyPaths ? { key: ANNOTATION.allow, text: '0.0.0.0/0, ::/0' } : { ...request, paths: undefined }),
  );
  const own = [...requests].map(([path, each]) => listAt(path, each));
  const paths = [...own, others];
  return {
    ...others.resolution,
    paths,
    isPublic: !mistake && paths.every(({ resolution }) => resolution.isPublic),
    problems: [...(mistake ? [mistake] : []), ...paths.flatMap(({ resolution }) => resolution.problems)],
  };
}

/** Each list that the request comes to. Without `allow-paths` there is one. */
export function listsOf(request: Request, resolution: LimitedResolution): readonly PathList[] {
  return resolution.paths ?? [{ path: OTHER_PATHS, request, resolution }];
}

export function resolutionsIn(resolution: LimitedResolution): LimitedResolution[] {
  return resolution.paths?.map((each) => each.resolution) ?? [resolution];
}

/** The resolution of the longest prefix that takes all of the match. */
export function resolutionAt(resolution: LimitedResolution, match: PathMatch): LimitedResolution {
  return resolution.paths?.find(({ path }) => coversPath(under(path), match))?.resolution ?? resolution;
}

/** Under this resolution an object keeps those of the addresses that it has already. */
export function gainingNothing(resolution: LimitedResolution): LimitedResolution {
  return { ...resolution, list: AddressList.EMPTY, keepAtMost: resolution.keepAtMost ?? resolution.list };
}

/** Warns if a list reaches outside the limit. */
export function limited(key: string, list: StoredAddresses, { request, list: allowed }: Limit): Problem[] {
  if (list !== 'unknown' && list.intersect(allowed) === list) return [];
  const entries = list === 'unknown' ? 'a file' : list.without(allowed).firstTexts(3).join(', ');
  const message = `${key} is cut down to ${quote(request.text)}, the ${request.key}; it also names ${entries}, so ask for less`;
  return [warning('Limited', message)];
}

export function beyondLimit(message: string): Problem {
  return blocker('CannotProtect', `the Namespace's ${ANNOTATION.allowAtMost} would not hold: ${message}`);
}
