// Plans one pod, apart from the Service that it shares with others.
import type { Context } from '../../core/context.ts';
import { SYNTH } from '../../core/keys.ts';
import { annotation, annotationBytes, label, MAX_ANNOTATION_BYTES, refOf } from '../../core/metadata.ts';
import { chain, unchanged, type Plan, type Step } from '../../core/plan.ts';
import { quote, warning } from '../../core/problem.ts';
import { checkKeys } from '../../core/unknown-keys.ts';
import { Unknown } from '../../core/view.ts';
import type { Pod } from '../../kinds/index.ts';
import { ownRequest } from '../allowlist/index.ts';
import { gameServerOf, hasOutdatedId, watchedGameServerOf, withSettingsOf } from './agones.ts';
import { planGameService } from './game-service.ts';
import { assignId, checkIdIsFree, isUsableId } from './id.ts';
import { readinessOf, withReadiness } from './readiness.ts';

export function planPod(pod: Pod, context: Context): Plan<Pod> {
  const plan = chain(pod, context, [checkKeys, assignId, dropStaleReadiness]);
  return annotationBytes(plan.object) > MAX_ANNOTATION_BYTES ? { ...plan, object: pod } : plan;
}

export function reconcilePod(pod: Pod, context: Context): Plan<Pod> {
  return planAndWarn(pod, context, [checkIdIsFree]);
}

/** Plans a pod at admission, and warns of the problems that its Service and route would have. */
export function admitPod(pod: Pod, context: Context): Plan<Pod> {
  return planAndWarn(pod, context, [checkIdIsFree, checkService]);
}

function planAndWarn(pod: Pod, context: Context, checks: readonly Step<Pod>[]): Plan<Pod> {
  const plan = planPod(pod, context);
  try {
    return chain(pod, context, [() => plan, ...checks]);
  } catch (error) {
    // If a cache is not ready, go on without the warnings, which the reconciler gives later. The id label must be set
    // now, because no watch finds a pod without it.
    if (error instanceof Unknown) return plan;
    throw error;
  }
}

function dropStaleReadiness(pod: Pod): Plan<Pod> {
  const id = label(pod, SYNTH);
  return unchanged(
    id !== undefined && isUsableId(id) && readinessOf(pod)?.id === id ? pod : withReadiness(pod, undefined),
  );
}

function checkService(pod: Pod, context: Context): Plan<Pod> {
  const id = label(pod, SYNTH);
  if (id !== undefined && isUsableId(id)) {
    const gameServer = watchedGameServerOf(pod, context.view);
    // The pod's ports and settings depend on its GameServer. If that is not watched yet, the reconciler reports on both.
    if (gameServerOf(pod) !== undefined && (!gameServer || hasOutdatedId(pod, gameServer))) return unchanged(pod);
    const member = { pod: withSettingsOf(pod, gameServer), gameServer };
    const { problems } = planGameService({ ...refOf(pod), name: id }, [member], context);
    return unchanged(pod, ...problems);
  }
  // An Agones pod gets its id when it is allocated.
  const request = (id ?? annotation(pod, SYNTH) ?? gameServerOf(pod)) === undefined ? ownRequest(pod) : undefined;
  if (!request) return unchanged(pod);
  const message = `${request.key}: ${quote(request.text)} has no effect on a pod without an id; give it the label ${SYNTH}`;
  return unchanged(pod, warning('NothingToProtect', message));
}
