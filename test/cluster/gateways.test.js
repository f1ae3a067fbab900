// Envoy Gateway and Istio do not run here. These tests show what the API server stores, and in which order.
import { beforeAll, describe, expect, test } from 'vitest';
import { applyAll, packagePath, readManifests } from '../support/sandbox/index.js';
import { ALLOW, asking, gateway as traefikGateway, ingressClasses, PRIVATE } from '../support/allowlist.js';
import { crdsOf } from '../support/crds.js';
import {
  allowing,
  ISTIO,
  istioDenies,
  istioGateway,
  listener,
  envoyAdmits,
  ruleAt,
  virtualService,
  ENVOY,
  gatewayClass,
  gatewayNamed,
  listenerSet,
  LOGIN,
  routeOn,
  securityPolicy,
  targeting,
} from '../support/gateways.js';
import { expectSameVersion } from '../support/apply-again.js';
import { audit, reportedRows } from '../support/audit.js';
import { eventually, providers, service, useCluster } from '../support/index.js';
import { ISTIO_PAIRS, istioPairs } from '../support/istio-pairs.js';

const [OFFICE, VPN] = ['198.51.100.0/24', '203.0.113.0/24'];
const cluster = useCluster({ crds: ['traefik', 'gateway-api', 'envoy-gateway', 'istio'], controllerManager: false });
const [envoy, istio] = [gatewayNamed('envoy'), gatewayNamed('istio')];

beforeAll(async () => {
  for (const name of ['edge', 'istio-system']) await cluster.namespace({ name });
  await applyAll(cluster.api, [gatewayClass('istio', ISTIO), istio, istioGateway(), ...ingressClasses()]);
  await applyAll(cluster.api, [providers({ office: OFFICE, vpn: VPN }), gatewayClass('envoy', ENVOY), envoy]);
  await cluster.idle();
});

const versionOf = ({ metadata }) => Number(metadata.resourceVersion);
const securityPolicies = (namespace) => cluster.api.list('SecurityPolicy', { namespace });

async function apply(manifest) {
  const args = ['apply', '--server-side', '-f', '-', '-o', 'json'];
  const { code, stdout, stderr } = await cluster.kubectl(args, JSON.stringify(manifest));
  expect([code, stderr]).toEqual([0, '']);
  return JSON.parse(stdout);
}

/** Applies the manifest again, and expects that nothing is written, by the API server or by Usher. */
async function expectQuiet(manifest) {
  await cluster.idle();
  const stored = await cluster.api.get(manifest);
  const writes = await cluster.writesDuring(async () => {
    await apply(manifest);
    await expectSameVersion(cluster.api, stored, await cluster.api.get(manifest));
  });
  expect(writes).toEqual([]);
}

