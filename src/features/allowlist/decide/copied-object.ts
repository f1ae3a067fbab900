// An object that another controller generates from one of the user's, annotations and all, as OpenShift makes Routes from
// an Ingress. That controller would undo any edit, so Usher makes none. Anyone can name an owner, so it checks the list.
import { describe } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { blocker, type Problem } from '../../../core/problem.ts';
import { governing } from '../ownership/governing.ts';
import { beyondLimit } from '../request/limit.ts';
import { listInForce } from '../targets/index.ts';
import type { Subject } from './decision.ts';

export function copyProblems<T extends KubeObject>(
  { target, object, context }: Subject<T>,
  original: KubeObject,
): Problem[] {
  const { request, resolution } = governing(target, object, context);
  const { isPublic, limit } = resolution() ?? {};
  if (!request || isPublic) return [];
  const source = `the ${object.kind} is generated from ${describe(original)}`;
  const list = listInForce(target, object, context);
  if (list === undefined || list === 'unknown')
    return [blocker('CannotProtect', `${source}, and has no list; see that one's Events, and its class`)];
  // A stored copy is behind its original for a moment after each change, which is not worth an Event.
  if (!context.admission) return [];
  const differs = target.outputs.some((output) => output.read(object, context) !== output.read(original as T, context));
  if (differs) return [blocker('CannotProtect', `${source}, and has another list; change the list there`)];
  return limit && !list.without(limit.list).isEmpty
    ? [beyondLimit(`${source}, which admits more; see its Events`)]
    : [];
}
