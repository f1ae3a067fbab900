// What a pod takes from its Agones GameServer.
import { ANNOTATION, RECORD, SYNTH } from '../../core/keys.ts';
import { annotation, controllerOf, isDeleting, label, refOf, withAnnotations } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import { withNearMissesOf } from '../../core/unknown-keys.ts';
import type { View } from '../../core/view.ts';
import { GameServer, type Pod } from '../../kinds/index.ts';
import { askingFor, overlaid, ownRequest, REQUEST_KEYS } from '../allowlist/index.ts';

/** The label that a server's `SetLabel("synth", id)` writes. The SDK can write no key without this prefix. */
export const SDK_SYNTH = `agones.dev/sdk-${SYNTH}`;

/** The time of a GameServer's latest allocation. Agones never removes it. */
export const LAST_ALLOCATED = 'agones.dev/last-allocated';

/** The id that the GameServer asks for. An allocation's wins over the server's own. */
export function idOf(gameServer: GameServer | undefined): string | undefined {
  return label(gameServer, SYNTH) ?? label(gameServer, SDK_SYNTH);
}

/** Whether the GameServer will take no more players. Its pod may go on running for those that it has. */
export function isShuttingDown(gameServer: GameServer | undefined): boolean {
  return isDeleting(gameServer) || ['Shutdown', 'Unhealthy', 'Error'].includes(gameServer?.status?.state ?? '');
}

/** The name of the GameServer that controls the pod. */
export function gameServerOf(pod: Pod): string | undefined {
  const controller = controllerOf(pod);
  return controller?.kind === 'GameServer' && controller.apiVersion.startsWith('agones.dev/')
    ? controller.name
    : undefined;
}

/** The pod's GameServer, if it has one that a watch selects. */
export function watchedGameServerOf(pod: Pod, view: View): GameServer | undefined {
  const name = gameServerOf(pod);
  return name === undefined ? undefined : view.get(GameServer, refOf(pod).namespace, name);
}

/** The pod as its Service is planned from: with its GameServer's annotations in place of its own. It is never stored. */
export function withSettingsOf(pod: Pod, gameServer: GameServer | undefined): Pod {
  if (!gameServer) return pod;
  const keys = Object.values(ANNOTATION).filter((key) => annotation(gameServer, key) !== undefined);
  const settings = Object.fromEntries(keys.map((key) => [key, annotation(gameServer, key)]));
  return withRequestOf(withAnnotations(withNearMissesOf(pod, gameServer), settings), gameServer);
}

/** Replaces the pod's request for an allowlist, under whichever keys, if the other object has one. */
export function withRequestOf(pod: Pod, other: KubeObject | undefined): Pod {
  const request = ownRequest(other);
  if (!request) return pod;
  return withAnnotations(pod, {
    ...Object.fromEntries(REQUEST_KEYS.map((key) => [key, undefined])),
    ...askingFor(overlaid(ownRequest(pod), request)),
  });
}

/** Whether the GameServer has been allocated or released, and the pod's label has yet to follow. */
export function hasOutdatedId(pod: Pod, gameServer: GameServer): boolean {
  const allocated = idOf(gameServer);
  return allocated === undefined ? annotation(pod, RECORD.ownId) !== undefined : allocated !== label(pod, SYNTH);
}
