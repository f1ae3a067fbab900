import { expect, test } from 'vitest';
import { HTTP_READERS, httpEndpointsOf, withHttpFields } from '../../../src/audit/http/index.ts';
import { MemoryView } from '../../../src/core/memory-view.ts';
import { targetsFor } from '../../../src/features/allowlist/targets/index.ts';
import { plannerFor } from '../../../src/features/index.ts';
import { SharedValues } from '../../../src/kube/shared-values.ts';
import { trim } from '../../../src/kube/trim.ts';
import { configWith } from '../../support/config.js';
import { ingress } from '../../support/objects.js';

/** The kinds that hold a list for plain connections. */
const WITHOUT_HTTP = ['Service', 'IngressRouteTCP'];
const { scheme } = plannerFor(configWith()).features;
const GATEWAY_API = 'gateway.networking.k8s.io/v1';

const object = (apiVersion, kind, spec, name = 'web') => ({
  apiVersion,
  kind,
  metadata: { name, namespace: 'shop' },
  spec,
});

/** Each endpoint of the first object as one line. The objects are trimmed first, as an audit's are. */
function endpoints(...objects) {
  const trimmed = objects.map((each) => trim(withHttpFields(scheme.kindOf(each)), each, new SharedValues()));
  return httpEndpointsOf(trimmed[0], new MemoryView(trimmed)).map(
    ({ tls, host, port, path, isPattern, needs }) =>
      `${tls ? 'https' : 'http'}://${host}${port ? `:${port}` : ''}${path}${isPattern ? ' pattern' : ''}${needs ? ` needs ${needs}` : ''}`,
  );
}

test('every kind that can have a list has a reader, unless it is known to serve no HTTP', () => {
  const kinds = targetsFor(configWith())
    .filter(({ outputs, fillsInPlace }) => outputs.length > 0 && !fillsInPlace)
    .map(({ kind }) => kind);
  const unread = kinds.filter((kind) => !HTTP_READERS.some((reader) => reader.kind === kind));
  expect(kinds.length).toBeGreaterThan(2);
  expect(unread.map(({ kind }) => kind).filter((name) => !WITHOUT_HTTP.includes(name))).toEqual([]);
});

test('Ingress', () => {
  const backend = { service: { name: 'web' } };
  const http = (...paths) => ({ paths: paths.map((path) => ({ path, pathType: 'ImplementationSpecific', backend })) });
  const rules = [{ host: 'a.shop.test', http: http('/a/*', '/b(/|$)(.*)') }, { http: http('/c') }];
  expect(endpoints(ingress({ spec: { rules, tls: [{ hosts: ['*.shop.test'] }] } }))).toEqual([
    'https://a.shop.test/a/',
    'https://a.shop.test/b(/|$)(.*) pattern',
    'http://*/c',
  ]);
  expect(endpoints(ingress({ spec: { rules: undefined, defaultBackend: backend } }))).toEqual(['http://*/']);
});

const gateway = object(GATEWAY_API, 'Gateway', {
  listeners: [
    { name: 'plain', protocol: 'HTTP', port: 8080 },
    { name: 'secure', protocol: 'HTTPS', port: 443, hostname: 'a.shop.test' },
    { name: 'db', protocol: 'TCP', port: 5432 },
  ],
});

test('HTTPRoute', () => {
  const rules = [{}, { matches: [{ path: { value: '/pay' }, method: 'POST' }] }];
  const route = object(GATEWAY_API, 'HTTPRoute', { parentRefs: [{ name: 'web' }], hostnames: ['*.shop.test'], rules });
  expect(endpoints(route, gateway)).toEqual([
    'http://*.shop.test:8080/',
    'http://*.shop.test:8080/pay needs the method POST',
    'https://a.shop.test:443/',
    'https://a.shop.test:443/pay needs the method POST',
  ]);
});

test('an HTTPRoute on a ListenerSet', () => {
  const route = object(GATEWAY_API, 'HTTPRoute', { parentRefs: [{ kind: 'ListenerSet', name: 'web' }] });
  const listeners = [{ name: 'b', protocol: 'HTTPS', port: 443, hostname: 'b.shop.test' }];
  expect(endpoints(route, gateway, object(GATEWAY_API, 'ListenerSet', { listeners }))).toEqual([
    'https://b.shop.test:443/',
  ]);
});

test('GRPCRoute', () => {
  const rules = [{ matches: [{ method: { service: 'shop.Cart' } }] }];
  const route = object(GATEWAY_API, 'GRPCRoute', { parentRefs: [{ name: 'web', sectionName: 'secure' }], rules });
  expect(endpoints(route, gateway)).toEqual(['https://a.shop.test:443/shop.Cart/Probe']);
});

test.each([
  ['Host(`a.test`) && (Path(`/b`) || PathRegexp(`^/c/.*`))', ['https://a.test/b', 'https://a.test^/c/.* pattern']],
  ['Host(`a.test`) || Host("b.test") && PathPrefix(`/b`)', ['https://a.test/', 'https://b.test/b']],
  ['Host(`a.test`) && !PathPrefix(`/open`)', ['https://a.test/ needs a negated matcher']],
  ['Host(`a.test`) && Header(`X`, `(`)', Array(2).fill('https://a.test/ needs the matcher Header')],
  ['PathPrefix(`/a`) && PathRegexp(`/v1/`)', ['https://*/v1/ pattern needs a path that passes two matchers']],
  ['Host(`a.test`) && (', ['https://a.test/ needs more than the probe can read']],
])('IngressRoute with %s', (match, expected) => {
  expect(endpoints(object('traefik.io/v1alpha1', 'IngressRoute', { routes: [{ match }], tls: {} }))).toEqual(expected);
});

test('VirtualService', () => {
  const ISTIO = 'networking.istio.io/v1beta1';
  const http = [{ match: [{ uri: { prefix: '/a' } }, { headers: { x: { exact: 'y' } } }] }, { match: [] }];
  const servers = [
    { hosts: ['*'], port: { number: 80, protocol: 'HTTP' }, tls: { httpsRedirect: true } },
    { hosts: ['shop/*.test'], port: { number: 443, protocol: 'HTTPS' } },
  ];
  const route = object(ISTIO, 'VirtualService', { hosts: ['a.test'], gateways: ['shop/web'], http });
  expect(endpoints(route, object(ISTIO, 'Gateway', { servers }))).toEqual([
    'https://a.test:443/a',
    'https://a.test:443/ needs a match on headers',
    'https://a.test:443/',
  ]);
});

test('HTTPProxy, also where it is included', () => {
  const proxy = (name, spec) => object('projectcontour.io/v1', 'HTTPProxy', spec, name);
  const includes = [{ name: 'blog', conditions: [{ prefix: '/blog' }] }];
  const root = proxy('root', { virtualhost: { fqdn: 'a.test', tls: { secretName: 'a' } }, routes: [{}], includes });
  const blog = proxy('blog', { routes: [{ conditions: [{ prefix: '/admin' }] }], includes });
  expect(endpoints(root, blog)).toEqual(['https://a.test/']);
  expect(endpoints(blog, root)).toEqual(['https://a.test/blog/admin']);
});

test("OpenShift's Route", () => {
  const spec = { host: 'www.shop.test', path: '/a', wildcardPolicy: 'Subdomain', tls: { termination: 'edge' } };
  expect(endpoints(object('route.openshift.io/v1', 'Route', spec))).toEqual(['https://*.shop.test/a']);
});
