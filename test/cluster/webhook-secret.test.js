// Only the API server gets an answer, and Usher's requests do not queue behind the writes that wait for it.
// install-platforms.test.js has the Helm install.
import { Agent } from 'node:https';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { applyAll, awaitWebhook, packagePath, readManifests, tokenOf } from '../support/sandbox/index.js';
import { localize, webhooksIn } from '../../src/demo/sandbox/localize.ts';
import { ingressClasses } from '../support/allowlist.js';
import { asking, FIRST, listOf } from '../support/fleet.js';
import { eventually, ref, total, useCluster } from '../support/index.js';
import { startProxy } from '../support/proxy.js';
import { post, reviewOf } from '../support/reviews.js';
import { ofKind, render, skipWithoutHelm } from '../unit/install/chart.js';

const cluster = useCluster({ crds: ['traefik'], controllerManager: false, usher: { args: ['--log-level=debug'] } });

const KIND = 'MutatingWebhookConfiguration';
const CONFIGURATION = ref(KIND, 'kube-usher');
const ASKING = asking({ namespace: 'default' }, FIRST);
const WRONG = 'a'.repeat(32);

beforeAll(() => applyAll(cluster.api, ingressClasses()));

const statusWith = async (secret, options) =>
  (await post(cluster, '/guard', reviewOf(ASKING), { secret, ...options })).status;
const admit = async () => listOf((await cluster.api.create(ASKING, { dryRun: true })).object);
const applyLocal = (manifests) =>
  applyAll(cluster.api, localize(manifests, cluster.usher.ports.webhook, cluster.installation.authority.cert));
const secretOf = (manifests) => webhooksIn(manifests)[0].clientConfig.service.path.split('/')[2];

/** Returns the stored configuration. The test ends with that in place again, and with Usher serving it. */
async function borrowConfiguration() {
  const { apiVersion, webhooks } = await cluster.api.get(CONFIGURATION);
  const configuration = { apiVersion, kind: KIND, metadata: { name: 'kube-usher' }, webhooks };
  onTestFinished(async () => {
    await applyAll(cluster.api, [configuration]);
    await cluster.usher.restart();
    await awaitWebhook(cluster.api);
  });
  return structuredClone(configuration);
}

test('a review without the secret gets no answer and stores nothing, and its body is not waited for', async () => {
  const { secret } = cluster.installation;
  const review = reviewOf(asking({ namespace: await cluster.namespace(), className: 'traefik' }, FIRST));
  const neverSent = (request) => request.setHeader('content-length', 100).flushHeaders();
  const writes = await cluster.writesDuring(async () => {
    for (const wrong of ['', WRONG, 'replace-with-a-secret', secret.slice(1), `${secret}0`]) {
      for (const webhook of ['/guard', '/assist']) {
        const refusal = { status: 403, body: expect.stringContaining('does not end in the secret') };
        expect(await post(cluster, webhook, review, { secret: wrong })).toMatchObject(refusal);
      }
    }
    expect((await post(cluster, '/guard', neverSent, { secret: WRONG })).status).toBe(403);
    for (const path of ['/protect', `/protect/${secret}`, `/guard/${secret}/more`]) {
      const { status, body } = await post(cluster, path, review);
      expect([status, JSON.stringify(body)]).toEqual([404, expect.not.stringContaining(secret)]);
    }
  });
  expect(writes).toEqual([]);
  expect((await post(cluster, '/guard', review)).body.response.patch).toBeDefined();
  expect(cluster.usher.logs() + (await cluster.usher.metrics())).not.toContain(secret);
});

test('two renders applied in turn refuse no write, although the watch is behind and wrong secrets pour in', async (context) => {
  skipWithoutHelm(context);
  await borrowConfiguration();
  const renders = [render(), render()];
  const proxy = await startProxy(cluster);
  await cluster.usher.restart({ args: proxy.args });
  const catchUp = proxy.delay('mutatingwebhookconfigurations');
  const agent = new Agent({ keepAlive: true });
  onTestFinished(() => agent.destroy());

  let done = false;
  const repeat = async (action) => {
    const outcomes = [];
    while (!done) outcomes.push(await action().catch((error) => error.message));
    return outcomes;
  };
  const writes = repeat(admit);
  const flood = Promise.all(Array.from({ length: 20 }, () => repeat(() => statusWith(WRONG, { agent }))));
  try {
    for (const manifests of renders) {
      await applyLocal(manifests);
      expect(await statusWith(secretOf(manifests))).toBe(200);
      expect(await admit()).toBe(FIRST);
    }
    catchUp();
    expect(await statusWith(WRONG)).toBe(403);
  } finally {
    done = true;
  }

  expect(secretOf(renders[0])).not.toBe(secretOf(renders[1]));
  expect(new Set(await writes)).toEqual(new Set([FIRST]));
  const refusals = (await flood).flat();
  expect(new Set(refusals)).toEqual(new Set([403]));
  const reads = proxy.requests(({ url }) => url.endsWith('/mutatingwebhookconfigurations/kube-usher'));
  expect(reads.length).toBeLessThan(refusals.length / 5);
  for (const manifests of renders) expect(cluster.usher.logs()).not.toContain(secretOf(manifests));
});

