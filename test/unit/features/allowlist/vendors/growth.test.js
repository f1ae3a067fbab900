// Work must grow no faster than the objects do. These tests count reads of the view and of the objects' lists, and not time.
import { expect, test, vi } from 'vitest';
import { AuthorizationPolicy } from '../../../../../src/kinds/index.ts';
import { traefikObject } from '../../../../support/allowlist.js';
import { allowing, authorizationPolicy, ENVOY, gatewayClass, gatewayNamed } from '../../../../support/gateways.js';
import { istioGateway, listener, parentRef, routeOn, securityPolicy } from '../../../../support/gateways.js';
import { server, targeting, virtualService } from '../../../../support/gateways.js';
import { MemoryCluster, OFFICE, VPN } from '../../../../support/memory-cluster.js';

const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const hostsOf = (count) => many(count, (i) => `h${i}.example.com`);
const ranges = (count) => many(count, (i) => `10.${i >> 7}.${(i & 127) * 2}.0/24`);
const withPorts = (count, hosts = ['*']) =>
  istioGateway({ servers: many(count, (i) => server('HTTP', 8000 + i, { hosts })) });
const web = (spec, name = 'web') => virtualService({ name, allow: 'office', spec });

/** The work of admitting the last object, of editing it, and of auditing it. */
function workFor(objects) {
  let work = 0;
  const counting = (list) => new Proxy(list, { get: (target, key) => (work++, target[key]) });
  const counted = (object) =>
    JSON.parse(JSON.stringify(object), (_, value) => (Array.isArray(value) ? counting(value) : value));
  const cluster = new MemoryCluster(objects.slice(0, -1).map(counted));
  const set = cluster.view.set.bind(cluster.view);
  cluster.view.set = (object) => set(counted(object));
  const [get, list] = [vi.spyOn(cluster.view, 'get'), vi.spyOn(cluster.view, 'list')];
  const subject = counted(objects.at(-1));
  expect(cluster.write(subject).refused).toBeUndefined();
  expect(cluster.edit(subject, { note: 'edited' }).refused).toBeUndefined();
  // A further host makes admission prepare the policy anew, on a view with the stored route laid over it.
  const { hosts } = subject.spec;
  if (hosts) cluster.edit(subject, {}, { hosts: [...hosts, 'more.example.com'] });
  cluster.inspect(subject);
  return work + get.mock.calls.length + list.mock.results.reduce((sum, { value }) => sum + 1 + value.length, 0);
}

const denyingHost = (host) => ({
  from: [{ source: { notRemoteIpBlocks: [VPN] } }],
  to: [{ operation: { hosts: [host, `${host}:*`] } }],
});
const envoyWith = (count) =>
  gatewayNamed('envoy', {
    spec: { listeners: many(count, (i) => listener(`l${i}`, { hostname: `h${i}.example.com` })) },
  });
const proxy = (name, spec) => ({
  apiVersion: 'projectcontour.io/v1',
  kind: 'HTTPProxy',
  metadata: { name, namespace: 'shop' },
  spec,
});
const listed = (cidr) => ({ ipAllowPolicy: [{ cidr, source: 'Remote' }] });

