import { expect, test } from 'vitest';
import { service } from '../../../support/objects.js';
import { planFor, Rehearsal } from '../../../support/rehearsal.js';
import { mappingsOf, routed } from '../../../support/routing.js';

const seventeen = (make) => Array.from({ length: 17 }, (_, i) => make(i)).join();
const each = (route, key, values) => values.map((value) => [route, key, value]);

test.each([
  ...each('istio', 'route', ['nginx', '']),
  ...each('ingress', 'host', ['https://a.test', 'a.test:80', 'a b', '192.0.2.1', 'a.*.test', '*, a.test', 'a..b']),
  ...each('httproute', 'host', [seventeen((i) => `h${i}.test`)]),
  ...each('istio', 'host', ['*']),
  ...each('emissary', 'path', ['cart', '/a,/b', '/a//b', '/a/../b', '/a?b', '/a%2Fb', '/a\nkind: Host', '/a`b']),
  ...each('istio', 'gateway', ['a/b/c', 'Edge', '/edge', 'infra/a.b', seventeen((i) => `g${i}`)]),
  ...each('httproute', 'gateway', ['mesh']),
  ...each('httproute', 'listener', ['Web', 'a b']),
  ...each('httproute', 'timeout', ['30', '1.5s', '-1s', '1d', '25h', '100000ms']),
  ...each('istio', 'port', ['81', 'grpc']),
  ...each('istio', 'split', ['a', 'a=-1,b=2', 'a=0,b=0', 'a=1.5', 'a=1,a=2', 'A=1', 'a=1000001', 'a=1=2']),
  ...each('ingress', 'split', ['a=1']),
  ...each('emissary', 'split', ['a=1']),
  ...each('ingress', 'strip-prefix', ['true', 'maybe']),
  ...each('ingress', 'ingress-class', ['My Class']),
  ...each('ingress', 'tls-secret', ['other/tls']),
  ...each('ingress', 'route-annotations', [
    'a: b',
    '[]',
    '{"cert-manager.io/a": 1}',
    '{"cert-manager.io/a": "\\ud800"}',
    '{"cert-managerXio/a": "b"}',
    '{"nginx.ingress.kubernetes.io/server-snippet": "x"}',
  ]),
])('%s with %s: %j is invalid', (route, key, value) => {
  const flags = route === 'httproute' ? ['--default-gateway', 'edge'] : [];
  const { object, children, problems } = planFor({ route, [key]: value }, ...flags);
  expect(problems).toEqual([{ reason: 'InvalidRoute', message: expect.stringContaining(`kube-usher.io/${key}: "`) }]);
  expect(children).toEqual([]);
  expect(object).toEqual(routed({ route, [key]: value }, { namespace: 'shop' }));
});

test('an HTTPRoute needs a gateway', () => {
  expect(planFor({ route: 'httproute' }).problems[0].message).toContain('--default-gateway');
});

test.each([{}, { route: 'none' }, { route: ' None ', host: 'not a host' }])('%j asks for nothing', (asks) => {
  expect(planFor(asks)).toMatchObject({ children: [], problems: [] });
});

test('permitted annotations reach the route', () => {
  const map = { 'cert-manager.io/issuer': 'acme', 'nginx.ingress.kubernetes.io/proxy-read-timeout': '3600' };
  const { route } = planFor({ route: 'ingress', 'route-annotations': JSON.stringify(map) });
  expect(route.metadata.annotations).toMatchObject(map);
});

test("Usher's own keys cannot be passed on, whatever the flag permits", () => {
  const asks = { route: 'ingress', 'route-annotations': '{"kube-usher.io/source": "Service/other"}' };
  expect(planFor(asks, '--allowed-route-annotations', '*').problems).toMatchObject([{ reason: 'InvalidRoute' }]);
});

const ports = [
  { name: 'dns', port: 53, protocol: 'UDP' },
  { name: 'http', port: 80 },
  { name: 'admin', port: 9000 },
];
const portsIn = (cluster) => cluster.get('HTTPRoute', 'web').spec.rules[0].backendRefs.map(({ port }) => port);
const viaEdge = (asks) => routed({ route: 'httproute', gateway: 'edge', ...asks }, { spec: { ports } });

test.each([
  [{}, 80],
  [{ port: 'admin' }, 9000],
  [{ port: '9000' }, 9000],
])('%j picks port %i', (asks, port) => {
  expect(portsIn(new Rehearsal().add(viaEdge(asks)))).toEqual([port]);
});

test('a backend of a split is reached on its own port of that name, once it exists', () => {
  const cluster = new Rehearsal().add(viaEdge({ port: 'admin', split: 'web=1,next=1' }));
  expect(portsIn(cluster)).toEqual([9000, 9000]);
  cluster.add(service({ name: 'next', spec: { ports: [{ name: 'admin', port: 9001 }] } }));
  expect(portsIn(cluster)).toEqual([9000, 9001]);
});

test("a wrong port is answered with the Service's own", () => {
  expect(planFor({ route: 'ingress', port: '7654' }).problems[0].message).toMatch(/"7654".*which has 80$/);
});

test.each([
  ['1m30s', '1m30s', '90s', 90_000],
  ['250ms', '250ms', '0.25s', 250],
  ['0', '0s', undefined, 0],
])("the time-out %s is written in each kind's own form", (timeout, request, istio, emissary) => {
  expect(planFor({ route: 'httproute', gateway: 'edge', timeout }).route.spec.rules[0].timeouts).toEqual({ request });
  expect(planFor({ route: 'istio', timeout }).route.spec.http[0].timeout).toBe(istio);
  expect(mappingsOf(planFor({ route: 'emissary', timeout }).object)).toMatchObject([{ timeout_ms: emissary }]);
});

test.each([
  ['ingress', 'timeout', '30s'],
  ['ingress', 'gateway', 'edge'],
  ['istio', 'listener', 'wss'],
  ['istio', 'tls-secret', 'tls'],
  ['emissary', 'ingress-class', 'nginx'],
  ['emissary', 'route-annotations', '{"cert-manager.io/a":"b"}'],
])('%s ignores %s, says so, and makes the route', (route, key, value) => {
  const { object, children, problems } = planFor({ route, [key]: value });
  expect(problems).toEqual([{ reason: 'UnknownKey', message: expect.stringContaining(`kube-usher.io/${key}: "`) }]);
  expect(children.length + mappingsOf(object).length).toBe(1);
});

test('a split to a missing Service is reported until it exists', () => {
  const cluster = new Rehearsal().add(routed({ route: 'istio', split: 'web=9, next=1' }));
  expect(cluster.findings).toMatchObject([
    { problem: { reason: 'UnknownBackend', message: expect.stringContaining('"next"') } },
  ]);
  expect(cluster.add(service({ name: 'next' })).problems).toEqual([]);
});
