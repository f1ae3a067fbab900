// Every feature and every optional API at once: reviews of any shape, and the rights that the chart grants.
import jsonPatch from 'fast-json-patch';
import fc from 'fast-check';
import https from 'node:https';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { applyAll } from '../support/sandbox/index.js';
import { standIn } from '../../src/demo/sandbox/stand-in.ts';
import { asking, FIRST, listOf, SECOND } from '../support/fleet.js';
import { eventually, ingress, ingressClass, pod, providers, ref, service, useCluster } from '../support/index.js';
import { post, reviewOf } from '../support/reviews.js';

const cluster = useCluster({
  crds: ['usher', 'traefik', 'gateway-api', 'istio', 'agones'],
  controllerManager: false,
  usher: async ({ api }) => {
    await applyAll(
      api,
      [standIn('elbv2.k8s.aws', 'IngressClassParams', ['v1beta1'], { scope: 'Cluster' })].map(pluralized),
    );
    return { args: ['--leader-elect'] };
  },
});

function pluralized(crd) {
  const names = { ...crd.spec.names, plural: 'ingressclassparams' };
  return {
    ...crd,
    metadata: { ...crd.metadata, name: `${names.plural}.${crd.spec.group}` },
    spec: { ...crd.spec, names },
  };
}

const GATEWAY_API = 'gateway.networking.k8s.io/v1';
const ALLOW = { 'kube-usher.io/allow': 'office' };
const manifest = (apiVersion, kind, metadata, spec) => ({ apiVersion, kind, metadata, spec });
const httpRoute = (metadata) =>
  manifest(GATEWAY_API, 'HTTPRoute', metadata, { parentRefs: [{ name: 'edge' }], rules: [{}] });
const appConfig = (metadata, client = 'shop') =>
  manifest('appconfigmgr.cft.dev/v1alpha1', 'AppEnvConfigTemplateV2', metadata, {
    services: [
      { name: 'web', deploymentApp: 'web', deploymentPort: 8080, servicePort: 80, allowedClients: [{ name: client }] },
    ],
  });
const routed = (kind, path = '/') =>
  service({
    name: kind,
    annotations: {
      'kube-usher.io/route': kind,
      'kube-usher.io/path': path,
      ...(kind === 'ingress' ? { 'kube-usher.io/ingress-class': 'nginx' } : { 'kube-usher.io/gateway': 'edge' }),
    },
  });

beforeAll(async () => {
  const listeners = [{ name: 'web', port: 80, protocol: 'HTTP' }];
  await applyAll(cluster.api, [
    ingressClass(),
    providers({ office: FIRST }),
    manifest(GATEWAY_API, 'GatewayClass', { name: 'traefik' }, { controllerName: 'traefik.io/gateway-controller' }),
    manifest(GATEWAY_API, 'Gateway', { name: 'edge' }, { gatewayClassName: 'traefik', listeners }),
  ]);
  await cluster.idle();
});

const home = { name: 'web', namespace: 'default' };
const SAMPLES = [
  asking(home),
  service({ ...home, annotations: ALLOW, spec: { type: 'LoadBalancer' } }),
  service({ ...routed('istio').metadata, ...home }),
  httpRoute({ ...home, annotations: ALLOW }),
  pod({ ...home, labels: { 'kube-usher.io/expose': 'true' }, annotations: ALLOW }),
  appConfig({ ...home, annotations: ALLOW }),
  providers({ office: SECOND }),
];

function patched({ request }, { patch }) {
  const operations = patch ? JSON.parse(Buffer.from(patch, 'base64')) : [];
  return jsonPatch.applyPatch(request.object, operations, true, false).newDocument;
}

/** The JSON pointer of every value inside this one. */
function pointersIn(value, prefix = '') {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => {
    const pointer = `${prefix}/${jsonPatch.escapePathComponent(key)}`;
    return [pointer, ...pointersIn(child, pointer)];
  });
}

