// Whether an object can hold a list for each path, and what it gets if it cannot.
import type { Context } from '../../../core/context.ts';
import { same } from '../../../core/diff.ts';
import { ANNOTATION } from '../../../core/keys.ts';
import type { Kind } from '../../../core/kind.ts';
import { refOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { blocker, sample, warning, type Problem } from '../../../core/problem.ts';
import { HTTPProxy, HTTPRoute, Ingress, IngressRoute, VirtualService } from '../../../kinds/index.ts';
import {
  admittedByBoth,
  listsOf,
  resolutionAt,
  resolveWithinLimit,
  type LimitedResolution,
  type PathList,
} from '../request/limit.ts';
import { OTHER_PATHS, parsePaths, pathsAskedBy, prefixOf, under } from '../request/paths.ts';
import { ownRequest, type Request } from '../request/request.ts';
import { outputsForPath } from '../vendor/by-path.ts';
import type { Output } from '../vendor/output.ts';
import { policyObstacles } from '../vendor/policy-object.ts';
import type { Subject } from './decision.ts';

const KINDS: readonly Kind[] = [HTTPRoute, IngressRoute, VirtualService, HTTPProxy];

/** The lists that go into the outputs. Where the paths cannot be told apart, there is one, of those whom all admit. */
export function listsToFill<T extends KubeObject>(
  subject: Subject<T>,
  outputs: readonly Output<T>[],
  request: Request,
  resolution: LimitedResolution,
): { lists: readonly PathList[]; problems: Problem[] } {
  const lists = listsOf(request, resolution);
  const paths = lists.map(({ path }) => path);
  const obstacles = paths.length > 1 ? obstaclesOf(subject, outputs, paths) : [];
  if (obstacles.length === 0) return { lists, problems: [] };
  const common = lists.map((each) => each.resolution).reduce((a, b) => ({ ...b, ...admittedByBoth(a, b) }));
  return {
    lists: [{ path: OTHER_PATHS, request, resolution: common }],
    problems: obstacles.map((message) => ({ ...blocker('CannotProtect', message), key: ANNOTATION.allowPaths })),
  };
}

/** Warns where an edit leaves a path to nothing but the absence of `allow`. The route keeps its request, so no list is removed. */
export function openedPaths(before: KubeObject | undefined, after: KubeObject, context: Context): Problem[] {
  const earlier = ownRequest(before);
  const request = earlier && ownRequest(after);
  if (!earlier || !request?.hasOnlyPaths || same(earlier, request)) return [];
  const { namespace } = refOf(after);
  if (parsePaths(request.paths ?? '').mistake) return [];
  const now = resolveWithinLimit(request, namespace, context);
  const opened = listsOf(earlier, resolveWithinLimit(earlier, namespace, context))
    .filter(({ path, resolution }) => !resolution.isPublic && resolutionAt(now, under(path)).isPublic)
    .filter(({ path }) => prefixOf(under(path), pathsAskedBy(request)) === OTHER_PATHS)
    .map(({ path }) => (path === OTHER_PATHS ? `all that ${ANNOTATION.allowPaths} does not name` : path));
  if (opened.length === 0) return [];
  const message = `the ${after.kind} is now open to everyone at ${sample(opened)}; set ${ANNOTATION.allow} to close it`;
  return [warning('NowPublic', message)];
}

function obstaclesOf<T extends KubeObject>(
  { object, context }: Subject<T>,
  outputs: readonly Output<T>[],
  paths: readonly string[],
): string[] {
  if (!KINDS.some((kind) => kind.is(object)) || outputs.some(({ byPath }) => !byPath)) {
    const remedy = Ingress.is(object)
      ? `give each path an Ingress of its own with ${ANNOTATION.allow}, or use`
      : `write ${ANNOTATION.allow} here, and put the paths on`;
    return [
      `${ANNOTATION.allowPaths}: this ${object.kind} holds one list; ${remedy} an HTTPRoute, IngressRoute, VirtualService or HTTPProxy`,
    ];
  }
  return [
    ...outputs.flatMap(({ byPath }) => byPath?.obstaclesOf(object, paths, context) ?? []),
    ...paths
      .slice(0, -1)
      .flatMap((path) => outputsForPath(outputs, path, paths))
      .flatMap((output) => policyObstacles(output, object, context).map(({ message }) => message)),
  ];
}
