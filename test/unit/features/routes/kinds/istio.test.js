import { expect, test } from 'vitest';
import { planFor, Rehearsal } from '../../../../support/rehearsal.js';
import { istioGateway, routed } from '../../../../support/routing.js';

const specFor = (asks, ...flags) => planFor({ route: 'istio', ...asks }, ...flags).route.spec;
const to = (name, weight) => ({
  destination: { host: `${name}.shop.svc.cluster.local`, port: { number: 80 } },
  weight,
});

test('by default the route is inside the mesh, under the name of its Service', () => {
  expect(specFor({})).toEqual({
    hosts: ['web.shop.svc.cluster.local'],
    gateways: ['mesh'],
    http: [{ match: [{ uri: { prefix: '/' }, port: 80 }], route: [to('web', 100)] }],
  });
});

test('a path is matched by whole segments, and removed on request', () => {
  expect(specFor({ gateway: 'infra/edge', path: '/cart/', 'strip-prefix': 'TRUE' })).toMatchObject({
    hosts: ['*'],
    gateways: ['infra/edge'],
    http: [{ match: [{ uri: { exact: '/cart' } }, { uri: { prefix: '/cart/' } }], rewrite: { uri: '/' } }],
  });
});

test('a split keeps its weights, and one destination gets 100', () => {
  expect(specFor({ split: 'web-v1=90, web-v2=10' }).http[0].route).toEqual([to('web-v1', 90), to('web-v2', 10)]);
  expect(specFor({ split: 'web-v2=7' }).http[0].route).toEqual([to('web-v2', 100)]);
});

test('short hosts are expanded in the cluster domain, and one that a wildcard covers is left out', () => {
  const { hosts, http } = specFor({ host: 'cart, *.a.test, www.a.test' }, '--cluster-domain', 'k8s.test');
  expect(hosts).toEqual(['cart.shop.svc.k8s.test', '*.a.test']);
  expect(http[0].route[0].destination.host).toBe('web.shop.svc.k8s.test');
});

test('--default-gateway comes before the mesh, and after the annotation', () => {
  expect(specFor({}, '--default-gateway', 'infra/edge').gateways).toEqual(['infra/edge']);
  expect(specFor({ gateway: 'mesh' }, '--default-gateway', 'infra/edge').gateways).toEqual(['mesh']);
});

const onPort = (port, asks) =>
  new Rehearsal().add(
    routed(
      { route: 'istio', port: '9090', ...asks },
      {
        namespace: 'shop',
        spec: {
          ports: [
            { name: 'http', port: 80 },
            { port: 9090, ...port },
          ],
        },
      },
    ),
  );
const storedSpec = (...args) => onPort(...args).get('VirtualService', 'web').spec;

test("the mesh's rule matches its own port, and a gateway's rule no port", () => {
  const uri = { prefix: '/' };
  expect(storedSpec({}).http[0].match).toEqual([{ uri, port: 9090 }]);
  expect(storedSpec({}, { gateway: 'mesh, edge' }).http[0].match).toEqual([
    { uri, port: 9090, gateways: ['mesh'] },
    { uri, gateways: ['edge'] },
  ]);
});

test.each([
  [{ name: 'tcp-db' }, {}, ['tcp']],
  [{ name: 'http-db', appProtocol: 'mysql' }, {}, ['tcp']],
  [{ name: 'db' }, {}, ['http', 'tcp']],
  [{ name: 'grpc-web' }, {}, ['http']],
  [{ name: 'db' }, { path: '/a' }, ['http']],
  [{ name: 'tcp' }, { gateway: 'edge' }, ['http']],
])('a split on the port %j with %j has rules for %j', (port, asks, rules) => {
  const spec = storedSpec(port, { split: 'v1=9, v2=1', ...asks });
  expect(['http', 'tcp'].filter((key) => spec[key])).toEqual(rules);
  if (spec.tcp) expect(spec.tcp).toMatchObject([{ match: [{ port: 9090 }], route: [{ weight: 9 }, { weight: 1 }] }]);
});

test('a split on a TCP port cannot have a path', () => {
  expect(onPort({ name: 'tcp' }, { split: 'v1=9, v2=1', path: '/a' }).problems).toEqual(['InvalidRoute web']);
});

test('a missing Gateway is reported until it exists', () => {
  const cluster = new Rehearsal().add(routed({ route: 'istio', gateway: 'mesh, infra/edge' }));
  expect([cluster.problems, cluster.all('VirtualService').length]).toEqual([['RouteNotAccepted web'], 1]);
  expect(cluster.add(istioGateway('infra')).problems).toEqual([]);
});
