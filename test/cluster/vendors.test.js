// Each vendor's output against its CRD, and CRDs that come and go.
import { beforeAll, describe, expect, test } from 'vitest';
import { applyAll } from '../support/sandbox/index.js';
import { standIn } from '../../src/demo/sandbox/stand-in.ts';
import { ALLOW, asking, PRIVATE } from '../support/allowlist.js';
import { expectSameVersion } from '../support/apply-again.js';
import { eventually, ingress, ingressClass, providers, ref, service, useCluster, usher } from '../support/index.js';
import { f5Policy, httpProxy, ingressRoute, ingressRouteTcp, ipPolicy, kongPlugin } from '../support/vendors.js';
import { middleware, NETWORK_SETS, networkPolicy, networkSet, openShiftRoute } from '../support/vendors.js';
import { routeFrom, ROUTER_KEYS } from '../support/vendors.js';
import { helm, render } from '../unit/install/chart.js';

const [OFFICE, OFFICE_V6, MOVED] = ['198.51.100.0/24', '2001:db8:1::/48', '203.0.113.0/24'];
const extraFields = [NETWORK_SETS];
const EXTRA_FIELDS = `--extra-fields=${JSON.stringify(extraFields)}`;
const className = 'openshift-default';

const cluster = useCluster({
  crds: ['traefik', 'contour', 'openshift', 'kong', 'f5', 'calico'],
  controllerManager: false,
  usher: { manifests: helm && render({ extraFields }), args: helm ? [EXTRA_FIELDS] : [] },
});

beforeAll(() =>
  applyAll(cluster.api, [
    providers({ office: `${OFFICE}, ${OFFICE_V6}`, staff: `${OFFICE}, ${OFFICE_V6}` }),
    ingressClass({ name: className, controller: 'openshift.io/ingress-to-route' }),
  ]),
);

async function audit() {
  const args = ['audit', '-o', 'json', '--kubeconfig', cluster.sandbox.kubeconfig, EXTRA_FIELDS];
  return JSON.parse((await usher(args)).stdout).objects;
}

test('absent CRDs cost one discovery request at a time, and one that is installed is noticed', async () => {
  await cluster.idle();
  const start = cluster.requests().length;
  const uris = () =>
    cluster
      .requests()
      .slice(start)
      .map(({ uri }) => uri);
  await eventually(() => expect(uris().filter((uri) => uri === '/apis').length).toBeGreaterThanOrEqual(2), {
    timeout: 30_000,
  });
  // The watches of the kinds that are installed may be renewed meanwhile.
  const forAbsentKinds = cluster
    .requests()
    .slice(start)
    .filter(({ status }) => status === 403 || status === 404);
  expect(forAbsentKinds).toEqual([]);

  await cluster.installCrds('agones');
  await eventually(() => expect(uris().join()).toMatch(/gameservers\?[^,]*watch=true/), { timeout: 30_000 });
});

