// A pod's id, and the names that follow from it.
import type { Context } from '../../core/context.ts';
import { LABEL, RECORD, SYNTH } from '../../core/keys.ts';
import { annotation, describe, isTrue, label, refOf, withAnnotation, withLabels } from '../../core/metadata.ts';
import { fitLabel, fitServiceName, hash, isLabelValue, MAX_NAME_LENGTH, suffixed } from '../../core/names.ts';
import type { KubeObject } from '../../core/objects.ts';
import { unchanged, type Plan } from '../../core/plan.ts';
import { quote, warning, type Problem } from '../../core/problem.ts';
import type { View } from '../../core/view.ts';
import { GameServer, Service, type Pod } from '../../kinds/index.ts';
import { gameIdOf } from '../shared/game-source.ts';
import { gameServerOf, idOf, watchedGameServerOf } from './agones.ts';
import { holderOf, isLeaving, rivalOf } from './id-claims.ts';

const SERVICE_PREFIX = 'game-';
/** An id that Usher derives from a pod's name fits into the Service's name as it is. */
const MAX_ID_LENGTH = MAX_NAME_LENGTH - SERVICE_PREFIX.length;

/** `game-<id>`. Where that is not a valid name, it is shortened and ends in a hash. */
export function serviceNameFor(id: string): string {
  return fitServiceName(SERVICE_PREFIX + id);
}

/** An empty id is left out, because its path `/game/` would take every other game's requests. */
export function isUsableId(id: string): boolean {
  return id !== '' && isLabelValue(id);
}

/** Gives the pod the label `synth`: its GameServer's id if that has one and it is free, else its own. */
export function assignId(pod: Pod, { view, admission }: Context): Plan<Pod> {
  const grant = grantId(pod, watchedGameServerOf(pod, view), view);
  const allocated = typeof grant === 'string' ? grant : undefined;
  // `kubectl replace` drops the annotation, so look at the stored pod too. Otherwise the allocated id would be taken
  // for the pod's own.
  const recorded = annotation(pod, RECORD.ownId) ?? annotation(admission?.previous, RECORD.ownId);
  const setAside = gameServerOf(pod) === undefined ? undefined : recorded;
  const ownLabel = setAside === undefined ? label(pod, SYNTH) : setAside || undefined;

  const id = allocated ?? ownLabel ?? annotation(pod, SYNTH) ?? derivedId(pod, admission?.nonce);
  const problems = id === undefined || isUsableId(id) ? [] : [invalidId(id)];
  if (typeof grant === 'object') problems.push(grant);
  const labelled = withLabels(pod, { [SYNTH]: id !== undefined && isLabelValue(id) ? id : undefined });
  const ownId = allocated === undefined ? undefined : (ownLabel ?? '');
  return unchanged(withAnnotation(labelled, RECORD.ownId, ownId), ...problems);
}

/** Returns the GameServer's id if the pod may have it now, or why it may not. Returns undefined while it only waits. */
function grantId(pod: Pod, gameServer: GameServer | undefined, view: View): string | Problem | undefined {
  const id = idOf(gameServer);
  if (id === undefined || !isUsableId(id)) return id;
  const hasIt = label(pod, SYNTH) === id;
  if (isLeaving(pod, gameServer)) return hasIt ? id : undefined;
  const { namespace } = refOf(pod);
  const rival = rivalOf(pod, { namespace, name: id }, view);
  if (rival) return idInUse(id, rival);
  // The last match's Service would select the pod at once, under that match's list. The game controller deletes it.
  const service = hasIt ? undefined : view.get(Service, namespace, serviceNameFor(id));
  return service && gameIdOf(service) === id ? undefined : id;
}

/** Warns a pod whose own id is that of a running GameServer's match. */
export function checkIdIsFree(pod: Pod, { view }: Context): Plan<Pod> {
  const id = label(pod, SYNTH);
  if (id === undefined || isLeaving(pod)) return unchanged(pod);
  const holder = holderOf({ namespace: refOf(pod).namespace, name: id }, view);
  return holder && holder.metadata.name !== gameServerOf(pod) ? unchanged(pod, idInUse(id, holder)) : unchanged(pod);
}

function idInUse(id: string, rival: KubeObject): Problem {
  const message = `${SYNTH}: ${quote(id)} is the id of ${describe(rival)}, which is still running, so this server gets no route; give each match an id of its own`;
  return warning('InvalidId', message);
}

function derivedId(pod: Pod, nonce = ''): string | undefined {
  if (!isTrue(label(pod, LABEL.expose))) return undefined;
  const { name, generateName = '' } = pod.metadata;
  return name ? fitLabel(name, MAX_ID_LENGTH) : suffixed(generateName, hash(nonce), MAX_ID_LENGTH);
}

function invalidId(id: string): Problem {
  const remedy = `use 1 to ${MAX_NAME_LENGTH} letters, digits and . _ -, with a letter or digit at each end`;
  return warning('InvalidId', `${SYNTH}: ${quote(id)} is not a valid id; ${remedy}`);
}
