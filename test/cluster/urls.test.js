// What Usher says of a URL, against real requests through Traefik's four providers.
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { MemoryView } from '../../src/core/memory-view.ts';
import { loopbackService } from '../../src/demo/sandbox/loopback-service.ts';
import { readEntry } from '../../src/features/allowlist/index.ts';
import { ALLOW, gateway, ingressClasses, TRAEFIK, traefikObject } from '../support/allowlist.js';
import { contextOf } from '../support/config.js';
import { auditRows } from '../support/audit-rows.js';
import { reportedRows } from '../support/audit.js';
import { eventually, useCluster } from '../support/index.js';
import { seeded } from '../support/random-world.js';
import { applyAll, startTraefik } from '../support/sandbox/index.js';
import { answers, createSite, HOME, OFFICE, ROUTES, STRANGER, strangerSees } from '../support/sites.js';
import { PROVIDERS, routeAt } from '../support/urls.js';

const LOOPBACK = '127.0.0.1';
const PRIORITY = 'traefik.ingress.kubernetes.io/router.priority';
const SEED = Number(process.env.USHER_TEST_SEED ?? 1);
const RANDOM_HOSTS = 25;
const PATHS = ['/', '/app', '/apple', '/app/admin'];
const KINDS = [
  'Ingress',
  'HTTPRoute',
  'IngressRoute',
  'Middleware',
  'Service',
  'IngressClass',
  'Gateway',
  'GatewayClass',
  'Namespace',
];

/** A protected `/app` beside a public `/`, in each way in which one provider might prefer the public route. */
const HARD_PAIRS = PROVIDERS.flatMap((provider) =>
  [
    [{}, { isWildcard: true }],
    [{ lacks: 'port' }],
    [{ lacks: 'Service' }],
    [{ tls: true }],
    [{}, { tls: true }],
    [{ isExact: true }],
  ].map(([closed, open]) => [
    { provider, path: '/app', allow: OFFICE, ...closed },
    { provider, ...open },
  ]),
).flatMap((pair, h) =>
  pair.map((route, i) => ({
    name: `p${h}-${i}`,
    host: `${route.isWildcard ? '*' : 'www'}.p${h}.test`,
    backend: 'a',
    ...route,
  })),
);

