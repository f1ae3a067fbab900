// Which writes reach which webhook entry, and which are refused while Usher is down.
//
// The shipped configuration is stored without its Service, so its calls fail without dialling anything. A refusal ends
// admission and would hide the later entries, so a fail-open copy runs first, with a listener for each entry.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { chart } from '../../scripts/manifests.js';
import { run } from '../../src/demo/sandbox/run.ts';
import { Api, Connection, applyAll, ref, tokenOf } from '../support/sandbox/index.js';
import { solver as solverIngress, solverService, TRAEFIK } from '../support/allowlist.js';
import { crdsOf } from '../support/crds.js';
import { eventually, ingress, pod, service, total, useCluster } from '../support/index.js';
import { helm, ofKind, render, skipWithoutHelm } from '../unit/install/chart.js';

const cluster = useCluster({ usher: false, controllerManager: false, crds: ['usher'] });

const ALLOW = { 'kube-usher.io/allow': 'office' };
const UNCLEAR = { 'kube-usher.io/private': 'yes' };
const ROUTE = { 'kube-usher.io/route': 'istio' };
const GENERATED = { 'kube-usher.io/source': '', 'kube-usher.io/generated-keys': '', 'kube-usher.io/claim': '' };

const builder = (apiVersion, kind, body) => (metadata) => ({
  apiVersion,
  kind,
  metadata: { name: 'web', ...metadata },
  ...body,
});
const balancer = (metadata) => service({ ...metadata, spec: { type: 'LoadBalancer' } });
const usherPod = (metadata) => pod({ ...metadata, spec: { serviceAccountName: 'kube-usher' } });
const route = builder('gateway.networking.k8s.io/v1', 'HTTPRoute', { spec: {} });
const betaRoute = builder('gateway.networking.k8s.io/v1beta1', 'HTTPRoute', { spec: {} });
const configMap = builder('v1', 'ConfigMap');
const namespace = builder('v1', 'Namespace');
const account = builder('v1', 'ServiceAccount');
const app = builder('appconfigmgr.cft.dev/v1alpha1', 'AppEnvConfigTemplateV2');
const unnamed = (object) => ({ ...object, metadata: { ...object.metadata, name: undefined, generateName: 'web-' } });

const called = new Set();
/** A client with Usher's identity and every right. It stores what the tests then try to change. */
let asUsher;

async function listenFor(entry) {
  const listener = createServer((socket) => {
    called.add(entry.name.split('.')[0]);
    socket.destroy();
  });
  cluster.sandbox.workspace.defer(() => listener.close());
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const clientConfig = { url: `https://127.0.0.1:${listener.address().port}` };
  return { ...entry, name: entry.name.replace('.', '.copy.'), clientConfig, failurePolicy: 'Ignore' };
}

/** Tries a write, and tells which entries were called and which refused it. */
async function attempt(write) {
  called.clear();
  const refusedBy = await write().then(
    () => undefined,
    (error) => /failed calling webhook "([-\w]+)\.kube-usher\.io"/.exec(error.message)?.[1] ?? Promise.reject(error),
  );
  return { called: [...called], refusedBy };
}

const create = (object, api = cluster.api) => attempt(() => api.create(object, { dryRun: true }));

const reaches = (entry) => ({
  called: entry ? [entry] : [],
  refusedBy: ['allowlist', 'private', 'private-open'].includes(entry) ? entry : undefined,
});

beforeEach(skipWithoutHelm);

