// A public `/` beside a restricted `/admin`. Traefik drops a route whose Middleware is missing, and `/` then answers for it.
import { beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { applyAll } from '../support/sandbox/index.js';
import { ALLOW, asking, ingressClasses, traefikObject } from '../support/allowlist.js';
import { eventually, ref, service, useCluster } from '../support/index.js';
import { answers, createSite, HOME, OFFICE, ROUTES, STRANGER, strangerSees } from '../support/sites.js';

const LOCKED = /Usher keeps the allowlist of/;

describe.skipIf(!inject('binaries').traefik)('policy objects', () => {
  const cluster = useCluster({
    crds: ['traefik', 'gateway-api'],
    traefik: ['ingress', 'crd', 'gateway'],
    usher: { replicas: 2, args: ['--leader-elect'] },
  });
  beforeAll(() => applyAll(cluster.api, ingressClasses()));

  const middlewaresIn = (namespace) => cluster.api.list('Middleware', { namespace });
  const rangesIn = async (namespace) =>
    (await middlewaresIn(namespace)).map(({ spec }) => spec.ipAllowList.sourceRange);

  /** A site whose `/` is public, and the manifest of its `/admin`. */
  async function site(provider, metadata) {
    const place = await createSite(cluster);
    await cluster.api.create(ROUTES[provider]({ ...place, name: 'public' }));
    await answers(cluster, place, { [STRANGER]: 200 });
    const admin = { ...place, path: '/admin' };
    return {
      ...admin,
      manifest: ROUTES[provider]({ ...admin, name: 'admin', annotations: { [ALLOW]: 'office' }, ...metadata }),
    };
  }

  /** Has the API server refuse writes in one namespace, as a cluster policy would. */
  async function forbid(namespace, [group, resource], expression, probe) {
    const metadata = { name: `forbid-${namespace}` };
    const apiVersion = 'admissionregistration.k8s.io/v1';
    const resourceRules = [
      { apiGroups: [group], apiVersions: ['*'], resources: [resource], operations: ['CREATE', 'UPDATE'] },
    ];
    const matchConstraints = {
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
      resourceRules,
    };
    const validations = [{ expression, message: 'the cluster forbids this' }];
    const binding = {
      apiVersion,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata,
      spec: { policyName: metadata.name, validationActions: ['Deny'] },
    };
    await applyAll(cluster.api, [
      { apiVersion, kind: 'ValidatingAdmissionPolicy', metadata, spec: { matchConstraints, validations } },
      binding,
    ]);
    await eventually(() =>
      expect(cluster.api.create(probe, { dryRun: true })).rejects.toThrow('the cluster forbids this'),
    );
  }

  async function whileNoReplicaRuns(action) {
    await Promise.all(cluster.replicas.map((replica) => replica.stop()));
    try {
      await action();
    } finally {
      await Promise.all(cluster.replicas.map((replica) => replica.start()));
    }
  }

  describe.each(['Ingress', 'Gateway'])("with Traefik's %s provider", (provider) => {
    test('the Middleware is stored first, and outlasts edits and a deletion in the foreground', async () => {
      const admin = await site(provider, { finalizers: ['example.com/hold'] });
      const { namespace } = admin;
      const recorder = await cluster.record('Middleware', { namespace });
      const { object } = await cluster.api.create(admin.manifest);
      const [first] = await recorder.versions();
      expect(first.spec.ipAllowList.sourceRange).toEqual([`${OFFICE}/32`]);
      expect(Number(first.metadata.resourceVersion)).toBeLessThan(Number(object.metadata.resourceVersion));
      await answers(cluster, admin, { [OFFICE]: 200, [STRANGER]: 403 });

      const seen = await strangerSees(cluster, admin, async () => {
        for (const client of [HOME, OFFICE, HOME]) {
          await cluster.api.patch(object, { metadata: { annotations: { [ALLOW]: client } } });
          await answers(cluster, admin, { [OFFICE]: 403, [HOME]: 403, [client]: 200 });
        }
        await cluster.api.delete(object, { propagationPolicy: 'Foreground' });
        const attempts = () => cluster.api.get(object).then(({ metadata }) => metadata.finalizers);
        if (inject('binaries').controllerManager)
          await eventually(async () => expect(await attempts()).toEqual(['example.com/hold']));
        await cluster.idle();
        await answers(cluster, admin, { [HOME]: 200 });
      });
      expect(seen).toEqual([403]);

      await cluster.api.patch(object, { metadata: { finalizers: null } });
      await eventually(async () => expect(await middlewaresIn(namespace)).toEqual([]));
    });

    test('a write is refused with the reason if the Middleware is forbidden, in a dry run too', async () => {
      const admin = await site(provider);
      await forbid(admin.namespace, ['traefik.io', 'middlewares'], 'false', admin.manifest);
      await expect(cluster.api.create(admin.manifest)).rejects.toThrow(
        /CannotProtect: cannot store Middleware .*forbids this/,
      );
      expect(await cluster.api.get(admin.manifest)).toBeUndefined();
    });
  });

  test('nobody else can edit or delete it, even while Usher is down', async () => {
    const admin = await site('Ingress');
    const { object } = await cluster.api.create(admin.manifest);
    await answers(cluster, admin, { [STRANGER]: 403 });
    await cluster.idle();
    const [middleware] = await middlewaresIn(admin.namespace);
    const attack = async () => {
      await expect(cluster.api.delete(middleware)).rejects.toThrow(LOCKED);
      for (const prefix of ['usher--allow-', 'usher.allow-', 'usher-allow.']) {
        const metadata = { namespace: admin.namespace, name: middleware.metadata.name.replace('usher-allow-', prefix) };
        await expect(cluster.api.create({ ...middleware, metadata })).rejects.toThrow('could be mistaken');
      }
      for (const patch of [
        { spec: { ipAllowList: { sourceRange: ['0.0.0.0/0'] } } },
        { spec: { ipAllowList: { ipStrategy: { depth: 1 } } } },
        { metadata: { labels: null } },
        { metadata: { annotations: null } },
      ])
        await expect(cluster.api.patch(middleware, patch)).rejects.toThrow(LOCKED);
    };
    const seen = await strangerSees(cluster, admin, async () => {
      await attack();
      await whileNoReplicaRuns(async () => {
        await attack();
        await cluster.api.patch(middleware, { metadata: { labels: { team: 'edge' }, annotations: { note: 'kept' } } });
      });
    });
    expect(seen).toEqual([403]);

    await whileNoReplicaRuns(() => cluster.api.delete(object));
    await eventually(async () => expect(await middlewaresIn(admin.namespace)).toEqual([]));
  });

  test.skipIf(!inject('binaries').controllerManager)('its Namespace can be deleted while Usher is down', async () => {
    const admin = await site('Ingress');
    await cluster.api.create(admin.manifest);
    await whileNoReplicaRuns(async () => {
      await cluster.api.delete(ref('Namespace', admin.namespace));
      await eventually(async () => expect(await cluster.api.get(ref('Namespace', admin.namespace))).toBeUndefined(), {
        timeout: 60_000,
      });
    });
  });

  test('routes that are replaced quickly, on either replica, never lack their Middleware', async () => {
    const { namespace } = await createSite(cluster);
    const [ingresses, middlewares] = [
      await cluster.record('Ingress', { namespace }),
      await cluster.record('Middleware', { namespace }),
    ];
    for (let i = 0; i < 12; i++) {
      const naming = i % 4 === 3 ? { generateName: 'web-' } : {};
      const { object } = await cluster.api.create(
        asking(`10.0.0.${i}`, { namespace, className: 'traefik', ...naming }),
      );
      await cluster.api.patch(object, { metadata: { annotations: { [ALLOW]: `10.0.1.${i}` } } });
      await cluster.api.delete(object);
    }
    // Both kinds are in one etcd, so their versions are in one order.
    const all = [...(await ingresses.changes()), ...(await middlewares.changes())];
    const stored = new Map();
    for (const { type, object } of all.sort(
      (a, b) => a.object.metadata.resourceVersion - b.object.metadata.resourceVersion,
    )) {
      const key =
        object.kind === 'Ingress' ? object.metadata.name : `for ${object.metadata.annotations['kube-usher.io/source']}`;
      if (type === 'DELETED') stored.delete(key);
      else stored.set(key, object);
      for (const { kind, metadata } of stored.values()) {
        if (kind !== 'Ingress') continue;
        const ranges = stored.get(`for Ingress/${metadata.name}`)?.spec.ipAllowList.sourceRange;
        const [client] = /\d+$/.exec(metadata.annotations[ALLOW]);
        expect([[`10.0.0.${client}/32`], [`${metadata.annotations[ALLOW]}/32`], ['192.0.2.0/32']]).toContainEqual(
          ranges,
        );
      }
    }
    expect(all.length).toBeGreaterThan(36);
  });

  test('a generated route waits for its Middleware, which gets the labels that the cluster demands', async () => {
    const { namespace, host } = await createSite(cluster);
    const probe = asking('office', { namespace, className: 'traefik' });
    await forbid(namespace, ['traefik.io', 'middlewares'], "'team' in object.metadata.labels", probe);
    const asks = { route: 'ingress', 'ingress-class': 'traefik', host, allow: 'office' };
    const annotations = Object.fromEntries(Object.entries(asks).map(([key, value]) => [`kube-usher.io/${key}`, value]));
    const { object } = await cluster.api.create(service({ namespace, name: 'shop', annotations }));
    await eventually(async () => expect(await cluster.events(object, 'WriteFailed')).not.toEqual([]));
    expect(await cluster.api.list('Ingress', { namespace })).toEqual([]);

    onTestFinished(() => whileNoReplicaRuns(() => undefined));
    await Promise.all(
      cluster.replicas.map((replica) => replica.restart({ args: ['--generated-labels', 'team=edge'] })),
    );
    const route = await eventually(async () => {
      const [found] = await cluster.api.list('Ingress', { namespace });
      expect(found.metadata.labels.team).toBe('edge');
      return found;
    });
    expect(route.metadata.annotations[ALLOW]).toBe('office');
    expect(await rangesIn(namespace)).toEqual([[`${OFFICE}/32`]]);
  });

  test('an IngressRoute finds its Middleware in a namespace with -- in its name', async () => {
    const place = await createSite(cluster, { name: 'team--a' });
    const metadata = { name: 'web', namespace: place.namespace, annotations: { [ALLOW]: 'office' } };
    const routes = [{ kind: 'Rule', match: `Host(\`${place.host}\`)`, services: [{ name: 'web', port: 'http' }] }];
    await cluster.api.create(traefikObject('IngressRoute', metadata, { routes }));
    await answers(cluster, place, { [OFFICE]: 200, [STRANGER]: 403 });
  });

  test('an Ingress without a policy object costs no API call', async () => {
    const { namespace } = await createSite(cluster);
    await cluster.idle();
    const calls = () =>
      cluster
        .requests()
        .filter(
          ({ verb, resource, status }) => verb !== 'watch' && resource && resource !== 'leases' && status !== 404,
        );
    const before = calls().length;
    await cluster.api.create(asking('office', { namespace }));
    await cluster.idle();
    expect(calls().slice(before)).toEqual([]);
  });
});
