// Two replicas behind one Service, each with a proxy of its own on the way to the API server.
import { beforeEach, expect, inject, test } from 'vitest';
import { awaitWebhook, packagePath, readManifests } from '../support/sandbox/index.js';
import { asking, FIRST, fleet, listOf, SECOND, THIRD } from '../support/fleet.js';
import { eventually, ingressClass, providers, ref, service, total, useCluster } from '../support/index.js';
import { startProxy } from '../support/proxy.js';

const cluster = useCluster({ usher: false });
const PATCH = { method: 'PATCH', resource: 'ingresses' };
const LEASE = ref('Lease', 'kube-usher', 'kube-usher');
const proxies = new Map();

const start = (replica) => replica.start({ args: proxies.get(replica).args });
const startMissing = () => Promise.all(cluster.replicas.filter(({ running }) => !running).map(start));
const leads = async (replica) => total(await replica.metrics(), 'leader_election_master_status') === 1;
const reviewsBy = async (replica) => total(await replica.metrics(), 'usher_admission_total');

/** The leader, then the standby. */
function roles() {
  return eventually(async () => {
    const leading = await Promise.all(cluster.replicas.map(leads));
    expect(leading.filter(Boolean)).toHaveLength(1);
    return leading[0] ? cluster.replicas : cluster.replicas.toReversed();
  });
}

/** Gives the seconds from `action` until the standby leads. */
async function handOver(standby, action) {
  const started = performance.now();
  const acting = action();
  await eventually(() => leads(standby), { timeout: 60_000 });
  const seconds = (performance.now() - started) / 1000;
  await acting;
  return seconds;
}

/** Starts a fan-out to SECOND, and gives the leader's writes that are held once ten have passed. */
async function halfAFanOut(leader, { setOffice, lists }) {
  const held = [];
  proxies.get(leader).intercept(PATCH, (_, forward) => forward(), 10);
  const lift = proxies.get(leader).intercept(PATCH, (_, forward) => held.push(forward));
  await setOffice(SECOND);
  await eventually(async () => expect((await lists()).filter((list) => list === SECOND)).toHaveLength(10));
  // A namespace in which nothing finishes gets to try all its writes.
  await eventually(() => expect(held).toHaveLength(50));
  lift();
  return held;
}

async function install() {
  await cluster.installUsher({ replicas: 2, start: false, args: ['--leader-elect', '--shutdown-delay', '1s'] });
  for (const replica of cluster.replicas) proxies.set(replica, await startProxy(cluster));
  await cluster.api.apply(ingressClass());
  await startMissing();
  await awaitWebhook(cluster.api);
  await roles();
  await cluster.idle();
}

// A test may leave a replica stopped, or Usher uninstalled.
beforeEach(async () => {
  if (await cluster.api.get(ref('Namespace', 'kube-usher'))) await startMissing();
  else await install();
});

test('a rolling restart under continuous writes fails no request', async () => {
  const { add, setOffice, reaches } = await fleet(cluster);
  const failures = [];
  let [written, rolling] = [0, true];
  const writers = [1, 2, 3].map(async () => {
    while (rolling) {
      await add(`new-${written++}`).catch((error) => failures.push(error.message));
      await new Promise((resolve) => setTimeout(resolve, 40));
    }
  });

  try {
    for (const [index, replica] of cluster.replicas.entries()) {
      await setOffice([SECOND, THIRD][index]);
      expect(await replica.stop()).toBe(0);
      await start(replica);
    }
  } finally {
    rolling = false;
    await Promise.all(writers);
  }

  expect(failures).toEqual([]);
  // The first replica's new run can only have been called because the second one sent the API server away.
  expect(await reviewsBy(cluster.replicas[0])).toBeGreaterThan(0);
  await reaches(THIRD);
});

