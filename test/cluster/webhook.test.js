// The process as its operator meets it: starting, serving, renewing, stopping and being bypassed.
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import https from 'node:https';
import { basename, join } from 'node:path';
import tls from 'node:tls';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { issueCertificate } from '../../src/certs/issue.ts';
import { awaitWebhook, kubeconfigFor, packagePath, tokenOf } from '../support/sandbox/index.js';
import { asking, FIRST, fleet, listOf, OUTPUT, SECOND } from '../support/fleet.js';
import { eventually, ingress, ingressClass, pod, providers, ref, service } from '../support/index.js';
import { scratchFolder, total, useCluster, usher } from '../support/index.js';
import { post, reviewOf } from '../support/reviews.js';

const cluster = useCluster({ controllerManager: false });
const GOOD = reviewOf(asking({ namespace: 'default' }, FIRST));
const MIB = 1024 * 1024;

beforeAll(() => cluster.api.apply(ingressClass()));

async function restartWith(...args) {
  onTestFinished(() => cluster.usher.restart());
  await cluster.usher.restart({ args });
}

describe('a body', () => {
  const withRequest = (request) => ({ ...GOOD, request });
  test.each([
    ['that is empty', '', 400, /empty/],
    ['that is not JSON', '{"apiVersion":', 400, /not JSON/],
    ['of bytes', Buffer.from([0xff, 0xfe, 0, 0x80]), 400, /not JSON/],
    ['that is null', 'null', 400, /not an AdmissionReview/],
    ['that is deeply nested', '['.repeat(1e5) + ']'.repeat(1e5), 400, /not an AdmissionReview/],
    ['of another version', { ...GOOD, apiVersion: 'admission.k8s.io/v1beta1' }, 400, /admission.k8s.io\/v1$/],
    ['without a uid', withRequest({}), 400, /request.uid/],
    ['whose object is text', withRequest({ uid: 'a', object: 'text' }), 400, /request.object/],
    ['of over 7 MiB', ' '.repeat(7 * MIB + 1), 413, /7 MiB/],
    ['that only announces 8 MiB', (to) => to.setHeader('content-length', 8 * MIB).flushHeaders(), 413, /7 MiB/],
    ['in chunks without end', (to) => to.write(' '.repeat(7 * MIB + 1)), 413, /7 MiB/],
  ])('%s gets a clear answer, and the process goes on', async (_, body, status, error) => {
    const agent = new https.Agent({ keepAlive: true });
    onTestFinished(() => agent.destroy());
    for (const path of ['/guard', '/assist']) {
      const answer = await post(cluster, path, body, { agent });
      expect([answer.status, answer.body]).toEqual([status, { error: expect.stringMatching(error) }]);
    }
    expect((await post(cluster, '/guard?timeout=10s', GOOD)).body.response.patch).toBeDefined();
  });

  test('of exactly 7 MiB is reviewed', async () => {
    expect((await post(cluster, '/guard', JSON.stringify(GOOD).padEnd(7 * MIB))).body.response.patch).toBeDefined();
  });

  test('that is abandoned half way, or sent to no webhook, does no harm', async () => {
    const abandon = (to) => to.setHeader('content-length', 100).write('{', () => to.destroy());
    await expect(post(cluster, '/guard', abandon)).rejects.toThrow();
    for (const path of ['/', '/%zz']) expect((await post(cluster, path, GOOD)).body.error).toContain('/guard');
    expect((await post(cluster, '/guard', GOOD)).status).toBe(200);
  });
});

test("admission's usual path calls no API", async () => {
  const { api } = cluster;
  const { namespace } = await fleet(cluster, 1);
  const hidden = await cluster.namespace({ labels: { 'kube-usher.io/private': 'true' } });
  const annotations = { 'kube-usher.io/allow': 'office' };
  const objects = [
    asking({ namespace }),
    ingress({ namespace: hidden }),
    service({ namespace, annotations, spec: { type: 'LoadBalancer' } }),
    pod({ namespace, labels: { 'kube-usher.io/expose': 'true' } }),
    providers({ office: SECOND }, namespace),
  ];
  await cluster.idle();
  const reviews = async () => total(await cluster.usher.metrics(), 'usher_admission_total');
  const calls = () =>
    cluster
      .requests()
      .filter(({ verb, resource, status }) => verb !== 'watch' && resource !== 'leases' && status !== 404);
  const [reviewsBefore, callsBefore] = [await reviews(), calls().length];

  for (const object of objects) await api.apply(object, { dryRun: true });
  await cluster.idle();

  expect((await reviews()) - reviewsBefore).toBeGreaterThanOrEqual(objects.length);
  // The lists that end in 404 look for optional APIs, by the clock. The Lease is read by the clock too.
  expect(calls().slice(callsBefore)).toEqual([]);
});

