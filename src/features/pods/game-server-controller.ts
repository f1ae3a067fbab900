import type { Context } from '../../core/context.ts';
import type { Controller, Outcome } from '../../core/controller.ts';
import { refOf, type Ref } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import { changeTo, type Change } from '../../core/plan.ts';
import { checkKeys } from '../../core/unknown-keys.ts';
import { GameServer, Pod } from '../../kinds/index.ts';
import { gameServerOf, idOf, isShuttingDown } from './agones.ts';
import { hasReturned, release } from './allocation.ts';
import { planPod } from './pod.ts';
import { readinessOf, withReadiness } from './readiness.ts';

/**
 * Gives a pod the id of its Agones GameServer, reports the pod's problems there, and releases a GameServer whose match is
 * over. The two have the same name. Whichever of them has no label yet is not watched, so it is fetched. Once the pod has
 * an id, the pod controller follows the GameServer's.
 */
export const gameServerController: Controller = { name: 'gameserver', subjectOf, plan };

function subjectOf(object: KubeObject): Ref | undefined {
  const isAgones = GameServer.is(object) || (Pod.is(object) && gameServerOf(object) === object.metadata.name);
  return isAgones ? refOf(object) : undefined;
}

function plan({ namespace, name }: Ref, context: Context): Outcome | undefined {
  const { view } = context;
  const watchedPod = view.get(Pod, namespace, name);
  const hasWatchedPod = watchedPod && gameServerOf(watchedPod) === name;
  const gameServer = view[hasWatchedPod ? 'fetch' : 'get'](GameServer, namespace, name);
  if (!gameServer) return undefined;
  if (hasReturned(gameServer))
    return { changes: changeTo(gameServer, release(gameServer, view)), eventTargets: [gameServer], problems: [] };

  const needsPod = idOf(gameServer) !== undefined && !isShuttingDown(gameServer);
  const found = needsPod ? view.fetch(Pod, namespace, name) : watchedPod;
  const pod = found && gameServerOf(found) === name ? found : undefined;
  const podPlan = pod && planPod(pod, context);
  return {
    changes: [...dropStaleReadiness(gameServer, pod), ...(podPlan && !watchedPod ? changeTo(pod, podPlan.object) : [])],
    eventTargets: pod && !watchedPod ? [gameServer, pod] : [gameServer],
    problems: [...checkKeys(gameServer).problems, ...(podPlan?.problems ?? [])],
    retry: needsPod && !found,
  };
}

/** The game controller marks a GameServer, but no longer sees one whose pod has left the id. */
function dropStaleReadiness(gameServer: GameServer, pod: Pod | undefined): Change[] {
  const id = readinessOf(gameServer)?.id;
  return id === undefined || id === readinessOf(pod)?.id
    ? []
    : changeTo(gameServer, withReadiness(gameServer, undefined));
}
