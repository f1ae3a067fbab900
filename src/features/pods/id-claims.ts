// An id that comes from a GameServer belongs to one match at a time. This decides whose it is.
import { RECORD, SYNTH } from '../../core/keys.ts';
import { annotation, byAge, isDeleting, keyOf, label, refOf, type Ref } from '../../core/metadata.ts';
import type { Index, View } from '../../core/view.ts';
import { GameServer, Pod } from '../../kinds/index.ts';
import { idOf, isShuttingDown, LAST_ALLOCATED } from './agones.ts';

const PODS_BY_ID: Index<Pod> = { name: 'id', keysOf: (pod) => keysFor(pod, label(pod, SYNTH)) };
const SERVERS_BY_ID: Index<GameServer> = { name: 'id', keysOf: (server) => keysFor(server, idOf(server)) };

function keysFor(object: Pod | GameServer, id: string | undefined): string[] {
  return id ? [keyOf({ ...refOf(object), name: id })] : [];
}

/** The pods that have this id as their label. */
export function podsWith(id: Ref, view: View): readonly Pod[] {
  return view.list(Pod, PODS_BY_ID, keyOf(id));
}

export function hasFinished(pod: Pod | undefined): boolean {
  return pod?.status?.phase === 'Succeeded' || pod?.status?.phase === 'Failed';
}

/** Whether the pod takes no new players. */
export function isLeaving(pod: Pod | undefined, gameServer?: GameServer): boolean {
  return isDeleting(pod) || hasFinished(pod) || isShuttingDown(gameServer);
}

/** Of the running GameServers that ask for the id: the one whose pod has it already, else the first to be allocated. */
export function claimantOf(id: Ref, view: View): GameServer | undefined {
  const claims = view
    .list(GameServer, SERVERS_BY_ID, keyOf(id))
    .map((server) => ({ server, pod: view.get(Pod, id.namespace, refOf(server).name) }))
    .filter(({ server, pod }) => !isLeaving(pod, server))
    .map(({ server, pod }) => ({ server, waits: Number(label(pod, SYNTH) !== id.name), since: allocatedAt(server) }));
  return claims.sort((a, b) => a.waits - b.waits || a.since - b.since || byAge(a.server, b.server))[0]?.server;
}

/** The claimant, once its pod has the id. No other pod may then share it. */
export function holderOf(id: Ref, view: View): GameServer | undefined {
  const claimant = claimantOf(id, view);
  const pod = claimant && view.get(Pod, id.namespace, refOf(claimant).name);
  return label(pod, SYNTH) === id.name ? claimant : undefined;
}

/** Returns what keeps the id from this running pod of a GameServer: another match, or a pod that has it as its own. */
export function rivalOf(pod: Pod, id: Ref, view: View): GameServer | Pod | undefined {
  const { name } = pod.metadata;
  const claimant = claimantOf(id, view);
  if (claimant && claimant.metadata.name !== name) return claimant;
  if (label(pod, SYNTH) === id.name) return undefined;
  return podsWith(id, view).find(
    (other) => other.metadata.name !== name && !isLeaving(other) && annotation(other, RECORD.ownId) === undefined,
  );
}

function allocatedAt(server: GameServer): number {
  return Date.parse(annotation(server, LAST_ALLOCATED) ?? server.metadata.creationTimestamp ?? '') || 0;
}