test('a clean stop releases the Lease, and the standby goes on from warm caches', async ({ annotate }) => {
  const { setOffice, reaches } = await fleet(cluster);
  const [leader, standby] = await roles();
  const leases = await cluster.record('Lease', { namespace: 'kube-usher' });
  const lists = () => proxies.get(standby).requests({ resource: 'ingresses', isWatch: false, method: 'GET' }).length;
  const listsBefore = lists();

  const writes = await cluster.writesDuring(async () => {
    await annotate(`handed over in ${(await handOver(standby, () => leader.stop())).toFixed(1)} s`);
  });

  expect([await leader.exited, writes, lists()]).toEqual([0, [], listsBefore]);
  expect((await leases.versions()).map(({ spec }) => spec.holderIdentity)).toContain('');
  await setOffice(SECOND);
  await reaches(SECOND);
});

test('the standby finishes the fan-out of a leader that was killed', async ({ annotate }) => {
  const group = await fleet(cluster, 60);
  const [leader, standby] = await roles();
  await halfAFanOut(leader, group);

  await annotate(`handed over in ${(await handOver(standby, () => leader.kill())).toFixed(1)} s`);

  await group.reaches(SECOND);
  expect(await group.record.versions()).toHaveLength(120);
});

test('a leader that was frozen past its Lease starts no write, and those under way do no harm', async () => {
  const group = await fleet(cluster, 60);
  const [leader, standby] = await roles();
  const held = await halfAFanOut(leader, group);
  const patches = () => proxies.get(leader).requests(PATCH).length;
  const patchesBefore = patches();
  // The API server may be holding a connection to the frozen replica, and then stores the edit after its timeout.
  await handOver(standby, () => leader.signal('SIGSTOP'))
    .then(() => group.setOffice(THIRD))
    .then(() => group.reaches(THIRD))
    .then(() => held.forEach((forward) => forward()))
    .then(() => eventually(() => expect(conflictsIn(group.namespace)).toBeGreaterThanOrEqual(held.length)))
    .finally(() => leader.signal('SIGCONT'));

  await eventually(() => expect(leader.logs()).toContain('lost the Lease'));
  await cluster.idle();
  expect([await roles(), await leader.isReady(), patches()]).toEqual([[standby, leader], true, patchesBefore]);
  expect(new Set(await group.lists())).toEqual(new Set([THIRD]));
});

function conflictsIn(namespace) {
  return cluster.writes().filter((write) => write.namespace === namespace && write.status === 409).length;
}

/** Adds Ingresses until one is admitted with this list. Many at once make the API server connect to both replicas. */
function storedWith(list, add) {
  let written = 0;
  return eventually(async () => {
    const stored = await Promise.all(Array.from({ length: Math.min(8 + written, 64) }, () => add(`new-${written++}`)));
    return stored.find((object) => listOf(object) === list) ?? false;
  });
}

test('an address that a stale replica lets back in is revoked again', async () => {
  const { add, setOffice, reaches } = await fleet(cluster);
  const [leader, standby] = await roles();
  proxies.get(standby).delay('configmaps');
  await setOffice(SECOND);
  await reaches(SECOND);

  await storedWith(FIRST, add);

  await reaches(SECOND);
  expect(await roles()).toEqual([leader, standby]);
});

test('a stale leader does not put back an address that the other replica has revoked', async () => {
  const { add, setOffice, reaches, record } = await fleet(cluster);
  const [leader] = await roles();
  const catchUp = proxies.get(leader).delay('configmaps');
  await setOffice(SECOND);

  const fresh = await storedWith(SECOND, add);
  await cluster.idle();
  catchUp();

  await reaches(SECOND);
  expect((await record.versions(fresh.metadata.name)).map(listOf)).toEqual([SECOND]);
});

