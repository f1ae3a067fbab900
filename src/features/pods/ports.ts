// The ports of a pod's Service.
import { ANNOTATION } from '../../core/keys.ts';
import { annotation, commaList } from '../../core/metadata.ts';
import { isDnsLabel, isPort } from '../../core/names.ts';
import { quote, warning, type Problem } from '../../core/problem.ts';
import type { Container, ContainerPort, Pod, Service, ServicePort } from '../../kinds/index.ts';
import { asksForRoute } from '../routes/index.ts';
import { isTcp } from '../shared/service-spec.ts';
import { gameServerOf } from './agones.ts';
import { gameServerPortsOf, type GamePort } from './game-server-ports.ts';
import type { Member } from './members.ts';

/** The port that a route leads to. */
export const HTTP_PORT = { name: 'http', protocol: 'TCP', port: 80 } as const;
const MAX_EXTRA_PORTS = 100;

/** The containers that meshes and Agones inject. Their ports are used only if an annotation names them. */
const INJECTED = new Set([
  'istio-proxy',
  'linkerd-proxy',
  'consul-dataplane',
  'envoy-sidecar',
  'kuma-sidecar',
  'daprd',
  'agones-gameserver-sidecar',
]);

export interface Ports {
  /** If this is empty, the pod gets no Service. */
  ports: ServicePort[];
  problems: Problem[];
}

/** Whether the pod asks for a Service that is of use without a route. */
export function asksForDirectAccess(pod: Pod): boolean {
  return Boolean(annotation(pod, ANNOTATION.ports)?.trim()) || asksForType(pod);
}

function asksForType(pod: Pod): boolean {
  return Boolean(annotation(pod, ANNOTATION.serviceType)?.trim());
}

export function servicePortsOf({ pod, gameServer }: Member, existing: Service | undefined): Ports {
  // Without its GameServer, nothing tells a pod's game ports from its others.
  const isOrphan = !gameServer && gameServerOf(pod) !== undefined;
  if (isOrphan && existing?.spec?.ports?.length) return { ports: existing.spec.ports, problems: [] };
  const gamePorts = gameServerPortsOf(gameServer);
  const targetPort = targetPortOf(pod, gamePorts, existing);
  if (typeof targetPort === 'object') return { ports: [], problems: [targetPort] };
  const http = targetPort === undefined ? undefined : { ...HTTP_PORT, targetPort };
  const { ports, problems } = asksForDirectAccess(pod)
    ? withExtraPorts(pod, gamePorts, http)
    : { ports: http ? [http] : [], problems: [] };
  if (ports.length > 0 || problems.length > 0) return { ports, problems };
  const declare = gamePorts.length > 0 ? "set protocol: TCP on the GameServer's port" : 'declare a containerPort';
  const message = `the game's container has no TCP port; ${declare}, or set ${ANNOTATION.targetPort}, or for UDP ${ANNOTATION.ports}`;
  return { ports, problems: [warning('NoPort', message)] };
}

/** The number or name of the pod's port behind `http`. Returns undefined if the game has no TCP port. */
function targetPortOf(
  pod: Pod,
  gamePorts: readonly GamePort[],
  existing: Service | undefined,
): number | string | Problem | undefined {
  const asked = annotation(pod, ANNOTATION.targetPort)?.trim();
  if (asked !== undefined) {
    if (/^\d+$/.test(asked) && isPort(Number(asked))) return Number(asked);
    // Agones leaves its ports' names off the pod, so the Service needs the number.
    const named = gamePorts.find((port) => isTcp(port) && port.names.includes(asked));
    if (named) return named.containerPort;
    if (portsOf(containersOf(pod)).some((port) => isTcp(port) && port.name === asked)) return asked;
    const remedy = 'write a number, or the name of a TCP port of the pod';
    return warning('NoPort', `${ANNOTATION.targetPort}: ${quote(asked)} is not a valid port; ${remedy}`);
  }
  // A UDP game that asks for a load balancer and no route must not have its container's metrics port published.
  const usesOnlyGamePorts = gamePorts.length > 0 && asksForType(pod) && !asksForRoute(pod);
  const port = [...gamePorts, ...(usesOnlyGamePorts ? [] : (gameContainerOf(pod)?.ports ?? []))].find(isTcp);
  if (port) return port.containerPort;
  // Release 0.1.0 fell back on any other container's port. A game that is running on such a port keeps it.
  const stored = existing?.spec?.ports?.find(({ name }) => name === HTTP_PORT.name)?.targetPort;
  const inUse = asksForDirectAccess(pod) ? [] : portsOf(ownContainersOf(pod)).filter(isTcp);
  return inUse.find(({ containerPort }) => containerPort === stored)?.containerPort;
}