describe('Envoy Gateway', () => {
  test.each(['HTTPRoute', 'GRPCRoute'])("a %s's policy is stored before it, and removed after it", async (kind) => {
    const namespace = await cluster.namespace();
    const { object: parent } = await cluster.api.create(listenerSet(envoy, { namespace }));
    const route = routeOn(parent, { kind, namespace, allow: 'office, 2001:db8:1::7' });
    const recorder = await cluster.record('SecurityPolicy', { namespace });
    const stored = await apply(route);
    const [policy] = await securityPolicies(namespace);
    expect(policy.spec).toEqual({
      ...targeting(route),
      mergeType: 'StrategicMerge',
      ...allowing(OFFICE, '2001:db8:1::7/128'),
    });
    expect(versionOf((await recorder.versions(policy.metadata.name))[0])).toBeLessThan(versionOf(stored));
    await expectQuiet(route);

    await expect(cluster.api.delete(policy)).rejects.toThrow('Usher keeps the allowlist');
    await cluster.api.delete(route);
    await eventually(async () => expect(await securityPolicies(namespace)).toEqual([]));
  });

  test('a later policy is refused, and a status that is not in force is reported', async () => {
    const namespace = await cluster.namespace();
    const route = await apply(routeOn(envoy, { namespace, allow: 'office' }));
    await cluster.idle();
    const login = securityPolicy({ ...targeting(route), ...LOGIN }, { namespace });
    await expect(cluster.api.create(login)).rejects.toThrow('takes only one');
    const authorization = { defaultAction: 'Allow', rules: [{ action: 'Deny', principal: { clientCIDRs: [VPN] } }] };
    const forGateway = securityPolicy({ ...targeting(envoy), authorization }, { namespace: 'edge' });
    await expect(cluster.api.create(forGateway)).rejects.toThrow('would not hold');

    const condition = {
      type: 'Accepted',
      status: 'False',
      reason: 'Conflicted',
      message: 'Another is older',
      lastTransitionTime: '2026-01-01T00:00:00Z',
    };
    const ancestors = [{ ancestorRef: { name: 'envoy' }, controllerName: ENVOY, conditions: [condition] }];
    await cluster.api.status((await securityPolicies(namespace))[0], { ancestors });
    await eventually(async () =>
      expect((await cluster.events(route, 'CannotProtect'))[0].message).toContain('Conflicted'),
    );
    await cluster.api.delete(route);
  });

  test('the examples are filled, follow a provider, and can be applied again', async () => {
    const namespace = await cluster.namespace();
    const manifests = ['login', 'gateway']
      .flatMap((name) => readManifests(packagePath(`examples/envoy-gateway/${name}.yaml`)))
      .map((each) => ({ ...each, metadata: { ...each.metadata, namespace } }));
    for (const manifest of manifests)
      expect((await apply(manifest)).spec).toMatchObject({ ...manifest.spec, ...allowing(OFFICE) });

    const authorization = { rules: [{ action: 'Allow', operation: { methods: ['GET'] } }] };
    const mine = securityPolicy({ ...manifests[0].spec, authorization }, { namespace, allow: 'team' });
    await cluster.api.apply(providers({ team: OFFICE }, namespace));
    await apply(mine);
    await cluster.api.apply(providers({ team: VPN }, namespace));
    const rules = [{ ...authorization.rules[0], principal: { clientCIDRs: [VPN] } }];
    await eventually(async () => expect((await cluster.api.get(mine)).spec.authorization).toEqual({ rules }));
    for (const manifest of [...manifests, mine]) await expectQuiet(manifest);
  });

  test('while Usher is down, only a private Namespace takes no policy', async () => {
    const annotations = { [ALLOW]: 'office', 'kube-usher.io/allow-at-most': 'office' };
    const [open, limited] = [await cluster.namespace(), await cluster.namespace({ labels: PRIVATE, annotations })];
    const login = (namespace) => securityPolicy({ ...targeting(routeOn(envoy)), ...LOGIN }, { namespace });
    await cluster.whileUsherIsDown(async () => {
      await cluster.api.create(routeOn(envoy, { namespace: open }));
      await cluster.api.create(login(open));
      await expect(cluster.api.create(login(limited))).rejects.toThrow('private-other.kube-usher.io');
    });
  });

  test('with a CRD from before 1.9, a route on a ListenerSet is refused', async () => {
    const namespace = await cluster.namespace();
    const { object: parent } = await cluster.api.create(listenerSet(envoy, { namespace }));
    const route = routeOn(parent, { namespace, allow: 'office' });
    const [crd] = structuredClone(crdsOf('envoy-gateway'));
    const { spec } = crd.spec.versions[0].schema.openAPIV3Schema.properties;
    spec.properties.targetRef ??= { type: 'object', properties: { kind: { type: 'string' } } };
    spec['x-kubernetes-validations'] = [
      { rule: "has(self.targetRef) ? self.targetRef.kind in ['Gateway', 'HTTPRoute', 'GRPCRoute'] : true" },
    ];
    await cluster.api.apply(crd);
    await cluster.idle();
    await expect(cluster.api.create(route)).rejects.toThrow('before 1.9');
    await cluster.installCrds('envoy-gateway');
    await eventually(() => cluster.api.create(route));
  });

  test("with a CRD from before 1.8, Usher stays quiet and leaves the Gateway's login on", async () => {
    const [crd] = structuredClone(crdsOf('envoy-gateway'));
    const { spec } = crd.spec.versions[0].schema.openAPIV3Schema.properties;
    delete spec.properties.mergeType;
    delete spec['x-kubernetes-preserve-unknown-fields'];
    spec['x-kubernetes-validations'] = spec['x-kubernetes-validations']?.filter(
      ({ rule }) => !rule.includes('mergeType'),
    );
    for (const field of ['authorization', 'basicAuth', 'targetRefs'])
      spec.properties[field] ??= { 'x-kubernetes-preserve-unknown-fields': true };
    await cluster.api.apply(crd);
    await cluster.idle();

    const namespace = await cluster.namespace();
    const own = gatewayNamed('envoy', { namespace });
    await cluster.api.create(own);
    const route = routeOn(own, { namespace, allow: 'office' });
    await apply(route);
    await expectQuiet(route);
    expect((await securityPolicies(namespace)).map((each) => each.spec)).toEqual([
      { ...targeting(route), ...allowing(OFFICE) },
    ]);
    const login = securityPolicy({ ...targeting(own), ...LOGIN }, { namespace });
    await expect(cluster.api.create(login)).rejects.toThrow('before 1.8');
    await cluster.installCrds('envoy-gateway');
    await eventually(async () => expect((await securityPolicies(namespace))[0].spec.mergeType).toBe('StrategicMerge'));
  });
});

