// Today's Usher takes over a cluster from each release in test/releases.
import { readdirSync } from 'node:fs';
import { dirname } from 'node:path/posix';
import { beforeAll, describe, expect, test } from 'vitest';
import { startFeedServer } from '../../src/demo/sandbox/feed-server.ts';
import { applyAll, packagePath, readManifests } from '../support/sandbox/index.js';
import {
  ADDED,
  CORRECTED_STATES,
  mayBeCorrected,
  SOLVED_PROBLEMS,
  withoutCorrections,
} from '../releases/corrections.js';
import { auditOf, manifestsOf, metricsOf, problemsIn } from '../releases/offered.js';
import { DROPPED, KEPT, pendingWriteOn } from '../releases/pending-writes.js';
import { ASKED, PUBLISHED, unavailable } from '../releases/scenario-ways-in.js';
import { CRDS, MANUAL_ENTRY, OFFICE } from '../releases/scenario.js';
import { idOf, portable, restore, storedObjects } from '../releases/stored.js';
import { ALLOW, asking, DMZ, LEGACY, MANAGED_KEYS, NGINX, TRAEFIK } from '../support/allowlist.js';
import { addressesOf, everywhere, slice } from '../support/copies.js';
import { eventually, providers, ref, useCluster } from '../support/index.js';
import { post, reviewOf } from '../support/reviews.js';
import { stepsOn } from '../support/routing.js';

const TODAY = packagePath('.');
const releases = readdirSync(packagePath('test/releases')).filter((name) => /^\d/.test(name));

const MOVED = '198.51.100.128/26';
const EDIT = { metadata: { labels: { edited: 'true' } } };
// Middlewares are for Usher alone to edit.
const isEditable = ({ kind }) => kind !== 'Middleware';

async function upgrade(cluster, recorded) {
  await cluster.namespace({ name: 'kube-usher' });
  const feedServer = await startFeedServer(cluster.sandbox.workspace);
  feedServer.serve('hooks', PUBLISHED.hooks);
  feedServer.serve('failing', unavailable);
  await applyAll(
    cluster.api,
    manifestsOf(TODAY).filter(({ kind }) => kind === 'CustomResourceDefinition'),
  );
  await restore(cluster.api, recorded, feedServer);
  await cluster.installUsher({ env: { NODE_EXTRA_CA_CERTS: feedServer.caFile } });
  await cluster.idle();
}

/** Looks at the whole cluster, which is only as the release left it until the first test edits an object. */
async function survey(cluster, objects) {
  const { api } = cluster;
  const [writes, stored] = [cluster.writes(), await storedObjects(api)];
  const admitted = [];
  for (const object of objects.filter(isEditable))
    admitted.push((await api.patch(object, EDIT, { dryRun: true })).object);
  const [audit, metrics] = [await auditOf(TODAY, cluster.sandbox.kubeconfig), await cluster.usher.metrics()];
  return { writes, stored, admitted, audit, metrics };
}

/** Gives every object once the lists have followed. */
async function moveOffice(cluster) {
  await cluster.api.patch(providers(), { data: { office: MOVED } });
  await eventually(async () => expect(JSON.stringify(await storedObjects(cluster.api))).not.toContain(OFFICE));
  await cluster.idle();
  return storedObjects(cluster.api);
}

// The clusters last until the file ends, and the newest comes first, so that its pending writes expire meanwhile.
const upgrades = releases.reverse().map((release) => {
  const recorded = readManifests(packagePath(`test/releases/${release}/stored.yaml`));
  const pending = recorded.filter(pendingWriteOn);
  const isSettled = (object) => ![...pending, ...ADDED].map(idOf).includes(idOf(object));
  const objects = recorded.filter(isSettled);
  const cluster = useCluster({ crds: ['usher', ...CRDS], usher: false });
  const seen = {};
  beforeAll(() => upgrade(cluster, recorded));
  beforeAll(async () => {
    Object.assign(seen, await survey(cluster, objects));
    seen.afterMove = await moveOffice(cluster);
  });
  return [release, { cluster, objects, pending, isSettled, seen }];
});