beforeAll(async () => {
  if (!helm) return;
  const objects = render({ managedEndpointNamespace: 'closed' });
  const [shipped] = ofKind(objects, 'MutatingWebhookConfiguration');
  const copy = {
    ...shipped,
    metadata: { name: 'a-copy' },
    webhooks: await Promise.all(shipped.webhooks.map(listenFor)),
  };
  await applyAll(cluster.api, [
    crdsOf('gateway-api').find(({ spec }) => spec.names?.kind === 'HTTPRoute'),
    namespace({ name: 'kube-usher' }),
    namespace({ name: 'closed', labels: { 'kube-usher.io/private': 'true' } }),
    namespace({ name: 'mixed-case', labels: { 'kube-usher.io/private': 'tRuE' } }),
    namespace({ name: 'open', labels: { 'kube-usher.io/private': 'false' } }),
    account({ name: 'default' }),
    account({ name: 'kube-usher' }),
    account({ name: 'kube-usher', namespace: 'kube-usher' }),
    { ...ofKind(objects, 'ClusterRoleBinding')[0], roleRef: { kind: 'ClusterRole', name: 'cluster-admin' } },
    copy,
    shipped,
  ]);
  const token = await tokenOf(cluster.api, ref('ServiceAccount', 'kube-usher', 'kube-usher'));
  asUsher = new Api(new Connection({ ...cluster.sandbox.admin, token }));
  cluster.sandbox.workspace.defer(() => asUsher.connection.close());
  await eventually(async () => expect(await create(ingress({ annotations: ALLOW }))).toEqual(reaches('allowlist')));
});

