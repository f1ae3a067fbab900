import { once } from 'node:events';
import { createServer } from 'node:net';
import { beforeAll, expect, test } from 'vitest';
import { Api, applyAll, Connection, kubeconfigFor, packagePath, readManifests } from '../support/sandbox/index.js';
import { tokenOf } from '../support/sandbox/index.js';
import { ALLOW, asking, DMZ, gateway, httpRoute, ingressClasses, LEGACY } from '../support/allowlist.js';
import { loadBalancer, NGINX } from '../support/allowlist.js';
import { eventually, ingress, providers, ref, samples, service, useCluster, usher } from '../support/index.js';
import { STATES } from '../../src/audit/ways-in.ts';

// Each test leaves the cluster as it found it. Istio's and AWS's CRDs are left out, as in most clusters.
const cluster = useCluster({
  crds: ['traefik', 'gateway-api'],
  controllerManager: false,
  apiServerArgs: ['--delete-collection-workers=16'],
});
const namespace = 'shop';
const [role] = readManifests(packagePath('examples/allowlist/audit-role.yaml'));
let auditor;
/** The sandbox's audit log has only the requests of ServiceAccounts. */
let editor;

async function identity(name) {
  const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace } };
  await cluster.api.apply(account);
  const credentials = { ...cluster.sandbox.admin, token: await tokenOf(cluster.api, account) };
  return { credentials, kubeconfig: cluster.sandbox.workspace.write(`${name}.kubeconfig`, kubeconfigFor(credentials)) };
}

const audit = (...args) => usher(['audit', '--kubeconfig', auditor.kubeconfig, ...args]);

async function report(...args) {
  const { code, stdout } = await audit('-o', 'json', ...args);
  const { objects, ...rest } = JSON.parse(stdout);
  return { code, ...rest, objects, named: Object.fromEntries(objects.map((row) => [row.name, row])) };
}

beforeAll(async () => {
  await cluster.namespace({ name: namespace });
  auditor = await identity('auditor');
  editor = cluster.apiFor((await identity('editor')).credentials);
  await applyAll(cluster.api, [
    role,
    {
      apiVersion: role.apiVersion,
      kind: 'ClusterRoleBinding',
      metadata: role.metadata,
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: role.kind, name: role.metadata.name },
      subjects: [{ kind: 'ServiceAccount', name: 'auditor', namespace }],
    },
    {
      apiVersion: role.apiVersion,
      ...ref('ClusterRoleBinding', 'editor'),
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: role.kind, name: 'cluster-admin' },
      subjects: [{ kind: 'ServiceAccount', name: 'editor', namespace }],
    },
    providers({ office: '198.51.100.0/24', vpn: '203.0.113.0/24' }),
    ...ingressClasses(),
    ...gateway({ namespace }),
    asking('office', { namespace, name: 'admin', className: 'traefik' }),
    ingress({ namespace, name: 'forgotten', annotations: { [LEGACY]: '10.0.0.0/8' } }),
    ingress({ namespace, name: 'old', annotations: { [DMZ]: 'vpn', [NGINX]: '198.51.100.7' } }),
    loadBalancer({
      namespace,
      name: 'db',
      annotations: { [ALLOW]: 'vpn' },
      spec: { ports: [{ port: 5432, nodePort: 30432 }] },
    }),
    httpRoute({ namespace, name: 'wiki', annotations: { [ALLOW]: 'office, vpn' } }),
    service({ namespace }),
  ]);
  await cluster.idle();
});

test('an identity that can only list gets an aligned table, without colour', async () => {
  const api = new Api(new Connection(auditor.credentials));
  await expect(api.list('ConfigMap')).rejects.toMatchObject({ code: 403 });
  await expect(api.create(ingress({ namespace }))).rejects.toMatchObject({ code: 403 });
  await expect(api.get(ref('MutatingWebhookConfiguration', 'kube-usher'))).rejects.toMatchObject({ code: 403 });
  api.connection.close();

  expect(await audit()).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(
      /^Using the settings published on the Lease kube-usher\/kube-usher\n5 exposed: 4 protected, 1 public\n$/,
    ),
    stdout: `\
NAMESPACE   KIND        NAME        HOSTS                 PATHS   STATE       PROVIDERS     NOTES
shop        Ingress     admin       admin.shop.test       /       protected   office
shop        Service     db          -                     -       protected   vpn           the list does not cover its node port 30432
shop        Ingress     forgotten   forgotten.shop.test   /       public      -             ${LEGACY} holds a list that this object's controller ignores
shop        Ingress     old         old.shop.test         /       protected   vpn           manual entries: 198.51.100.7/32
shop        HTTPRoute   wiki        *                     /       protected   office, vpn
`,
  });
});

