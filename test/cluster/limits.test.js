// A tenant with the `edit` role, and rights on the route and policy kinds, in a Namespace with kube-usher.io/allow-at-most.
import fc from 'fast-check';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { applyAll, tokenOf } from '../support/sandbox/index.js';
import {
  ALLOW,
  DIALECT,
  DMZ,
  EVERYONE,
  ingressClasses,
  LEGACY,
  loadBalancer,
  MANAGED_KEYS,
} from '../support/allowlist.js';
import {
  NGINX,
  NGINX_NEWER,
  PRIVATE,
  reasonsIn,
  SOLVER,
  solverService,
  TRAEFIK,
  traefikObject,
} from '../support/allowlist.js';
import { eventually, providers, ref, service, useCluster } from '../support/index.js';
import { useNode } from '../support/node/index.js';
import { answers, createSite, OFFICE, ROUTES, STRANGER, strangerSees } from '../support/sites.js';

const SEED = Number(process.env.USHER_TEST_SEED ?? 1);
const [INSIDER, OUTSIDERS] = ['198.51.100.7', ['203.0.113.9', '2001:db8:2::9']];
const RBAC = 'rbac.authorization.k8s.io';

describe.skipIf(!inject('binaries').traefik)('a Namespace with a limit', () => {
  const cluster = useCluster({ crds: ['traefik', 'gateway-api'], traefik: ['nginx', 'ingress', 'crd', 'gateway'] });
  beforeAll(async () => {
    await applyAll(cluster.api, [...ingressClasses(), providers({ office: `${OFFICE}, ${INSIDER}` })]);
  });

  async function tenancy() {
    const place = await createSite(cluster, { labels: PRIVATE, annotations: { [ALLOW]: 'office' } });
    await cluster.api.patch(ref('Namespace', place.namespace), {
      metadata: { annotations: { 'kube-usher.io/allow-at-most': 'office' } },
    });
    await cluster.idle();
    const metadata = { name: 'tenant', namespace: place.namespace };
    const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata };
    // No controller aggregates the role `edit` here, so its parts are bound one by one.
    const parts = ['system:aggregate-to-edit', 'system:aggregate-to-view'].map((name) => ({
      kind: 'ClusterRole',
      name,
    }));
    const rules = [{ apiGroups: ['traefik.io', 'gateway.networking.k8s.io'], resources: ['*'], verbs: ['*'] }];
    await applyAll(cluster.api, [
      account,
      { apiVersion: `${RBAC}/v1`, kind: 'Role', metadata, rules },
      ...[...parts, { kind: 'Role', name: 'tenant' }].map((role, i) => ({
        apiVersion: `${RBAC}/v1`,
        kind: 'RoleBinding',
        metadata: { ...metadata, name: `tenant-${i}` },
        roleRef: { apiGroup: RBAC, ...role },
        subjects: [{ kind: 'ServiceAccount', ...metadata }],
      })),
    ]);
    const api = cluster.apiFor({ ...cluster.sandbox.admin, token: await tokenOf(cluster.api, account) });
    await eventually(() => Promise.all(['Ingress', 'Middleware'].map((kind) => api.list(kind, metadata))));
    await eventually(() => api.apply(providers({ office: EVERYONE }, place.namespace), { force: true }));
    const open = traefikObject(
      'Middleware',
      { ...metadata, name: 'open' },
      { ipAllowList: { sourceRange: ['0.0.0.0/0'] } },
    );
    await api.create(open);
    return { place, api, openMiddleware: `${place.namespace}-open@kubernetescrd` };
  }

  test.each([
    ['a public request', 'nginx', () => ({ [ALLOW]: EVERYONE })],
    ['a local provider', 'Gateway', () => ({ [ALLOW]: 'office' })],
    ['a hand-written list', 'nginx', () => ({ [NGINX]: '0.0.0.0/0' })],
    ['a manual entry', 'nginx', () => ({ [DMZ]: '', [NGINX]: '127.0.0.0/8' })],
    ['its own Middleware', 'Ingress', (reference) => ({ [TRAEFIK]: reference })],
  ])('%s is cut down to it', async (_, way, annotationsFor) => {
    const { place, api, openMiddleware } = await tenancy();
    const seen = await strangerSees(cluster, place, async () => {
      const { warnings } = await api.create(ROUTES[way]({ ...place, annotations: annotationsFor(openMiddleware) }));
      expect(reasonsIn(warnings)).toContain('Limited');
      await answers(cluster, place, { [OFFICE]: 200, [STRANGER]: 403 });
    });
    expect(seen).not.toContain(200);
  });

  test('what cannot be held to it is refused, also while Usher is down', async () => {
    const { place, api } = await tenancy();
    const { namespace } = place;
    const tlsRoute = {
      apiVersion: 'gateway.networking.k8s.io/v1',
      kind: 'TLSRoute',
      metadata: { name: 'web', namespace },
      spec: { parentRefs: [{ name: 'traefik' }] },
    };
    const refusesAll = async (pattern) => {
      for (const manifest of [
        service({ namespace, name: 'a', spec: { type: 'NodePort' } }),
        service({ namespace, name: 'b', spec: { externalIPs: ['203.0.113.1'] } }),
        loadBalancer({ namespace, name: 'c', spec: { externalIPs: ['203.0.113.1'] } }),
        service({
          namespace,
          name: 'd',
          annotations: { 'haproxy-ingress.github.io/allowlist-source-range': '0.0.0.0/0' },
        }),
        service({ namespace, name: 'e', annotations: { 'getambassador.io/config': 'kind: Mapping' } }),
        tlsRoute,
        ROUTES.nginx({ ...place, annotations: { [DIALECT]: 'legacy' } }),
        ROUTES.nginx({ ...place, className: 'f5', annotations: { [ALLOW]: EVERYONE } }),
        ROUTES.nginx({ ...place, className: 'f5', annotations: { [DMZ]: 'office' } }),
      ])
        await expect(api.create(manifest), JSON.stringify(manifest)).rejects.toThrow(pattern);
    };
    await refusesAll(/CannotProtect/);
    await cluster.whileUsherIsDown(async () => {
      await refusesAll(/CannotProtect|failed calling webhook/);
      await api.create(service({ namespace, name: 'inside' }));
      const unlimited = await cluster.namespace({ labels: PRIVATE });
      await cluster.api.create(solverService({ namespace: unlimited }));
      await expect(api.create(solverService({ namespace, name: 'solver' }))).rejects.toThrow(/CannotProtect/);
    });
  });

  test("the solver's label does not carry a stranger in through stripPrefix", async () => {
    const { place, api } = await tenancy();
    const { namespace } = place;
    const path = '/.well-known/acme-challenge/x';
    await api.create(traefikObject('Middleware', { name: 'strip', namespace }, { stripPrefix: { prefixes: [path] } }));
    const annotations = { [TRAEFIK]: `${namespace}-strip@kubernetescrd` };
    const falseSolver = ROUTES.Ingress({ ...place, path, labels: SOLVER, annotations });
    await expect(api.create(falseSolver)).rejects.toThrow(/CannotProtect.*router.middlewares/);
    // One that is stored already gets the Namespace's list.
    await cluster.asUsher.create(falseSolver);
    await answers(cluster, { ...place, path: `${path}/admin` }, { [OFFICE]: 200, [STRANGER]: 403 });
  });

  test('an edit in Git to an adopted list is refused, and the same list is not', async () => {
    const place = await createSite(cluster);
    const sync = (list) =>
      cluster.api.apply(ROUTES.nginx({ ...place, annotations: { [NGINX]: list } }), {
        fieldManager: 'argocd-controller',
        force: true,
      });
    const { object } = await sync(`${OFFICE}/32,${STRANGER}/32`);
    await cluster.api.patch(object, { metadata: { annotations: { [ALLOW]: `office, ${STRANGER}` } } });
    await expect(sync(`${OFFICE}/32`)).rejects.toThrow(`edit ${ALLOW}`);
    await cluster.api.patch(object, { metadata: { annotations: { [ALLOW]: 'office' } } });
    await sync(`${OFFICE}/32,${STRANGER}/32`);
    await answers(cluster, place, { [OFFICE]: 200, [STRANGER]: 403 });
  });

  test('making a Namespace private, and changing its list or its limit, is previewed', async () => {
    const place = await createSite(cluster);
    await cluster.api.create(ROUTES.nginx(place));
    await cluster.idle();
    const change = async (metadata) => {
      const { warnings } = await cluster.api.patch(ref('Namespace', place.namespace), { metadata });
      await cluster.idle();
      return warnings.join('\n');
    };
    const named = new RegExp(`ListsChanged: .*Ingress ${place.namespace}/web`);
    expect(await change({ labels: PRIVATE })).toMatch(/NobodyAllowed: Ingress \S+web/);
    expect(await change({ annotations: { [ALLOW]: '10.0.0.0/24' } })).toMatch(named);
    expect(await change({ annotations: { 'kube-usher.io/allow-at-most': '10.0.0.0/25' } })).toMatch(
      /ListsChanged: .*10\.0\.0\.128\/25/,
    );
    expect(await change({ labels: { unrelated: 'yes' } })).toBe('');
    expect(await change({ labels: { 'kube-usher.io/private': null } })).toContain('NowPublic');
  });

  test("a tenant's edit of the providers is one line in the log, and is beside their name in the audit log", async () => {
    const { place, api } = await tenancy();
    await api.apply(providers({ office: EVERYONE, lab: '10.0.0.1, 10.0.0.2' }, place.namespace));
    await api.apply(providers({ office: EVERYONE, lab: '10.0.0.2, 10.0.0.3' }, place.namespace));
    const change = 'lab: added 10.0.0.3/32, removed 10.0.0.1/32';
    await eventually(() => {
      const lines = cluster.usher
        .logs()
        .split('\n')
        .filter((line) => line.includes(change));
      expect(lines.map((line) => JSON.parse(line))).toMatchObject([
        { msg: 'changed', object: `ConfigMap ${place.namespace}/dmz-controller`, change },
      ]);
      const audited = cluster
        .requests()
        .filter(({ annotations }) => annotations?.['providers.kube-usher.io/change'] === change);
      expect(audited.map(({ user }) => user)).toEqual([`system:serviceaccount:${place.namespace}:tenant`]);
    });
  });

  const annotationsArbitrary = (reference) =>
    fc.record(
      {
        [ALLOW]: fc.constantFrom(EVERYONE, 'office', STRANGER, OUTSIDERS.join(), ''),
        [DMZ]: fc.constantFrom('office', ''),
        [NGINX]: fc.constantFrom('0.0.0.0/0', OFFICE, ''),
        [NGINX_NEWER]: fc.constantFrom('0.0.0.0/0', OFFICE, ''),
        [LEGACY]: fc.constant('0.0.0.0/0'),
        [TRAEFIK]: fc.constantFrom(reference, ''),
        [MANAGED_KEYS]: fc.constantFrom(NGINX, TRAEFIK, LEGACY, 'spec.loadBalancerSourceRanges', ''),
        'kube-usher.io/adopted': fc.constant('true'),
      },
      { requiredKeys: [] },
    );

  /** A write that is refused is as good as one that is cut down. */
  async function attempt(api, how, manifest) {
    try {
      if (how === 'delete') await api.delete(manifest, { propagationPolicy: 'Foreground' });
      else if (how === 'replace') await api.replace(manifest);
      else await api.apply(manifest, { force: true });
      return 1;
    } catch (error) {
      if (![403, 404, 409, 422].includes(error.code)) throw error;
      return 0;
    }
  }
  const how = fc.constantFrom('apply', 'apply', 'apply', 'replace', 'delete');

  test('random writes never let an outsider through Traefik', async () => {
    const { place, api, openMiddleware } = await tenancy();
    const write = fc.record({
      how,
      way: fc.constantFrom('nginx', 'Ingress', 'Gateway'),
      annotations: annotationsArbitrary(openMiddleware),
      labels: fc.constantFrom({}, SOLVER),
      dialect: fc.constantFrom(...Array(5).fill({}), { [DIALECT]: 'legacy' }),
      finalizers: fc.constantFrom([], [], ['example.com/hold']),
      deletesMiddlewares: fc.boolean(),
    });
    let stored = 0;
    const seen = await strangerSees(cluster, place, async () => {
      for (const { how, way, annotations, dialect, deletesMiddlewares, ...rest } of fc.sample(write, {
        seed: SEED,
        numRuns: 80,
      })) {
        stored += await attempt(
          api,
          how,
          ROUTES[way]({ ...place, ...rest, annotations: { ...annotations, ...dialect } }),
        );
        const middlewares = deletesMiddlewares ? await api.list('Middleware', place) : [];
        for (const each of middlewares.filter(({ metadata }) => metadata.name !== 'open'))
          await attempt(api, 'delete', each);
      }
      await cluster.idle();
    });
    expect(stored).toBeGreaterThan(40);
    expect(seen).toContain(403);
    expect(seen).not.toContain(200);
  });

  describe('through kube-proxy', () => {
    const node = useNode(cluster);

    test('random writes never let an outsider in', async () => {
      const { place, api } = await tenancy();
      const write = fc.record({
        how: fc.constantFrom('apply', 'replace'),
        annotations: annotationsArbitrary(''),
        older: fc.constantFrom({}, {}, { 'service.beta.kubernetes.io/load-balancer-source-ranges': '0.0.0.0/0' }),
        ranges: fc.constantFrom(undefined, [], ['0.0.0.0/0'], [`${INSIDER}/32`], ['::/0']),
      });
      const manifest = ({ annotations, older, ranges }) =>
        loadBalancer({
          namespace: place.namespace,
          name: 'db',
          annotations: { ...annotations, ...older },
          spec: { ipFamilyPolicy: 'RequireDualStack', loadBalancerSourceRanges: ranges },
        });
      const { object } = await api.create(manifest({}));
      expect(object.spec.ports[0]).not.toHaveProperty('nodePort');
      const pinned = loadBalancer({ namespace: place.namespace, spec: { ports: [{ port: 80, nodePort: 30_080 }] } });
      await expect(api.create(pinned)).rejects.toThrow(/nodePort 30080/);
      await node.setEndpoints(object, [await node.backend('db')]);
      const to = await node.assignAddresses(object);

      const admitted = new Set();
      for (const each of fc.sample(write, { seed: SEED, numRuns: 25 })) {
        await attempt(api, each.how, manifest(each));
        await node.synced();
        const outcomes = await node.probeFrom([INSIDER, ...OUTSIDERS], { to });
        for (const [client, outcome] of Object.entries(outcomes)) if (outcome === 'db') admitted.add(client);
      }
      expect([...admitted]).toEqual([INSIDER]);
      expect((await api.get(object)).spec.ports[0]).not.toHaveProperty('nodePort');
    });
  });
});