describe('a create', () => {
  const closed = { namespace: 'closed' };
  const solver = { 'acme.cert-manager.io/http01-solver': 'true' };
  const challenge = { matches: [{ path: { type: 'Exact', value: '/.well-known/acme-challenge/token' } }] };

  test.for([
    ['a plain Ingress', 'conflicts', ingress()],
    ['a solver', null, solverIngress()],
    [
      'an Ingress with other keys',
      'conflicts',
      ingress({ labels: { a: 'b' }, annotations: { 'pusher.com/allow': '', 'kube-vip.io/allow': '' } }),
    ],
    ['a plain LoadBalancer', null, balancer()],
    ['a plain HTTPRoute', null, route()],
    ['an HTTPRoute on a Gateway', 'conflicts', { ...route(), spec: { parentRefs: [{ name: 'edge' }] } }],
    ['a mesh HTTPRoute', null, { ...route(), spec: { parentRefs: [{ group: '', kind: 'Service', name: 'web' }] } }],
    ['an HTTPRoute with null annotations', null, route({ annotations: null, labels: null })],
    ['an Ingress that asks', 'allowlist', ingress({ annotations: ALLOW })],
    ['an empty request', 'allowlist', ingress({ annotations: { 'kube-usher.io/allow': '' } })],
    ['bookkeeping alone', 'allowlist', ingress({ annotations: { 'kube-usher.io/managed-keys': 'a' } })],
    ["dmz-controller's request", 'allowlist', ingress({ annotations: { 'armesto.net/ingress-providers': 'a' } })],
    ["dmz-controller's older request", 'allowlist', ingress({ annotations: { 'armesto.net/ingress': 'a' } })],
    ['a Service that asks', 'allowlist', service({ annotations: { ...ALLOW, ...ROUTE } })],
    ['an HTTPRoute that asks', 'allowlist', route({ annotations: ALLOW })],
    ['a v1beta1 HTTPRoute that asks', 'allowlist', betaRoute({ annotations: ALLOW })],
    ['a claim to be deleted', 'allowlist', ingress({ annotations: ALLOW, deletionTimestamp: '2020-01-01T00:00:00Z' })],
    ['a private Ingress that asks', 'allowlist', ingress({ ...closed, annotations: ALLOW })],
    ['a solver that asks', 'allowlist', ingress({ ...closed, labels: solver, annotations: ALLOW })],
    ['a private Ingress', 'private', ingress(closed)],
    ['a private HTTPRoute', 'private', route(closed)],
    ['a private HTTPRoute with null annotations', 'private', route({ ...closed, annotations: null })],
    ['a private LoadBalancer', 'private', balancer(closed)],
    ['a private LoadBalancer with a generated name', 'private', unnamed(balancer(closed))],
    ['an Ingress under the label tRuE', 'private', ingress({ namespace: 'mixed-case' })],
    ['an Ingress under the label false', 'conflicts', ingress({ namespace: 'open' })],
    ['a private ClusterIP Service', null, service(closed)],
    ['a private solver', null, solverIngress(closed)],
    ['a private route of a solver', null, { ...route({ ...closed, labels: solver }), spec: { rules: [challenge] } }],
    ['the solver label on a private Ingress', 'private', ingress({ ...closed, labels: solver })],
    ['the solver label on a private HTTPRoute', 'private', route({ ...closed, labels: solver })],
    ['a private NodePort', 'private-open', service({ ...closed, spec: { type: 'NodePort' } })],
    ["a solver's NodePort", null, solverService(closed)],
    [
      'a solver with a Middleware',
      'private',
      solverIngress({ ...closed, annotations: { [TRAEFIK]: 'a-b@kubernetescrd' } }),
    ],
    ['a solver with another backend', 'private', solverIngress({ ...closed, backend: 'web' })],
    [
      'a solver with a filter',
      'private',
      {
        ...route({ ...closed, labels: solver }),
        spec: { rules: [{ ...challenge, filters: [{ type: 'URLRewrite', urlRewrite: { hostname: 'web' } }] }] },
      },
    ],
    ['a mistyped prefix', 'allowlist', ingress({ annotations: { 'usher.io/allow': 'office' } })],
    ['a mistyped prefix on a Service', 'allowlist', balancer({ annotations: { 'kube-uhser.io/allow': 'office' } })],
    ['a mistyped prefix on a Namespace', 'allowlist', namespace({ labels: { 'kubeusher.io/private': 'true' } })],
    ['a mistyped prefix on a pod', 'pods', pod({ annotations: { 'Kube-Usher.io/allow': 'office' } })],
    ['the revocations', 'providers', configMap({ name: 'kube-usher-revoked' })],
    ['the managed endpoint Service', null, balancer({ ...closed, name: 'kubernetes-vip' })],
    ['an Ingress of its name', 'private', ingress({ ...closed, name: 'kubernetes-vip' })],
    ['its name in another Namespace', 'private', balancer({ namespace: 'mixed-case', name: 'kubernetes-vip' })],
    ['the providers', 'providers', configMap({ name: 'dmz-controller' })],
    ['another ConfigMap', null, configMap({ name: 'dmz-controller-2', annotations: ALLOW })],
    ['a ConfigMap with a generated name', null, unnamed(configMap())],
    ['a plain pod', null, pod()],
    ['a pod with null annotations', null, pod({ annotations: null, labels: null })],
    ['a pod with other keys', null, pod({ labels: { synthetic: 'a' }, annotations: { a: 'synth' } })],
    ['a pod labelled synth', 'pods', pod({ labels: { synth: 'a' } })],
    ['a pod annotated synth', 'pods', pod({ annotations: { synth: 'a' } })],
    ['a pod to expose', 'pods', pod({ labels: { 'kube-usher.io/expose': 'true' } })],
    ['a pod with a generated name', 'pods', unnamed(pod({ labels: { synth: 'a' } }))],
    ['a pod with a route', 'pods', pod({ annotations: ROUTE })],
    ["Usher's own pod", null, usherPod({ namespace: 'kube-usher', labels: { synth: 'a' } })],
    ['its namesake elsewhere', 'pods', usherPod({ labels: { synth: 'a' } })],
    ['a Service with a route', 'advice', service({ annotations: ROUTE })],
    ['an endpoint copy', 'advice', service({ annotations: { 'endpoint-copier/enabled': 'true' } })],
    ['a mistyped request', 'allowlist', ingress({ annotations: { 'kube-usher.io/alow': 'office' } })],
    ['a request in a label', 'allowlist', route({ labels: ALLOW })],
    ['a mistyped key on a Service', 'allowlist', service({ annotations: { 'kube-usher.io/rout': 'istio' } })],
    ['a dialect alone', 'conflicts', ingress({ annotations: { 'kube-usher.io/dialect': 'alb' } })],
    ['a generated route without a list', 'conflicts', ingress({ annotations: GENERATED })],
    ['a mistyped label on a Namespace', 'allowlist', namespace({ labels: UNCLEAR })],
    ['a mistyped place on a Service', 'allowlist', balancer({ labels: ALLOW })],
    ['a mistyped Namespace, with a request and no label', 'allowlist', namespace({ annotations: ALLOW })],
    ['a private Namespace', 'advice', namespace({ labels: { 'kube-usher.io/private': 'True' }, annotations: ALLOW })],
    ['a public Namespace', 'advice', namespace({ labels: { 'kube-usher.io/private': 'false' }, annotations: ALLOW })],
    ['a Namespace with hosts', 'advice', namespace({ annotations: { 'kube-usher.io/reserved-hosts': '*' } })],
    ['a Namespace with null annotations', null, namespace({ annotations: null, labels: null })],
    ['a Namespace with a generated name', null, unnamed(namespace())],
    ["a Service with someone else's key", 'advice', balancer({ annotations: { 'usher.dev/seat': '7' } })],
    ['a plain Namespace', null, namespace()],
    ['an app config', 'advice', app()],
  ])('of %s reaches %s', async ([name, entry, object]) => {
    // The copies add no list and refuse nothing, so the Ingress still looks plain to the entry after them.
    const isAlsoPlain = object.kind === 'Ingress' && (entry === 'private' || name.startsWith('a mistyped'));
    const wantsAdvice = ['Service', 'Namespace'].includes(object.kind) && name.startsWith('a mistyped');
    const later = isAlsoPlain ? 'conflicts' : wantsAdvice && 'advice';
    const expected = { ...reaches(entry), ...(later && { called: [entry, later] }) };
    expect(await create(object)).toEqual(expected);
    // A server-side apply reaches admission by another way, which keeps nulls. It needs a name.
    if (!object.metadata.name) return;
    expect(await attempt(() => cluster.api.apply(object, { dryRun: true }))).toEqual(expected);
  });

  test.for([
    ingress({ annotations: ALLOW }),
    ingress(closed),
    configMap({ name: 'dmz-controller' }),
    pod({ labels: { synth: 'a' } }),
    app(),
  ])('of a $kind by Usher reaches nothing', async (object) => {
    expect(await create(object, asUsher)).toEqual(reaches(null));
  });
});

