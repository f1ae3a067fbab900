import type { Context } from '../../core/context.ts';
import type { Controller, Outcome } from '../../core/controller.ts';
import { SYNTH } from '../../core/keys.ts';
import { isDeleting, label, refOf, type Ref } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import { changeTo } from '../../core/plan.ts';
import { GameServer, Pod } from '../../kinds/index.ts';
import { gameServerOf } from './id.ts';
import { planPod } from './pod.ts';
import { readinessOf, withReadiness } from './readiness.ts';

/**
 * Joins an Agones GameServer and its pod, which have one name. Whichever of the two has no label yet is not watched,
 * so it is fetched. Once the pod has an id, the pod controller follows the GameServer's label.
 */
export const gameServerController: Controller = { name: 'gameserver', subjectOf, plan };

function subjectOf(object: KubeObject): Ref | undefined {
  const isAgones = GameServer.is(object) || (Pod.is(object) && gameServerOf(object) === object.metadata.name);
  return isAgones ? refOf(object) : undefined;
}

function plan({ namespace, name }: Ref, context: Context): Outcome | undefined {
  const { view } = context;
  const watched = view.get(Pod, namespace, name);
  const readiness = watched && gameServerOf(watched) === name ? readinessOf(watched) : undefined;
  const gameServer = readiness ? view.fetch(GameServer, namespace, name) : view.get(GameServer, namespace, name);
  if (!gameServer) return undefined;

  const changes = changeTo(gameServer, withReadiness(gameServer, readiness));
  const outcome = { changes, eventTargets: [gameServer], problems: [] };
  if (watched || label(gameServer, SYNTH) === undefined || isDeleting(gameServer)) return outcome;

  const pod = view.fetch(Pod, namespace, name);
  if (!pod) return { ...outcome, retry: true };
  return gameServerOf(pod) === name
    ? { ...outcome, changes: [...changes, ...changeTo(pod, planPod(pod, context).object)] }
    : outcome;
}