test('on SIGTERM it turns unready, serves on with Connection: close, finishes what it began, and exits 0', async () => {
  await restartWith('--shutdown-delay', '4s');
  const agent = new https.Agent({ keepAlive: true });
  expect((await post(cluster, '/guard', GOOD, { agent })).headers.connection).toBe('keep-alive');
  let slowRequest;
  const slow = post(cluster, '/guard', (request) => (slowRequest = request).write(' '));

  const exited = cluster.usher.stop();
  await eventually(async () => !(await cluster.usher.isReady()));
  const { headers, body } = await post(cluster, '/guard', GOOD, { agent });
  expect([headers.connection, body.response.allowed]).toEqual(['close', true]);

  await eventually(() => expect(post(cluster, '/guard', GOOD)).rejects.toThrow(/ECONNREFUSED/));
  slowRequest.end(JSON.stringify(GOOD));
  expect([(await slow).body.response.allowed, await exited]).toEqual([true, 0]);
});

test('a renewed certificate is served without a restart, and an unusable one is not', async () => {
  const { authority, hosts } = cluster.installation;
  const [old, renewed, last] = await Promise.all([10, 20, 30].map((days) => issueCertificate(authority, hosts, days)));
  const folder = cluster.sandbox.workspace.newPath('secret');
  mkdirSync(folder);
  for (const file of ['tls.crt', 'tls.key']) symlinkSync(`..data/${file}`, join(folder, file));
  /** As the kubelet does it: a new folder, and one link swapped. */
  const mount = ({ cert, key }) => {
    const version = mkdtempSync(join(folder, '..version'));
    writeFileSync(join(version, 'tls.crt'), cert);
    if (key !== undefined) writeFileSync(join(version, 'tls.key'), key);
    symlinkSync(basename(version), join(folder, '..data_tmp'));
    renameSync(join(folder, '..data_tmp'), join(folder, '..data'));
  };
  const expectServed = async ({ cert }) => {
    const socket = tls.connect({ host: '127.0.0.1', port: cluster.usher.ports.webhook, ca: authority.cert });
    await once(socket, 'secureConnect');
    const served = socket.getPeerX509Certificate();
    socket.destroy();
    expect(served.fingerprint256).toBe(new X509Certificate(cert).fingerprint256);
    expect(await metric('usher_certificate_expiry_timestamp_seconds')).toBe(Date.parse(served.validTo) / 1000);
  };
  const metric = async (name) => total(await cluster.usher.metrics(), name);
  const complaints = () => cluster.usher.logs().split('keeping the last good certificate').length;
  mount(old);
  await restartWith('--webhook-cert-path', folder);
  await expectServed(old);

  mount(renewed);
  await eventually(() => expectServed(renewed));
  for (const unusable of [
    { cert: last.cert.slice(0, 500), key: last.key },
    { cert: last.cert, key: renewed.key },
    { cert: last.cert + authority.cert.slice(0, 500), key: last.key },
    { cert: last.cert },
  ]) {
    const [before, errorsBefore] = [complaints(), await metric('usher_certificate_reload_errors_total')];
    mount(unusable);
    await eventually(() => complaints() > before);
    expect(await metric('usher_certificate_reload_errors_total')).toBeGreaterThan(errorsBefore);
    await expectServed(renewed);
  }
  mount(last);
  await eventually(() => expectServed(last));
  expect(listOf((await cluster.api.create(GOOD.request.object, { dryRun: true })).object)).toBe(FIRST);
});