/** Adds the ports in `kube-usher.io/ports`, under their own numbers. An entry that cannot be used is skipped. */
function withExtraPorts(pod: Pod, gamePorts: readonly GamePort[], http: ServicePort | undefined): Ports {
  const entries = commaList(annotation(pod, ANNOTATION.ports));
  const problems: Problem[] = [];
  const skip = (entry: string, remedy: string): void => {
    problems.push(warning('NoPort', `${ANNOTATION.ports}: ${quote(entry)} is skipped; ${remedy}`));
  };
  const ports = http ? [http] : [];
  const maxPorts = ports.length + MAX_EXTRA_PORTS;
  const declared = portsOf(containersOf(pod));
  // A game that names none gets its GameServer's. A Service must have some port, so those of the container come next.
  const byDefault = gamePorts.length > 0 || http ? gamePorts : (gameContainerOf(pod)?.ports ?? []);
  for (const entry of entries.length > 0 ? entries.slice(0, MAX_EXTRA_PORTS + 1) : ['']) {
    const found = entry === '' ? byDefault : portsNamedBy(entry, pod, gamePorts, declared);
    if (found.length === 0 && entry !== '') skip(entry, "write a port's name, a number such as 7777/UDP, or all");
    for (const { name, containerPort: port, protocol = 'TCP' } of found) {
      const taken = ports.find((each) => each.port === port && each.protocol === protocol);
      if (taken) {
        if (taken.targetPort !== port && taken.targetPort !== name && entry !== '')
          skip(`${port}/${protocol}`, `the Service's port ${HTTP_PORT.name} has that number`);
      } else if (ports.length === maxPorts) {
        skip(`${port}/${protocol}`, `a Service takes at most ${MAX_EXTRA_PORTS} of these ports`);
        return { ports, problems };
      } else {
        const names = [
          name,
          `${protocol.toLowerCase()}-${port}`,
          `port-${port}-${protocol.toLowerCase()}-${ports.length}`,
        ];
        const free = names.find(
          (each) => each && isDnsLabel(each) && each !== HTTP_PORT.name && !ports.some((other) => other.name === each),
        );
        ports.push({ name: free, protocol, port, targetPort: port });
      }
    }
  }
  return { ports, problems };
}

/**
 * The containers need not declare a port that is given by number. Without a protocol, it gets those that they declare
 * for it, or else TCP.
 */
function portsNamedBy(
  entry: string,
  pod: Pod,
  gamePorts: readonly GamePort[],
  declared: readonly ContainerPort[],
): ContainerPort[] {
  if (entry.toLowerCase() === 'all') return [...gamePorts, ...portsOf(ownContainersOf(pod))];
  const [, digits, written] = /^(\d{1,5})(?:\/(tcp|udp|sctp))?$/i.exec(entry) ?? [];
  if (digits === undefined) {
    const named = gamePorts.filter(({ names }) => names.includes(entry));
    return named.length > 0 ? named : declared.filter(({ name }) => name === entry);
  }
  const [containerPort, protocol] = [Number(digits), written?.toUpperCase()];
  const found = declared.filter(
    (port) => port.containerPort === containerPort && (!protocol || (port.protocol ?? 'TCP') === protocol),
  );
  return found.length > 0 || !isPort(containerPort) ? found : [{ containerPort, protocol }];
}

/** The container that an annotation names, else the first that was not injected. One without ports is passed over. */
function gameContainerOf(pod: Pod): Container | undefined {
  const candidates = containersOf(pod).filter(({ ports }) => ports?.length);
  const namedBy = (key: string): Container | undefined => {
    const name = annotation(pod, key);
    return name === undefined ? undefined : candidates.find((container) => container.name === name);
  };
  return (
    namedBy('agones.dev/container') ?? namedBy('kubectl.kubernetes.io/default-container') ?? candidates.find(isOwn)
  );
}

/** The containers that run for as long as the pod does. */
export function containersOf({ spec }: Pod): Container[] {
  const sidecars = spec?.initContainers?.filter(({ restartPolicy }) => restartPolicy === 'Always') ?? [];
  return [...(spec?.containers ?? []), ...sidecars];
}

function ownContainersOf(pod: Pod): Container[] {
  return containersOf(pod).filter(isOwn);
}

function isOwn({ name = '' }: Container): boolean {
  return !INJECTED.has(name);
}

export function portsOf(containers: readonly Container[]): ContainerPort[] {
  return containers.flatMap(({ ports }) => ports ?? []);
}