/** A sound review with one value removed or replaced. */
const damagedReviews = fc
  .tuple(fc.constantFrom(...SAMPLES), fc.boolean())
  .map(([object, isUpdate]) => JSON.parse(JSON.stringify(reviewOf(object, isUpdate ? object : null))))
  .chain((review) =>
    fc
      .tuple(
        fc.constantFrom(...pointersIn(review)),
        fc.oneof(fc.constantFrom(undefined, null, '', [], {}, [null]), fc.jsonValue({ maxDepth: 2 })),
      )
      .map(([path, value]) => ({ op: value === undefined ? 'remove' : 'replace', path, value }))
      .map((damage) => jsonPatch.applyPatch(review, [damage], false, false).newDocument),
  );

test('a damaged review is answered, is never let through open by /guard, and no fault makes /assist refuse', async () => {
  const agent = new https.Agent({ keepAlive: true });
  onTestFinished(() => agent.destroy());
  const seen = new Set();
  const property = fc.asyncProperty(damagedReviews, async (review) => {
    const [guard, assist] = await Promise.all(
      ['/guard', '/assist'].map((path) => post(cluster, path, review, { agent })),
    );
    expect(JSON.stringify([guard.body, assist.body])).not.toMatch(/\bat .*\.js:\d/);
    expect([guard.status, assist.status]).toEqual(guard.body.error ? [400, 400] : [200, 200]);
    seen.add(guard.body.response?.status?.code ?? guard.status);
    if (guard.body.error) return;

    const { response } = guard.body;
    expect([response.uid, assist.body.response.uid]).toEqual([review.request.uid, review.request.uid]);
    expect(assist.body.response.status?.code).not.toBe(503);
    const stored = patched(review, response);
    const asks = stored?.kind === 'Ingress' && stored.apiVersion === 'networking.k8s.io/v1';
    if (response.allowed && asks && stored.metadata.annotations?.['kube-usher.io/allow'] === 'office')
      expect(listOf(stored)).toBe(FIRST);
  });
  await fc.assert(property, { seed: 6, numRuns: 600 });
  expect(seen).toEqual(new Set([200, 400, 403, 503]));
});

test.each(SAMPLES)('null labels and annotations on a $kind are as good as none', async (sample) => {
  const namespace = await cluster.namespace({ labels: { 'kube-usher.io/private': 'true' }, annotations: ALLOW });
  const answers = [];
  for (const none of [{}, { labels: null, annotations: null }]) {
    const object = { ...sample, metadata: { name: sample.metadata.name, namespace, ...none } };
    const review = reviewOf(object, object);
    const { response } = (await post(cluster, '/guard', review)).body;
    const { metadata, spec } = patched(review, response);
    answers.push({ code: response.status?.code, annotations: metadata.annotations ?? {}, spec });
  }
  expect(answers[1]).toEqual(answers[0]);
  expect(answers[1].code).not.toBe(503);
});

/** The test files of the vendors, feeds and pods use the rights on these, with the same ClusterRole. */
const USED_ELSEWHERE = new Set([
  ...['grpcroutes', 'ingressroutes', 'ingressroutetcps', 'middlewaretcps', 'securitypolicies', 'authorizationpolicies'],
  ...['httpproxies', 'routes', 'kongplugins', 'policies', 'addressfeeds/status', 'gameserversets'],
]);
/** This cluster has no CRDs for the kinds, and only OpenShift asks for the subresources. */
const NOT_SERVED = new Set([
  ...['apisixroutes', 'tcproutes', 'udproutes', 'mappings', 'transportservers', 'virtualservers'],
  ...['kongconsumers', 'kongconsumergroups'],
  ...['endpoints/restricted', 'endpointslices/restricted'],
]);