describe('a start that cannot succeed ends with one line and its remedy', () => {
  async function flags(changes) {
    const { kubeconfig, certPath } = cluster.installation;
    const given = {
      '--kubeconfig': kubeconfig,
      '--webhook-cert-path': certPath,
      '--webhook-bind-address': `127.0.0.1:${await cluster.sandbox.workspace.port()}`,
      '--metrics-bind-address': '0',
      '--health-probe-bind-address': '0',
      ...changes,
    };
    return Object.entries(given).flatMap(([flag, value]) => (value === undefined ? [] : [`${flag}=${value}`]));
  }

  const withToken = (token) => ({
    '--kubeconfig': cluster.sandbox.workspace.write('kubeconfig', kubeconfigFor({ ...cluster.sandbox.admin, token })),
  });

  /** As an account with the shipped ClusterRole, less one verb on one resource, and no Role. */
  async function without(verb, resource) {
    const { api } = cluster;
    const name = `no-${verb}-${resource}`;
    const { rules } = await api.get(ref('ClusterRole', 'kube-usher'));
    for (const rule of rules) if (rule.resources.includes(resource)) rule.verbs = rule.verbs.filter((v) => v !== verb);
    const account = { kind: 'ServiceAccount', name, namespace: 'default' };
    const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name } };
    await api.create({ ...rbac, kind: 'ClusterRole', rules });
    await api.create({
      ...rbac,
      kind: 'ClusterRoleBinding',
      roleRef: { kind: 'ClusterRole', name },
      subjects: [account],
    });
    const { object } = await api.create({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name } });
    return withToken(await tokenOf(api, object));
  }

  const taken = (flag) => () => ({ [flag]: `127.0.0.1:${cluster.usher.ports.health}` });
  test.each([
    ['no kubeconfig', () => ({ '--kubeconfig': undefined }), 1, /no kubeconfig found; pass --kubeconfig/],
    ['a missing kubeconfig', () => ({ '--kubeconfig': 'absent' }), 1, /absent.*correct --kubeconfig/],
    ['an unknown context', () => ({ '--context': 'other' }), 1, /"other"; pass --context with one of: sandbox/],
    ['a bad token', () => withToken('expired'), 1, /credentials; renew them/],
    ['no right to list', () => without('list', 'configmaps'), 1, /configmaps; apply the ClusterRole/],
    ['no right to watch', () => without('watch', 'endpointslices'), 1, /endpointslices; apply the ClusterRole/],
    [
      'no right to the Lease',
      async () => ({ ...(await without('get', 'leases')), '--leader-elect': true }),
      1,
      /Lease.*apply the Role/,
    ],
    ['no certificate', () => ({ '--webhook-cert-path': scratchFolder() }), 1, /tls.crt.*run "usher certs/],
    ['the webhook port in use', taken('--webhook-bind-address'), 1, /EADDRINUSE.*--webhook-bind-address/],
    ['the metrics port in use', taken('--metrics-bind-address'), 1, /EADDRINUSE.*--metrics-bind-address/],
    ['an unknown flag', () => ({ '--feature': 'pods' }), 2, /--feature=pods.*--help/],
    ['a bad value', () => ({ '--features': 'pod' }), 2, /--features.*allowlist/],
  ])('%s', async (_, changes, code, message) => {
    const outcome = await usher(['run', ...(await flags(await changes()))], {
      env: { KUBECONFIG: '', HOME: scratchFolder() },
    });
    expect(outcome).toEqual({ code, stdout: '', stderr: expect.stringMatching(/^usher: [^\n]+\n$/) });
    expect(outcome.stderr).toMatch(message);
  });
});

test('a rotated token is picked up once the old one is refused', async () => {
  const { api, sandbox } = cluster;
  const account = await api.pathOf(ref('ServiceAccount', 'kube-usher', 'kube-usher'));
  const { object: anchor } = await api.create({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'anchor', namespace: 'kube-usher' },
  });
  const spec = { boundObjectRef: { apiVersion: 'v1', kind: 'Secret', name: anchor.metadata.name } };
  const { object: bound } = await api.connection.request(`${account}/token`, { method: 'POST', body: { spec } });
  const tokenFile = sandbox.workspace.write('token', `${bound.status.token}\n`);
  const kubeconfig = JSON.parse(kubeconfigFor(sandbox.admin));
  kubeconfig.users[0].user = { tokenFile };
  await restartWith('--kubeconfig', sandbox.workspace.write('kubeconfig', JSON.stringify(kubeconfig)));
  const { setOffice, reaches } = await fleet(cluster);

  await api.delete(anchor);
  // The API server remembers a good token for ten seconds.
  let edits = 0;
  await eventually(
    async () => {
      await setOffice(edits++ % 2 ? FIRST : SECOND);
      expect(total(await cluster.usher.metrics(), 'rest_client_requests_total', { code: 401 })).toBeGreaterThan(0);
    },
    { interval: 500 },
  );
  writeFileSync(tokenFile, `${cluster.installation.credentials.token}\n`);

  await setOffice(edits % 2 ? FIRST : SECOND);
  await reaches(edits % 2 ? FIRST : SECOND);
});

