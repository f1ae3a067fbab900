// The pods that a game's Service is planned for, joined with their GameServers.
import { RECORD } from '../../core/keys.ts';
import { annotation, type Ref } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import type { View } from '../../core/view.ts';
import { GameServer, Service, type Pod } from '../../kinds/index.ts';
import { askingFor, ownRequest } from '../allowlist/index.ts';
import { oldestOf } from '../shared/oldest.ts';
import { gameServerOf, hasOutdatedId, watchedGameServerOf, withRequestOf, withSettingsOf } from './agones.ts';
import { claimantOf, hasFinished, holderOf, isLeaving } from './id-claims.ts';
import { serviceNameFor } from './id.ts';

/** Among pods that share an id, only this many of the oldest get Events, and this many a live read of their GameServer. */
const MAX_PODS_FOLLOWED = 10;
const followedAmong = (pods: readonly Pod[]): Pod[] => oldestOf(pods, MAX_PODS_FOLLOWED);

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
  /** Whether no watch selects the GameServer of a member that is staying, so that an edit to it would go unnoticed. */
  hasUnwatched: boolean;
}

export function isStaying({ pod, gameServer }: Member): boolean {
  return !isLeaving(pod, gameServer);
}

/** `pods` are all the pods that have this id as their label. */
export function membersOf(id: Ref, pods: readonly Pod[], view: View): Members {
  const running = pods.filter((pod) => !hasFinished(pod));
  const joined = withGameServers(id, running, view);
  // Pods without a GameServer must not wait for Agones's API.
  const holder = joined.some(({ gameServer }) => gameServer) ? holderOf(id, view) : undefined;
  const entitled = joined.filter((member) => isEntitled(member, holder));
  // A new match waits for this id, and the last one only drains. Its Service has to go before the new pod gets the label.
  const isDraining = entitled.length > 0 && !entitled.some(isStaying);
  const members = isDraining && claimantOf(id, view) ? [] : entitled;
  const hasOtherMatch = members.length < running.length || !isOneMatch(members);
  const followed = followedAmong(members.map(({ pod }) => pod));
  const eventTargets = members
    .filter(({ pod }) => followed.includes(pod))
    .flatMap(({ pod, gameServer }) => (gameServer ? [pod, gameServer] : [pod]));
  const hasUnwatched = members.some(
    (member) => member.gameServer && isStaying(member) && isUnwatched(member.pod, view),
  );
  return { members, hasOtherMatch, eventTargets, hasUnwatched };
}

function withGameServers({ namespace, name: id }: Ref, pods: readonly Pod[], view: View): Member[] {
  // A GameServer is watched once it is marked ready, which makes room for the next.
  const fetched = followedAmong(pods.filter((pod) => isUnwatched(pod, view)));
  return pods.map((pod): Member => {
    const name = gameServerOf(pod);
    if (name === undefined) return { pod };
    const gameServer = view[fetched.includes(pod) ? 'fetch' : 'get'](GameServer, namespace, name);
    if (gameServer) return { pod: withSettingsOf(pod, gameServer), gameServer };
    // A pod whose GameServer is gone keeps the Service's allowlist, which may have come from that GameServer.
    return { pod: fetched.includes(pod) ? withRequestOf(pod, view.get(Service, namespace, serviceNameFor(id))) : pod };
  });
}

/** Whether the pod has a GameServer that no watch selects. */
function isUnwatched(pod: Pod, view: View): boolean {
  return gameServerOf(pod) !== undefined && !watchedGameServerOf(pod, view);
}

/** False for a pod whose GameServer has moved on to another match, or whose id another's GameServer holds. */
function isEntitled(member: Member, holder: GameServer | undefined): boolean {
  const { pod, gameServer } = member;
  if (gameServer && hasOutdatedId(pod, gameServer)) return false;
  return !holder || !isStaying(member) || holder.metadata.name === gameServerOf(pod);
}

/**
 * Pods that share an id are one match, and so are those that a rollout replaces. A pod that is leaving belongs to another
 * if it was allocated by itself, or asks for another list.
 */
function isOneMatch(members: readonly Member[]): boolean {
  const matchOf = ({ pod }: Member): string =>
    JSON.stringify([annotation(pod, RECORD.ownId) === undefined ? '' : pod.metadata.name, askingFor(ownRequest(pod))]);
  return members.every(isStaying) || new Set(members.map(matchOf)).size === 1;
}
