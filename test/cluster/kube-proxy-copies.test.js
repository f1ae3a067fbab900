// Real packets through kube-proxy: first that the node itself can be trusted, then Usher's endpoint copies.
import { beforeEach, describe, expect, inject, test } from 'vitest';
import { loadBalancer } from '../support/allowlist.js';
import { addressesOf, copyOf } from '../support/copies.js';
import { eventually, pod, service, useCluster } from '../support/index.js';
import { useNode } from '../support/node/index.js';

const cluster = useCluster();
const node = useNode(cluster);

const [OFFICE, OFFICE6, OUTSIDER, OUTSIDER6] = ['198.51.100.7', '2001:db8:1::7', '203.0.113.7', '2001:db8:2::7'];
const CLIENTS = [OFFICE, OFFICE6, OUTSIDER, OUTSIDER6];
const PROTOCOLS = ['TCP', 'UDP'];
const DUAL = {
  ipFamilyPolicy: 'RequireDualStack',
  ports: PROTOCOLS.map((protocol) => ({ name: protocol.toLowerCase(), protocol, port: 80, targetPort: 8080 })),
};

let namespace;
beforeEach(async () => {
  namespace = await cluster.namespace();
});

const create = async (manifest) => (await cluster.api.create(manifest)).object;

/** Once kube-proxy is up to date, each of CLIENTS gets this outcome at the first try, over TCP and over UDP. */
async function expectOutcomes(to, outcomes) {
  await node.synced();
  const expected = Object.fromEntries(CLIENTS.map((client, index) => [client, outcomes[index] ?? outcomes[0]]));
  for (const protocol of PROTOCOLS) expect(await node.probeFrom(CLIENTS, { to, protocol }), protocol).toEqual(expected);
}

describe('the node', () => {
  async function balancerWith(loadBalancerSourceRanges) {
    const balancer = await create(loadBalancer({ namespace, spec: { ...DUAL, loadBalancerSourceRanges } }));
    await node.setEndpoints(balancer, [await node.backend('web')]);
    return { balancer, to: await node.assignAddresses(balancer) };
  }

  test('enforces loadBalancerSourceRanges in each family, and leaves a family with no range open', async () => {
    const { balancer, to } = await balancerWith(['198.51.100.0/24', '2001:db8:1::/48']);
    await expectOutcomes(to, ['web', 'web', 'dropped', 'dropped']);
    await expectOutcomes(await node.clusterAddresses(balancer), ['web']);

    const setRanges = (ranges) => cluster.api.patch(balancer, { spec: { loadBalancerSourceRanges: ranges } });
    await setRanges(['203.0.113.0/24', '2001:db8:2::/48']);
    await expectOutcomes(to, ['dropped', 'dropped', 'web', 'web']);
    await setRanges(['198.51.100.0/24']);
    await expectOutcomes(to, ['web', 'web', 'dropped', 'web']);
    await setRanges(['2001:db8:1::/48']);
    await expectOutcomes(to, ['web', 'web', 'web', 'dropped']);
  });

  test('gives each of a thousand probes at once its own outcome', async () => {
    const { to } = await balancerWith(['198.51.100.0/25', '2001:db8:1::/121']);
    await node.synced();
    const expected = {};
    for (let n = 0; n < 256; n++) {
      expected[`198.51.100.${n}`] = expected[`2001:db8:1::${n.toString(16)}`] = n < 128 ? 'web' : 'dropped';
    }
    const outcomes = PROTOCOLS.map((protocol) => node.probeFrom(Object.keys(expected), { to, protocol }));
    expect(await Promise.all(outcomes)).toEqual([expected, expected]);
  });

  test('turns down a probe that would look dropped whatever the rules are', async () => {
    await expect(node.probe({ from: '127.0.0.2', to: '10.96.0.1' })).rejects.toThrow('cannot be a client');
    await expect(node.probe({ from: OFFICE6, to: { IPv4: '10.96.0.1' } })).rejects.toThrow('no IPv6 address');
  });
});

describe('an endpoint copy', () => {
  test("carries traffic to its source's backends, follows them, and stops when consent is withdrawn", async () => {
    const storage = await cluster.namespace();
    const annotations = { 'kube-usher.io/copy-to': namespace };
    const source = await create(service({ name: 'database', namespace: storage, annotations, spec: DUAL }));
    const copy = await create(copyOf(`${storage}/database`, { namespace, spec: { ...DUAL, type: 'LoadBalancer' } }));
    const [balancer, inCluster] = [await node.assignAddresses(copy), await node.clusterAddresses(copy)];
    const copied = (ips) => eventually(async () => expect((await addressesOf(cluster.api, copy)).slices).toEqual(ips));

    for (const name of ['first', 'second']) {
      const backend = await node.backend(name);
      await node.setEndpoints(source, [backend]);
      await copied([backend.IPv4, backend.IPv6]);
      await expectOutcomes(balancer, [name]);
      await expectOutcomes(inCluster, [name]);
    }

    await cluster.whileUsherIsDown(() => expectOutcomes(balancer, ['second']));

    await cluster.api.patch(source, { metadata: { annotations: { 'kube-usher.io/copy-to': null } } });
    await copied([]);
    await expectOutcomes(balancer, ['dropped']);
    await expectOutcomes(await node.clusterAddresses(source), ['second']);
  });

  test.skipIf(!inject('binaries').controllerManager)('reaches a pod only while it is ready', async () => {
    const labels = { app: 'database' };
    await create(service({ name: 'database', namespace, spec: { ...DUAL, selector: labels } }));
    const copy = await create(copyOf('database', { namespace, spec: DUAL }));
    const containers = [{ name: 'server', image: 'server', ports: [{ containerPort: 8080 }] }];
    const server = await node.runPod(pod({ name: 'primary', namespace, labels, spec: { containers } }));
    const to = await node.clusterAddresses(copy);
    await eventually(() => expectOutcomes(to, ['primary']));

    await cluster.api.status(server, { conditions: [{ type: 'Ready', status: 'False' }] });
    await eventually(() => expectOutcomes(to, ['dropped']));
  });
});
