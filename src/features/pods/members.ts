// The pods that a game's Service is planned for, joined with their GameServers.
import type { Ref } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import type { View } from '../../core/view.ts';
import { GameServer, Service, type Pod } from '../../kinds/index.ts';
import { oldestOf } from '../shared/oldest.ts';
import { gameServerOf, hasOutdatedId, withRequestOf, withSettingsOf } from './agones.ts';
import { serviceNameFor } from './id.ts';

/** Among pods that share an id, only this many of the oldest get Events and a live read of their GameServer. */
const MAX_PODS_FOLLOWED = 10;

export interface Members {
  /** The pods that are running or about to, each with its GameServer's settings. */
  pods: Pod[];
  eventTargets: KubeObject[];
  /** Whether a GameServer was read that no watch selects, so that an edit to it would go unnoticed. */
  hasUnwatched: boolean;
}

/** `pods` are all the pods that have this id as their label. */
export function membersOf({ namespace, name: id }: Ref, pods: readonly Pod[], view: View): Members {
  const running = pods.filter(({ status }) => status?.phase !== 'Succeeded' && status?.phase !== 'Failed');
  const followed = oldestOf(running, MAX_PODS_FOLLOWED);
  const members: Members = { pods: [], eventTargets: [], hasUnwatched: false };
  for (const pod of running) {
    const isFollowed = followed.includes(pod);
    const name = gameServerOf(pod);
    const watched = name === undefined ? undefined : view.get(GameServer, namespace, name);
    const gameServer =
      watched ?? (name !== undefined && isFollowed ? view.fetch(GameServer, namespace, name) : undefined);
    // The GameServer has moved on to another match. Its settings must not apply to this one, which they could open.
    if (gameServer && hasOutdatedId(pod, gameServer)) continue;
    // A pod whose GameServer is gone keeps the Service's allowlist, which may have come from that GameServer.
    const isOrphan = name !== undefined && isFollowed && !gameServer;
    members.pods.push(
      isOrphan ? withRequestOf(pod, view.get(Service, namespace, serviceNameFor(id))) : withSettingsOf(pod, gameServer),
    );
    if (isFollowed) members.eventTargets.push(pod, ...(gameServer ? [gameServer] : []));
    if (gameServer && !watched) members.hasUnwatched = true;
  }
  return members;
}