describe('Istio', () => {
  const policiesFor = async (host) =>
    (await cluster.api.list('AuthorizationPolicy')).filter(({ spec }) =>
      spec.rules[0].to[0].operation.hosts?.includes(host),
    );
  const hostOf = (namespace) => `${namespace}.example.com`;
  const onGatewayApi = (kind) => (namespace, rest) =>
    routeOn(istio, { kind, namespace, spec: { hostnames: [hostOf(namespace)] }, ...rest });
  const onIstioApi = (namespace, rest) => virtualService({ namespace, spec: { hosts: [hostOf(namespace)] }, ...rest });

  test.each([
    ['HTTPRoute', onGatewayApi('HTTPRoute'), 'edge'],
    ['GRPCRoute', onGatewayApi('GRPCRoute'), 'edge'],
    ['VirtualService', onIstioApi, 'istio-system'],
  ])(
    "a %s's policy is stored before it in another namespace, is locked, and is removed after it",
    async (_, routeIn, home) => {
      const namespace = await cluster.namespace();
      const route = routeIn(namespace, { allow: 'office' });
      const recorder = await cluster.record('AuthorizationPolicy', { namespace: home });
      const stored = await apply(route);
      const [policy] = await policiesFor(hostOf(namespace));
      expect(policy.spec).toMatchObject({
        action: 'DENY',
        rules: [{ from: [{ source: { notRemoteIpBlocks: [OFFICE] } }] }],
      });
      expect(versionOf((await recorder.versions(policy.metadata.name))[0])).toBeLessThan(versionOf(stored));
      await expectQuiet(route);

      const dryRun = { metadata: { annotations: { 'istio.io/dry-run': 'true' } } };
      await expect(cluster.api.patch(policy, dryRun)).rejects.toThrow('Usher keeps the allowlist');
      const revision = { metadata: { labels: { 'istio.io/rev': 'old' } } };
      await expect(cluster.api.patch(policy, revision)).rejects.toThrow('Usher keeps the allowlist');
      await expect(cluster.api.create(routeIn(namespace, { name: 'open' }))).rejects.toThrow('has a list for all of');
      await cluster.api.delete(route);
      await eventually(async () => expect(await policiesFor(hostOf(namespace))).toEqual([]));
    },
  );

  test.each(ISTIO_PAIRS)('%s, %s', async (name, _, isReversed) => {
    const namespace = await cluster.namespace();
    const { given, pair, refused, denied = [], passed = [] } = istioPairs(namespace)[name];
    const [first, second] = isReversed ? pair.toReversed() : pair;
    const policies = async () =>
      (await cluster.api.list('AuthorizationPolicy')).filter(
        ({ metadata }) =>
          metadata.namespace === namespace ||
          metadata.annotations?.['kube-usher.io/source']?.includes(`/${namespace}/`),
      );
    for (const object of [...given, first]) await cluster.api.apply(object);
    await cluster.idle();
    if (refused) await expect(cluster.api.apply(second)).rejects.toThrow(refused);
    else await cluster.api.apply(second);
    await cluster.idle();
    await eventually(async () => {
      const stored = await policies();
      expect(denied.filter((request) => !istioDenies(stored, request))).toEqual([]);
      expect(passed.filter((request) => istioDenies(stored, request))).toEqual([]);
    });
    for (const object of refused ? [first] : pair) await cluster.api.delete(object);
    await eventually(async () => expect(await policies()).toEqual([]));
  });

  test('a Namespace with a limit takes a waypoint, and no other Gateway', async () => {
    const annotations = { [ALLOW]: 'office', 'kube-usher.io/allow-at-most': 'office' };
    const namespace = await cluster.namespace({ labels: PRIVATE, annotations });
    const waypoint = (protocol) =>
      gatewayNamed('istio-waypoint', { namespace, spec: { listeners: [listener('mesh', { protocol, port: 15008 })] } });
    await expect(cluster.api.create(waypoint('HTTP'))).rejects.toThrow('CannotProtect');
    await cluster.api.create(waypoint('HBONE'));
  });

  test('a private Namespace closes its routes, and a later TCP port that it cannot spare is refused', async () => {
    const namespace = await cluster.namespace({ labels: PRIVATE, annotations: { [ALLOW]: 'office' } });
    await apply(onIstioApi(namespace));
    await apply(onGatewayApi('HTTPRoute')(namespace));
    expect(await policiesFor(hostOf(namespace))).toHaveLength(2);
    await cluster.idle();
    const servers = [{ port: { name: 'db', number: 5432, protocol: 'TCP' }, hosts: ['*'] }];
    await expect(cluster.api.create(istioGateway({ name: 'db', servers }))).rejects.toThrow('TCP or passthrough');
    const listeners = [listener(), listener('db', { protocol: 'TLS', port: 80, tls: { mode: 'Passthrough' } })];
    await expect(cluster.api.patch(istio, { spec: { listeners } })).rejects.toThrow('TCP or passthrough');
    await cluster.whileUsherIsDown(async () => {
      await cluster.api.create(virtualService({ namespace, name: 'inside', spec: { gateways: undefined } }));
      await expect(cluster.api.create(onIstioApi(namespace, { name: 'api' }))).rejects.toThrow('private-other');
    });
  });

  test.each([
    ['istio', 'VirtualService', 'edge/public'],
    ['httproute', 'HTTPRoute', 'edge/istio'],
  ])('a generated %s route carries its list from its first version', async (name, kind, gateway) => {
    const namespace = await cluster.namespace();
    const keys = { route: name, gateway, host: hostOf(namespace), allow: 'office' };
    const annotations = Object.fromEntries(Object.entries(keys).map(([key, value]) => [`kube-usher.io/${key}`, value]));
    const [routes, policies] = [await cluster.record(kind, { namespace }), await cluster.record('AuthorizationPolicy')];
    const { object } = await cluster.api.create(service({ namespace, annotations }));
    await eventually(async () => expect(await cluster.api.list(kind, { namespace })).toHaveLength(1));
    const [policy] = await policiesFor(hostOf(namespace));
    const [first] = await routes.versions(object.metadata.name);
    const versions = (await policies.versions(policy.metadata.name)).map(versionOf);
    expect(Math.min(...versions)).toBeLessThan(versionOf(first));
    await cluster.api.delete(object);
    await eventually(async () => expect(await policiesFor(hostOf(namespace))).toEqual([]));
  });

  test.each(['gateway', 'admin'])('the example %s is filled, and can be applied again', async (name) => {
    const [example] = readManifests(packagePath(`examples/istio/${name}.yaml`));
    const manifest = { ...example, metadata: { ...example.metadata, namespace: await cluster.namespace() } };
    expect((await apply(manifest)).spec.rules).toEqual([
      { ...example.spec.rules[0], from: [{ source: { notRemoteIpBlocks: [OFFICE] } }] },
    ]);
    await expectQuiet(manifest);
  });
});

