// One replica, whose way to the API server leads through a proxy that the tests break.
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { awaitWebhook } from '../support/sandbox/index.js';
import { asking, FIRST, fleet, listOf, SECOND, THIRD } from '../support/fleet.js';
import { eventually, ingress, ingressClass, providers, ref, service, total, useCluster } from '../support/index.js';
import { failWith, startProxy } from '../support/proxy.js';

// Without a garbage collector, so that what a restore leaves dangling is Usher's to repair.
const cluster = useCluster({ crds: ['traefik', 'agones'], controllerManager: false, usher: { start: false } });
const PATCH = { method: 'PATCH', resource: 'ingresses' };
const PROVIDER_WATCH = { resource: 'configmaps', isWatch: true };
let proxy;

/** By default no watch is renewed during a test, so a renewal cannot mend what the test broke. */
const restart = (watchTimeout = '600s', options) =>
  cluster.usher.restart({ args: [...proxy.args, '--watch-timeout', watchTimeout], ...options });

function seize(resource, name) {
  return eventually(() => {
    const [watch] = proxy.seize(resource, name);
    expect(watch).toBeDefined();
    return watch;
  });
}

beforeAll(async () => {
  proxy = await startProxy(cluster);
  await cluster.api.apply(ingressClass());
  await restart();
  await awaitWebhook(cluster.api);
});