describe('every output', () => {
  const cidrs = (policy) => policy.map(({ cidr }) => cidr);
  const inMiddleware =
    (kind) =>
    async ({ metadata, spec }) =>
      (await cluster.api.get(ref(kind, spec.routes[0].middlewares[0].name, metadata.namespace))).spec.ipAllowList
        .sourceRange;
  const inRouterKeys = ({ metadata }) =>
    [...new Set(ROUTER_KEYS.map((key) => metadata.annotations[key]))].flatMap((text) => text.split(' '));
  const allowList = ({ spec }) => spec.ipAllowList.sourceRange;

  /** By name: how to make the object, and how to read its list. */
  const OUTPUTS = {
    'ingress-route': [ingressRoute, inMiddleware('Middleware')],
    'ingress-route-tcp': [ingressRouteTcp, inMiddleware('MiddlewareTCP')],
    root: [httpProxy, ({ spec }) => cidrs(spec.virtualhost.ipAllowPolicy)],
    included: [
      (options) => httpProxy({ ...options, virtualhost: false }),
      ({ spec }) => cidrs(spec.routes[0].ipAllowPolicy),
    ],
    route: [openShiftRoute, inRouterKeys],
    ingress: [({ allow, ...options }) => asking(allow, { ...options, className }), inRouterKeys],
    middleware: [
      (options) => middleware({ ...options, spec: { ipAllowList: { ipStrategy: { depth: 1 } } } }),
      allowList,
    ],
    'middleware-tcp': [(options) => middleware({ ...options, kind: 'MiddlewareTCP' }), allowList],
    'network-policy': [
      (options) => networkPolicy({ ...options, spec: { ingress: [{ ports: [{ port: 80 }] }] } }),
      ({ spec }) => cidrs(spec.ingress[0].from.map(({ ipBlock }) => ipBlock)),
    ],
    kong: [
      (options) => kongPlugin({ ...options, fields: { config: { status: 404, allow: [] } } }),
      ({ config }) => config.allow,
    ],
    f5: [f5Policy, ({ spec }) => spec.accessControl.allow],
    ...(helm && { calico: [networkSet, ({ spec }) => spec.nets] }),
  };
  // No other test asks for this provider, or has objects in this Namespace.
  const manifests = Object.entries(OUTPUTS).map(([name, [make]]) => make({ name, namespace: 'shop', allow: 'staff' }));
  const listOf = (object) => OUTPUTS[object.metadata.name][1](object);
  const stored = () => Promise.all(manifests.map((each) => cluster.api.get(each)));

  const firstVersions = {};

  beforeAll(async () => {
    await cluster.namespace({ name: 'shop' });
    for (const manifest of manifests) {
      const { object, warnings } = await cluster.api.apply(manifest);
      firstVersions[manifest.metadata.name] = [await listOf(object), warnings];
    }
  });

  test('is accepted by its CRD, and has its list in the first stored version', () => {
    for (const name of Object.keys(OUTPUTS)) expect(firstVersions[name], name).toEqual([[OFFICE, OFFICE_V6], []]);
  });

  test('is named in the preview of an edit, follows it, and keeps its other fields', async () => {
    await cluster.idle();
    const { warnings } = await cluster.api.patch(providers(), { data: { staff: MOVED } });
    expect(warnings.join()).toContain(`${manifests.length} objects`);
    await eventually(async () =>
      expect(await Promise.all((await stored()).map(listOf))).toEqual(manifests.map(() => [MOVED])),
    );
    const byName = Object.fromEntries((await stored()).map((each) => [each.metadata.name, each]));
    expect(byName).toMatchObject({
      kong: { config: { status: 404 } },
      middleware: { spec: { ipAllowList: { ipStrategy: { depth: 1 } } } },
      included: { spec: { routes: [{ services: [{ name: 'web' }] }] } },
      'network-policy': { spec: { ingress: [{ ports: [{ port: 80 }] }] } },
    });
  });

  test('is not changed by a second server-side apply, or by a restart', async () => {
    await cluster.idle();
    const before = await stored();
    const writes = await cluster.writesDuring(async () => {
      for (const manifest of manifests) await cluster.api.apply(manifest);
      await cluster.usher.restart();
    });
    expect(writes).toEqual([]);
    for (const [i, after] of (await stored()).entries()) await expectSameVersion(cluster.api, before[i], after);
  });

  test('is protected in an audit, but for the Middlewares, to which no route refers', async () => {
    const rows = (await audit()).filter(({ namespace }) => !namespace || namespace === 'shop');
    const states = Object.fromEntries(rows.map(({ name, state }) => [name, state]));
    const stateOf = (name) => (name.startsWith('middleware') ? 'unused' : 'protected');
    expect(states).toEqual(Object.fromEntries(Object.keys(OUTPUTS).map((name) => [name, stateOf(name)])));
  });
});