test('the features use every right that the chart grants, and need no other', async () => {
  const { api } = cluster;
  const step = async (action) => {
    await action();
    await cluster.idle();
  };
  const slice = (address) => ({
    ...manifest('discovery.k8s.io/v1', 'EndpointSlice', {
      name: 'source',
      labels: { 'kubernetes.io/service-name': 'source' },
    }),
    addressType: 'IPv4',
    endpoints: [{ addresses: [address] }],
  });
  const copy = { 'endpoint-copier/enabled': 'true', 'endpoint-copier/default-service-name': 'source' };
  const template = { spec: pod().spec };
  const gameServer = manifest('agones.dev/v1', 'GameServer', { name: 'game' }, { template });
  const subjects = (edition) => [
    asking({ name: 'shop' }, 'office, nowhere'),
    httpRoute({ name: 'shop', annotations: ALLOW }),
    service({ name: 'balanced', annotations: ALLOW, spec: { type: 'LoadBalancer' } }),
    service({ name: 'copy', annotations: copy }),
    appConfig({ name: 'app' }, `client-${edition}`),
    ...['ingress', 'istio', 'httproute'].map((kind) => routed(kind, `/${edition}`)),
  ];

  await step(() => applyAll(api, [service({ name: 'source' }), slice('192.0.2.1'), ...subjects(1)]));
  await step(() => applyAll(api, [providers({ office: SECOND }), slice('192.0.2.2'), ...subjects(2)]));
  await step(async () => {
    const { apiVersion, kind, metadata } = (await api.create(gameServer)).object;
    await api.create(
      pod({ ownerReferences: [{ apiVersion, kind, name: 'game', uid: metadata.uid, controller: true }] }),
    );
    await api.patch(gameServer, { metadata: { labels: { synth: 'match' } } });
  });
  await step(() => api.patch(gameServer, { metadata: { labels: null } }));
  await step(() => api.create(pod({ name: 'fixed', labels: { synth: 'fixed' } })));
  await step(() => api.patch(ref('Service', 'copy'), { metadata: { annotations: null } }));
  await step(() => cluster.usher.restart());
  // An owner that is gone is looked up before its children are deleted.
  const traefik = ingressClass({ name: 'traefik', controller: 'traefik.io/ingress-controller' });
  const behindTraefik = asking({ name: 'traefik', className: 'traefik' });
  await step(() => applyAll(api, [traefik, behindTraefik]));
  await step(() => Promise.all([...subjects(2), behindTraefik].map((object) => api.delete(object))));
  // So are the surroundings and the providers of an object, before it is refused.
  const parameters = { apiGroup: 'elbv2.k8s.aws', kind: 'IngressClassParams', name: 'shared' };
  await api.apply(
    manifest(
      'networking.k8s.io/v1',
      'IngressClass',
      { name: 'alb' },
      { controller: 'ingress.k8s.aws/alb', parameters },
    ),
  );
  await api.create(
    manifest('elbv2.k8s.aws/v1beta1', 'IngressClassParams', { name: 'shared' }, { group: { name: 'all' } }),
  );
  await api.patch(ref('Namespace', 'default'), { metadata: { labels: { 'kube-usher.io/private': 'true' } } });
  await eventually(() =>
    expect(api.create(ingress({ className: 'alb' }), { dryRun: true })).rejects.toThrow('CannotProtect'),
  );
  await api.create(httpRoute({ name: 'inherits' }), { dryRun: true });
  await expect(api.apply(providers({ office: 'banana' }))).rejects.toThrow('InvalidRange');

  const roles = await Promise.all(
    [ref('ClusterRole', 'kube-usher'), ref('Role', 'kube-usher', 'kube-usher')].map((role) => api.get(role)),
  );
  const granted = roles
    .flatMap(({ rules }) => rules)
    .flatMap(({ verbs, resources }) => verbs.flatMap((verb) => resources.map((resource) => `${verb} ${resource}`)));
  const used = () =>
    cluster
      .requests()
      .map(({ verb, resource, subresource }) => `${verb} ${resource}${subresource ? `/${subresource}` : ''}`);
  const isElsewhere = (right) => {
    const [verb, resource] = right.split(' ');
    // `get` shows nothing that `list` does not.
    return (
      USED_ELSEWHERE.has(resource) ||
      NOT_SERVED.has(resource) ||
      (verb === 'get' && granted.includes(`list ${resource}`))
    );
  };
  const unused = () => [...new Set(granted)].filter((right) => !isElsewhere(right) && !used().includes(right));
  await eventually(() => expect(unused()).toEqual([]), {
    timeout: 10_000,
  });
  expect(cluster.requests().filter(({ status }) => status === 403)).toEqual([]);
});
