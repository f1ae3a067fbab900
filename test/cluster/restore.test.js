// The recipes "Back up and restore" and "Move Usher to another namespace" in docs/recipes.md.
import { beforeAll, expect, test } from 'vitest';
import { applyAll, packagePath } from '../support/sandbox/index.js';
import { ALLOW, asking, ingressClasses, loadBalancer, PRIVATE } from '../support/allowlist.js';
import { addressFeed, feedWhenReadyIs } from '../support/feeds.js';
import {
  ENVOY,
  gatewayClass,
  gatewayNamed,
  istioGateway,
  listenerSet,
  LOGIN,
  routeOn,
  securityPolicy,
  targeting,
  virtualService,
} from '../support/gateways.js';
import { eventually, providers, ref, service, useCluster, usher } from '../support/index.js';
import { revocations } from '../support/objects.js';
import { render, skipWithoutHelm } from '../unit/install/chart.js';

const crds = ['traefik', 'gateway-api', 'envoy-gateway', 'istio'];
const old = useCluster({ crds, controllerManager: false });
const empty = useCluster({ crds, controllerManager: false, usher: false });

const NAMESPACES = ['edge', 'istio-system', 'kube-usher', 'shop', 'private'];
const POLICIES = ['AuthorizationPolicy', 'Middleware', 'SecurityPolicy'];
/** In the order of their resources' names, so a route comes before its ListenerSet. */
const OTHERS = [
  'AddressFeed',
  'ConfigMap',
  'GatewayClass',
  gatewayNamed('any'),
  istioGateway(),
  'HTTPRoute',
  'IngressClass',
  'Ingress',
  'ListenerSet',
  'Service',
  'VirtualService',
];

/** The objects of these kinds but for Usher's install, without their owners and what each API server chooses for itself. */
async function backUp({ kubectl }, kinds) {
  const resources = kinds.map((each) =>
    each.kind ? `${each.kind}.${each.apiVersion.split('/').reverse().join('.')}` : each,
  );
  const { stdout } = await kubectl(['get', resources.join(), '--all-namespaces', '-o', 'json']);
  return JSON.parse(stdout)
    .items.filter(({ metadata }) => !metadata.namespace || NAMESPACES.includes(metadata.namespace))
    .filter(({ kind, metadata }) => kind !== 'Service' || metadata.namespace !== 'kube-usher')
    .map(({ metadata: { name, namespace, labels, annotations }, ...rest }) => ({
      ...rest,
      metadata: { name, namespace, labels, annotations },
    }));
}

async function audit({ sandbox }, ...flags) {
  const { stdout } = await usher(['audit', '--kubeconfig', sandbox.kubeconfig, '-o', 'json', ...flags]);
  const { objects } = JSON.parse(stdout);
  return objects.map(({ kind, namespace, name, state, addresses }) => ({ kind, namespace, name, state, addresses }));
}

async function fill({ api }) {
  const [envoy, traefik] = [gatewayNamed('envoy'), gatewayNamed('traefik')];
  const set = listenerSet(envoy);
  const at = (name, rest) => ({ name, spec: { hostnames: [`${name}.example.com`] }, ...rest });
  const withLogin = routeOn(envoy, at('login'));
  const generating = { route: 'istio', gateway: 'edge/public', host: 'generated.example.com', allow: 'office' };
  await api.create(addressFeed('vendor', { url: 'https://127.0.0.1:1/list' }));
  await feedWhenReadyIs(api, 'vendor', 'False');
  await api.status(ref('AddressFeed', 'vendor'), { addresses: ['203.0.113.0/24'] });
  await applyAll(api, [providers({ office: '198.51.100.0/24' }), revocations('198.51.100.0/25'), ...ingressClasses()]);
  await applyAll(api, [gatewayClass('envoy', ENVOY), gatewayClass('traefik', 'traefik.io/gateway-controller')]);
  const manifests = [
    envoy,
    traefik,
    set,
    istioGateway(),
    routeOn(set, at('on-set', { allow: 'office, vendor' })),
    routeOn(traefik, at('on-traefik', { allow: 'office' })),
    routeOn(envoy, at('inheriting', { namespace: 'private' })),
    withLogin,
    securityPolicy({ ...targeting(withLogin), ...LOGIN }, { allow: 'office' }),
    virtualService({ allow: 'office' }),
    asking('vendor', { namespace: 'shop', className: 'traefik', host: 'ingress.example.com' }),
    loadBalancer({ name: 'balancer', namespace: 'private' }),
    service({
      name: 'generated',
      namespace: 'shop',
      annotations: Object.fromEntries(
        Object.entries(generating).map(([key, value]) => [`kube-usher.io/${key}`, value]),
      ),
    }),
  ];
  for (const manifest of manifests) await api.create(manifest);
}