describe.skipIf(!inject('binaries').traefik)('through Traefik', () => {
  const cluster = useCluster({ crds: ['traefik', 'gateway-api'], controllerManager: false });
  let ports;
  beforeAll(async () => {
    const other = await cluster.sandbox.workspace.port();
    // As in Traefik's chart, the second entry point adds TLS to the routers that have none.
    const args = [`--entrypoints.other.address=${LOOPBACK}:${other}`, '--entrypoints.other.http.tls=true'];
    cluster.traefik = await startTraefik(cluster.sandbox, ['nginx', 'ingress', 'crd', 'gateway'], args);
    ports = [cluster.traefik.port, other];
    await applyAll(cluster.api, ingressClasses());
  });

  /** A Service that answers with its name. The Gateway provider reaches it through a TraefikService. */
  async function backend(name, namespace) {
    const server = http.createServer((_, response) => response.end(name));
    await once(server.listen(0, LOOPBACK), 'listening');
    cluster.sandbox.workspace.defer(() => server.close().closeAllConnections());
    const wrapper = traefikObject(
      'TraefikService',
      { name, namespace },
      { weighted: { services: [{ name, port: 'http' }] } },
    );
    return [loopbackService(name, namespace, server.address().port), wrapper];
  }

  /** What the client gets at each entry point: a backend's name, or a status. Traefik's certificate is one that it made up. */
  async function responses({ scheme, host, path }, localAddress) {
    const options = {
      host: LOOPBACK,
      path,
      localAddress,
      headers: { host },
      servername: host,
      rejectUnauthorized: false,
      agent: false,
    };
    const ask = async (port) => {
      const [response] = await once({ http, https }[scheme].get({ ...options, port }), 'response');
      const body = await text(response);
      return response.statusCode === 200 ? body : response.statusCode;
    };
    return Promise.all(ports.map(ask));
  }

  function randomRoutes(namespace) {
    const { below, pick } = seeded(SEED);
    const rarely = (value) => (below(7) === 0 ? value : undefined);
    return Array.from({ length: RANDOM_HOSTS }, (_, h) => {
      const usual = pick(...PROVIDERS);
      return Array.from({ length: 2 + below(3) }, (_, i) => ({
        name: `h${h}-${i}`,
        namespace,
        host: rarely(`*.h${h}.test`) ?? `www.h${h}.test`,
        provider: pick(usual, usual, pick(...PROVIDERS)),
        path: pick('/', '/app', '/app/admin'),
        isExact: rarely(true),
        backend: pick('a', 'a', 'b'),
        allow: pick(undefined, OFFICE, `${OFFICE}, ${HOME}`),
        tls: rarely(true),
        entryPoint: rarely('other'),
        priority: rarely(pick(1, 100)),
        lacks: rarely(pick('Service', 'port', 'Middleware')),
      }));
    }).flat();
  }

  test('no client that the audit keeps out of a URL reaches the backend', { timeout: 240_000 }, async () => {
    const { api } = cluster;
    const namespace = await cluster.namespace();
    const backends = [...(await backend('a', namespace)), ...(await backend('b', namespace))];
    await applyAll(api, [...backends, ...gateway({ namespace, port: ports[0] })]);
    // Those without a list come first, since some would be refused afterwards.
    const routes = [...randomRoutes(namespace), ...HARD_PAIRS.map((route) => ({ ...route, namespace }))].sort(
      (a, b) => Boolean(a.allow) - Boolean(b.allow),
    );
    const last = PROVIDERS.map((provider, i) => ({
      provider,
      namespace,
      name: `last-${i}`,
      host: `last-${i}.test`,
      backend: 'a',
      allow: OFFICE,
    }));
    for (const route of [...routes, ...last]) await api.create(routeAt(route));
    await cluster.idle();
    for (const { host } of last) await answers(cluster, { host }, { [OFFICE]: 200 });

    const objects = (await Promise.all(KINDS.map((kind) => api.list(kind)))).flat();
    const context = contextOf(new MemoryView(objects));
    const urls = [...new Set(routes.map(({ host }) => host.replace('*', 'www')))].flatMap((host) =>
      ['http', 'https'].flatMap((scheme) => PATHS.map((path) => ({ scheme, host, path }))),
    );
    const [cases, { pick }] = [[], seeded(SEED)];
    for (const url of urls) {
      const client = pick(HOME, STRANGER);
      const got = await responses(url, client);
      cases.push({
        url,
        client,
        rows: auditRows(objects, context, readEntry(client).cidrs[0], url),
        real: got.filter((each) => typeof each === 'string'),
        isRefused: got.includes(403),
      });
    }

    const backendOf = ({ name }) => routes.find((route) => route.name === name).backend;
    const isUnsafe = ({ rows, real }) =>
      real.some((name) => {
        const leadingThere = rows.filter((row) => backendOf(row) === name);
        return leadingThere.length === 0 || leadingThere.some(({ admits }) => !admits);
      });
    const show = ({ url, client, real, rows }) =>
      JSON.stringify({
        url,
        client,
        real,
        said: rows.map(({ name, admits }) => [name, admits]),
        routes: routes.filter(({ host }) => host.endsWith(url.host.slice(3))),
      });
    expect.soft(cases.filter(isUnsafe).map(show)).toEqual([]);

    const keptOut = cases.filter(({ real }) => real.length === 0);
    const tooCautious = keptOut.filter(({ rows }) => rows.some(({ admits }) => admits));
    // Elsewhere no list is at work: no route answers, as where a gateway has no TLS or Traefik drops the only one.
    const refused = tooCautious.filter(({ isRefused }) => isRefused);
    console.info(
      `seed ${SEED}: of ${cases.length} answers, ${tooCautious.length} admit in error, ${refused.length} where a list refuses`,
    );
    expect(Math.min(keptOut.length, cases.length - keptOut.length)).toBeGreaterThan(cases.length / 10);
    expect(refused.length / cases.length).toBeLessThan(0.1);

    const verdictsIn = (rows) => rows.map(({ name, admits }) => [name, admits]);
    for (const admits of [true, false]) {
      const { url, client, rows } = cases.find(
        (each) => each.rows.length > 1 && each.rows.every((row) => row.admits === admits),
      );
      const reported = await reportedRows(cluster, '--url', `${url.scheme}://${url.host}${url.path}`, '--ip', client);
      expect(verdictsIn(reported)).toEqual(verdictsIn(rows));
    }
  });

  test.for([
    ['a chain that lacks a Middleware', (namespace) => `${namespace}-login@kubernetescrd`],
    ['a name without its provider', () => 'login'],
  ])('%s lets a broader route answer, and the audit says so', async ([, referenceIn]) => {
    const { api } = cluster;
    const site = await createSite(cluster);
    const { namespace, host } = site;
    const chain = { chain: { middlewares: [{ name: 'password' }] } };
    await api.create(traefikObject('Middleware', { name: 'login', namespace }, chain));
    const annotations = { [ALLOW]: 'office', [TRAEFIK]: referenceIn(namespace) };
    await api.create(ROUTES.Ingress({ ...site, annotations }));
    const neighbour = await createSite(cluster);
    await api.create(ROUTES.Ingress({ ...neighbour, host, annotations: { [PRIORITY]: '1' } }));
    await answers(cluster, site, { [STRANGER]: 200 });
    expect(await reportedRows(cluster, '--only-namespace', namespace)).toMatchObject([
      { state: 'public', notes: [expect.stringContaining('Traefik drops')] },
    ]);
  });

  test('a Middleware stays while a public route would answer in place of the protected one that names it', async () => {
    const { api } = cluster;
    const site = await createSite(cluster);
    const admin = { ...site, name: 'admin', path: '/admin' };
    const headers = traefikObject('Middleware', { name: 'headers', namespace: site.namespace }, { compress: {} });
    const annotations = { [ALLOW]: 'office', [TRAEFIK]: `${site.namespace}-headers@kubernetescrd` };
    for (const object of [headers, ROUTES.Ingress({ ...admin, annotations }), ROUTES.Ingress(site)])
      await api.create(object);
    await answers(cluster, admin, { [OFFICE]: 200, [STRANGER]: 403 });
    await cluster.idle();
    await expect(api.delete(headers)).rejects.toThrow(/NotProtected: without this Middleware/);

    await api.patch(ROUTES.Ingress(admin), { metadata: { annotations: { [TRAEFIK]: null } } });
    await api.delete(headers);
    await answers(cluster, admin, { [OFFICE]: 200, [STRANGER]: 403 });
  });

  test.for(['nginx', 'Ingress'])(
    'a move from %s to an HTTPRoute that lost its request is refused',
    async (provider) => {
      const { api } = cluster;
      const site = await createSite(cluster);
      const annotations = { [ALLOW]: 'office' };
      const old = ROUTES[provider]({ ...site, annotations });
      await api.create(old);
      await answers(cluster, site, { [OFFICE]: 200 });
      const seen = await strangerSees(cluster, site, async () => {
        await expect(api.create(ROUTES.Gateway(site))).rejects.toThrow(
          /conflicts.kube-usher.io.*NotProtected: the HTTPRoute has no list/,
        );
        await api.create(ROUTES.Gateway({ ...site, annotations }));
        await expect(api.patch(old, { metadata: { annotations: { [ALLOW]: null } } })).rejects.toThrow(
          'NotProtected: the Ingress has no list',
        );
        await api.delete(old);
        await answers(cluster, site, { [OFFICE]: 200, [HOME]: 403 });
      });
      expect(seen).not.toContain(200);
    },
  );

  test('the old protected Ingress cannot be deleted before the old public one', async () => {
    const { api } = cluster;
    const site = await createSite(cluster);
    const admin = { ...site, path: '/admin' };
    const [root, old, moved] = [
      ROUTES.Ingress(site),
      ...[ROUTES.Ingress, ROUTES.Gateway].map((route) =>
        route({ ...admin, name: 'admin', annotations: { [ALLOW]: 'office' } }),
      ),
    ];
    for (const route of [old, root, moved]) await api.create(route);
    await cluster.idle();
    await answers(cluster, admin, { [OFFICE]: 200, [HOME]: 403 });
    const seen = await strangerSees(cluster, admin, async () => {
      await expect(api.delete(old)).rejects.toThrow(
        /NotProtected: without this Ingress, Ingress .*web would let everyone in/,
      );
      for (const route of [root, old]) await api.delete(route);
      await answers(cluster, site, { [OFFICE]: 404 });
      await answers(cluster, admin, { [OFFICE]: 200, [HOME]: 403 });
    });
    expect(seen).not.toContain(200);
  });

  test('a protected HTTPRoute beside the old public Ingress gets a warning and an Event', async () => {
    const site = await createSite(cluster);
    await cluster.api.create(ROUTES.nginx(site));
    await cluster.idle();
    const { object, warnings } = await cluster.api.create(
      ROUTES.Gateway({ ...site, annotations: { [ALLOW]: 'office' } }),
    );
    expect(warnings).toEqual([expect.stringContaining(`NotProtected: Ingress ${site.namespace}/web admits more`)]);
    await eventually(async () => expect(await cluster.events(object, 'NotProtected')).toHaveLength(1));
  });
});