describe('a watch', () => {
  test('that has expired is listed again, and what vanished meanwhile is revoked', async () => {
    const { namespace, reaches } = await fleet(cluster);
    await cluster.api.apply(providers({ office: SECOND }));
    onTestFinished(() => cluster.api.delete(providers()));
    await cluster.idle();
    const watch = await seize('configmaps', 'dmz-controller');
    await cluster.api.delete(providers({}, namespace));
    const before = proxy.requests({ resource: 'configmaps' }).length;

    watch.end(`${JSON.stringify({ type: 'ERROR', object: { kind: 'Status', code: 410, message: 'too old' } })}\n`);

    await reaches(SECOND);
    expect(proxy.requests({ resource: 'configmaps' })[before].url).toContain('limit=500');
  });

  const HALF = '{"type":"MODIFIED","object":{"metadata":{"name":"dmz-contr';
  test.each([
    ['is cut in the middle of a line', (watch) => watch.write(HALF, () => watch.destroy())],
    ['ends cleanly in the middle of a line', (watch) => watch.end(HALF)],
    ['brings a line that is not JSON', (watch) => watch.write(`${HALF}\n`)],
  ])('that %s loses no change', async (_, breakIt) => {
    const { setOffice, reaches } = await fleet(cluster);
    const watch = await seize('configmaps', 'dmz-controller');
    await setOffice(SECOND);
    breakIt(watch);
    await reaches(SECOND);
  });

  test('that stalls without a word is given up after --watch-timeout', async () => {
    await restart('3s');
    onTestFinished(() => restart());
    const { setOffice, reaches } = await fleet(cluster);
    await seize('configmaps', 'dmz-controller');
    await setOffice(SECOND);
    await reaches(SECOND);
    expect(cluster.usher.logs()).toContain('the API server sent nothing for 6 s');
  });

  test('that is down leaves neither admission nor the reconciler to the old providers', async () => {
    const { add, setOffice, reaches, record } = await fleet(cluster);
    const lift = proxy.intercept({ resource: 'configmaps' }, (response, forward, { url }) =>
      url.includes('fieldSelector') ? failWith(500)(response) : forward(),
    );
    const before = proxy.requests(PROVIDER_WATCH).length;
    (await seize('configmaps', 'dmz-controller')).destroy();
    await eventually(() => proxy.requests(PROVIDER_WATCH).length > before);
    await setOffice(SECOND);

    await add('late');
    await cluster.idle();
    lift();

    await reaches(SECOND);
    expect((await record.versions('late')).map(listOf)).toEqual([SECOND]);
  });

  test('of Namespaces that lags does not open what was admitted as private', async () => {
    const { namespace, record } = await fleet(cluster, 1);
    const catchUp = proxy.delay('namespaces');
    await cluster.api.patch(ref('Namespace', namespace), {
      metadata: { labels: { 'kube-usher.io/private': 'true' }, annotations: { 'kube-usher.io/allow': 'office' } },
    });
    // The API server selects the webhook entry from a cache of its own.
    await eventually(async () => {
      expect(listOf((await cluster.api.create(ingress({ namespace }), { dryRun: true })).object)).toBe(FIRST);
    });

    await cluster.api.create(ingress({ name: 'inherits', namespace }));
    await cluster.idle();
    catchUp();
    await cluster.idle();

    expect((await record.versions('inherits')).map(listOf)).toEqual([FIRST]);
  });

  test('of providers that lags does not lock out an object that names a new one', async () => {
    const { namespace, record } = await fleet(cluster, 1);
    const catchUp = proxy.delay('configmaps');
    await cluster.api.apply(providers({ office: FIRST, vpn: SECOND }, namespace));
    const { warnings } = await cluster.api.create(asking({ name: 'late', namespace }, 'vpn'));
    await cluster.idle();
    catchUp();
    await cluster.idle();
    expect([(await record.versions('late')).map(listOf), warnings]).toEqual([[SECOND], []]);
  });

  test('that is forbidden later is not taken for an empty cluster', async () => {
    const { api } = cluster;
    const { namespace, setOffice, reaches, lists } = await fleet(cluster);
    const role = await api.get(ref('ClusterRole', 'kube-usher'));
    await api.patch(role, { rules: role.rules.filter(({ resources }) => !resources.includes('configmaps')) });
    onTestFinished(() => api.patch(role, { rules: role.rules }));
    // RBAC is checked when a watch starts.
    await eventually(() => {
      for (const watch of proxy.seize('configmaps')) watch.end();
      expect(cluster.usher.logs()).toMatch(/"watch":"configmaps[^\n]*forbidden/);
    });

    const writes = await cluster.writesDuring(async () => {
      await expect(api.create(asking({ name: 'late', namespace }))).rejects.toThrow(/cannot see .* ConfigMap .* RBAC/);
      const touch = { metadata: { annotations: { touched: 'yes' } } };
      await api.patch(ref('Ingress', 'web-0', namespace), touch, { subresource: 'status' });
      await setOffice(SECOND);
    });
    expect([writes, await lists()]).toEqual([[], [FIRST, FIRST, FIRST]]);

    await api.patch(role, { rules: role.rules });
    await reaches(SECOND);
  });

  test('that has not synced keeps Usher unready, and a broken optional API does not', async () => {
    const { setOffice, reaches } = await fleet(cluster);
    proxy.intercept({ resource: 'gameservers' }, failWith(500));
    const lift = proxy.intercept({ resource: 'configmaps' }, failWith(500));
    const before = proxy.requests({ resource: 'configmaps' }).length;
    const writes = cluster.writes().length;
    await restart(undefined, { wait: false });
    await eventually(() => proxy.requests({ resource: 'configmaps' }).length >= before + 3);
    expect([await cluster.usher.isReady(), cluster.writes().length]).toEqual([false, writes]);

    lift();
    await eventually(() => cluster.usher.isReady());
    await setOffice(SECOND);
    await reaches(SECOND);
  });
});

describe('a write', () => {
  test('that meets 429 waits as long as Retry-After says', async () => {
    const { namespace, setOffice, reaches } = await fleet(cluster, 1);
    proxy.intercept(PATCH, failWith(429, { 'retry-after': '2' }), 1);
    await setOffice(SECOND);
    await reaches(SECOND);
    const [refused, repeated] = proxy.requests(PATCH).filter(({ url }) => url.includes(`/${namespace}/`));
    expect(repeated.at - refused.at).toBeGreaterThan(1900);
  });

  test.each([
    ['meets 500', failWith(500)],
    ['loses its connection', (response) => response.destroy()],
  ])('that %s is repeated, without an Event', async (_, handle) => {
    const { namespace, setOffice, reaches } = await fleet(cluster);
    proxy.intercept(PATCH, handle, 7);
    await setOffice(SECOND);
    await reaches(SECOND);
    await cluster.idle();
    expect(await cluster.api.list('Event', { namespace })).toEqual([]);
  });

  test('that goes on failing is reported, and holds up no other object', async () => {
    const { namespace, setOffice, reaches, lists } = await fleet(cluster, 40);
    const lift = proxy.intercept(({ url }) => url.includes(`/${namespace}/ingresses/web-0?`), failWith(500));
    await setOffice(SECOND);
    await eventually(async () => expect(await lists()).toEqual([FIRST, ...Array(39).fill(SECOND)]));
    await eventually(async () => {
      const events = await cluster.events(ref('Ingress', 'web-0', namespace), 'WriteFailed');
      expect(events.map(({ message }) => message)).toEqual([expect.stringContaining('the proxy answers 500')]);
    });
    lift();
    await reaches(SECOND);
  });

  test("that conflicts with a user's edit gives way to it", async () => {
    const { namespace, setOffice, reaches, record } = await fleet(cluster, 1);
    const edit = { metadata: { annotations: { 'kube-usher.io/allow': THIRD } } };
    proxy.intercept(
      PATCH,
      (_, forward) => cluster.api.patch(ref('Ingress', 'web-0', namespace), edit).then(forward),
      1,
    );
    await setOffice(SECOND);
    await reaches(THIRD);
    await eventually(() => cluster.writes().some((write) => write.namespace === namespace && write.status === 409));
    await cluster.idle();
    expect((await record.versions()).map(listOf)).toEqual([FIRST, THIRD]);
  });
});

test('a provider edit plans only its readers, over connections that stay open', async () => {
  await fleet(cluster, 10);
  const { setOffice, reaches } = await fleet(cluster, 100);
  await setOffice(SECOND);
  await reaches(SECOND);
  await cluster.idle();
  const plans = async () =>
    total(await cluster.usher.metrics(), 'controller_runtime_reconcile_total', { controller: 'ingress' });
  const [plansBefore, connectionsBefore] = [await plans(), proxy.connections];

  await cluster.api.apply(providers({ office: SECOND }, await cluster.namespace()));
  await cluster.idle();
  expect(await plans()).toBe(plansBefore);

  expect(await cluster.writesDuring(() => setOffice(THIRD))).toHaveLength(100);
  // Each is planned for the edit, and once more for its own write.
  expect((await plans()) - plansBefore).toBeLessThanOrEqual(200);
  expect(proxy.connections - connectionsBefore).toBeLessThan(33);
});

test('after a restore that changes every UID, children get their owners back and keep all else', async () => {
  const { api } = cluster;
  const namespace = await cluster.namespace({ annotations: { 'kube-usher.io/reserved-hosts': '*' } });
  const record = await cluster.record('Ingress', { namespace });
  const annotations = { 'kube-usher.io/allow': FIRST, 'kube-usher.io/route': 'ingress' };
  await api.apply(ingressClass({ name: 'traefik', controller: 'traefik.io/ingress-controller' }));
  await api.create(service({ namespace, annotations: { ...annotations, 'kube-usher.io/ingress-class': 'nginx' } }));
  await api.create(asking({ name: 'shop', namespace, className: 'traefik' }, FIRST));
  const stored = async () =>
    (await Promise.all(['Service', 'Ingress', 'Middleware'].map((kind) => api.list(kind, { namespace })))).flat();
  await eventually(async () => expect(await stored()).toHaveLength(4));
  await cluster.idle();
  const backup = await stored();

  // As a backup tool does it, with the webhook's entries not yet restored either.
  await cluster.usher.stop();
  const webhooks = await api.get(ref('MutatingWebhookConfiguration', 'kube-usher'));
  await api.patch(webhooks, { webhooks: [] });
  for (const object of backup) await cluster.asUsher.delete(object);
  for (const { metadata, ...object } of backup) {
    await eventually(() => api.create({ ...object, metadata: { ...metadata, uid: null, resourceVersion: null } }));
  }
  await api.patch(webhooks, { webhooks: webhooks.webhooks });
  const restored = await stored();
  await restart();
  await awaitWebhook(api);
  await cluster.idle();

  const uidOf = ({ kind, name }) => restored.find((o) => o.kind === kind && o.metadata.name === name).metadata.uid;
  const essence = ({ spec, metadata: { uid, annotations, ownerReferences } }) => ({
    spec,
    uid,
    annotations,
    ownerReferences,
  });
  const expected = restored.map(essence).map((object) => ({
    ...object,
    ownerReferences: object.ownerReferences?.map((owner) => ({ ...owner, uid: uidOf(owner) })),
  }));
  expect(expected).not.toEqual(restored.map(essence));
  expect((await stored()).map(essence)).toEqual(expected);
  expect((await record.versions('web')).filter((route) => listOf(route) !== FIRST)).toEqual([]);
});