/** The backup of the old cluster, and its audit at that time. */
let backup;

beforeAll(async () => {
  for (const name of ['edge', 'istio-system', 'shop']) await old.namespace({ name });
  await old.namespace({ name: 'private', labels: PRIVATE, annotations: { [ALLOW]: 'office' } });
  await fill(old);
  await old.idle();
  await old.whileUsherIsDown(async () => {
    backup = {
      before: await audit(old),
      namespaces: (await backUp(old, ['Namespace'])).filter(({ metadata }) => NAMESPACES.includes(metadata.name)),
      definitions: (await backUp(old, ['CustomResourceDefinition'])).filter(
        ({ spec }) => spec.group === 'kube-usher.io',
      ),
      policies: await backUp(old, POLICIES),
      others: await backUp(old, OTHERS),
    };
  });
});

test('a restore in the order of the recipe loses and opens nothing', { timeout: 180_000 }, async () => {
  const { before, namespaces, definitions, policies, others } = backup;
  expect(before.filter(({ state }) => state === 'protected').length).toBeGreaterThanOrEqual(8);

  await applyAll(empty.api, [...definitions, ...namespaces]);
  for (const object of policies) await empty.api.create(object);
  for (const object of others) {
    await eventually(() => empty.api.create(object));
    if (object.kind === 'AddressFeed') await empty.api.status(object, object.status);
  }
  // Usher has not run, and each route was stored with its list or after it, so none was ever open.
  const listsOf = (rows) => rows.map(({ kind, name, addresses }) => [kind, name, addresses]);
  expect(listsOf(await audit(empty))).toEqual(listsOf(before));

  await empty.installUsher();
  await empty.idle();
  expect(await audit(empty)).toEqual(before);
  const withoutStatus = (objects) => objects.map((object) => ({ ...object, status: undefined }));
  expect(withoutStatus(await backUp(empty, [...POLICIES, ...OTHERS]))).toEqual(withoutStatus([...policies, ...others]));
  expect(empty.writes().filter(({ verb }) => verb !== 'patch')).toEqual([]);
});

test('moving Usher to another namespace changes no list', { timeout: 180_000 }, async (context) => {
  skipWithoutHelm(context);
  await old.usher.stop();
  const kinds = [...POLICIES, 'HTTPRoute', 'Ingress', 'Service', 'VirtualService'];
  const lists = async () => (await backUp(old, kinds)).filter(({ metadata }) => metadata.namespace !== 'platform');
  const [before, audited] = [await lists(), await audit(old)];
  const selector = '--selector=app.kubernetes.io/component!=retained';
  const install = packagePath('webhook-config/install.yaml');
  await old.kubectl(['delete', '--ignore-not-found', '--wait=false', '-f', install, selector]);
  expect(await old.api.list('MutatingWebhookConfiguration')).toEqual([]);

  const namespace = await old.namespace({ name: 'platform' });
  const data = (await backUp(old, ['ConfigMap'])).filter(({ metadata }) => metadata.namespace === 'kube-usher');
  for (const each of data) await old.api.create({ ...each, metadata: { ...each.metadata, namespace } });
  await old.installUsher({ manifests: render({}, namespace) });
  for (const each of data) await old.api.delete(each);
  await old.idle();
  expect(await lists()).toEqual(before);
  expect(await audit(old, '--namespace', namespace)).toEqual(audited);
});

test("a copy of Usher's SecurityPolicy that follows its route into another namespace is accepted and deleted", async () => {
  const namespace = await old.namespace({ name: 'copy' });
  const objects = await backUp(old, ['HTTPRoute', 'SecurityPolicy']);
  const copies = objects.filter(({ metadata }) => metadata.name.includes('inheriting'));
  expect(copies.map(({ kind }) => kind)).toEqual(['HTTPRoute', 'SecurityPolicy']);
  await old.api.patch(ref('Namespace', namespace), {
    metadata: { labels: PRIVATE, annotations: { [ALLOW]: 'office' } },
  });
  for (const each of copies) await old.api.create({ ...each, metadata: { ...each.metadata, namespace } });
  await old.idle();
  const left = await old.api.list('SecurityPolicy', { namespace });
  expect(left.map(({ spec }) => spec)).toEqual([copies[1].spec]);
  expect(left[0].metadata.name).not.toBe(copies[1].metadata.name);
});