// A test that edits objects has them to itself.
describe.each(upgrades)('after an upgrade from %s', (release, { cluster, objects, pending, isSettled, seen }) => {
  const [offered] = readManifests(packagePath(`test/releases/${release}/offered.yaml`));
  const { stored, gone, marked, annotate, label } = stepsOn(cluster);
  const byId = (list) =>
    Object.fromEntries(list.filter(isSettled).map((each) => [idOf(each), withoutCorrections(release, each)]));

  test('Usher writes nothing, and every object is whole', async () => {
    const corrected = objects.filter((object) => mayBeCorrected(release, object));
    const paths = await Promise.all([...corrected, ...pending].map((object) => cluster.api.pathOf(object)));
    for (const object of ADDED) paths.push(dirname(await cluster.api.pathOf(await stored(object))));
    const withoutVersion = (uri) => uri.replace(/(\/status)?(\?.*)?$/, '').replace(/\/v\d\w*\//, '/');
    const isCorrection = ({ uri }) => paths.map(withoutVersion).includes(withoutVersion(uri));
    expect(seen.writes.filter((write) => !isCorrection(write))).toEqual([]);
    expect(byId(seen.stored)).toEqual(byId(objects));
    expect(seen.stored.find((each) => idOf(each) === 'Service/apps/shop-web').spec.type).toBe('ClusterIP');
  });

  test('an unrelated edit is admitted, and changes nothing else', () => {
    const edited = structuredClone(objects.filter(isEditable));
    for (const { metadata } of edited) metadata.labels = { ...metadata.labels, ...EDIT.metadata.labels };
    expect(byId(seen.admitted.map(portable))).toEqual(byId(edited));
  });

  test('the same problems are reported', async () => {
    const lasting = offered.problems.filter((problem) => !SOLVED_PROBLEMS.test(problem));
    await eventually(async () =>
      expect(await problemsIn(cluster.api, offered.reasons)).toEqual(expect.arrayContaining(lasting)),
    );
  });

  test('the audit has the same fields, and the same verdicts', () => {
    const { objects: rows, ...rest } = seen.audit;
    const { objects: recordedRows, ...recordedRest } = offered.audit;
    expect(rest).toMatchObject(recordedRest);
    // Messages may be reworded.
    const anyWording = { notes: expect.any(Array), why: expect.any(String) };
    for (const row of recordedRows) {
      const corrected = CORRECTED_STATES[release]?.[`${row.kind} ${row.namespace}/${row.name}`];
      const correction = corrected && {
        ...corrected,
        notes: corrected.notes.map((note) => expect.stringMatching(note)),
      };
      expect(rows).toContainEqual(expect.objectContaining({ ...row, ...anyWording, ...correction }));
    }
  });

  test('every metric has its type and its labels', () => {
    const page = seen.metrics;
    const metrics = metricsOf(TODAY, page);
    for (const [name, { type, labels }] of Object.entries(offered.metrics)) {
      expect(metrics[name], name).toEqual({ type, labels: expect.arrayContaining(labels) });
      for (const series of page.match(new RegExp(`^${name}(_count)?[{ ].*`, 'gm')) ?? []) {
        for (const each of labels) expect(series).toMatch(new RegExp(`[{,]${each}="`));
      }
    }
  });

  test('the webhook answers at none of its paths, which anyone could call, but only with the secret', async () => {
    const review = reviewOf(asking('office', { namespace: 'lists' }));
    for (const path of offered.webhookPaths)
      expect((await post(cluster, path, review, { secret: '' })).status, path).toBe(path === '/protect' ? 404 : 403);
    const { status, body } = await post(cluster, '/guard', review);
    expect(status).toBe(200);
    expect(body.response).toMatchObject({ uid: 'review-1', allowed: true });
    expect(atob(body.response.patch)).toContain(MOVED);
  });

  test('every list follows its provider, and keeps its other entries', () => {
    const expected = byId(JSON.parse(JSON.stringify(objects).replaceAll(OFFICE, MOVED)));
    expect(expected).not.toEqual(byId(objects));
    expect(byId(seen.afterMove)).toMatchObject(expected);
  });

  test("a withdrawn request takes Usher's part with it, and leaves the user's", async () => {
    const withdraw = async (target, key = ALLOW, spec) =>
      (await cluster.api.patch(target, { metadata: { annotations: { [key]: null } }, spec })).object;
    // With no host, this route shares each Ingress's URLs, and whichever opened first would undercut the other.
    const { rules } = (await withdraw(ref('HTTPRoute', 'wiki', 'lists'), ALLOW, { hostnames: ['wiki.test'] })).spec;
    expect(rules[0].filters.map(({ extensionRef }) => extensionRef.name)).toEqual(['own']);

    const annotationsAfter = async (name, key) =>
      (await withdraw(ref('Ingress', name, 'lists'), key)).metadata.annotations;
    const nginx = { ...(await annotationsAfter('nginx')) };
    expect([nginx[NGINX], nginx[MANAGED_KEYS]]).toEqual([undefined, undefined]);
    expect((await annotationsAfter('dmz', DMZ))[LEGACY]).toBe(MANUAL_ENTRY);
    expect((await annotationsAfter('chain'))[TRAEFIK]).toBe('lists-own@kubernetescrd');
    expect((await withdraw(ref('Service', 'ipv4', 'lists'))).spec.loadBalancerSourceRanges).toBeUndefined();

    const isUnused = ({ kind, metadata }) => kind === 'Middleware' && /^usher-allow-(chain|wiki)-/.test(metadata.name);
    expect(objects.filter(isUnused)).toHaveLength(2);
    for (const middleware of objects.filter(isUnused)) await gone(middleware);
  });

  test.runIf(objects.some(({ metadata }) => metadata.namespace === 'adopted'))(
    'an adopted list stays when its request is withdrawn',
    async () => {
      const withdraw = (kind, name) => annotate(ref(kind, name, 'adopted'), { [ALLOW]: null });
      const [nginx, balancer] = [await withdraw('Ingress', 'nginx'), await withdraw('Service', 'balancer')];
      expect(nginx.object.metadata.annotations[NGINX]).toBe(ASKED);
      expect(balancer.object.spec.loadBalancerSourceRanges).toEqual([ASKED]);

      const [, name] = /^adopted-(.+)@/.exec(
        (await withdraw('Ingress', 'traefik')).object.metadata.annotations[TRAEFIK],
      );
      await eventually(async () => {
        const { metadata, spec } = await cluster.api.get(ref('Middleware', name, 'adopted'));
        expect([metadata.labels?.['app.kubernetes.io/managed-by'], spec.ipAllowList.sourceRange]).toEqual([
          undefined,
          [ASKED],
        ]);
      });
    },
  );

  test('a contested route stays with its holder, and then goes to the Service that waited', async () => {
    const [held, wanted] = ['holder', 'a-older'].map((name) => ref('Ingress', name, 'routes'));
    await cluster.api.delete(held);
    await stored(held);
    expect(await cluster.api.get(wanted)).toBeUndefined();

    await annotate(ref('Service', 'holder', 'routes'), { route: null });
    await gone(held);
    await stored(wanted, { spec: { rules: [{ host: 'contested.test' }] } });
  });

  test.each([
    ['ingress', 'Ingress'],
    ['httproute', 'HTTPRoute'],
    ['istio', 'VirtualService'],
    ['emissary', 'Service'],
  ])('a route of the kind %s is updated in place', async (name, kind) => {
    const route = await stored(ref(kind, name, 'routes'));
    await annotate(ref('Service', name, 'routes'), { host: 'moved.test' });
    await eventually(async () => {
      const { metadata, spec } = await cluster.api.get(route);
      expect(metadata.uid).toBe(route.metadata.uid);
      const text = metadata.annotations['getambassador.io/config'] ?? JSON.stringify(spec);
      expect([...new Set(text.match(/\w+\.test/g))]).toEqual(['moved.test']);
    });
  });

  test('a game ends with its pod, and a released GameServer gives its pod its own id back', async () => {
    await cluster.api.status(ref('Pod', 'match', 'games'), { phase: 'Succeeded' });
    await gone(ref('Service', 'game-m1', 'games'));

    await label(ref('GameServer', 'lobby', 'games'), { synth: null });
    await marked(ref('Pod', 'lobby', 'games'), { ready: 'waiting', url: '/game/waiting' });
    await gone(ref('Service', 'game-m3', 'games'));
  });

  test("an app's objects and status follow its config", async () => {
    const config = await stored(ref('AppEnvConfigTemplateV2', 'shop', 'apps'));
    await cluster.api.patch(config, { spec: { services: [{ ...config.spec.services[0], deploymentPort: 8081 }] } });
    await stored(ref('Service', 'shop-web', 'apps'), { spec: { ports: [{ targetPort: 8081 }] } });
    await gone(ref('Service', 'shop-orders', 'apps'));
    await stored(config, { status: { observedGeneration: 2 } });
  });

  test.each([
    ['storage', 'database', ref('Service', 'copy', 'reports')],
    ['default', 'kubernetes', ref('Service', 'kubernetes-vip', 'default')],
  ])('the copy of %s/%s follows its source', async (namespace, name, copy) => {
    const source = slice(name, ['10.3.0.1'], { namespace });
    await cluster.api.patch(source, { endpoints: source.endpoints });
    await eventually(async () => expect(await addressesOf(cluster.api, copy)).toEqual(everywhere('10.3.0.1')));
  });
});

describe.each(upgrades.filter(([, { pending }]) => pending.length > 0))(
  'of the writes that were pending under %s,',
  (_, { cluster, pending }) => {
    /** A note is heeded for 40 s. */
    const PATIENTLY = { timeout: 60_000, interval: 250 };
    const narrowed = pending.filter((policy) => pendingWriteOn(policy).resourceVersion);
    const orphans = pending.filter((policy) => !narrowed.includes(policy));
    const KINDS = ['Middleware', 'SecurityPolicy', 'AuthorizationPolicy'];

    test("a rejected edit leaves the stored route's list", { timeout: 90_000 }, async () => {
      expect(narrowed.map(({ kind }) => kind)).toEqual(KINDS);
      for (const policy of narrowed) {
        expect(JSON.stringify(policy.spec)).toContain(`["${KEPT}"]`);
        const whole = JSON.parse(JSON.stringify(policy.spec).replaceAll(KEPT, `${KEPT}","${DROPPED}`));
        await eventually(async () => {
          const now = await cluster.api.get(policy);
          expect([now.spec, pendingWriteOn(now)]).toEqual([whole, undefined]);
        }, PATIENTLY);
      }
    });

    test('a route that never came leaves no policy object', { timeout: 90_000 }, async () => {
      expect(orphans.map(({ kind }) => kind)).toEqual(KINDS);
      for (const policy of orphans)
        await eventually(async () => expect(await cluster.api.get(policy)).toBeUndefined(), PATIENTLY);
    });
  },
);