describe('an update', () => {
  let count = 0;

  test.for([
    ['of a plain Ingress', 'conflicts', ingress(), ingress({ labels: { a: 'b' } })],
    ['of a plain Ingress that changes nothing', null, ingress(), ingress()],
    ['of a plain pod', null, pod(), pod({ labels: { a: 'b' } })],
    ['that adds a request', 'allowlist', ingress(), ingress({ annotations: ALLOW })],
    ['that removes a request', 'allowlist', ingress({ annotations: ALLOW }), ingress()],
    ['that nulls the annotations', 'allowlist', route({ annotations: ALLOW }), route({ annotations: null })],
    ['that keeps them null', null, route({ annotations: null }), route({ annotations: null, labels: null })],
    ['that removes a route', 'advice', service({ annotations: ROUTE }), service()],
    ['that keeps a mistyped key', 'advice', service({ labels: ALLOW }), service({ labels: { ...ALLOW, a: 'b' } })],
    [
      'that keeps an idle request',
      'advice',
      namespace({ annotations: ALLOW }),
      namespace({ annotations: ALLOW, labels: { a: 'b' } }),
    ],
    [
      'that keeps an unclear label',
      'advice',
      namespace({ labels: UNCLEAR }),
      namespace({ labels: { ...UNCLEAR, a: 'b' } }),
    ],
    ['to a private LoadBalancer', 'private', service({ namespace: 'closed' }), balancer({ namespace: 'closed' })],
    ['that labels a pod', 'pods', pod(), pod({ labels: { synth: 'a' } })],
  ])('%s reaches %s', async ([, entry, before, after]) => {
    before.metadata.name = after.metadata.name = `updated-${++count}`;
    await asUsher.apply(before);
    expect(await attempt(() => cluster.api.apply(after))).toEqual(reaches(entry));
  });

  test('that releases an object being deleted reaches nothing', async () => {
    const leaving = ingress({ name: 'leaving', annotations: ALLOW, finalizers: ['example.com/hold'] });
    await asUsher.create(leaving);
    const release = () => cluster.api.patch(leaving, { metadata: { finalizers: null } });
    expect(await attempt(release)).toEqual(reaches('allowlist'));
    await cluster.api.delete(leaving);
    // The API server first tries a patch on the version in its own cache, and would run admission on that too.
    const cached = () => cluster.api.list('Ingress', { fieldSelector: 'metadata.name=leaving', resourceVersion: '0' });
    await eventually(async () => expect((await cached())[0].metadata).toHaveProperty('deletionTimestamp'));
    expect(await attempt(release)).toEqual(reaches(null));
  });
});

