// What the API server's own policies hold: through `status`, during the emergency bypass, and after leaving Usher.
import { readFileSync } from 'node:fs';
import { afterEach, beforeAll, beforeEach, describe, expect, inject, test } from 'vitest';
import { applyAll, packagePath, parseManifests } from '../support/sandbox/index.js';
import {
  ALLOW,
  asking,
  EVERYONE,
  httpRoute,
  ingressClasses,
  loadBalancer,
  MANAGED_KEYS,
} from '../support/allowlist.js';
import { middlewareFilter, NGINX, NGINX_NEWER, PRIVATE, solver, TRAEFIK } from '../support/allowlist.js';
import { eventually, ingress, pod, providers, ref, service, useCluster, usher } from '../support/index.js';
import { ROUTES_BY_PATH } from '../support/paths.js';
import { answers, createSite, HOME, OFFICE, ROUTES, STRANGER } from '../support/sites.js';
import { authorizationPolicy, securityPolicy } from '../support/users-policies.js';
import { f5Policy, httpProxy, ingressRoute, ingressRouteTcp, kongPlugin, middleware } from '../support/vendors.js';
import { networkPolicy, openShiftRoute } from '../support/vendors.js';

const cluster = useCluster({
  crds: ['traefik', 'gateway-api', 'contour', 'openshift', 'istio', 'envoy-gateway', 'kong', 'f5'],
  traefik: ['ingress', 'crd', 'gateway'],
  controllerManager: false,
});
const hasTraefik = Boolean(inject('binaries').traefik);
const annotations = { [ALLOW]: 'office' };
const closed = { labels: PRIVATE, annotations };
const DROPPED = /kube-usher-lists.*CannotProtect/;