test('--ip says where an address gets in, and why', async () => {
  const { code, ip, named } = await report('--ip', '198.51.100.7');
  expect([code, ip]).toEqual([0, '198.51.100.7']);
  const finding = {
    state: 'protected',
    hosts: ['admin.shop.test'],
    providers: ['office'],
    entries: 1,
    addresses: ['198.51.100.0/24'],
    admits: true,
    extent: 'all',
    why: 'provider office (198.51.100.0/24, in kube-usher/dmz-controller)',
  };
  const paths = [{ path: '/', pathType: 'Prefix', ...finding }];
  expect(named.admin).toEqual({ kind: 'Ingress', namespace, name: 'admin', ...finding, notes: [], paths });
  expect(named).toMatchObject({
    db: { admits: false, why: 'not in the list' },
    forgotten: { admits: true, why: 'no list is enforced' },
    old: { admits: true, why: 'manual entry 198.51.100.7/32' },
  });
});

test('--url with --ip says why a client gets 403', async () => {
  const url = 'https://admin.shop.test/users';
  const { code, stdout, stderr } = await audit('--url', url, '--ip', '10.0.0.1', '--fail-on', 'admits');
  expect(stdout).toMatch(/\nshop +Ingress +admin +admin.shop.test +\/ +protected +no +not in the list\n/);
  expect(stdout).not.toContain('forgotten');
  expect([code, stderr.split('\n').at(-2)]).toEqual([0, `every route keeps 10.0.0.1 out of ${url}`]);
});

test('the role view in one namespace gives its ways in, and no verdict that needs more rights', async () => {
  const { kubeconfig } = await identity('member');
  const rbac = { apiVersion: role.apiVersion, metadata: { name: 'member', namespace } };
  // With no controller manager, nothing aggregates these rules into `view`.
  await cluster.api.create({
    ...rbac,
    kind: 'RoleBinding',
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'system:aggregate-to-view' },
    subjects: [{ kind: 'ServiceAccount', name: 'member', namespace }],
  });
  const spec = { loadBalancerSourceRanges: ['10.0.0.0/8'] };
  const { object } = await cluster.api.create(loadBalancer({ namespace, name: 'by-hand', spec }));
  const asMember = (...args) => usher(['audit', '--kubeconfig', kubeconfig, '-o', 'json', '--only-namespace', ...args]);

  const { code, stdout, stderr } = await asMember(namespace);
  const { objects, notChecked } = JSON.parse(stdout);
  const couldNotCheck = [expect.stringMatching(/^could not check .*configmaps/)];
  expect(objects).toMatchObject([
    { name: 'admin', state: 'unverified', providers: ['office'], notes: [expect.stringContaining('middlewares')] },
    { name: 'by-hand', state: 'protected', addresses: ['10.0.0.0/8'] },
    { name: 'db', state: 'unverified', providers: ['vpn'], addresses: ['203.0.113.0/24'], notes: couldNotCheck },
    { name: 'forgotten', state: 'public' },
    { name: 'old', state: 'unverified', addresses: ['203.0.113.0/24', '198.51.100.7/32'] },
  ]);
  expect([code, notChecked]).toEqual([0, expect.arrayContaining(['httproutes.gateway.networking.k8s.io'])]);
  expect(stderr).toMatch(/NOT CHECKED.*ingressclasses.*in other namespaces, .*configmaps/);
  expect(await asMember('default')).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('role view'),
  });
  await cluster.api.delete(object);
});

test('wrong usage gives 2, and missing rights 1 with no report', async () => {
  expect(await audit('--ip', '10.1')).toMatchObject({ code: 2, stdout: '' });
  const { code, stdout, stderr } = await usher(['audit', '--kubeconfig', (await identity('nobody')).kubeconfig]);
  expect([code, stdout]).toEqual([1, '']);
  expect(stderr).toMatch(/cannot list namespaces .*needs the right to list/);
});

