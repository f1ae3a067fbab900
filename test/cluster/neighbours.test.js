// Flagger and Flux do not run here. These tests replay their writes, after Flagger's pkg/router and the ssa package of Flux.
import { isDeepStrictEqual } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import { applyAll } from '../support/sandbox/index.js';
import { ALLOW, asking, ingressClasses, PRIVATE } from '../support/allowlist.js';
import {
  ENVOY,
  gatewayClass,
  gatewayNamed,
  ISTIO,
  istioGateway,
  routeOn,
  virtualService,
} from '../support/gateways.js';
import { eventually, providers, ref, service, useCluster, usher } from '../support/index.js';

const [OFFICE, VPN] = ['198.51.100.0/24', '203.0.113.0/24'];
const STEPS = [10, 20, 30, 40, 50];
const CONTROLLERS = { envoy: ENVOY, istio: ISTIO, traefik: 'traefik.io/gateway-controller' };
const ORIGINAL = 'flagger.kubernetes.io/original-configuration';
const HIDDEN_FROM_FLUX = {
  'kustomize.toolkit.fluxcd.io/reconcile': 'disabled',
  'helm.toolkit.fluxcd.io/driftDetection': 'disabled',
};
const ownerReferences = [
  { apiVersion: 'flagger.app/v1beta1', kind: 'Canary', name: 'web', uid: '1', controller: true },
];

const cluster = useCluster({ crds: ['traefik', 'gateway-api', 'envoy-gateway', 'istio'], controllerManager: false });

beforeAll(async () => {
  for (const name of ['edge', 'istio-system']) await cluster.namespace({ name });
  const gateways = Object.entries(CONTROLLERS).flatMap(([name, by]) => [gatewayClass(name, by), gatewayNamed(name)]);
  await applyAll(cluster.api, [
    providers({ office: OFFICE, vpn: VPN }),
    ...gateways,
    istioGateway(),
    ...ingressClasses(),
  ]);
  await cluster.idle();
});

const hostOf = (namespace) => `${namespace}.example.com`;

/** The state of a stored route, and which of the two providers get in. */
async function audited({ kind, metadata: { namespace, name } }) {
  await cluster.idle();
  const { stdout } = await usher(['audit', '--kubeconfig', cluster.sandbox.kubeconfig, '-o', 'json']);
  const row = JSON.parse(stdout).objects.find(
    (each) => each.kind === kind && each.namespace === namespace && each.name === name,
  );
  return [row.state, ...row.addresses];
}

/** Each gives the route that Flagger wants with a weight for the canary, and says which annotations Flagger keeps. */
const istioRouter = {
  route(metadata, weight) {
    const route = [
      { destination: { host: 'web-primary' }, weight: 100 - weight },
      { destination: { host: 'web-canary' }, weight },
    ];
    // Flagger always adds the Service's name to the hosts.
    return virtualService({ ...metadata, spec: { hosts: [hostOf(metadata.namespace), 'web'], http: [{ route }] } });
  },
  weightIn: ({ spec }) => spec.http[0].route[1]?.weight ?? 0,
  keeps: (annotations, isTakeover) => (ORIGINAL in annotations || isTakeover ? { [ORIGINAL]: '{}' } : {}),
};
const gatewayRouter = (name) => ({
  route(metadata, weight) {
    const backend = (name, weight) => ({ group: '', kind: 'Service', name, port: 80, weight });
    const backendRefs = [backend('web-primary', 100 - weight), backend('web-canary', weight)];
    const rules = [{ matches: [{ path: { type: 'PathPrefix', value: '/' } }], backendRefs }];
    return routeOn(gatewayNamed(name), { ...metadata, spec: { hostnames: [hostOf(metadata.namespace)], rules } });
  },
  weightIn: ({ spec }) => spec.rules[0].backendRefs[1]?.weight ?? 0,
  keeps: (annotations) => annotations,
});

