// A node with a real kube-proxy, clients in front of it and backends behind it. See ../README.md.
import { beforeAll, beforeEach } from 'vitest';
import { lastLines } from '../../../src/demo/sandbox/run.ts';
import { SLICE_MANAGER, slice } from '../copies.js';
import { service } from '../objects.js';
import {
  balancerAddresses,
  byFamily,
  canBeClient,
  ECHO_PORT,
  FAMILIES,
  familyOf,
  LINKS,
  podAddresses,
} from './addresses.js';
import { NODE_NAME, startKubeProxy, whyNoKubeProxy } from './kube-proxy.js';
import { startNetwork } from './network.js';

/** One node for the tests of this file or `describe`. Where none can run, they are skipped with the reason. */
export function useNode(cluster) {
  const node = new Node();
  let obstacle;
  beforeAll(async () => {
    obstacle = await whyNoKubeProxy();
    if (!obstacle) await node.start(cluster.sandbox);
  });
  beforeEach(({ skip, onTestFailed }) => {
    skip(obstacle !== undefined, obstacle);
    onTestFailed(() => console.error(`kube-proxy's log ends:\n${lastLines(node.logs())}`));
  });
  return node;
}

class Node {
  #api;
  #network;
  #kubeProxy;
  #marker;
  #counts = { backends: 0, balancers: 0, syncs: 0 };

  async start(sandbox) {
    this.#api = sandbox.api;
    this.#network = await startNetwork(sandbox.workspace);
    const echoAddresses = FAMILIES.map((family) => LINKS.pods.far[family]);
    await this.#network.pods.call('answer', 'echo', echoAddresses, [ECHO_PORT]);
    this.#marker = await this.backend('marker');
    this.#kubeProxy = await startKubeProxy(sandbox, this.#network.node);
    await this.synced();
  }

  /** Starts a server that answers with its name, over TCP and UDP, at a new pod address in each family. */
  async backend(name, ports = [8080]) {
    const addresses = podAddresses(++this.#counts.backends);
    await this.#network.pods.call('answer', name, Object.values(addresses), ports);
    return addresses;
  }

  /** Makes these backends the endpoints of a Service, with one slice for each family. Target ports must be numbers. */
  async setEndpoints(target, backends) {
    const { metadata, spec } = await this.#api.get(target);
    const ports = spec.ports.map(({ name = '', protocol, targetPort }) => ({ name, protocol, port: targetPort }));
    for (const addressType of spec.ipFamilies) {
      const name = `${metadata.name}-${addressType.toLowerCase()}`;
      const endpoints = backends.map((each) => ({
        addresses: [each[addressType]],
        conditions: { ready: true },
        nodeName: NODE_NAME,
      }));
      const fields = { name, namespace: metadata.namespace, labels: { [SLICE_MANAGER]: 'test' }, addressType, ports };
      await this.#api.apply(slice(metadata.name, endpoints, fields), { force: true });
    }
  }

  /** Creates a pod on this node, and does the kubelet's part. Its backend answers with the pod's name on every port. */
  async runPod(manifest) {
    const { object: pod } = await this.#api.create({ ...manifest, spec: { ...manifest.spec, nodeName: NODE_NAME } });
    const ports = pod.spec.containers.flatMap((each) => each.ports ?? []).map((port) => port.containerPort);
    const ips = Object.values(await this.backend(pod.metadata.name, [...new Set(ports)]));
    const status = { phase: 'Running', podIP: ips[0], podIPs: ips.map((ip) => ({ ip })) };
    return (await this.#api.status(pod, { ...status, conditions: [{ type: 'Ready', status: 'True' }] })).object;
  }

  /** Does the cloud's part: gives a LoadBalancer an address in each of its families. It keeps those that it has. */
  async assignAddresses(target) {
    const { spec, status } = await this.#api.get(target);
    const assigned = byFamily((status.loadBalancer.ingress ?? []).map(({ ip }) => ip));
    const addresses = { ...balancerAddresses(++this.#counts.balancers), ...assigned };
    const ips = spec.ipFamilies.map((family) => addresses[family]);
    await this.#api.status(target, { loadBalancer: { ingress: ips.map((ip) => ({ ip })) } });
    return byFamily(ips);
  }

  async clusterAddresses(target) {
    return byFamily((await this.#api.get(target)).spec.clusterIPs);
  }

  /** The name of the backend that answers, or 'dropped'. `to` is an address, or one for each family. */
  async probe({ from, to, port = 80, protocol = 'TCP' }) {
    if (!canBeClient(from)) throw new Error(`${from} cannot be a client: it is not routable, or the node uses it`);
    const family = familyOf(from);
    const address = typeof to === 'string' ? to : to[family];
    if (!address || familyOf(address) !== family) throw new Error(`${JSON.stringify(to)} has no ${family} address`);
    return this.#network.clients.call('probe', { from, to: address, port, protocol });
  }

  /** The outcome of a probe from each client, by the client's address. */
  async probeFrom(clients, request) {
    const outcomes = await Promise.all(clients.map((from) => this.probe({ ...request, from })));
    return Object.fromEntries(clients.map((from, index) => [from, outcomes[index]]));
  }

  /**
   * Waits until kube-proxy has programmed every Service and EndpointSlice that is stored now. It gets the changes to
   * each kind in order, so it has once a new port of a marker Service, which needs a change to both, answers.
   */
  async synced() {
    const port = ++this.#counts.syncs;
    const spec = { ipFamilyPolicy: 'PreferDualStack', ports: [{ name: `sync-${port}`, port, targetPort: 8080 }] };
    const { object: marker } = await this.#api.apply(service({ name: 'sync-marker', namespace: 'kube-system', spec }));
    await this.setEndpoints(marker, [this.#marker]);
    const clients = { IPv4: '192.0.2.255', IPv6: '2001:db8:ffff::1' };
    for (const to of marker.spec.clusterIPs) {
      const request = { from: clients[familyOf(to)], to, port };
      await this.#kubeProxy.until('kube-proxy to catch up', async () => (await this.probe(request)) === 'marker');
    }
  }

  rules() {
    return this.#network.node.output('nft', 'list', 'ruleset');
  }

  logs() {
    return this.#kubeProxy.logs();
  }
}