test("an included HTTPProxy cannot replace its root's list from another namespace, whichever comes last", async () => {
  const [namespace, other] = [await cluster.namespace(), await cluster.namespace()];
  const included = httpProxy({ namespace: other, virtualhost: false, routes: [{ ipDenyPolicy: ipPolicy(OFFICE) }] });
  const root = httpProxy({ namespace, allow: 'office', includes: [included] });
  for (const [first, last] of [
    [root, included],
    [included, root],
  ]) {
    await cluster.api.create(first);
    await cluster.idle();
    await expect(cluster.api.create(last)).rejects.toThrow(/would get past the list/);
    await cluster.api.delete(first);
    await cluster.idle();
  }
});

test('a Route that OpenShift generates in a private Namespace is never written', async () => {
  const namespace = await cluster.namespace({ labels: PRIVATE, annotations: { [ALLOW]: 'office' } });
  const { object: source } = await cluster.api.create(ingress({ namespace, className }));
  const { object: route } = await cluster.api.create(routeFrom(source));
  expect(route.metadata.annotations).toEqual(source.metadata.annotations);

  const writes = await cluster.writesDuring(() =>
    cluster.api.patch(
      { kind: 'Namespace', metadata: { name: namespace } },
      { metadata: { annotations: { [ALLOW]: OFFICE } } },
    ),
  );
  expect(writes.map(({ uri }) => uri)).toEqual([expect.stringContaining('/ingresses/')]);
  const { annotations } = (await cluster.api.get(source)).metadata;
  expect((await cluster.api.patch(route, { metadata: { annotations } })).object.metadata.annotations).toEqual(
    annotations,
  );
  expect([annotations[ROUTER_KEYS[0]], await cluster.events(route)]).toEqual([OFFICE, []]);
});

test('a kind is watched, written and audited in the one version that the cluster serves', async () => {
  const namespace = await cluster.namespace();
  await applyAll(cluster.api, [
    standIn('gateway.networking.k8s.io', 'TLSRoute', ['v1alpha2']),
    standIn('networking.istio.io', 'VirtualService', ['v1']),
  ]);
  const tlsRoute = {
    apiVersion: 'gateway.networking.k8s.io/v1alpha2',
    kind: 'TLSRoute',
    metadata: { name: 'tls', namespace },
  };
  await cluster.api.create(tlsRoute);
  await cluster.api.patch(
    { kind: 'Namespace', metadata: { name: namespace } },
    { metadata: { labels: PRIVATE, annotations: { [ALLOW]: 'office' } } },
  );
  const split = (path) =>
    service({ namespace, annotations: { 'kube-usher.io/route': 'istio', 'kube-usher.io/path': path } });
  const prefixes = async () => JSON.stringify((await cluster.api.list('VirtualService', { namespace }))[0].spec);
  for (const path of ['/first', '/second']) {
    await cluster.api.apply(split(path));
    await eventually(async () => expect(await prefixes()).toContain(path), { timeout: 30_000 });
  }
  await eventually(async () => expect(await cluster.events(tlsRoute, 'NotProtected')).toHaveLength(1));
  expect(await audit()).toContainEqual(expect.objectContaining({ kind: 'TLSRoute', state: 'public' }));
  expect(await cluster.writesDuring(() => cluster.usher.restart())).toEqual([]);
});

test('Usher goes on when a CRD is removed, and follows its objects again when it is back', async () => {
  await cluster.removeCrds('f5');
  await cluster.installCrds('f5');
  const namespace = await cluster.namespace();
  await cluster.api.patch(providers(), { data: { branch: MOVED } });
  const { object } = await cluster.api.create(f5Policy({ namespace, allow: 'branch' }));
  await cluster.api.patch(providers(), { data: { branch: OFFICE } });
  await eventually(async () => expect((await cluster.api.get(object)).spec.accessControl.allow).toEqual([OFFICE]), {
    timeout: 30_000,
  });
});
