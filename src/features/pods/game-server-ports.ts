// The ports in a GameServer's spec. Agones puts them on the pod after the container's own, and without their names.
import type { ContainerPort, GameServer } from '../../kinds/index.ts';

export interface GamePort extends ContainerPort {
  /** The names by which an annotation finds it. */
  names: string[];
}

export function gameServerPortsOf(gameServer: GameServer | undefined): GamePort[] {
  return (gameServer?.spec?.ports ?? []).flatMap(({ name = '', containerPort, protocol = 'UDP' }) => {
    if (!containerPort) return [];
    // Agones turns the TCPUDP port `game` into `game-tcp` and `game-udp`. Users know it by the name that they wrote.
    return (protocol === 'TCPUDP' ? ['TCP', 'UDP'] : [protocol]).map((each) => {
      const suffix = `-${each.toLowerCase()}`;
      const own = protocol === 'TCPUDP' ? name + suffix : name;
      const names = [own, own.endsWith(suffix) ? own.slice(0, -suffix.length) : ''].filter(Boolean);
      return { name: own, names, containerPort, protocol: each };
    });
  });
}