test.for([
  ['the providers', 'providers', configMap({ namespace: 'open', name: 'dmz-controller' })],
  ['another ConfigMap', null, configMap({ name: 'other' })],
  ['an Ingress that asks', 'conflicts', ingress({ name: 'unwanted', annotations: ALLOW })],
  ['a plain Ingress', null, ingress({ name: 'plain-and-unwanted' })],
])('deleting %s reaches %s', async ([, entry, object]) => {
  await asUsher.create(object);
  expect(await attempt(() => cluster.api.delete(object))).toEqual(reaches(entry));
});

test('deleting all ConfigMaps at once reaches providers', async () => {
  await asUsher.create(configMap({ namespace: 'closed', name: 'dmz-controller' }));
  const deleteAll = () => cluster.api.connection.request('/api/v1/namespaces/closed/configmaps', { method: 'DELETE' });
  expect(await attempt(deleteAll)).toEqual(reaches('providers'));
});

test('Helm does not switch privateByDefault on under a release that would undo it', async () => {
  const args = ['template', 'kube-usher', chart, '--dry-run=server', '--take-ownership', '--kube-version=1.30.0'];
  const values = '--set=privateByDefault.enabled=true,privateByDefault.allow=office,certificate.generate=true';
  const switchOn = () => run(helm, [...args, values, '--kubeconfig', cluster.sandbox.kubeconfig]);
  const { stdout, stderr } = await switchOn();
  expect(stdout, stderr).toContain('--private-by-default=office');
  const install = ref('MutatingWebhookConfiguration', 'kube-usher');
  const stored = await cluster.api.get(install);
  stored.webhooks[0].clientConfig.service.path = '/protect';
  await cluster.api.replace(stored);
  expect((await switchOn()).stderr).toContain('upgrade first');
});

test('Helm does not switch privateByDefault off because the values were left out', async () => {
  const args = ['template', 'kube-usher', chart, '--dry-run=server', '--take-ownership', '--kube-version=1.30.0'];
  const upgrade = (...values) =>
    run(helm, [...args, '--set=certificate.generate=true', ...values, '--kubeconfig', cluster.sandbox.kubeconfig]);
  const note = (request) =>
    cluster.api.patch(ref('MutatingWebhookConfiguration', 'kube-usher'), {
      metadata: { annotations: { 'kube-usher.io/private-by-default': request } },
    });
  await note('office');
  expect((await upgrade()).stderr).toContain('privateByDefault is on in this cluster');
  expect((await upgrade('--set=privateByDefault.enabled=false')).stdout).toContain('kind: Deployment');
  await note(null);
  expect((await upgrade()).stdout).toContain('kind: Deployment');
});

// No condition may err in any of these writes.
afterAll(async () => {
  if (!helm) return;
  const { stdout } = await cluster.kubectl(['get', '--raw', '/metrics']);
  expect(total(stdout, 'apiserver_admission_match_condition_exclusions_total')).toBeGreaterThan(0);
  expect(stdout.match(/^apiserver_admission_match_condition_evaluation_errors_total.*/gm)).toBeNull();
});