test.each([
  ['Envoy Gateway', envoy],
  ['Istio', istio],
  ["Istio's own API", undefined],
])('on %s each path has its list from the start, and follows an edit', async (_, parent) => {
  const namespace = await cluster.namespace();
  const host = `${namespace}.example.com`;
  const rules = ['/hooks', '/status', '/'].map((path) => ruleAt(path));
  const withPaths = (lines) => {
    const metadata = { namespace, allow: 'office', annotations: { 'kube-usher.io/allow-paths': lines } };
    return parent
      ? routeOn(parent, { ...metadata, spec: { hostnames: [host], rules } })
      : virtualService({ ...metadata, spec: { hosts: [host] } });
  };
  const route = withPaths('/hooks: vpn\n/status: 0.0.0.0/0, ::/0');
  const clients = [OFFICE, VPN, '192.0.2.1/32'];
  const isOwn = ({ metadata }) => metadata.annotations?.['kube-usher.io/source']?.includes(`/${namespace}/`);
  const admitted = async () => {
    const own =
      parent === envoy
        ? await securityPolicies(namespace)
        : (await cluster.api.list('AuthorizationPolicy')).filter(isOwn);
    const admits = (path, from) =>
      parent === envoy ? envoyAdmits(own, route, { path, from }) : !istioDenies(own, { host, path, from });
    return ['/', '/hooks/1', '/status'].map((path) => clients.filter((from) => admits(path, from)));
  };
  await apply(route);
  expect(await admitted()).toEqual([[OFFICE], [VPN], clients]);
  await expectQuiet(route);
  const { stderr } = await audit(cluster, '--url', `http://${host}/hooks/1`, '--ip', '203.0.113.7');
  expect(stderr).toContain('203.0.113.7 gets in');

  await apply(withPaths('/status: vpn'));
  await eventually(async () => expect(await admitted()).toEqual([[OFFICE], [OFFICE], [VPN]]));
  await cluster.api.delete(route);
  await eventually(async () => expect(await admitted()).toEqual([clients, clients, clients]));
});

