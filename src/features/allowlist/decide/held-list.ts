// While a mistake leaves it unclear what an object asks for, its list stays and gains no address.
import { previousOf, type Context } from '../../../core/context.ts';
import { describe, refOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { warning } from '../../../core/problem.ts';
import { nearMisses } from '../../../core/unknown-keys.ts';
import { unlessUnknown } from '../../../core/view.ts';
import { Namespace } from '../../../kinds/index.ts';
import { sourceObjectOf } from '../../shared/source-object.ts';
import { storedPaths } from '../ownership/managed-keys.ts';
import { gainingNothing, listsOf, resolveWithinLimit, type PathList } from '../request/limit.ts';
import { mistakesOf } from '../request/namespace-check.ts';
import { OTHER_PATHS, parsePaths } from '../request/paths.ts';
import { ownRequest, type Request } from '../request/request.ts';
import { enforcementOf, takesList } from '../targets/index.ts';
import { outputsForPath } from '../vendor/by-path.ts';
import type { Decision, Subject } from './decision.ts';
import { enforce } from './enforce.ts';

/** Returns undefined unless Usher manages a list on the object, and it, its Namespace or what it was generated for has such a mistake. */
export function holdList<T extends KubeObject>(
  subject: Subject<T>,
  request: Request | undefined,
): Decision<T> | undefined {
  const { target, object, ownership, context } = subject;
  if (ownership.outputs.length === 0 || !takesList(target, object)) return undefined;
  const { namespace } = refOf(object);
  const hasBadPaths = request?.paths !== undefined && parsePaths(request.paths).mistake !== undefined;
  const source = hasBadPaths ? object : withMistake(object, context);
  if (!source) return undefined;

  const stored = previousOf(object, context) ?? object;
  const paths = storedPaths(target, stored, context);
  const asked = request && resolveWithinLimit(request, namespace, context);
  const askedAt = new Map(request && asked && listsOf(request, asked).map((each) => [each.path, each.request]));
  const heldAt = (path: string): PathList => {
    // The stored list stands in for a request that is missing, so that revocations and the limit still cut it.
    const lists = outputsForPath(ownership.outputs, path, paths).flatMap((each) => each.read(stored, context) ?? []);
    const each = askedAt.get(path) ?? { key: 'the stored list', text: lists.join('\n') };
    return { path, request: each, resolution: gainingNothing(resolveWithinLimit(each, namespace, context)) };
  };
  const others = heldAt(OTHER_PATHS);
  const own = paths.slice(0, -1).map(heldAt);
  const message = `the list gains no address while ${describe(source)} has a mistyped key or value; correct it`;
  const held = {
    ...others.resolution,
    ...(own.length > 0 && { paths: [...own, others], isPublic: false }),
    problems: [...(asked?.problems ?? []), warning('ListKept', message)],
  };
  return enforce(subject, others.request, held, enforcementOf(target, object, context));
}

function withMistake(object: KubeObject, context: Context): KubeObject | undefined {
  const own = ownRequest(object);
  const inherits = !own || own.hasOnlyPaths === true || own.isInherited === true;
  const home = inherits ? context.view.fetch(Namespace, '', refOf(object).namespace) : undefined;
  if (mistakesOf(home).length > 0) return home;
  // A source that cannot be read must not hold up a revocation.
  const sources = unlessUnknown(() => [sourceObjectOf(object, context)]);
  return [object, ...sources].find((each) => each && nearMisses(each).length > 0);
}