test('both replicas outlast a restart of the API server, and rewrite nothing', async () => {
  const group = await fleet(cluster);
  const pids = cluster.replicas.map(({ pid }) => pid);
  await cluster.idle();
  const versions = async () => (await group.record.versions()).map(({ metadata }) => metadata.resourceVersion).sort();
  const before = await versions();

  await group.unrecorded(() => cluster.sandbox.restartApiServer());
  expect(await versions()).toEqual(before);
  await awaitWebhook(cluster.api);
  await group.setOffice(SECOND);
  await eventually(() => group.add('late'));

  await group.reaches(SECOND, { timeout: 60_000 });
  await roles();
  expect(cluster.replicas.map(({ pid, running }) => running && pid)).toEqual(pids);
  expect((await group.record.versions('web-0')).map(listOf)).toEqual([FIRST, SECOND]);
  expect((await group.record.versions('late')).map(listOf)).toEqual([SECOND]);
});

const letGo = (retained) =>
  cluster.api.patch(retained, { metadata: { labels: { 'app.kubernetes.io/component': null } } });

/** Objects whose lists come from Usher's own ConfigMap. Returns the function that reads them as stored. */
async function dependOnClusterProviders() {
  const { api } = cluster;
  const namespace = await cluster.namespace({ annotations: { 'kube-usher.io/reserved-hosts': '*' } });
  const annotations = { 'kube-usher.io/route': 'ingress', 'kube-usher.io/ingress-class': 'nginx' };
  await api.apply(providers({ office: FIRST }));
  await api.create(asking({ name: 'shop', namespace }));
  await api.create(service({ namespace, annotations: { ...annotations, 'kube-usher.io/allow': 'office' } }));
  const stored = () => api.list('Ingress', { namespace });
  await eventually(async () => expect((await stored()).map(listOf)).toEqual([FIRST, FIRST]));
  return stored;
}

/** The leader hears that its providers are gone before it hears that their Namespace is being deleted. */
async function deletingTheNamespaceRevokesNothing() {
  const { api } = cluster;
  const stored = await dependOnClusterProviders();
  const [leader] = await roles();
  const before = await stored();
  const planned = async () =>
    total(await leader.metrics(), 'controller_runtime_reconcile_total', { controller: 'ingress', result: 'requeue' });
  const plannedBefore = await planned();
  // A finalizer keeps Usher's token good, so only Usher itself can hold back its writes.
  const account = ref('ServiceAccount', 'kube-usher', 'kube-usher');
  await api.patch(account, { metadata: { finalizers: ['test.example/hold'] } });
  await letGo(ref('Namespace', 'kube-usher'));
  const catchUp = proxies.get(leader).delay('namespaces');

  await api.delete(ref('Namespace', 'kube-usher'));
  await api.delete(providers());
  await eventually(async () => expect(await planned()).toBeGreaterThan(plannedBefore + 3));
  catchUp();
  await eventually(async () => expect(await api.get(LEASE)).toBeUndefined());

  expect(await stored()).toEqual(before);
}

async function deletingTheRestLeavesEveryList() {
  const { api } = cluster;
  const before = await api.list('Ingress');
  await api.patch(ref('ServiceAccount', 'kube-usher', 'kube-usher'), { metadata: { finalizers: null } });
  const manifests = readManifests(packagePath('webhook-config/install.yaml'));
  await letGo(ref('CustomResourceDefinition', 'addressfeeds.kube-usher.io'));
  for (const manifest of manifests) if (!manifest.apiVersion.startsWith('cert-manager')) await api.delete(manifest);
  await eventually(async () => expect(await api.get(ref('Namespace', 'kube-usher'))).toBeUndefined(), {
    timeout: 90_000,
  });

  expect(await Promise.all(cluster.replicas.map((replica) => replica.stop()))).toEqual([0, 0]);
  expect(await api.list('Ingress')).toEqual(before);
  const { object } = await api.patch(before[0], { metadata: { labels: { edited: 'yes' } } });
  expect(listOf(object)).toBe(listOf(before[0]));
}

test.skipIf(!inject('binaries').controllerManager)(
  "deleting Usher's Namespace and then all of install.yaml, with Usher still running, leaves every list",
  { timeout: 240_000 },
  async () => {
    await deletingTheNamespaceRevokesNothing();
    await deletingTheRestLeavesEveryList();
  },
);