test('the JSON says when and where it was made', async () => {
  const before = Date.now();
  const { time, cluster: server, notChecked } = await report();
  expect(Date.parse(time)).toBeGreaterThanOrEqual(before);
  expect({ server, notChecked }).toEqual({
    server: expect.stringMatching(/^https:\/\/127[\d.]+:\d+$/),
    notChecked: [],
  });
});

test('--only-namespace filters, --namespace is refused as a filter, and --fail-on sets the status', async () => {
  await cluster.namespace({ name: 'blog' });
  const { object } = await cluster.api.create(asking('vpn', { namespace: 'blog', name: 'drafts' }));
  const only = (...args) => report('--only-namespace', 'blog', ...args);
  expect(await only('--fail-on', 'public')).toMatchObject({
    code: 0,
    objects: [{ name: 'drafts', state: 'protected' }],
  });
  expect(await only('--ip', '203.0.0.0/16', '--fail-on', 'admits')).toMatchObject({
    code: 1,
    ip: '203.0.0.0/16',
    objects: [{ extent: 'part' }],
  });
  expect(await audit('--fail-on', 'public')).toMatchObject({ code: 1 });
  expect(await audit('--only-namespace', 'blgo')).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('no namespace blgo'),
  });
  const { code, stdout, stderr } = await audit('--namespace', 'blog');
  expect([code, stdout]).toEqual([2, '']);
  expect(stderr).toContain('use --only-namespace blog');
  await cluster.api.delete(object);
});

test("the leader's settings are used, flags and variables win, and a restart publishes nothing", async () => {
  const lease = () => cluster.api.get(ref('Lease', 'kube-usher', 'kube-usher'));
  const published = await lease();
  await cluster.usher.restart();
  expect(await lease()).toEqual(published);

  const annotations = { 'kube-usher.io/settings': '{"traefik-safe-naming":"true"}' };
  const forged = {
    apiVersion: published.apiVersion,
    kind: 'Lease',
    metadata: { name: 'kube-usher', namespace, annotations },
  };
  await cluster.api.create(forged);
  const auditWith = (args, env) => usher(['audit', '--kubeconfig', auditor.kubeconfig, ...args], { env });
  expect(await auditWith([])).toMatchObject({ code: 0 });

  await cluster.whileUsherIsDown(async () => {
    await cluster.api.patch(published, { metadata: { annotations } });
    expect((await auditWith([])).stderr).toMatch(/^Using the settings published .*\n.* out-of-step/);
    expect(await auditWith(['--traefik-safe-naming=false'])).toMatchObject({ code: 0 });
    expect(await auditWith([], { USHER_TRAEFIK_SAFE_NAMING: 'false' })).toMatchObject({ code: 0 });
  });
  expect((await lease()).metadata.annotations).toEqual(published.metadata.annotations);
});

async function gaugeAgrees() {
  const { objects } = await report();
  await eventually(async () => {
    const page = await cluster.usher.metrics();
    for (const state of STATES)
      expect(samples(page, 'usher_ways_in', { state }), state).toEqual([
        objects.filter((row) => row.state === state).length,
      ]);
  });
  return objects;
}

test('usher_ways_in follows the audit, and a removed request is in both records', async () => {
  const { object } = await cluster.api.create(asking('vpn', { namespace, name: 'slip' }));
  expect(await gaugeAgrees()).toContainEqual(expect.objectContaining({ name: 'slip', state: 'protected' }));
  await editor.patch(object, { metadata: { annotations: { [ALLOW]: null } } });
  expect(await gaugeAgrees()).toContainEqual(expect.objectContaining({ name: 'slip', state: 'public' }));
  await expectRecorded(`${ALLOW}: removed, was "vpn"`, 'allowlist');
  await cluster.api.delete(object);
});

/** `entry` is the webhook entry whose annotation has the change in the API server's audit log. */
function expectRecorded(change, entry) {
  return eventually(() => {
    expect(cluster.usher.logs()).toContain(`"change":${JSON.stringify(change)},"msg":"changed"`);
    if (entry)
      expect(cluster.requests().map(({ annotations }) => annotations?.[`${entry}.kube-usher.io/change`])).toContain(
        change,
      );
  });
}