test('Usher may start before its configuration exists, and answers once it does, also at a URL', async () => {
  const configuration = await borrowConfiguration();
  await cluster.api.delete(CONFIGURATION);
  await cluster.usher.restart();
  expect(await statusWith(cluster.installation.secret)).toBe(403);

  for (const { clientConfig } of configuration.webhooks) {
    clientConfig.url = `https://127.0.0.1:${clientConfig.service.port}${clientConfig.service.path}`;
    delete clientConfig.service;
  }
  await applyAll(cluster.api, [configuration]);
  expect(await statusWith(cluster.installation.secret)).toBe(200);
  await awaitWebhook(cluster.api);
});

test.for([
  ['the placeholder', '/replace-with-a-secret'],
  ['no secret', ''],
])('with %s, a running Usher refuses and says why, and a new one does not start', async ([, ending]) => {
  await borrowConfiguration();
  const shipped = JSON.stringify(ofKind(readManifests(packagePath('webhook-config/install.yaml')), KIND));
  const logged = cluster.usher.logs().length;
  await applyLocal(JSON.parse(shipped.replaceAll('/replace-with-a-secret', ending)));
  await eventually(() => expect(admit()).rejects.toThrow('does not end in the secret'));
  await eventually(() => expect(cluster.usher.logs().slice(logged)).toContain('openssl rand'));

  await cluster.usher.restart({ wait: false });
  expect(await cluster.usher.exited).toBe(1);
  expect(cluster.usher.logs()).toMatch(/^usher: .*allowlist.kube-usher.io.*does not end in a secret.*openssl.*\n$/m);
});

test("where the API server quotes the path in an error, Usher's client leaves it out", async () => {
  const { secret } = cluster.installation;
  await cluster.whileUsherIsDown(async () => {
    const { stderr } = await cluster.kubectl(['create', '-f', '-'], JSON.stringify(ASKING));
    expect(stderr).toContain(secret);
    // Every failed request of Usher's becomes this same ApiError, before it is logged or put into an Event.
    const { message } = await admit().catch((error) => error);
    expect(message).toMatch(/failed calling webhook.*kube-usher.svc:\d+\/\.\.\.": .*connection refused/);
    expect(message).not.toContain(secret);
  });
});

test("a ServiceAccount's 64 creates at once are all stored, and Usher's requests have a level of their own", async () => {
  const { api, sandbox } = cluster;
  const namespace = await cluster.namespace();
  const metadata = { name: 'deployer', namespace };
  const { object: account } = await api.create({ apiVersion: 'v1', kind: 'ServiceAccount', metadata });
  await api.create({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'RoleBinding',
    metadata,
    roleRef: { kind: 'ClusterRole', name: 'cluster-admin' },
    subjects: [{ kind: 'ServiceAccount', ...metadata }],
  });
  const deployer = cluster.apiFor({ ...sandbox.admin, token: await tokenOf(api, account) });
  await eventually(() => deployer.create(asking({ namespace }, FIRST), { dryRun: true }));
  const dispatched = async () => {
    const { stdout } = await cluster.kubectl(['get', '--raw', '/metrics']);
    const at = (level) => total(stdout, 'apiserver_flowcontrol_dispatched_requests_total', { priority_level: level });
    return { deployer: at('workload-low'), usher: at('kube-usher') };
  };

  const before = await dispatched();
  const names = Array.from({ length: 64 }, (_, index) => `web-${index}`);
  const create = (name) => deployer.create(asking({ name, namespace, className: 'traefik', host: name }, FIRST));
  await Promise.all(names.map(create));
  const after = await dispatched();

  expect(await api.list('Ingress', { namespace })).toHaveLength(64);
  expect(await api.list('Middleware', { namespace })).toHaveLength(64);
  expect(after.deployer - before.deployer).toBe(64);
  expect(after.usher - before.usher).toBeGreaterThanOrEqual(64);
});