/** On each pass Flagger resets a route that differs from its own in more than weights, and then adds 10 to the canary's. */
async function runCanary(router, { annotations, ...metadata }) {
  const { api } = cluster;
  const routeWith = (weight) =>
    router.route({ ...metadata, ownerReferences, annotations: { ...annotations, ...HIDDEN_FROM_FLUX } }, weight);
  const shape = (spec) => JSON.parse(JSON.stringify(spec, (key, value) => (key === 'weight' ? undefined : value)));
  const wanted = routeWith(0);
  if ((await api.list(wanted.kind, metadata)).length === 0) await api.create(wanted);
  const weights = [];
  while (weights.length < STEPS.length) {
    await cluster.idle();
    let stored = await api.get(wanted);
    const { labels = {}, annotations: found = {} } = stored.metadata;
    const differs = !isDeepStrictEqual(shape(stored.spec), shape(wanted.spec));
    const own = { labels: {}, annotations: { ...router.keeps(found, differs), ...wanted.metadata.annotations } };
    if (differs || !isDeepStrictEqual({ labels, annotations: found }, own))
      stored = (await api.replace({ ...stored, metadata: { ...stored.metadata, ...own }, spec: wanted.spec })).object;
    const { object } = await api.replace({ ...stored, spec: routeWith(router.weightIn(stored) + 10).spec });
    weights.push(router.weightIn(object));
  }
  return { route: wanted, weights };
}

describe('Flagger', () => {
  const request = { [ALLOW]: 'office' };

  describe.each([
    ['a VirtualService', istioRouter],
    ['an HTTPRoute on Envoy Gateway', gatewayRouter('envoy')],
  ])('advances %s', (_, router) => {
    test('that asks for a list', async () => {
      const { route, weights } = await runCanary(router, {
        namespace: await cluster.namespace(),
        annotations: request,
      });
      expect([weights, await audited(route)]).toEqual([STEPS, ['protected', OFFICE]]);
    });

    test('that is older than the label of its private Namespace', async () => {
      const namespace = await cluster.namespace();
      await cluster.api.create(router.route({ namespace, ownerReferences, annotations: HIDDEN_FROM_FLUX }, 0));
      await cluster.api.patch(ref('Namespace', namespace), { metadata: { labels: PRIVATE, annotations: request } });
      const { route, weights } = await runCanary(router, { namespace });
      expect([weights, await audited(route)]).toEqual([STEPS, ['protected', OFFICE]]);
    });
  });

  test('cannot advance an HTTPRoute on Traefik, which stays closed and gets an Event', async () => {
    const metadata = { namespace: await cluster.namespace(), annotations: request };
    const { route, weights } = await runCanary(gatewayRouter('traefik'), metadata);
    expect([weights, await audited(route)]).toEqual([STEPS.map(() => 10), ['protected', OFFICE]]);
    const [event] = await cluster.events(route, 'FieldContested');
    expect(event.message).toMatch(/^spec.rules.filters: .* Flagger owns/);
  });

  test.each([
    ['istio', 'after', 'edge/public', istioRouter],
    ['istio', 'before', 'edge/public', istioRouter],
    ['httproute', 'after', 'edge/envoy', gatewayRouter('envoy')],
  ])(
    "keeps the Service's list on a route of the kind %s, when it comes %s the Service",
    async (kind, order, gateway, router) => {
      const { api } = cluster;
      const namespace = await cluster.namespace();
      const keys = { route: kind, gateway, host: hostOf(namespace), allow: 'office' };
      const annotations = Object.fromEntries(
        Object.entries(keys).map(([key, value]) => [`kube-usher.io/${key}`, value]),
      );
      if (order === 'before') await api.create(router.route({ namespace, ownerReferences }, 0));
      const { object: source } = await api.create(service({ name: 'web', namespace, annotations }));
      await cluster.idle();

      const before = cluster.writes().length;
      const { route, weights } = await runCanary(router, { namespace });
      expect([weights, await audited(route)]).toEqual([STEPS, ['protected', OFFICE]]);
      const writes = cluster.writes().slice(before);
      expect(writes.filter(({ verb, resource }) => verb === 'delete' || !resource.endsWith('policies'))).toEqual([]);
      await api.patch(source, { metadata: { annotations: { [ALLOW]: 'vpn' } } });
      expect(await audited(route)).toEqual(['protected', VPN]);
    },
  );

  test('goes on writing an ingress-nginx canary after its main Ingress was widened and moved', async () => {
    const { api } = cluster;
    const namespace = await cluster.namespace();
    const { object: main } = await api.create(asking('office', { namespace, name: 'web', host: hostOf(namespace) }));
    const annotations = { ...main.metadata.annotations, 'nginx.ingress.kubernetes.io/canary': 'true' };
    const canary = { ...main, metadata: { namespace, name: 'web-canary', ownerReferences, annotations } };
    await api.create(canary);
    const rules = [{ ...main.spec.rules[0], host: `new.${hostOf(namespace)}` }];
    await api.patch(main, { metadata: { annotations: { [ALLOW]: 'office, vpn' } }, spec: { rules } });
    await cluster.idle();

    expect((await api.patch(canary, { spec: { rules } })).warnings).toEqual([expect.stringMatching(/^NotEnforced/)]);
    const writes = await cluster.writesDuring(async () => {
      for (const weight of STEPS)
        await api.patch(canary, {
          metadata: { annotations: { 'nginx.ingress.kubernetes.io/canary-weight': `${weight}` } },
        });
    });
    expect([writes, await audited(canary)]).toEqual([[], ['protected', OFFICE, VPN]]);
  });
});