test("a feed's edit and an expiry are recorded", async ({ onTestFinished }) => {
  const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  onTestFinished(() => server.close());
  await once(server, 'listening');
  const soon = new Date(Date.now() + 4000).toISOString();
  const { object } = await cluster.api.create(providers({ guest: `10.0.0.1, 10.0.0.9 until ${soon}` }, namespace));
  const spec = { url: `https://127.0.0.1:${server.address().port}/list` };
  const { object: feed } = await cluster.api.create({
    apiVersion: 'kube-usher.io/v1alpha1',
    ...ref('AddressFeed', 'cdn'),
    spec,
  });
  await editor.patch(feed, { spec: { url: `${spec.url}?token=secret` } });
  await expectRecorded('cdn: changed spec.url', 'providers');
  await expectRecorded('on expiry, guest: removed 10.0.0.9/32');
  await Promise.all([cluster.api.delete(object), cluster.api.delete(feed)]);
});

test('a role from 0.1.0 still gives a report, which names the kinds that were not checked', async () => {
  const newer = ['grpcroutes', 'ingressroutes'];
  const rules = role.rules
    .map((rule) => ({ ...rule, resources: rule.resources.filter((resource) => !newer.includes(resource)) }))
    .filter(({ resources }) => resources.length > 0);
  const notChecked = ['grpcroutes.gateway.networking.k8s.io', 'ingressroutes.traefik.io'];
  await cluster.api.patch(role, { rules });
  await eventually(async () => expect(await report()).toMatchObject({ code: 0, notChecked, objects: { length: 5 } }));
  const { code, stderr } = await audit('--fail-on', 'unprotectable');
  expect(code).toBe(1);
  expect(stderr).toContain(`NOT CHECKED, because you may not list them: ${notChecked.join(', ')}`);
  await cluster.api.patch(role, { rules: role.rules });
});

test('an edit made while Usher is down is out of step until it returns', async ({ onTestFinished }) => {
  onTestFinished(async () => {
    await cluster.api.patch(providers({}), { data: { _revoked: '' } });
    await cluster.idle();
  });
  await cluster.usher.stop();
  await cluster.api.patch(providers({}), { data: { _revoked: '198.51.100.9' } });
  expect(await report('--ip', '198.51.100.9')).toMatchObject({
    code: 1,
    named: {
      admin: { state: 'out-of-step', admits: true, why: 'stale entry 198.51.100.0/24, in spite of _revoked' },
      db: { state: 'protected' },
    },
  });
  await cluster.usher.start();
  await eventually(async () =>
    expect(await report('--ip', '198.51.100.9')).toMatchObject({
      code: 0,
      named: { admin: { state: 'protected', admits: false, why: 'in _revoked' } },
    }),
  );
});

test('it reads past the first pages of 500, and finds an unprotectable object on the last', async ({
  onTestFinished,
}) => {
  const namespace = await cluster.namespace({ name: 'zoo' });
  onTestFinished(async () => {
    await cluster.api.connection.request(`/apis/networking.k8s.io/v1/namespaces/${namespace}/ingresses`, {
      method: 'DELETE',
    });
    // After counting so many, Usher would rest for long before it renews usher_ways_in.
    await cluster.usher.restart();
  });
  const names = Array.from({ length: 1010 }, (_, i) => `page-${i}`);
  for (let i = 0; i < names.length; i += 20) {
    await Promise.all(names.slice(i, i + 20).map((name) => cluster.api.create(ingress({ namespace, name }))));
  }
  const { object } = await cluster.api.create(ingress({ namespace, name: 'zebra', className: 'f5' }));
  await cluster.asUsher.patch(object, { metadata: { annotations: { [ALLOW]: 'office' } } });

  const pages = () =>
    cluster.requests().filter(({ user, resource }) => user.endsWith(':auditor') && resource === 'ingresses').length;
  const before = pages();
  const { code, objects, named } = await report();
  expect([code, objects.length, named.zebra.state]).toEqual([1, 5 + 1010 + 1, 'unprotectable']);
  await eventually(() => expect(pages() - before).toBe(3));
});
