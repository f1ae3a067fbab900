// Makes the pod that a workload or an Agones Fleet would create, so that `render` can warn as admission would.
import { isRecord, map, object, text, type Field, type Mistake } from '../core/fields.ts';
import { PREFIX, SYNTH } from '../core/keys.ts';
import { kindIdOf, type TypeMeta } from '../core/kind.ts';
import type { Ref } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import { GameServer, Pod, type Container, type ContainerPort, type GameServerPort } from '../kinds/index.ts';

const TEMPLATE = ['spec', 'template'];

/** By kind: the path to its pod template. */
const POD_TEMPLATES: ReadonlyMap<string, readonly string[]> = new Map([
  ['CronJob.batch', ['spec', 'jobTemplate', ...TEMPLATE]],
  ['DaemonSet.apps', TEMPLATE],
  ['Deployment.apps', TEMPLATE],
  ['Job.batch', TEMPLATE],
  ['PodTemplate.', ['template']],
  ['ReplicaSet.apps', TEMPLATE],
  ['ReplicationController.', TEMPLATE],
  ['Rollout.argoproj.io', TEMPLATE],
  ['StatefulSet.apps', TEMPLATE],
]);

/** By kind: the path to its GameServer or its template for one, which in turn has a pod template. */
const GAME_SERVER_TEMPLATES: ReadonlyMap<string, readonly string[]> = new Map([
  ['Fleet.agones.dev', TEMPLATE],
  ['GameServer.agones.dev', []],
  ['GameServerSet.agones.dev', TEMPLATE],
]);

const template = object({ metadata: object({ labels: map(text), annotations: map(text) }) });

/** Agones chooses host ports from here on, unless it is set up otherwise. */
const FIRST_HOST_PORT = 7000;

export interface TemplatePod {
  pod: Pod;
  /** The allocated GameServer that controls the pod. */
  gameServer?: GameServer;
}

/** Returns the first mistake in the parts of a template that Usher reads. */
export function mistakeInTemplates(manifest: TypeMeta): Mistake | undefined {
  const { podPath, gameServerPath } = pathsIn(manifest);
  const check = (fields: Field<unknown>, path?: readonly string[]): Mistake | undefined => {
    const value = path && valueAt(manifest, path);
    const mistake = value === undefined ? undefined : fields.check(value);
    return mistake && { ...mistake, path: [...(path ?? []), ...mistake.path] };
  };
  return (
    check(template, gameServerPath) ??
    check(GameServer.fields, gameServerPath) ??
    check(template, podPath) ??
    check(Pod.fields, podPath)
  );
}

/** Returns undefined for a manifest that has no pod template. The manifest must have no `mistakeInTemplates`. */
export function podFrom(manifest: KubeObject, ref: Ref): TemplatePod | undefined {
  const { podPath, gameServerPath } = pathsIn(manifest);
  const found = podPath && (valueAt(manifest, podPath) as Partial<Pod> | undefined);
  if (!found) return undefined;
  const { labels, annotations } = found.metadata ?? {};
  const pod: Pod = { ...Pod.type, metadata: { ...ref, labels, annotations }, spec: found.spec };
  return gameServerPath ? asAllocated(pod, valueAt(manifest, gameServerPath) as Partial<GameServer>) : { pod };
}

/** The pod and the GameServer as Agones makes them. If they have settings and no id, an allocation gives them one. */
function asAllocated(pod: Pod, { metadata: own, spec }: Partial<GameServer>): TemplatePod {
  const { name, namespace, labels, annotations } = pod.metadata;
  const containers = pod.spec?.containers ?? [];
  const game = spec?.container ?? containers[0]?.name ?? '';
  const ports = (spec?.ports ?? []).map(withHostPort);
  const withPorts = (container: Container): Container => {
    const added = ports.filter((port) => (port.container ?? game) === container.name).flatMap(asContainerPorts);
    return { ...container, ports: [...(container.ports ?? []), ...added] };
  };
  const hasSettings = Object.keys({ ...annotations, ...own?.annotations }).some((key) => key.startsWith(PREFIX));
  const expectsId = hasSettings && (labels?.[SYNTH] ?? annotations?.[SYNTH]) === undefined;
  return {
    gameServer: {
      ...GameServer.type,
      metadata: {
        name,
        namespace,
        labels: { ...(expectsId && { [SYNTH]: 'example' }), ...own?.labels },
        annotations: own?.annotations,
      },
      spec: { ports },
    },
    pod: {
      ...pod,
      metadata: {
        ...pod.metadata,
        annotations: { ...annotations, 'agones.dev/container': game },
        ownerReferences: [{ ...GameServer.type, name: name ?? '', uid: '', controller: true }],
      },
      spec: {
        ...pod.spec,
        containers: containers.map(withPorts),
        initContainers: pod.spec?.initContainers?.map(withPorts),
      },
    },
  };
}

/** Every policy but `None` takes a port of the node. `Passthrough` has the container listen on the same number. */
function withHostPort(port: GameServerPort, index: number): GameServerPort {
  if (port.portPolicy === 'None') return { ...port, hostPort: undefined };
  const hostPort = port.hostPort ?? FIRST_HOST_PORT + index;
  return { ...port, hostPort, containerPort: port.portPolicy === 'Passthrough' ? hostPort : port.containerPort };
}

/** Agones leaves the name off. */
function asContainerPorts({ containerPort, hostPort, protocol = 'UDP' }: GameServerPort): ContainerPort[] {
  const protocols = protocol === 'TCPUDP' ? ['TCP', 'UDP'] : [protocol];
  return containerPort === undefined ? [] : protocols.map((each) => ({ containerPort, hostPort, protocol: each }));
}

function pathsIn(manifest: TypeMeta): { podPath?: readonly string[]; gameServerPath?: readonly string[] } {
  const id = kindIdOf(manifest);
  const gameServerPath = GAME_SERVER_TEMPLATES.get(id);
  return { podPath: gameServerPath ? [...gameServerPath, ...TEMPLATE] : POD_TEMPLATES.get(id), gameServerPath };
}

function valueAt(value: unknown, path: readonly string[]): unknown {
  return path.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);
}
