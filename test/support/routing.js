// Manifests and readers for the tests of pods and routes.
import { expect } from 'vitest';
import { parseManifests } from './sandbox/index.js';
import { eventually } from './eventually.js';
import { pod, service } from './objects.js';

export const CONFIG = 'getambassador.io/config';
export const WHITELIST = 'nginx.ingress.kubernetes.io/whitelist-source-range';
export const KIND_OF = { istio: 'VirtualService', httproute: 'HTTPRoute', ingress: 'Ingress' };

/** `{ route: 'istio' }` becomes `{ 'kube-usher.io/route': 'istio' }`. A key with a prefix stays. */
export function keys(short) {
  const spelled = (key) => (key.includes('/') ? key : `kube-usher.io/${key}`);
  return Object.fromEntries(Object.entries(short).map(([key, value]) => [spelled(key), value]));
}

export function routed(asks, metadata) {
  return service({ annotations: keys(asks), ...metadata });
}

export function gamePod(id, asks = {}, metadata = {}) {
  return pod({ labels: { synth: id }, annotations: keys(asks), ...metadata });
}

/** A game with a metrics container, whose GameServer has a UDP port before its TCP port. */
const GAME_SERVER_SPEC = {
  container: 'server',
  ports: [
    { name: 'voice', portPolicy: 'None', containerPort: 7000 },
    { name: 'ws', portPolicy: 'None', containerPort: 7654, protocol: 'TCP' },
  ],
  template: {
    spec: {
      containers: [
        { name: 'metrics', image: 'metrics', ports: [{ containerPort: 9090 }] },
        { name: 'server', image: 'server' },
      ],
    },
  },
};

/** A GameServer as Agones stores it: with its defaults, its host ports, and two ports for each dynamic TCPUDP port. */
export function gameServer(metadata, spec = GAME_SERVER_SPEC) {
  const { container = spec.template.spec.containers[0].name } = spec;
  const split = [];
  const ports = (spec.ports ?? []).map((given, i) => {
    const port = { portPolicy: 'Dynamic', protocol: 'UDP', container, ...given };
    if (!['Dynamic', 'Passthrough'].includes(port.portPolicy)) return port;
    port.hostPort = 7100 + i;
    if (port.portPolicy === 'Passthrough') port.containerPort = port.hostPort;
    if (port.protocol !== 'TCPUDP') return port;
    split.push({ ...port, name: `${port.name}-udp`, protocol: 'UDP' });
    return { ...port, name: `${port.name}-tcp`, protocol: 'TCP' };
  });
  const stored = { ...spec, container, ports: [...ports, ...split] };
  return { apiVersion: 'agones.dev/v1', kind: 'GameServer', metadata, spec: stored };
}

/** The pod that Agones makes for a GameServer. The GameServer's ports follow the container's own, without their names. */
export function agonesPod(
  { apiVersion, kind, metadata: { name, namespace, uid }, spec },
  metadata = spec.template.metadata,
) {
  const containers = spec.template.spec.containers.map((each) => {
    const added = spec.ports
      .filter(({ container }) => container === each.name)
      .map(({ containerPort, hostPort, protocol }) => ({ containerPort, hostPort, protocol }));
    return { ...each, ports: [...(each.ports ?? []), ...added] };
  });
  const sidecar = { name: 'agones-gameserver-sidecar', image: 'sidecar', restartPolicy: 'Always' };
  return pod({
    name,
    namespace,
    labels: { ...metadata?.labels, 'agones.dev/role': 'gameserver', 'agones.dev/gameserver': name },
    annotations: { ...metadata?.annotations, 'agones.dev/container': spec.container },
    ownerReferences: [{ apiVersion, kind, name, uid, controller: true }],
    spec: { restartPolicy: 'Never', ...spec.template.spec, initContainers: [sidecar], containers },
  });
}

let lastAllocated = 0;

/** The merge patch of an allocation. It can set labels and annotations, and remove none. */
export function allocation(labels = {}, asks = {}) {
  lastAllocated = Math.max(lastAllocated + 1, Date.now());
  const annotations = { ...keys(asks), 'agones.dev/last-allocated': new Date(lastAllocated).toISOString() };
  return { metadata: { labels, annotations }, status: { state: 'Allocated' } };
}

/** A Gateway named `edge`, after its class. */
export function gateway(namespace, { controllerName = 'traefik.io/gateway-controller', port = 80, ...rest } = {}) {
  const apiVersion = 'gateway.networking.k8s.io/v1';
  const gatewayClassName = controllerName.split('.')[0];
  const { listeners = [{ name: 'web', protocol: 'HTTP', port }] } = rest;
  return [
    { apiVersion, kind: 'GatewayClass', metadata: { name: gatewayClassName }, spec: { controllerName } },
    { apiVersion, kind: 'Gateway', metadata: { name: 'edge', namespace }, spec: { gatewayClassName, listeners } },
  ];
}

/** An Istio Gateway named `edge`. */
export function istioGateway(namespace) {
  const servers = [{ port: { number: 80, name: 'http', protocol: 'HTTP' }, hosts: ['*'] }];
  const spec = { selector: { istio: 'ingressgateway' }, servers };
  return { apiVersion: 'networking.istio.io/v1beta1', kind: 'Gateway', metadata: { name: 'edge', namespace }, spec };
}

/** The status that a Gateway's controller gives an HTTPRoute. */
export function verdictOn({ metadata, spec }, status = 'True') {
  const condition = { type: 'Accepted', status, reason: 'Test', message: '', observedGeneration: metadata.generation };
  const conditions = [{ ...condition, lastTransitionTime: '2026-01-01T00:00:00Z' }];
  return { parents: [{ parentRef: spec.parentRefs[0], controllerName: 'example.com/test', conditions }] };
}

export function mappingsOf({ metadata }) {
  return parseManifests(metadata.annotations?.[CONFIG] ?? '');
}

/** What a matchmaker reads from a pod or a GameServer. */
export function marksOf({ metadata }) {
  return { ready: metadata.labels?.['kube-usher.io/route-ready'], url: metadata.annotations?.['kube-usher.io/url'] };
}

export function namespaceWith(name, asks, labels) {
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels, annotations: keys(asks) } };
}

/** Waits and edits that need a cluster from `useCluster`. */
export function stepsOn(cluster) {
  /** The object, once it exists and matches. */
  const stored = (target, expected = {}) =>
    eventually(async () => {
      const object = await cluster.api.get(target);
      expect(object).toMatchObject({ kind: target.kind, ...expected });
      return object;
    });
  return {
    stored,
    gone: (target) => eventually(async () => expect(await cluster.api.get(target)).toBeUndefined()),
    marked: (target, marks) => eventually(async () => expect(marksOf(await cluster.api.get(target))).toEqual(marks)),
    reported: (target, reason) =>
      eventually(async () => expect((await cluster.events(target, reason))[0]).toMatchObject({ type: 'Warning' })),
    annotate: (target, asks) => cluster.api.patch(target, { metadata: { annotations: keys(asks) } }),
    /** Returns the allocation's answer, which holds all that the GameServer has after that write. */
    allocate: async (server, labels, asks) => (await cluster.api.patch(server, allocation(labels, asks))).object,
    /** What the SDK's `Ready()` and then Agones's controller write. Returns the GameServer after that. */
    async callReady(server) {
      await cluster.api.patch(server, { status: { state: 'RequestReady' } });
      return (await cluster.api.patch(server, { status: { state: 'Ready' } })).object;
    },
    label: (target, labels) => cluster.api.patch(target, { metadata: { labels } }),
  };
}
