// The ports of its node on which a game answers. They lead straight to the pod, so no allowlist applies to them.
import { recordedOwnerOf } from '../../children/index.ts';
import type { Context } from '../../core/context.ts';
import { RECORD } from '../../core/keys.ts';
import { annotation } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import { sample, warning, type Problem } from '../../core/problem.ts';
import { Service, type Pod } from '../../kinds/index.ts';
import { restrictionOn, type Inspection } from '../allowlist/index.ts';
import { gameIdOf } from '../shared/game-source.ts';
import { oldestOf } from '../shared/oldest.ts';
import { gameServerOf } from './agones.ts';
import { containersOf, portsOf } from './ports.ts';

const WHOLE_NETWORK = 'hostNetwork';

/** Returns the pod's host ports, such as `7003/UDP`. On the node's network, where every port is one, that is `hostNetwork`. */
export function hostPortsOf(pod: Pod): string[] {
  if (pod.spec?.hostNetwork) return [WHOLE_NETWORK];
  return portsOf(containersOf(pod)).flatMap(({ hostPort, protocol = 'TCP' }) =>
    hostPort ? [`${hostPort}/${protocol}`] : [],
  );
}

export interface HostPorts {
  /** Some of the host ports, for people to read. */
  hostPorts: string;
  /** Set if the game has a list, which they go around. */
  problem?: Problem;
}

/** Returns undefined for a game without host ports. `lead` is the pod whose list applies to all. */
export function hostPortsOfGame(pods: readonly Pod[], lead: Pod, context: Context): HostPorts | undefined {
  const onNode = pods.filter((each) => hostPortsOf(each).length > 0);
  const [pod] = oldestOf(onNode, 1);
  if (!pod) return undefined;
  const hostPorts = sample(hostPortsOf(pod));
  const request = restrictionOn(lead, context);
  if (!request) return { hostPorts };
  const message = `${request.key} does not cover the pod's host ports (${hostPorts}), so the game is not ready; ${remedyFor(pod)}`;
  return { hostPorts, problem: warning('CannotProtect', message) };
}

function remedyFor(pod: Pod): string {
  if (pod.spec?.hostNetwork) return `remove ${WHOLE_NETWORK}`;
  return gameServerOf(pod) === undefined ? 'remove hostPort' : "set portPolicy: None on each of the GameServer's ports";
}

/** Corrects the audit of a game's Service, or of its route, where the game has host ports. Audits read no pods. */
export function bypassedByHostPort(inspection: Inspection, object: KubeObject, context: Context): Inspection {
  const owner = recordedOwnerOf(object);
  const [, name] = /^Service\/(.*)/.exec(owner?.source ?? '') ?? [];
  const service = owner && name !== undefined ? context.view.get(Service, owner.namespace, name) : object;
  const hostPorts = service && gameIdOf(service) !== undefined ? annotation(service, RECORD.hostPorts) : undefined;
  if (!service || hostPorts === undefined) return inspection;
  if (!restrictionOn(service, context))
    return { ...inspection, notes: [...inspection.notes, `host ports ${hostPorts}`] };
  const note = `CannotProtect: the game's host ports (${hostPorts}) go around the list; remove them, in Agones with portPolicy: None`;
  return { ...inspection, state: 'unprotectable', enforced: undefined, notes: [...inspection.notes, note] };
}
