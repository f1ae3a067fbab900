// Envoy Gateway and Istio do not run here. These tests show what the API server stores, and in which order.
import { beforeAll, describe, expect, test } from 'vitest';
import { applyAll, packagePath, readManifests } from '../../src/sandbox/index.ts';
import { ALLOW, PRIVATE } from '../support/allowlist.js';
import { crdsOf } from '../support/crds.js';
import {
  allowing,
  ENVOY,
  gatewayClass,
  gatewayNamed,
  listenerSet,
  LOGIN,
  routeOn,
  securityPolicy,
  targeting,
} from '../support/gateways.js';
import { eventually, providers, useCluster } from '../support/index.js';

const [OFFICE, VPN] = ['198.51.100.0/24', '203.0.113.0/24'];
const cluster = useCluster({ crds: ['traefik', 'gateway-api', 'envoy-gateway', 'istio'], controllerManager: false });
const envoy = gatewayNamed('envoy');

beforeAll(async () => {
  await cluster.namespace({ name: 'edge' });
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
  const writes = await cluster.writesDuring(async () =>
    expect(versionOf(await apply(manifest))).toBe(versionOf(stored)),
  );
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
    const forGateway = securityPolicy({ ...targeting(envoy), ...allowing(VPN) }, { namespace: 'edge' });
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