test('a problem keeps its one Event over restarts', async () => {
  const namespace = await cluster.namespace();
  const { object } = await cluster.api.create(asking({ namespace }, `${FIRST}, nowhere`));
  for (const count of [1, 2, 3]) {
    if (count > 1) await cluster.usher.restart();
    await eventually(async () => {
      expect(await cluster.events(object)).toMatchObject([{ type: 'Warning', reason: 'UnknownProvider', count }]);
    });
  }
});

test('a write that another webhook undoes is reported and repeated until it holds', async () => {
  const { api, installation, sandbox } = cluster;
  const { namespace, setOffice, reaches, lists } = await fleet(cluster, 2);
  const undo = [{ op: 'replace', path: `/metadata/annotations/${OUTPUT.replace('/', '~1')}`, value: FIRST }];
  const pair = await issueCertificate(installation.authority, installation.hosts, 1);
  const server = https.createServer(pair, async (request, answer) => {
    const review = JSON.parse(Buffer.concat(await request.toArray()));
    const response = {
      uid: review.request.uid,
      allowed: true,
      patchType: 'JSONPatch',
      patch: btoa(JSON.stringify(undo)),
    };
    answer.setHeader('content-type', 'application/json').end(JSON.stringify({ ...review, response }));
  });
  const port = await sandbox.workspace.port();
  await once(server.listen(port, '127.0.0.1'), 'listening');
  sandbox.workspace.defer(() => server.close().closeAllConnections());
  const { object: rival } = await api.create({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'MutatingWebhookConfiguration',
    metadata: { name: 'rival' },
    webhooks: [
      {
        name: 'rival.test.example',
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        clientConfig: { url: `https://127.0.0.1:${port}/`, caBundle: btoa(installation.authority.cert) },
        rules: [
          { apiGroups: ['networking.k8s.io'], apiVersions: ['v1'], resources: ['ingresses'], operations: ['UPDATE'] },
        ],
        objectSelector: { matchLabels: { rival: 'yes' } },
      },
    ],
  });
  const victim = ref('Ingress', 'web-0', namespace);
  const called = once(server, 'request').then(() => true);
  await eventually(async () => {
    await api.patch(victim, { metadata: { labels: { rival: 'yes' } } });
    return Promise.race([called, false]);
  });

  await setOffice(SECOND);
  await eventually(async () => {
    expect((await cluster.events(victim, 'WriteFailed'))[0].message).toContain('another webhook');
    expect(await lists()).toEqual([FIRST, SECOND]);
  });
  await api.delete(rival);
  await reaches(SECOND, { timeout: 60_000 });
});

test("the manual's emergency bypass lets writes through, and its undoing replaces hand-written lists", async () => {
  const { api } = cluster;
  const manual = readFileSync(packagePath('docs/operations.md'), 'utf8');
  const [bypass, undo] = [...manual.matchAll(/^kubectl (patch mutatingwebhookconfiguration [^']+)'([^']+)'/gm)].map(
    ([, words, patch]) => [...words.split(/[\s\\]+/).filter(Boolean), patch],
  );
  const namespace = await cluster.namespace();
  const shipped = (await api.get(ref('MutatingWebhookConfiguration', 'kube-usher'))).webhooks;
  const { object: old } = await api.create(asking({ name: 'old', namespace }, FIRST));
  const create = () => api.create(asking({ name: 'new', namespace }, FIRST));
  await cluster.usher.stop();
  await expect(create()).rejects.toThrow(/failed calling webhook/);

  expect(await cluster.kubectl(bypass)).toMatchObject({ code: 0 });
  const manifest = asking({ name: 'new', namespace }, FIRST);
  manifest.metadata.annotations[OUTPUT] = SECOND;
  const { object: byHand } = await eventually(() => api.create(manifest));
  expect(listOf(byHand)).toBe(SECOND);
  await expect(api.create(asking({ name: 'open', namespace }, FIRST))).rejects.toThrow('needs-list.kube-usher.io');
  expect(listOf((await api.patch(old, { metadata: { labels: { edited: 'yes' } } })).object)).toBe(FIRST);

  await cluster.usher.start();
  expect(await cluster.kubectl(undo)).toMatchObject({ code: 0 });
  await awaitWebhook(api);
  await eventually(async () => expect(listOf(await api.get(byHand))).toBe(FIRST));
  expect((await api.get(ref('MutatingWebhookConfiguration', 'kube-usher'))).webhooks).toEqual(shipped);
});
