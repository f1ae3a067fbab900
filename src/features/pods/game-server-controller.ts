import type { Context } from '../../core/context.ts';
import type { Controller, Outcome } from '../../core/controller.ts';
import { SYNTH } from '../../core/keys.ts';
import { isDeleting, label, refOf, type Ref } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import { changeTo } from '../../core/plan.ts';
import { checkKeys } from '../../core/unknown-keys.ts';
import { GameServer, Pod } from '../../kinds/index.ts';
import { gameServerOf } from './agones.ts';
import { planPod } from './pod.ts';
import { readinessOf, withReadiness } from './readiness.ts';

/**
 * Copies the id from an Agones GameServer to its pod, and the readiness and problems back. The two have the same name.
 * Whichever of the two has no label yet is not watched, so it is fetched. Once the pod has an id, the pod controller
 * follows the GameServer's label.
 */
export const gameServerController: Controller = { name: 'gameserver', subjectOf, plan };

function subjectOf(object: KubeObject): Ref | undefined {
  const isAgones = GameServer.is(object) || (Pod.is(object) && gameServerOf(object) === object.metadata.name);
  return isAgones ? refOf(object) : undefined;
}

function plan({ namespace, name }: Ref, context: Context): Outcome | undefined {
  const { view } = context;
  const watched = view.get(Pod, namespace, name);
  const own = watched && gameServerOf(watched) === name ? watched : undefined;
  const readiness = readinessOf(own);
  const podProblems = own ? planPod(own, context).problems : [];
  const gameServer =
    readiness || podProblems.length > 0
      ? view.fetch(GameServer, namespace, name)
      : view.get(GameServer, namespace, name);
  if (!gameServer) return undefined;

  const changes = changeTo(gameServer, withReadiness(gameServer, readiness));
  const outcome = {
    changes,
    eventTargets: [gameServer],
    problems: [...checkKeys(gameServer).problems, ...podProblems],
  };
  if (watched || label(gameServer, SYNTH) === undefined || isDeleting(gameServer)) return outcome;

  const pod = view.fetch(Pod, namespace, name);
  if (!pod) return { ...outcome, retry: true };
  return gameServerOf(pod) === name
    ? { ...outcome, changes: [...changes, ...changeTo(pod, planPod(pod, context).object)] }
    : outcome;
}