describe('Flux', () => {
  const apply = (manifests, ...flags) =>
    cluster.kubectl(
      ['apply', '--server-side', '--force-conflicts', '-f', '-', ...flags],
      JSON.stringify({ apiVersion: 'v1', kind: 'List', items: manifests }),
    );
  const onGatewayApi = (name) => (namespace) => {
    const gateway = gatewayNamed(namespace, { spec: { gatewayClassName: name } });
    return [gateway, routeOn(gateway, { namespace, allow: 'office', spec: { hostnames: [hostOf(namespace)] } })];
  };
  const onIstioApi = (namespace) => [
    istioGateway({ name: namespace }),
    virtualService({
      namespace,
      allow: 'office',
      spec: { hosts: [hostOf(namespace)], gateways: [`edge/${namespace}`] },
    }),
  ];

  test.each([
    ['Traefik', onGatewayApi('traefik')],
    ['Envoy Gateway', onGatewayApi('envoy')],
    ["Istio's own API", onIstioApi],
  ])('applies a Gateway together with its route on %s, after a dry run of both', async (_, manifestsIn) => {
    const annotations = { [ALLOW]: 'office', 'kube-usher.io/allow-at-most': 'office' };
    const [gateway, route] = manifestsIn(await cluster.namespace({ labels: PRIVATE, annotations }));
    const rehearsed = await cluster.writesDuring(async () => {
      const { code, stderr } = await apply([gateway, route], '--dry-run=server');
      expect([code, stderr]).toEqual([0, expect.stringMatching(/Warning: CannotProtect: .* does not exist/)]);
    });
    expect(rehearsed).toEqual([]);
    await expect(cluster.api.create(route)).rejects.toThrow('does not exist');

    expect(await apply([gateway, route])).toMatchObject({ code: 0 });
    await eventually(async () => expect(await audited(route)).toEqual(['protected', OFFICE]));
    // The next pass finds no drift.
    const { stdout } = await apply([route], '--dry-run=server', '-o', 'json');
    const [planned, stored] = [JSON.parse(stdout), await cluster.api.get(route)];
    expect([planned.spec, planned.metadata.annotations]).toEqual([stored.spec, stored.metadata.annotations]);
  });
});