const sync = (items, verb = 'apply') =>
  cluster.kubectl([verb, '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
const place = (object, name, namespace, more) => ({
  ...object,
  metadata: { name, namespace, annotations: { ...object.metadata.annotations, ...more } },
});
const compress = (namespace) => middleware({ name: 'gzip', namespace, spec: { compress: {} } });
const withGzip = (namespace) => ({ [TRAEFIK]: `${namespace}-gzip@kubernetescrd` });

beforeAll(() => applyAll(cluster.api, ingressClasses()));

// A test may leave an address revoked, or Usher uninstalled.
beforeEach(async () => {
  if (!(await cluster.api.get(ref('MutatingWebhookConfiguration', 'kube-usher')))) await cluster.installUsher();
  await cluster.api.apply(providers({ office: OFFICE }));
  await cluster.idle();
});

// Routes share URLs across Namespaces, and one with no host shares them all.
afterEach(async () => {
  const kinds = 'ingresses,httproutes,grpcroutes,ingressroutes,ingressroutetcps,httpproxies,routes';
  expect(await cluster.kubectl(['delete', kinds, '--all', '--all-namespaces', '--wait=false'])).toMatchObject({
    code: 0,
  });
});

describe('a write through status', () => {
  const through = (subresource, object, metadata) => cluster.api.patch(object, { metadata }, { subresource });

  test("cannot change Usher's keys, a list, or what its controller reads beside it", async () => {
    const namespace = await cluster.namespace();
    const { object: web } = await cluster.api.create(asking('office', { namespace }));
    const { object: balancer } = await cluster.api.create(loadBalancer({ namespace, annotations }));
    const { object: game } = await cluster.api.create(pod({ namespace, annotations }));
    const home = ref('Namespace', await cluster.namespace(closed));
    const { object: own } = await cluster.api.create(
      ingress({ namespace: home.metadata.name, annotations: { [NGINX]: HOME } }),
    );
    for (const [object, map, key, value, subresource = 'status'] of [
      [web, 'annotations', ALLOW, null],
      [web, 'annotations', NGINX, null],
      [web, 'annotations', NGINX_NEWER, '0.0.0.0/0'],
      [web, 'annotations', 'nginx.ingress.kubernetes.io/satisfy', 'any'],
      [own, 'annotations', NGINX, null],
      [balancer, 'annotations', ALLOW, EVERYONE],
      [game, 'annotations', ALLOW, null],
      [home, 'labels', 'kube-usher.io/private', null],
      [home, 'annotations', ALLOW, EVERYONE],
    ])
      await expect(through(subresource, object, { [map]: { [key]: value } })).rejects.toThrow(
        `${key} cannot be changed`,
      );
    await expect(through('status', web, { annotations: null })).rejects.toThrow('cannot be changed');

    const stored = await cluster.api.get(home);
    const opened = { ...stored, metadata: { ...stored.metadata, labels: {} } };
    await expect(cluster.api.replace(opened, { subresource: 'finalize' })).rejects.toThrow('through finalize');
    await cluster.api.replace(stored, { subresource: 'finalize' });
  });

  test("stores a controller's status, and its own records", async () => {
    const namespace = await cluster.namespace();
    const records = { 'metallb.io/ip-allocated-from-pool': 'first', 'ingress.kubernetes.io/backends': '{}' };
    const status = { loadBalancer: { ingress: [{ ip: '192.0.2.9' }] } };
    for (const manifest of [
      asking('office', { namespace }),
      loadBalancer({ namespace, annotations }),
      ingress({ namespace, name: 'plain' }),
    ]) {
      const { object } = await cluster.api.create(manifest);
      expect((await cluster.api.status(object, status)).object.status).toMatchObject(status);
      const written = await through('status', object, { annotations: records, labels: { pool: 'first' } });
      expect(written.object.metadata.annotations).toMatchObject(records);
    }
  });
});

describe('while Usher answers, a list can go', () => {
  const replaced = async (before, after) => {
    expect((await cluster.api.create(before)).object.metadata.annotations).toHaveProperty([MANAGED_KEYS]);
    expect(await sync([after], 'replace')).toMatchObject({ code: 0 });
    return (await cluster.api.get(after)).metadata.annotations ?? {};
  };

  test('with a change of class or type, or with the request', async () => {
    const namespace = await cluster.namespace();
    const moved = await replaced(
      asking('office', { namespace }),
      asking('office', { namespace, className: 'traefik' }),
    );
    expect(moved).not.toHaveProperty([NGINX]);
    await replaced(loadBalancer({ namespace, annotations }), loadBalancer({ namespace, spec: { type: 'ClusterIP' } }));
    await replaced(asking('office', { namespace, name: 'a' }), ingress({ namespace, name: 'a' }));
    await replaced(
      asking('office', { namespace, name: 'b' }),
      asking(EVERYONE, { namespace, name: 'b', className: 'f5' }),
    );
  });

  test("for the user's own, in a private Namespace", async () => {
    const namespace = await cluster.namespace(closed);
    await cluster.api.create(middleware({ name: 'mine', namespace, spec: { ipAllowList: { sourceRange: [HOME] } } }));
    await cluster.idle();
    const traefik = { namespace, name: 'a', className: 'traefik' };
    for (const [before, after] of [
      [ingress({ namespace }), ingress({ namespace, annotations: { [NGINX_NEWER]: HOME } })],
      [ingress(traefik), ingress({ ...traefik, annotations: { [TRAEFIK]: `${namespace}-mine@kubernetescrd` } })],
      [ingressRoute({ namespace }), ingressRoute({ namespace, routes: [{ middlewares: [{ name: 'mine' }] }] })],
      [networkPolicy({ namespace, annotations }), networkPolicy({ namespace, spec: { ingress: [{}] } })],
    ])
      expect(await replaced(before, after)).not.toHaveProperty([MANAGED_KEYS]);
  });
});

describe.skipIf(!hasTraefik)('without Usher', () => {
  async function refusesOnlyNewObjectsThatLackAList(manifests, open, home) {
    const create = ({ metadata: { namespace, annotations, labels }, ...rest }) =>
      cluster.api.create({ ...rest, metadata: { name: 'new', namespace, annotations, labels } }, { dryRun: true });
    // Under a limit a public request is cut down, which a webhook's condition cannot know.
    for (const manifest of manifests.filter(({ metadata }) => metadata.name !== 'cut-down')) {
      await expect(create(manifest), JSON.stringify(manifest)).rejects.toThrow('needs-list.kube-usher.io');
      // As from a backup. The API server would refuse a Service's old addresses.
      if (manifest.kind !== 'Service') await create(await cluster.api.get(manifest));
    }
    await expect(create(service({ namespace: home, spec: { type: 'NodePort' } }))).rejects.toThrow('needs-list');
    const { object: plain } = await cluster.api.create(ingress({ namespace: open, name: 'plain' }));
    await expect(cluster.api.patch(plain, { metadata: { annotations } })).rejects.toThrow('needs-list');
    for (const namespace of [open, home])
      for (const manifest of [
        asking('office', { namespace, annotations: { [NGINX]: HOME } }),
        asking(EVERYONE, { namespace }),
        service({ namespace, annotations }),
        solver({ namespace }),
        ingress({ namespace, className: 'traefik', annotations: { 'kube-usher.io/adopted': 'true' } }),
      ])
        await create(manifest);
  }

  test('during the bypass, no output can be dropped while its request stays', { timeout: 120_000 }, async () => {
    const routesIn = (namespace) => [
      ingress(),
      ingress({ className: 'traefik', annotations: withGzip(namespace) }),
      httpRoute({ spec: { rules: [{ filters: [middlewareFilter('gzip')] }] } }),
      { ...httpRoute({ spec: { rules: [{}] } }), kind: 'GRPCRoute' },
      ingressRoute(),
      ingressRouteTcp({ spec: { entryPoints: ['unused'] } }),
      httpProxy(),
      httpProxy({ virtualhost: false }),
      openShiftRoute(),
      loadBalancer(),
    ];
    const policies = [
      middleware(),
      middleware({ kind: 'MiddlewareTCP' }),
      networkPolicy({ spec: { ingress: [{ ports: [{ port: 80 }] }] } }),
      kongPlugin(),
      f5Policy(),
      { ...authorizationPolicy(), spec: { action: 'ALLOW', rules: [{}] } },
      { ...authorizationPolicy(), spec: { action: 'DENY', rules: [{}] } },
      {
        ...securityPolicy(),
        spec: { targetRefs: [{ group: 'gateway.networking.k8s.io', kind: 'HTTPRoute', name: 'none' }] },
      },
    ];
    const [{ namespace: open }, { namespace: home }] = [await createSite(cluster), await createSite(cluster, closed)];
    const limited = await cluster.namespace({
      ...closed,
      annotations: { ...annotations, 'kube-usher.io/allow-at-most': 'office' },
    });
    const manifests = [
      ...[...routesIn(open), ...policies].map((each, i) => place(each, `o${i}`, open, annotations)),
      ...routesIn(home).map((each, i) => place(each, `o${i}`, home)),
      place(ingressRoute(), 'block-list', open, { [ALLOW]: `${EVERYONE}, except ${STRANGER}` }),
      ...Object.entries(ROUTES_BY_PATH).map(([kind, make], i) =>
        place(
          make({ '/status': `office, ${EVERYONE}`, '/admin': 'office' }, undefined, {
            host: `${kind.toLowerCase()}.test`,
          }),
          `paths${i}`,
          open,
        ),
      ),
      place(ingressRoute(), 'cut-down', limited, { [ALLOW]: EVERYONE }),
    ];
    await applyAll(cluster.api, [compress(open), compress(home)]);
    const first = await sync(manifests);
    expect(first.code, first.stderr).toBe(0);
    const again = await sync(manifests, 'replace');
    expect(again.code, again.stderr).toBe(0);

    const manual = readFileSync(packagePath('docs/operations.md'), 'utf8');
    const [bypass, undo] = [...manual.matchAll(/^kubectl (patch mutatingwebhookconfiguration [^']+)'([^']+)'/gm)].map(
      ([, words, patch]) => [...words.split(/\s+/).filter(Boolean), patch],
    );
    await cluster.whileUsherIsDown(async () => {
      await cluster.kubectl(bypass);
      const edit = (object) => cluster.api.patch(object, { metadata: { labels: { edited: 'yes' } } });
      await eventually(() => edit(manifests[0]));
      const byHand = { loadBalancerSourceRanges: [`${OFFICE}/32`] };
      await expect(cluster.api.create(loadBalancer({ namespace: limited, spec: byHand }))).rejects.toThrow(
        'no list closes node ports',
      );
      await refusesOnlyNewObjectsThatLackAList(manifests, open, home);
      for (const manifest of manifests) {
        const { object: stored } = await edit(manifest);
        const bare = {
          ...manifest,
          metadata: { ...manifest.metadata, resourceVersion: stored.metadata.resourceVersion },
        };
        await expect(cluster.api.replace(bare), JSON.stringify(bare)).rejects.toThrow(DROPPED);
      }
      // An apply keeps Usher's record, and drops the reference.
      expect(
        (await sync([manifests[1], manifests[2], manifests[4]])).stderr.match(/kube-usher-lists.*CannotProtect/g),
      ).toHaveLength(3);

      await cluster.api.patch(manifests[0], { metadata: { annotations: { [NGINX]: HOME } } });
      await cluster.api.patch(manifests[0], { metadata: { annotations: { [ALLOW]: EVERYONE, [NGINX]: null } } });
      await cluster.api.patch(manifests[1], { metadata: { annotations: { [ALLOW]: null, [TRAEFIK]: null } } });
      await cluster.kubectl(undo);
    });
  });

  /** Sites with a request of their own, a private Namespace's, and a generated route, as they are kept in Git. */
  async function repository() {
    const [{ namespace }, { namespace: home }] = [await createSite(cluster), await createSite(cluster, closed)];
    const hosts = ['ingress', 'gateway', 'route', 'generated', 'private'].map((name) => `${name}.${namespace}.test`);
    const asks = { [ALLOW]: `office, ${HOME}` };
    const route = {
      'kube-usher.io/route': 'ingress',
      'kube-usher.io/ingress-class': 'traefik',
      'kube-usher.io/host': hosts[3],
      'kube-usher.io/path': '/',
    };
    const manifests = [
      compress(namespace),
      ROUTES.Ingress({ namespace, name: 'shop', host: hosts[0], annotations: { ...asks, ...withGzip(namespace) } }),
      ROUTES.Gateway({ namespace, host: hosts[1], annotations: asks }),
      ingressRoute({ namespace, host: hosts[2], annotations: asks }),
      place(cluster.traefik.backend('app', namespace), 'app', namespace, { ...asks, ...route }),
      ROUTES.Gateway({ namespace: home, host: hosts[4] }),
    ];
    const applied = await sync(manifests);
    expect(applied.code, applied.stderr).toBe(0);
    const holds = () =>
      Promise.all(hosts.map((host) => answers(cluster, { host }, { [OFFICE]: 200, [HOME]: 403, [STRANGER]: 403 })));
    // No manifest has the revocation.
    await cluster.api.apply(providers({ office: OFFICE, _revoked: HOME }));
    await holds();

    const args = ['eject', '-f', '-', '--kubeconfig', cluster.sandbox.kubeconfig];
    const { code, stdout, stderr } = await usher(args, { stdin: JSON.stringify(manifests) });
    expect(code, stderr).toBe(0);
    expect(stdout).not.toContain(ALLOW);
    return { manifests, ejected: parseManifests(stdout), holds };
  }

  /** Traefik has seen all earlier writes of these kinds once it serves a later one. */
  async function traefikCaughtUp() {
    const { namespace, host } = await createSite(cluster);
    const routes = [
      ROUTES.Ingress({ namespace, host: `a.${host}` }),
      ROUTES.Gateway({ namespace, host: `b.${host}` }),
      ingressRoute({ namespace, host: `c.${host}` }),
    ];
    await applyAll(cluster.api, routes);
    for (const prefix of 'abc') await answers(cluster, { host: `${prefix}.${host}` }, { [STRANGER]: 200 });
  }

  test('ejected manifests that are synced too early keep every 403', { timeout: 120_000 }, async () => {
    const { ejected, holds } = await repository();
    // Usher removes the route that it generated once the Service no longer asks, and the next sync brings it back.
    for (let round = 0; round < 2; round++) {
      await eventually(async () => expect(await sync(ejected)).toMatchObject({ code: 0 }));
      await cluster.idle();
    }
    await traefikCaughtUp();
    await holds();
  });

  test('after an eject, an uninstall and a sync, every 403 is still a 403', { timeout: 120_000 }, async () => {
    const { manifests, ejected, holds } = await repository();
    await cluster.usher.stop();
    const install = packagePath('webhook-config/install.yaml');
    const shipped = parseManifests(readFileSync(install, 'utf8')).filter(
      ({ apiVersion }) => !apiVersion.startsWith('cert-manager'),
    );
    const uninstall = ['delete', '--ignore-not-found', '-f', '-', '--selector=app.kubernetes.io/component!=retained'];
    expect(
      await cluster.kubectl(uninstall, JSON.stringify({ apiVersion: 'v1', kind: 'List', items: shipped })),
    ).toMatchObject({ code: 0 });

    await eventually(async () =>
      expect((await sync(manifests)).stderr.match(/kube-usher-lists.*CannotProtect/g)).toHaveLength(4),
    );
    expect(await sync(ejected)).toMatchObject({ code: 0 });
    await traefikCaughtUp();
    await holds();

    // The manifests are whole: they also restore what is deleted.
    await eventually(async () => expect(await sync(ejected, 'delete')).toMatchObject({ code: 0 }));
    expect(await sync(ejected)).toMatchObject({ code: 0 });
    await traefikCaughtUp();
    await holds();
  });
});
