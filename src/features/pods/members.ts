// The pods that a game's Service is planned for, joined with their GameServers.
import { RECORD } from '../../core/keys.ts';
import { annotation, type Ref } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import type { View } from '../../core/view.ts';
import { GameServer, Service, type Pod } from '../../kinds/index.ts';
import { ownRequest } from '../allowlist/index.ts';
import { oldestOf } from '../shared/oldest.ts';
import { gameServerOf, hasOutdatedId, idOf, withRequestOf, withSettingsOf } from './agones.ts';
import { claimantOf, hasFinished, isLeaving } from './id-claims.ts';
import { serviceNameFor } from './id.ts';

/** Among pods that share an id, only this many of the oldest get Events, and this many a live read of their GameServer. */
const MAX_PODS_FOLLOWED = 10;

export interface Member {
  /** The pod with its GameServer's settings. It is never stored. */
  pod: Pod;
  gameServer?: GameServer;
}

export interface Members {
  /** The pods that are running or about to, and that have a right to the id. */
  members: Member[];
  /** Whether a pod of another match has the label too, which the Service must not select. */
  hasOtherMatch: boolean;
  eventTargets: KubeObject[];
  /** Whether a GameServer was read that no watch selects, so that an edit to it would go unnoticed. */
  hasUnwatched: boolean;
}

export function isStaying({ pod, gameServer }: Member): boolean {
  return !isLeaving(pod, gameServer);
}

/** `pods` are all the pods that have this id as their label. */
export function membersOf(id: Ref, pods: readonly Pod[], view: View): Members {
  const running = pods.filter((pod) => !hasFinished(pod));
  const { joined, hasUnwatched } = withGameServers(id, running, view);
  const claimant = claimantOf(id, view);
  const entitled = joined.filter((member) => isEntitled(member, claimant));
  // A new match waits for this id, and the last one only drains. Its Service has to go before the new pod gets the label.
  const members = claimant && !entitled.some(isStaying) ? [] : entitled;
  const hasOtherMatch = members.length < running.length || !isOneMatch(members);
  const followed = oldestOf(
    members.map(({ pod }) => pod),
    MAX_PODS_FOLLOWED,
  );
  const eventTargets = members
    .filter(({ pod }) => followed.includes(pod))
    .flatMap(({ pod, gameServer }) => (gameServer ? [pod, gameServer] : [pod]));
  return { members, hasOtherMatch, eventTargets, hasUnwatched };
}

function withGameServers(
  { namespace, name: id }: Ref,
  pods: readonly Pod[],
  view: View,
): { joined: Member[]; hasUnwatched: boolean } {
  const isUnwatched = (pod: Pod): boolean => {
    const name = gameServerOf(pod);
    return name !== undefined && !view.get(GameServer, namespace, name);
  };
  // A GameServer is watched once it is marked ready, which makes room for the next.
  const fetched = oldestOf(pods.filter(isUnwatched), MAX_PODS_FOLLOWED);
  const joined = pods.map((pod): Member => {
    const name = gameServerOf(pod);
    if (name === undefined) return { pod };
    const gameServer = view[fetched.includes(pod) ? 'fetch' : 'get'](GameServer, namespace, name);
    if (gameServer) return { pod: withSettingsOf(pod, gameServer), gameServer };
    // A pod whose GameServer is gone keeps the Service's allowlist, which may have come from that GameServer.
    return { pod: fetched.includes(pod) ? withRequestOf(pod, view.get(Service, namespace, serviceNameFor(id))) : pod };
  });
  return { joined, hasUnwatched: fetched.length > 0 };
}

/** False for a pod whose GameServer has moved on to another match, or has lost this id to another. */
function isEntitled(member: Member, claimant: GameServer | undefined): boolean {
  const { pod, gameServer } = member;
  if (!gameServer) return true;
  if (hasOutdatedId(pod, gameServer)) return false;
  return idOf(gameServer) === undefined || !isStaying(member) || claimant?.metadata.name === gameServer.metadata.name;
}

/**
 * Pods that share an id are one match, and so are those that a rollout replaces. A pod that is leaving belongs to another
 * if it was allocated by itself, or asks for another list.
 */
function isOneMatch(members: readonly Member[]): boolean {
  const matchOf = ({ pod }: Member): string =>
    JSON.stringify([annotation(pod, RECORD.ownId) === undefined ? '' : pod.metadata.name, ownRequest(pod)?.text]);
  return members.every(isStaying) || new Set(members.map(matchOf)).size === 1;
}