test.each([
  ['Istio: hosts and ports', (n) => [withPorts(n), web({ hosts: hostsOf(n) })]],
  ["Istio: hosts and the server's hosts", (n) => [withPorts(1, hostsOf(n)), web({ hosts: hostsOf(n) })]],
  [
    'Istio: gateways',
    (n) => [
      ...many(n, (i) => istioGateway({ name: `g${i}`, selector: { istio: `g${i}` } })),
      web({ gateways: many(n, (i) => `edge/g${i}`) }),
    ],
  ],
  [
    'Istio: routes that share a host',
    (n) => [
      withPorts(1),
      ...many(n, (i) => web({}, `r${i}`)).map((route) => ({
        ...route,
        spec: { ...route.spec, http: [{ redirect: {} }] },
      })),
      web(),
    ],
  ],
  [
    'Istio: hosts beside a wildcard route',
    (n) => [
      withPorts(n),
      virtualService({
        namespace: 'blog',
        spec: { hosts: ['*.example.com'], http: many(n, () => ({ redirect: {} })) },
      }),
      web({ hosts: hostsOf(n) }),
    ],
  ],
  [
    'Istio: a wildcard beside other routes',
    (n) => [
      withPorts(1),
      ...hostsOf(n).map((host) => virtualService({ name: host, spec: { hosts: [host] } })),
      web({ hosts: ['*'] }),
    ],
  ],
  [
    "Istio: hosts and the rules of the user's policy",
    (n) => [
      withPorts(1),
      authorizationPolicy({ action: 'DENY', rules: hostsOf(n).map(denyingHost) }, { namespace: 'istio-system' }),
      virtualService({ spec: { hosts: hostsOf(n) } }),
    ],
  ],
  [
    "Istio: the hosts in the user's policy",
    (n) => [
      authorizationPolicy(
        {
          action: 'DENY',
          rules: [{ to: [{ operation: { hosts: hostsOf(n).flatMap((host) => [host, `${host}:*`]) } }] }],
        },
        { allow: 'office' },
      ),
    ],
  ],
  [
    'Envoy Gateway: hosts, listeners and their policies',
    (n) => {
      const gateway = envoyWith(n);
      const policies = many(n, (i) =>
        securityPolicy({ ...targeting(gateway, `l${i}`), cors: {} }, { name: `p${i}`, namespace: 'edge' }),
      );
      return [
        gatewayClass('envoy', ENVOY),
        gateway,
        ...policies,
        routeOn(gateway, { allow: 'office', spec: { hostnames: hostsOf(n) } }),
      ];
    },
  ],
  [
    "Envoy Gateway: the targets of the user's policy",
    (n) => {
      const routes = many(n, (i) => routeOn(envoyWith(1), { name: `r${i}` }));
      const targetRefs = routes.flatMap((route) => targeting(route).targetRefs);
      return [
        gatewayClass('envoy', ENVOY),
        envoyWith(1),
        ...routes,
        securityPolicy({ targetRefs, ...allowing(OFFICE) }, { allow: 'office' }),
      ];
    },
  ],
  [
    "Traefik: rules and the addresses in the user's Middleware",
    (n) => [
      traefikObject('Middleware', { name: 'mine', namespace: 'shop' }, { ipAllowList: { sourceRange: ranges(n) } }),
      traefikObject(
        'IngressRoute',
        { name: 'web', namespace: 'shop' },
        { routes: hostsOf(n).map((host) => ({ match: `Host("${host}")`, middlewares: [{ name: 'mine' }] })) },
      ),
    ],
  ],
  [
    'Contour: roots and the routes that they include',
    (n) => [
      ...hostsOf(n).map((fqdn) => ({
        ...proxy(fqdn, { virtualhost: { fqdn }, includes: [{ name: 'web' }] }),
        metadata: web({}, fqdn).metadata,
      })),
      proxy('web', { routes: many(n, () => listed(OFFICE)) }),
    ],
  ],
])('%s: ten times the size takes at most twelve times the work', (_, objectsOf) => {
  expect(workFor(objectsOf(100)) / workFor(objectsOf(10))).toBeLessThanOrEqual(12);
});

test('600 hosts on 16 ports are closed by one policy', () => {
  const [cluster, route] = [new MemoryCluster([withPorts(16)]), web({ hosts: hostsOf(600) })];
  expect(cluster.write(route).refused).toBeUndefined();
  cluster.reconcile();
  const policies = cluster.view.select(AuthorizationPolicy, {});
  expect(policies.map(({ spec }) => spec.rules[0].to[0].operation.hosts.length)).toEqual([1200]);
  expect(cluster.inspect(route)).toMatchObject({ state: 'protected', addresses: OFFICE });
});

test('past 2,000 hosts a list on Istio is refused, and a route that grows past admission keeps its policy', () => {
  const cluster = new MemoryCluster([withPorts(1), istioGateway({ name: 'second' })]);
  const route = web({ hosts: hostsOf(1001) });
  cluster.write(route);
  cluster.reconcile();
  const gateways = ['edge/public', 'edge/second'];
  expect(cluster.edit(route, {}, { gateways }).refused).toContain('at most 2000 hosts');

  cluster.view.set({ ...cluster.get(route), spec: { ...route.spec, gateways } });
  expect(cluster.provide({ office: VPN }).reasons).toEqual(['CannotProtect']);
  const [{ from, to }] = cluster.view.select(AuthorizationPolicy, {})[0].spec.rules;
  expect([from[0].source.notRemoteIpBlocks, to[0].operation.hosts.length]).toEqual([[VPN], 2002]);
});

test('past 100 gateways a list on Istio is refused', () => {
  const cluster = new MemoryCluster(many(101, (i) => istioGateway({ name: `g${i}` })));
  expect(cluster.write(web({ gateways: many(101, (i) => `edge/g${i}`) })).refused).toContain('at most 100 gateways');
});

test('a public route past that maximum is stored, and only its own hosts are kept from other lists', () => {
  const cluster = new MemoryCluster([withPorts(1)]);
  expect(cluster.write(virtualService({ namespace: 'blog', spec: { hosts: hostsOf(2001) } })).refused).toBeUndefined();
  expect(cluster.write(web({ hosts: ['h7.example.com'] })).refused).toContain('blog/web serves');
  expect(cluster.write(web()).refused).toBeUndefined();
});

test('a route with more parents than the Gateway API takes is refused', () => {
  const gateway = envoyWith(1);
  const route = routeOn(gateway, {
    allow: 'office',
    spec: { parentRefs: many(33, (port) => parentRef(gateway, { port })) },
  });
  expect(new MemoryCluster([gatewayClass('envoy', ENVOY), gateway]).write(route).refused).toContain(
    'at most 32 parents',
  );
});