test('a route moves from an Ingress to Traefik, Envoy Gateway and Istio, and is protected at every step', async () => {
  const namespace = await cluster.namespace();
  const [traefikClass, traefik] = traefikGateway({ namespace });
  await applyAll(cluster.api, [traefikClass, traefik]);
  const policies = async () => {
    const all = await Promise.all(
      ['Middleware', 'SecurityPolicy', 'AuthorizationPolicy'].map((kind) => cluster.api.list(kind)),
    );
    const isOurs = ({ metadata }) =>
      metadata.namespace === namespace || metadata.annotations?.['kube-usher.io/source']?.includes(`/${namespace}/`);
    return all.flatMap((list, i) =>
      list
        .filter(isOurs)
        .map((policy) => ({ ...policy, kind: ['Middleware', 'SecurityPolicy', 'AuthorizationPolicy'][i] })),
    );
  };
  const audited = async () => {
    const rows = await reportedRows(cluster, '--ip', '203.0.113.9');
    return rows.filter((row) => row.namespace === namespace && row.name === 'web');
  };

  const ingress = await apply(asking('office', { namespace, className: 'traefik' }));
  const steps = [
    [traefik, 'Middleware'],
    [envoy, 'SecurityPolicy'],
    [istio, 'AuthorizationPolicy'],
  ];
  const routeFor = (parent) =>
    routeOn(parent, { namespace, allow: 'office', spec: { hostnames: ['moving.example.com'] } });
  for (const [parent, kind] of steps) {
    const recorder = await cluster.record(kind);
    const route = await apply(routeFor(parent));
    if (parent === traefik) await cluster.api.delete(ingress);
    await eventually(async () => expect((await policies()).map((policy) => policy.kind)).toEqual([kind]));
    const [{ metadata }] = await policies();
    expect(versionOf((await recorder.versions(metadata.name))[0])).toBeLessThan(versionOf(route));
    expect(route.spec.rules[0].filters?.length).toBe(parent === traefik ? 1 : undefined);
    expect(await audited()).toMatchObject([{ state: 'protected', admits: false }]);
  }
  await cluster.api.delete(routeFor(istio));
  await eventually(async () => expect(await policies()).toEqual([]));
});
