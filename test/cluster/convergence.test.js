// Mixed operations with kills between them, after which the cluster must equal what `usher render` gives.
// USHER_TEST_OPERATIONS makes the run longer, and USHER_TEST_SEED picks another.
import { expect, test } from 'vitest';
import { eventually, useCluster, usher } from '../support/index.js';
import { FIXTURES, NAMESPACES, namespaceManifest, randomManifest, seeded } from '../support/random-world.js';

const OPERATIONS = Number(process.env.USHER_TEST_OPERATIONS ?? 400);
const SEED = Number(process.env.USHER_TEST_SEED ?? 1);
const COMPARE_EVERY = 100;
const KINDS = [
  'Ingress',
  'Service',
  'Pod',
  'HTTPRoute',
  'VirtualService',
  'Middleware',
  'GRPCRoute',
  'IngressRoute',
  'IngressRouteTCP',
  'MiddlewareTCP',
  'HTTPProxy',
  'Route',
  'KongPlugin',
  'Policy',
  'SecurityPolicy',
  'AuthorizationPolicy',
  'NetworkPolicy',
  'EndpointSlice',
  'Endpoints',
  'AppEnvConfigTemplateV2',
];

const cluster = useCluster({
  crds: ['usher', 'traefik', 'gateway-api', 'istio', 'envoy-gateway', 'contour', 'openshift', 'kong', 'f5'],
});
const idOf = ({ kind, metadata }) => `${kind} ${metadata.namespace ?? ''}/${metadata.name}`;
const isGenerated = ({ metadata }) => metadata.annotations?.['kube-usher.io/source'] !== undefined;

/** What Usher decides of an object, without what the API server adds. */
function essence({ kind, metadata, spec, config, status, endpoints, ports, subsets }) {
  const common = { labels: metadata.labels ?? {}, annotations: metadata.annotations ?? {} };
  if (kind === 'Pod') return common;
  if (kind === 'AppEnvConfigTemplateV2')
    return { ...common, ready: status?.conditions.map(({ status, reason }) => `${status} ${reason}`) };
  if (kind !== 'Service') return { ...common, spec, config, subsets, endpoints: endpoints ?? [], ports: ports ?? [] };
  const { type = 'ClusterIP', selector, loadBalancerSourceRanges } = spec;
  return {
    ...common,
    type,
    selector,
    loadBalancerSourceRanges,
    ports: spec.ports.map((each) => [each.name, each.port, each.targetPort]),
  };
}

function summary(objects, inputs) {
  const relevant = objects.filter(
    (object) => KINDS.includes(object.kind) && (inputs.has(idOf(object)) || isGenerated(object)),
  );
  return Object.fromEntries(relevant.map((object) => [idOf(object), essence(object)]));
}

const storedObjects = async () => (await Promise.all(KINDS.map((kind) => cluster.api.list(kind)))).flat();

async function expectClusterToEqualRender(inputs) {
  const stdin = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [...inputs.values()] });
  const { code, stdout, stderr } = await usher(['render', '-f', '-', '-o', 'json'], { stdin });
  expect(code, stderr).toBe(0);
  const { items } = JSON.parse(stdout);
  await eventually(async () => expect(summary(await storedObjects(), inputs)).toEqual(summary(items, inputs)), {
    interval: 250,
    // A policy object whose route never arrived stays for 40 s.
    timeout: 60_000,
  });
  return items.filter(isGenerated).map(({ kind }) => kind);
}

async function operate(random, inputs) {
  const { api } = cluster;
  const manifest = randomManifest(random);
  const roll = random.below(10);
  if (roll < 2 && manifest.kind !== 'Namespace') {
    await api.delete(manifest);
    inputs.delete(idOf(manifest));
  } else if (roll < 3) {
    const generated = (await storedObjects()).filter(isGenerated);
    const victim = generated[random.below(1000) % generated.length];
    // Only Usher's own account may delete a policy object.
    if (victim) await cluster.asUsher.delete(victim);
  } else {
    const { object } = await api.apply(manifest, { force: true }).catch(async (error) => {
      // A write that asks for a list waits for Usher. All others go on without it.
      if (cluster.usher.running || !/failed calling webhook/.test(error.message)) throw error;
      await cluster.usher.start();
      return api.apply(manifest, { force: true });
    });
    // Of the pods that share an id, the oldest decides.
    const { creationTimestamp } = object.metadata;
    inputs.set(idOf(manifest), { ...manifest, metadata: { ...manifest.metadata, creationTimestamp } });
  }
}

test(
  `${OPERATIONS} random operations end in what render gives (seed ${SEED})`,
  { timeout: 120_000 + OPERATIONS * 1000 },
  async () => {
    const random = seeded(SEED);
    const inputs = new Map(
      [...NAMESPACES.map((name) => namespaceManifest(name)), ...FIXTURES].map((each) => [idOf(each), each]),
    );
    for (const manifest of inputs.values()) await cluster.api.apply(manifest);
    const ingresses = await cluster.record('Ingress');
    const generatedKinds = new Set();

    for (let done = 1; done <= OPERATIONS; done++) {
      await operate(random, inputs);
      if (random.below(25) === 0 && cluster.usher.running) await cluster.usher.kill();
      if (done % COMPARE_EVERY !== 0 && done !== OPERATIONS) continue;
      if (!cluster.usher.running) await cluster.usher.start();
      for (const kind of await expectClusterToEqualRender(inputs)) generatedKinds.add(kind);
    }

    expect(generatedKinds.size).toBeGreaterThanOrEqual(9);
    expect(await cluster.writesDuring(() => cluster.usher.restart())).toEqual([]);
    const asking = (await ingresses.versions())
      .map(({ metadata }) => metadata.annotations ?? {})
      .filter((each) => 'kube-usher.io/allow' in each);
    expect(asking.length).toBeGreaterThan(0);
    const hasList = (annotations) =>
      annotations['kube-usher.io/managed-keys']?.split(',').every((key) => annotations[key]);
    expect(asking.filter((annotations) => !hasList(annotations))).toEqual([]);
  },
);
