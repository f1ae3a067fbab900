// Real traffic through Traefik's own kinds, a GRPCRoute, and the recipes that use Traefik.
import { once } from 'node:events';
import http from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import { beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { createAuthority, issueCertificate } from '../../src/certs/issue.ts';
import { withAnnotations } from '../../src/core/metadata.ts';
import { applyAll, packagePath, readManifests, startTraefik } from '../support/sandbox/index.js';
import { loopbackService } from '../../src/demo/sandbox/loopback-service.ts';
import {
  ALLOW,
  gateway,
  EVERYONE,
  httpRoute,
  ingressClasses,
  middlewareFilter,
  PRIVATE,
} from '../support/allowlist.js';
import { eventually, ingress, ingressClass, providers, ref, service, useCluster } from '../support/index.js';
import { ALLOW_PATHS, ROUTES_BY_PATH } from '../support/paths.js';
import { startPodServer, whyNoPodNetwork } from '../support/pod-network.js';
import { answers, createSite, HOME, OFFICE, ROUTES, STRANGER, strangerSees } from '../support/sites.js';
import { ingressRoute, ingressRouteTcp, middleware } from '../support/vendors.js';

const [LOOPBACK, CDN, OTHER_PROXY] = ['127.0.0.1', '127.0.0.5', '127.0.0.6'];
const noPodNetwork = await whyNoPodNetwork();

/** The status of one request, or `closed` if the connection ends without an answer. */
async function ask(protocol, options) {
  try {
    const [response] = await once(protocol.get({ host: LOOPBACK, agent: false, ...options }), 'response');
    return response.resume().statusCode;
  } catch (error) {
    if (['ECONNRESET', 'EPIPE'].includes(error.code)) return 'closed';
    throw error;
  }
}

describe.skipIf(!inject('binaries').traefik)('through Traefik', () => {
  const cluster = useCluster({ crds: ['traefik', 'gateway-api'], controllerManager: false });
  let tcpPort;
  beforeAll(async () => {
    tcpPort = await cluster.sandbox.workspace.port();
    const args = [
      `--entrypoints.tcp.address=${LOOPBACK}:${tcpPort}`,
      `--entrypoints.web.forwardedheaders.trustedips=${CDN},${OTHER_PROXY}`,
    ];
    cluster.traefik = await startTraefik(cluster.sandbox, ['ingress', 'crd', 'gateway'], args);
    await applyAll(cluster.api, ingressClasses());
  });

  const example = (name, namespace) =>
    readManifests(packagePath(`examples/allowlist/${name}.yaml`)).map((each) => ({
      ...each,
      metadata: { ...each.metadata, namespace },
    }));

  /** Expects `outcomeFor` to give the office one outcome and everyone else another, before and after the office moves. */
  async function expectToFollow({ namespace }, outcomeFor, admitted, refused) {
    const outcomes = () => Promise.all([OFFICE, HOME].map(outcomeFor));
    await eventually(async () => expect(await outcomes()).toEqual([admitted, refused]));
    await cluster.api.apply(providers({ office: HOME }, namespace));
    await eventually(async () => expect(await outcomes()).toEqual([refused, admitted]));
  }

  test("an IngressRoute admits the list on every route, before the user's Middlewares", async () => {
    const site = await createSite(cluster);
    const redirect = { redirectScheme: { scheme: 'https' } };
    const routes = [{}, { path: '/old', middlewares: [{ name: 'redirect' }] }];
    const seen = await strangerSees(cluster, site, async () => {
      await cluster.api.apply(middleware({ name: 'redirect', namespace: site.namespace, spec: redirect }));
      await cluster.api.apply(ingressRoute({ ...site, allow: 'office', routes }));
      await answers(cluster, site, { [OFFICE]: 200, [HOME]: 403 });
      await answers(cluster, { ...site, path: '/old' }, { [OFFICE]: 302, [HOME]: 403 });
      await cluster.api.apply(providers({ office: HOME }, site.namespace));
      await answers(cluster, site, { [OFFICE]: 403, [HOME]: 200 });
    });
    expect(seen).not.toContain(200);
    await cluster.api.apply(ingressRoute({ ...site, routes }));
    await answers(cluster, site, { [STRANGER]: 200 });
    await eventually(async () =>
      expect(await cluster.api.list('Middleware', { namespace: site.namespace })).toHaveLength(1),
    );
  });

  describe.each(['HTTPRoute', 'IngressRoute'])('an %s with allow-paths', (kind) => {
    const backend = { group: 'traefik.io', kind: 'TraefikService', name: 'web' };
    const routeOf = (site, asks, prefixes) => ROUTES_BY_PATH[kind](asks, prefixes, { ...site, backend });
    /** Waits until exactly these clients get in at each path. */
    async function admits(site, byPath) {
      for (const [path, clients] of Object.entries(byPath)) {
        const statuses = [OFFICE, HOME, STRANGER].map((client) => [client, clients.includes(client) ? 200 : 403]);
        await answers(cluster, { ...site, path }, Object.fromEntries(statuses));
      }
    }

    test('admits the list of each path, while rules are added, reordered and removed', async () => {
      const site = await createSite(cluster);
      const apply = (asks, prefixes) => cluster.api.apply(routeOf(site, asks, prefixes));
      const asks = { '/': 'office', '/hooks': HOME, '/status': EVERYONE };
      const everyone = [OFFICE, HOME, STRANGER];
      const seen = await strangerSees(cluster, { ...site, path: '/hooks/x' }, async () => {
        await apply({ '/': 'office' });
        await admits(site, { '/hooks': [OFFICE] });
        await apply(asks);
        const added = {
          '/': [OFFICE],
          '/hooks': [HOME],
          '/hooks/x': [HOME],
          '/hooksmith': [OFFICE],
          '/status': everyone,
        };
        await admits(site, added);

        await apply({ ...asks, '/status/inner': 'office' }, ['/status', '/status/inner', '/hooks', '/']);
        await admits(site, { '/status/inner': [OFFICE], ...added });
        await apply({ '/': 'office', '/status': EVERYONE }, ['/', '/status']);
        await admits(site, { '/hooks': [OFFICE], '/status/inner': everyone });
      });
      expect(seen).not.toContain(200);
      await eventually(async () =>
        expect(await cluster.api.list('Middleware', { namespace: site.namespace })).toHaveLength(2),
      );
    });

    test('lets no spelling of a path into a rule whose list excludes the client', async () => {
      const site = await createSite(cluster);
      const route = routeOf(site, { '/': 'office', '/status': EVERYONE, '/status/inner': 'office' });
      // Each rule marks its answers, so that the test can tell which one a spelling has reached.
      const marks = (route.spec.rules ?? route.spec.routes).map((rule, i) => {
        const name = ['other', 'status', 'inner'][i];
        Object.assign(rule, kind === 'HTTPRoute' ? { filters: [middlewareFilter(name)] } : { middlewares: [{ name }] });
        return middleware({
          name,
          namespace: site.namespace,
          spec: { headers: { customResponseHeaders: { 'x-rule': name } } },
        });
      });
      await applyAll(cluster.api, [...marks, route]);
      await admits(site, { '/admin': [OFFICE], '/status': [OFFICE, HOME, STRANGER], '/status/inner': [OFFICE] });
      async function ruleFor(path, localAddress) {
        const options = {
          host: LOOPBACK,
          port: cluster.traefik.port,
          path,
          localAddress,
          headers: { host: site.host },
        };
        const [response] = await once(http.get({ ...options, agent: false }), 'response');
        return response.resume().headers['x-rule'];
      }

      const spellings = {
        other: ['/status/../admin', '/status/%2e%2e/admin', '/status%2F..%2Fadmin', '/status%2Finner', '/STATUS'],
        inner: ['/status//inner', '//status/inner', '/status/x/../inner', '/status/./inner', '/status/%69nner'],
        status: ['//status', '/status/INNER', '/status/..%2Fadmin'],
      };
      for (const [rule, paths] of Object.entries(spellings))
        for (const path of paths) {
          const reached = [await ruleFor(path, OFFICE), await ruleFor(path, STRANGER)];
          expect(reached, path).toEqual([rule, rule === 'status' ? rule : undefined]);
        }
    });

    test('is left as it is by a write that is refused or rejected', async () => {
      const site = await createSite(cluster);
      const asks = { '/': 'office', '/hooks': HOME };
      const { object } = await cluster.api.apply(routeOf(site, asks));
      await admits(site, { '/': [OFFICE], '/hooks': [HOME] });

      await expect(cluster.api.apply(routeOf(site, asks, ['/']))).rejects.toThrow('would need two lists');
      const mistyped = { metadata: { annotations: { [ALLOW_PATHS]: `hooks: ${STRANGER}` } } };
      await expect(cluster.api.patch(object, mistyped)).rejects.toThrow('InvalidPaths');
      // The API server finds the label invalid only after Usher has prepared this write.
      const wider = routeOf(site, { '/': 'office', '/hooks': EVERYONE, '/new': EVERYONE });
      wider.metadata.labels = { invalid: 'not a label' };
      await expect(cluster.api.apply(wider)).rejects.toThrow('metadata.labels');
      await cluster.idle();
      const middlewares = await cluster.api.list('Middleware', { namespace: site.namespace });
      expect(middlewares.map(({ spec }) => spec.ipAllowList.sourceRange.join()).sort()).toEqual([
        '0.0.0.0/0,::/0',
        `${OFFICE}/32`,
        `${HOME}/32`,
      ]);
      await admits(site, { '/': [OFFICE], '/hooks': [HOME], '/new': [OFFICE] });
    });
  });

  test('the recipe for paths closes the route and opens two of them', async () => {
    const { namespace } = await createSite(cluster);
    await cluster.api.apply(providers({ office: OFFICE, 'github-hooks': HOME }, namespace));
    const [route] = example('paths', namespace);
    route.spec.parentRefs = [{ name: 'traefik' }];
    for (const rule of route.spec.rules)
      rule.backendRefs = [{ group: 'traefik.io', kind: 'TraefikService', name: 'web' }];
    await cluster.api.apply(route);
    const at = (path) => ({ host: 'ci.example.com', path });
    await answers(cluster, at('/admin'), { [OFFICE]: 200, [HOME]: 403, [STRANGER]: 403 });
    await answers(cluster, at('/hooks/push'), { [OFFICE]: 403, [HOME]: 200, [STRANGER]: 403 });
    await answers(cluster, at('/status'), { [STRANGER]: 200 });
  });

  test('allow-paths alone reaches the webhook, and cannot be added through status', async () => {
    const namespace = await cluster.namespace();
    const annotations = { [ALLOW_PATHS]: '/admin: 127.0.0.2' };
    await expect(cluster.api.create(ingress({ namespace, annotations }))).rejects.toThrow(
      'this Ingress holds one list',
    );
    const { object } = await cluster.api.create(ingress({ namespace }));
    const { code, stderr } = await cluster.kubectl([
      'patch',
      'ingress',
      object.metadata.name,
      '-n',
      namespace,
      '--subresource=status',
      '--type=merge',
      '-p',
      JSON.stringify({ metadata: { annotations } }),
    ]);
    expect([code, stderr]).toEqual([1, expect.stringContaining('cannot be changed through status')]);
  });

  test('a list holds on a parent IngressRoute, and on a child', async () => {
    const site = await createSite(cluster);
    const child = (name, allow) =>
      ingressRoute({
        ...site,
        name,
        allow,
        routes: [{ path: `/${name}` }],
        spec: { parentRefs: [{ name: 'parent' }] },
      });
    await applyAll(cluster.api, [
      ingressRoute({ ...site, name: 'parent', allow: `office, ${HOME}`, routes: [{ services: undefined }] }),
      child('shop'),
      child('admin', `office, ${STRANGER}`),
    ]);
    await answers(cluster, { ...site, path: '/shop' }, { [OFFICE]: 200, [HOME]: 200, [STRANGER]: 403 });
    await answers(cluster, { ...site, path: '/admin' }, { [OFFICE]: 200, [HOME]: 403, [STRANGER]: 403 });
  });

  test('an IngressRouteTCP is closed once its Namespace is private, and its manifest still applies', async () => {
    const site = await createSite(cluster);
    const route = ingressRouteTcp({ namespace: site.namespace, spec: { entryPoints: ['tcp'] } });
    onTestFinished(() => cluster.api.delete(route));
    const outcomeFor = (localAddress) => ask(http, { port: tcpPort, localAddress });
    await cluster.api.apply(route);
    await eventually(async () => expect(await outcomeFor(HOME)).toBe(200));

    const metadata = { labels: PRIVATE, annotations: { [ALLOW]: 'office' } };
    await cluster.api.patch({ kind: 'Namespace', metadata: { name: site.namespace } }, { metadata });
    await expectToFollow(site, outcomeFor, 200, 'closed');
    const { spec } = await cluster.api.get(route);
    expect((await cluster.api.apply(route)).object.spec).toEqual(spec);
  });

  test.each([
    ['its own request', (site) => [ingressRouteTcp({ ...site, allow: 'office' })]],
    [
      "the user's MiddlewareTCP",
      (site) => [
        middleware({ kind: 'MiddlewareTCP', namespace: site.namespace, allow: 'office' }),
        ingressRouteTcp({ ...site, routes: [{ middlewares: [{ name: 'web' }] }] }),
      ],
    ],
  ])('an IngressRouteTCP that passes TLS through admits the list of %s', async (_, objectsFor) => {
    const site = await createSite(cluster);
    const authority = await createAuthority(1);
    const server = https.createServer(await issueCertificate(authority, [site.host], 1), (_, response) =>
      response.end(),
    );
    await once(server.listen(0, LOOPBACK), 'listening');
    onTestFinished(() => server.close());
    await cluster.api.apply(loopbackService('web', site.namespace, server.address().port));
    await applyAll(cluster.api, objectsFor({ ...site, spec: { entryPoints: ['tcp'], tls: { passthrough: true } } }));

    const outcomeFor = (localAddress) =>
      ask(https, { port: tcpPort, localAddress, servername: site.host, ca: authority.cert });
    await expectToFollow(site, outcomeFor, 200, 'closed');
  });

  test.skipIf(noPodNetwork)('a GRPCRoute admits the list', async () => {
    const site = await createSite(cluster);
    const { namespace, host } = site;
    const address = await startPodServer(cluster.sandbox.workspace, 'greeter', 9000, 'grpc-server.js');
    const rules = [{ backendRefs: [{ name: 'greeter', port: 9000 }] }];
    await applyAll(cluster.api, [
      service({ name: 'greeter', namespace, spec: { ports: [{ name: 'grpc', port: 9000 }] } }),
      {
        apiVersion: 'discovery.k8s.io/v1',
        kind: 'EndpointSlice',
        metadata: { name: 'greeter', namespace, labels: { 'kubernetes.io/service-name': 'greeter' } },
        addressType: 'IPv4',
        ports: [{ name: 'grpc', port: 9000 }],
        endpoints: [{ addresses: [address], conditions: { ready: true } }],
      },
      {
        ...httpRoute({ namespace, annotations: { [ALLOW]: 'office' }, spec: { hostnames: [host], rules } }),
        kind: 'GRPCRoute',
      },
    ]);

    async function call(localAddress) {
      const createConnection = () => net.connect({ host: LOOPBACK, port: cluster.traefik.port, localAddress });
      const session = http2.connect(`http://${host}`, { createConnection });
      try {
        const headers = { ':method': 'POST', ':path': '/shop.Greeter/Hello', 'content-type': 'application/grpc' };
        const stream = session.request({ ...headers, te: 'trailers' }).end(Buffer.alloc(5));
        let trailers;
        stream.on('trailers', (received) => (trailers = received));
        const [response] = await once(stream, 'response');
        await text(stream);
        return trailers?.['grpc-message'] ?? response[':status'];
      } finally {
        session.destroy();
      }
    }
    await expectToFollow(site, call, 'greeter', 403);
  });

  describe('behind a CDN', () => {
    const VIA = 'kube-usher.io/via';
    async function setProviders() {
      await cluster.api.apply(providers({ cdn: CDN, office: OFFICE }));
      await cluster.idle();
    }
    beforeAll(setProviders);
    const status = async (host, from, forwarded) => (await cluster.traefik.probe({ host, from, forwarded })).status;

    /** A forged first entry, a forged header from outside and from a proxy that only Traefik trusts, and no proxy at all. */
    async function expectNoWayAround(host, client) {
      const tries = [
        [CDN, `${client}, ${STRANGER}`],
        [CDN, `${client}, ${CDN}`],
        [STRANGER, client],
        [OTHER_PROXY, client],
        [client],
        [client, client],
        [CDN],
      ];
      expect(await Promise.all(tries.map((each) => status(host, ...each)))).toEqual(tries.map(() => 403));
    }

    test.for(['Ingress', 'Gateway'])(
      'via holds for the provider %s, and a revocation cuts the client',
      async (kind) => {
        const site = await createSite(cluster);
        await cluster.api.apply(ROUTES[kind]({ ...site, annotations: { [ALLOW]: 'office', [VIA]: 'cdn' } }));
        await expectToFollow(site, (client) => status(site.host, CDN, client), 200, 403);
        await expectNoWayAround(site.host, HOME);
        onTestFinished(setProviders);
        await cluster.api.apply(providers({ cdn: CDN, _revoked: HOME }));
        await eventually(async () => expect(await status(site.host, CDN, HOME)).toBe(403));
      },
    );

    test('the example works', async () => {
      const site = await createSite(cluster);
      await applyAll(cluster.api, example('behind-a-cdn', site.namespace));
      await expectToFollow(site, (client) => status('shop.example.com', CDN, client), 200, 403);
      await expectNoWayAround('shop.example.com', HOME);
    });

    test("under a limit, the Namespace's via comes and goes, and no forged header ever gets in", async () => {
      const annotations = { [ALLOW]: 'office', 'kube-usher.io/allow-at-most': 'office' };
      const site = { namespace: await cluster.namespace({ labels: PRIVATE, annotations }), host: 'limited.test' };
      await cluster.api.apply(cluster.traefik.backend('web', site.namespace));
      const route = (more) => ROUTES.Ingress({ ...site, annotations: { [ALLOW]: `office, ${HOME}`, ...more } });
      await expect(cluster.api.apply(route({ [VIA]: OTHER_PROXY }))).rejects.toThrow('allow-at-most');
      await cluster.api.apply(route());
      await answers(cluster, site, { [OFFICE]: 200, [HOME]: 403 });

      const setVia = (via) =>
        cluster.api.patch(ref('Namespace', site.namespace), { metadata: { annotations: { [VIA]: via } } });
      const seen = await strangerSees(cluster, { ...site, from: OTHER_PROXY, forwarded: OFFICE }, async () => {
        await setVia('cdn');
        await eventually(async () => expect(await status(site.host, CDN, OFFICE)).toBe(200));
        expect(await status(site.host, CDN, HOME)).toBe(403);
        await expectNoWayAround(site.host, OFFICE);
        await setVia(null);
        await answers(cluster, site, { [OFFICE]: 200, [CDN]: 403 });
        await eventually(async () =>
          expect(await cluster.api.list('Middleware', { namespace: site.namespace })).toHaveLength(1),
        );
      });
      expect(seen).toEqual([403]);
    });

    test("an IngressClass's via is checked, and reaches the routes that have a list", async () => {
      const site = await createSite(cluster);
      const behind = (via) =>
        withAnnotations(ingressClass({ name: 'behind', controller: 'traefik.io/ingress-controller' }), { [VIA]: via });
      await expect(cluster.api.apply(behind('0.0.0.0/0'))).rejects.toThrow('claim any address');
      const [gatewayClass] = gateway({ name: 'behind' });
      await expect(cluster.api.apply(withAnnotations(gatewayClass, { [VIA]: 'cdn' }))).rejects.toThrow('GatewayClass');
      await cluster.api.apply(behind('cdn'));
      await cluster.api.apply(ROUTES.Ingress({ ...site, className: 'behind', annotations: { [ALLOW]: 'office' } }));
      await eventually(async () => expect(await status(site.host, CDN, OFFICE)).toBe(200));
      await expectNoWayAround(site.host, OFFICE);
    });

    test("a Gateway's via reaches its routes", async () => {
      const site = await createSite(cluster);
      const [, edge] = gateway({ namespace: site.namespace, port: cluster.traefik.port });
      await cluster.api.apply(withAnnotations(edge, { [VIA]: 'cdn' }));
      await cluster.api.apply(ROUTES.Gateway({ ...site, annotations: { [ALLOW]: 'office' } }));
      await eventually(async () => expect(await status(site.host, CDN, OFFICE)).toBe(200));
      await expectNoWayAround(site.host, OFFICE);
    });

    test("two Middlewares of the user's own, filled by Usher, do the same", async () => {
      const site = await createSite(cluster);
      const filled = (name, ipAllowList) =>
        middleware({ name, namespace: site.namespace, allow: name, spec: { ipAllowList } });
      await applyAll(cluster.api, [
        filled('cdn', {}),
        filled('office', { ipStrategy: { depth: 1 } }),
        ingressRoute({ ...site, routes: [{ middlewares: [{ name: 'cdn' }, { name: 'office' }] }] }),
      ]);
      await expectToFollow(site, (client) => status(site.host, CDN, client), 200, 403);
      await expectNoWayAround(site.host, HOME);
    });
  });

  test('only /admin is restricted', async () => {
    const { namespace } = await createSite(cluster);
    await applyAll(cluster.api, example('admin-only', namespace));
    await answers(cluster, { host: 'www.example.com', path: '/admin/users' }, { [OFFICE]: 200, [STRANGER]: 403 });
    await answers(cluster, { host: 'www.example.com' }, { [STRANGER]: 200 });
  });
});
