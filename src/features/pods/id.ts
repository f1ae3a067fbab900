// A pod's id, and the names that follow from it.
import type { Context } from '../../core/context.ts';
import { LABEL, RECORD, SYNTH } from '../../core/keys.ts';
import { annotation, isTrue, label, refOf, withAnnotations, withLabels } from '../../core/metadata.ts';
import { fitLabel, fitServiceName, hash, isLabelValue, NAME_LIMIT, suffixed } from '../../core/names.ts';
import { unchanged, type Plan } from '../../core/plan.ts';
import { quote, warning, type Problem } from '../../core/problem.ts';
import { GameServer, type Pod } from '../../kinds/index.ts';
import { gameServerOf } from './agones.ts';

const SERVICE_PREFIX = 'game-';
/** An id that Usher derives from a pod's name fits into the Service's name as it is. */
const ID_LIMIT = NAME_LIMIT - SERVICE_PREFIX.length;

/** `game-<id>`. Where that is not a valid name, it is shortened and ends in a hash. */
export function serviceNameFor(id: string): string {
  return fitServiceName(SERVICE_PREFIX + id);
}

/** An empty id is left out, because its path `/game/` would take every other game's requests. */
export function isUsableId(id: string): boolean {
  return id !== '' && isLabelValue(id);
}

/** Gives the pod the label `synth`: its GameServer's if that has one, else its own. */
export function assignId(pod: Pod, { view, admission }: Context): Plan<Pod> {
  const gameServer = gameServerOf(pod);
  const allocated =
    gameServer === undefined ? undefined : label(view.get(GameServer, refOf(pod).namespace, gameServer), SYNTH);
  // `kubectl replace` drops the record, and the allocated id would then pass for the pod's own.
  const recorded = annotation(pod, RECORD.ownId) ?? annotation(admission?.previous, RECORD.ownId);
  const setAside = gameServer === undefined ? undefined : recorded;
  const ownLabel = setAside === undefined ? label(pod, SYNTH) : setAside || undefined;

  const id = allocated ?? ownLabel ?? annotation(pod, SYNTH) ?? derivedId(pod, admission?.nonce);
  const problems = id === undefined || isUsableId(id) ? [] : [invalidId(id)];
  const labelled = withLabels(pod, { [SYNTH]: id !== undefined && isLabelValue(id) ? id : undefined });
  const ownId = allocated === undefined ? undefined : (ownLabel ?? '');
  return unchanged(withAnnotations(labelled, { [RECORD.ownId]: ownId }), ...problems);
}

function derivedId(pod: Pod, nonce = ''): string | undefined {
  if (!isTrue(label(pod, LABEL.expose))) return undefined;
  const { name, generateName = '' } = pod.metadata;
  return name ? fitLabel(name, ID_LIMIT) : suffixed(generateName, hash(nonce), ID_LIMIT);
}

function invalidId(id: string): Problem {
  const remedy = `use 1 to ${NAME_LIMIT} letters, digits and . _ -, with a letter or digit at each end`;
  return warning('InvalidId', `${SYNTH}: ${quote(id)} is not a valid id; ${remedy}`);
}
