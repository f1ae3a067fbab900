// Makes the pod that a workload or an Agones Fleet would create, so that `render` can warn as admission would.
import { integer, isRecord, list, map, object, text, type Field, type Mistake, type ValueOf } from '../core/fields.ts';
import { PREFIX, SYNTH } from '../core/keys.ts';
import { kindIdOf, type TypeMeta } from '../core/kind.ts';
import type { Ref } from '../core/metadata.ts';
import type { KubeObject } from '../core/objects.ts';
import { Pod } from '../kinds/index.ts';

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

const metadata = object({ labels: map(text), annotations: map(text) });
const podTemplate = object({ metadata });
const gameServer = object({
  metadata,
  spec: object({
    container: text,
    ports: list(object({ name: text, container: text, containerPort: integer, protocol: text })),
  }),
});
type GameServerTemplate = ValueOf<typeof gameServer>;

/** Returns the first mistake in the parts of a template that Usher reads. */
export function mistakeInTemplates(manifest: TypeMeta): Mistake | undefined {
  const { podPath, gameServerPath } = pathsIn(manifest);
  const check = (fields: Field<unknown>, path?: readonly string[]): Mistake | undefined => {
    const value = path && valueAt(manifest, path);
    const mistake = value === undefined ? undefined : fields.check(value);
    return mistake && { ...mistake, path: [...(path ?? []), ...mistake.path] };
  };
  return check(gameServer, gameServerPath) ?? check(podTemplate, podPath) ?? check(Pod.fields, podPath);
}

/** Returns undefined for a manifest that has no pod template. The manifest must have no `mistakeInTemplates`. */
export function podFrom(manifest: KubeObject, ref: Ref): Pod | undefined {
  const { podPath, gameServerPath } = pathsIn(manifest);
  const template = podPath && (valueAt(manifest, podPath) as Partial<Pod> | undefined);
  if (!template) return undefined;
  const { labels, annotations } = template.metadata ?? {};
  const pod: Pod = { ...Pod.type, metadata: { ...ref, labels, annotations }, spec: template.spec };
  return gameServerPath ? asAllocated(pod, valueAt(manifest, gameServerPath) as GameServerTemplate) : pod;
}

/** The pod once Agones has given it its ports, and an allocation its id. The GameServer's keys win over the pod's. */
function asAllocated(pod: Pod, { metadata: own, spec }: GameServerTemplate): Pod {
  const containers = pod.spec?.containers ?? [];
  const game = spec?.container ?? containers[0]?.name ?? '';
  const labels = { ...pod.metadata.labels, ...own?.labels };
  const annotations = { 'agones.dev/container': game, ...pod.metadata.annotations, ...own?.annotations };
  const expectsId = Object.keys(annotations).some((key) => key.startsWith(PREFIX)) && !(SYNTH in annotations);
  const withPorts = containers.map((container) => {
    const added = (spec?.ports ?? []).filter((port) => (port.container ?? game) === container.name);
    const ports = added.flatMap(({ name, containerPort, protocol = 'UDP' }) =>
      containerPort === undefined
        ? []
        : (protocol === 'TCPUDP' ? ['TCP', 'UDP'] : [protocol]).map((each) => ({
            name,
            containerPort,
            protocol: each,
          })),
    );
    return { ...container, ports: [...(container.ports ?? []), ...ports] };
  });
  return {
    ...pod,
    metadata: { ...pod.metadata, labels: expectsId ? { [SYNTH]: 'example', ...labels } : labels, annotations },
    spec: { ...pod.spec, containers: withPorts },
  };
}

function pathsIn(manifest: TypeMeta): { podPath?: readonly string[]; gameServerPath?: readonly string[] } {
  const id = kindIdOf(manifest);
  const gameServerPath = GAME_SERVER_TEMPLATES.get(id);
  return { podPath: gameServerPath ? [...gameServerPath, ...TEMPLATE] : POD_TEMPLATES.get(id), gameServerPath };
}

function valueAt(value: unknown, path: readonly string[]): unknown {
  return path.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);
}
