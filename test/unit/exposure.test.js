import fc from 'fast-check';
import { expect, test } from 'vitest';
import { requestsFor } from '../../src/audit/probe/requests.ts';
import { MemoryView } from '../../src/core/memory-view.ts';
import { exposuresOf, hostsOf, routesSharing } from '../../src/exposure/index.ts';
import { attached, commonHost, coversPath } from '../../src/exposure/match.ts';
import { plannerFor } from '../../src/features/index.ts';
import { VirtualService } from '../../src/kinds/index.ts';
import { SharedValues } from '../../src/kube/shared-values.ts';
import { trim } from '../../src/kube/trim.ts';
import { auditRows } from '../support/audit-rows.js';
import { configWith, contextOf } from '../support/config.js';
import { gatewayClass, gatewayNamed, istioGateway, listener, listenerSet } from '../support/gateways.js';
import { routeOn, server, virtualService } from '../support/gateways.js';
import { namespaceNamed } from '../support/memory-cluster.js';
import { ingress } from '../support/objects.js';

const { scheme } = plannerFor(configWith()).features;
const GATEWAY_API = 'gateway.networking.k8s.io/v1';

const object = (apiVersion, kind, spec, name = 'web') => ({
  apiVersion,
  kind,
  metadata: { name, namespace: 'shop' },
  spec,
});

/** Reads the first object, beside the others. They are trimmed first, as a cache's are. */
function read(reader, ...objects) {
  const trimmed = objects.map((each) => trim(scheme.kindOf(each), each, new SharedValues()));
  return reader(trimmed[0], contextOf(new MemoryView([...trimmed, gatewayClass('any', 'example.com/any')])));
}

/** Each host, entry point and rule of the first object as one line. */
const endpoints = (...objects) =>
  read(exposuresOf, ...objects).flatMap(({ hosts, entryPoints, rules }) =>
    hosts.flatMap((host) =>
      entryPoints.flatMap(({ scheme, port, redirects }) =>
        rules().map(({ path, pathType, needs }) =>
          [
            `${scheme}://${host}${port ? `:${port}` : ''}${path}`,
            ...(redirects ? ['redirects'] : []),
            ...(pathType === 'RegularExpression' ? ['pattern'] : []),
            ...(needs ? ['needs', needs] : []),
          ].join(' '),
        ),
      ),
    ),
  );
const probed = (...objects) => requestsFor(read(exposuresOf, ...objects)).map(({ url, obstacle }) => obstacle ?? url);
const ingressRoute = (match) => object('traefik.io/v1alpha1', 'IngressRoute', { routes: [{ match }], tls: {} });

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
  gatewayClassName: 'any',
  allowedListeners: { namespaces: { from: 'Same' } },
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
  expect(
    endpoints(route, gateway, object(GATEWAY_API, 'ListenerSet', { parentRef: { name: 'web' }, listeners })),
  ).toEqual(['https://b.shop.test:443/']);
});

test('GRPCRoute', () => {
  const rules = [{ matches: [{ method: { service: 'shop.Cart' } }] }];
  const route = object(GATEWAY_API, 'GRPCRoute', { parentRefs: [{ name: 'web', sectionName: 'secure' }], rules });
  expect(probed(route, gateway)).toEqual(['https://a.shop.test/shop.Cart/Probe']);
  expect(probed({ ...route, spec: { ...route.spec, rules: [] } }, gateway)).toEqual([
    'https://a.shop.test/usher/Probe',
  ]);
});

test.each([
  ['Host(`a.test`) && (Path(`/b`) || PathRegexp(`^/c/.*`))', ['https://a.test/b', 'https://a.test^/c/.* pattern']],
  ['Host(`a.test`) || Host("b.test") && PathPrefix(`/b`)', ['https://a.test/', 'https://b.test/b']],
  ['Host(`a.test`) && !PathPrefix(`/open`)', ['https://a.test/ needs a negated matcher']],
  ['Host(`a.test`) && Header(`X`, `(`)', Array(2).fill('https://a.test/ needs the matcher Header')],
  ['PathPrefix(`/a`) && PathRegexp(`/v1/`)', ['https://*/v1/ pattern needs a path that passes two matchers']],
  ['PathPrefix(`/a/b`) && PathPrefix(`/a`)', ['https://*/a/b']],
  ['Host(`a.test`) && (', ['https://a.test/ needs more than the probe can read']],
])('IngressRoute with %s', (match, expected) => {
  expect(endpoints(ingressRoute(match))).toEqual(expected);
});

test('VirtualService', () => {
  const ISTIO = 'networking.istio.io/v1beta1';
  const http = [{ match: [{ uri: { prefix: '/a' } }, { headers: { x: { exact: 'y' } } }] }, { match: [] }];
  const servers = [
    { hosts: ['*'], port: { number: 80, protocol: 'HTTP' }, tls: { httpsRedirect: true } },
    { hosts: ['shop/*.test'], port: { number: 443, protocol: 'HTTPS' }, tls: { mode: 'SIMPLE' } },
  ];
  const route = object(ISTIO, 'VirtualService', { hosts: ['a.test'], gateways: ['shop/web'], http });
  expect(endpoints(route, object(ISTIO, 'Gateway', { servers }))).toEqual([
    'http://a.test:80/a redirects',
    'http://a.test:80/ redirects needs a match on headers',
    'http://a.test:80/ redirects',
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

test.each([
  [{ type: 'ClusterIP' }, []],
  [{ type: 'NodePort' }, ['udp://*/']],
  [{ externalIPs: ['192.0.2.1'] }, ['udp://*:53/']],
  [{ type: 'LoadBalancer', ports: [{ port: 80, nodePort: 30080 }] }, ['tcp://*:80/', 'tcp://*:30080/']],
])('a Service with %j', (spec, expected) => {
  const service = object('v1', 'Service', { ports: [{ port: 53, protocol: 'UDP' }], ...spec });
  expect([endpoints(service), probed(service)]).toEqual([expected, []]);
});

test.each([
  ingress({ namespace: 'shop', spec: { rules: undefined, defaultBackend: { service: { name: 'cart' } } } }),
  routeOn(gateway, { spec: { rules: [{ backendRefs: [{ name: 'cart' }] }] } }),
  virtualService({ spec: { http: [{ route: [{ destination: { host: 'cart.shop.svc.cluster.local' } }] }] } }),
  object('traefik.io/v1alpha1', 'IngressRouteTCP', {
    routes: [{ match: 'HostSNI(`*`)', services: [{ name: 'cart' }] }],
  }),
  object('projectcontour.io/v1', 'HTTPProxy', {
    virtualhost: { fqdn: 'a' },
    routes: [{ services: [{ name: 'cart' }] }],
  }),
  object('route.openshift.io/v1', 'Route', { to: { name: 'cart' } }),
])('the backends of a $kind', (route) => {
  expect(read(exposuresOf, route, gateway)[0].rules()[0].backends).toEqual([{ namespace: 'shop', name: 'cart' }]);
});

test.each(['public', './public', 'shop/public', 'public.shop.svc.cluster.local'])(
  "the probe finds the HTTPS server of Istio's Gateway %s",
  (name) => {
    const servers = [
      server('HTTP', 80, { tls: { httpsRedirect: true } }),
      server('HTTPS', 443, { tls: { mode: 'SIMPLE' } }),
    ];
    const route = virtualService({ spec: { gateways: [name, 'mesh'] } });
    expect(probed(route, istioGateway({ namespace: 'shop', servers }))).toEqual(['https://shop.example.com/']);
  },
);

test('a host that a Traefik rule excludes is not one of its hosts, for the audit or for the index', () => {
  const route = ingressRoute('Host(`shop.example.com`) && !Host(`old.example.com`)');
  expect(hostsOf(route, configWith())).toEqual(['shop.example.com']);
  expect(read((each, context) => auditRows([each], context), route)[0].hosts).toEqual(['shop.example.com']);
});

test('a long Traefik rule is read whole, and one that multiplies or nests without end may match any host', () => {
  const hosts = Array.from({ length: 5000 }, (_, i) => `h${i}.test`);
  const hostsIn = (match) => hostsOf(ingressRoute(match), configWith());
  expect(hostsIn(`(${hosts.map((host) => `Host("${host}")`).join(' || ')}) && Path("/")`)).toEqual(hosts);
  expect(hostsIn(Array(40).fill('(Host(`a`) || Host(`b`))').join(' && '))).toEqual(['*']);
  expect(hostsIn(`${'(!'.repeat(100_000)}Host("a")`)).toEqual(['*']);
});

const allowing = (allowedRoutes) => listener('other', { port: 8080, allowedRoutes });
const ofTeam = (team) => ({ namespaces: { from: 'Selector', selector: { matchLabels: { team } } } });
const edgeWith = (listeners, spec) => gatewayNamed('any', { spec: { listeners, ...spec } });

test.each([
  ['its own namespace', undefined],
  ['other labels', ofTeam('blog')],
  ['another kind', { namespaces: { from: 'All' }, kinds: [{ kind: 'GRPCRoute' }] }],
])('the probe does not try a listener for %s', (_, allowedRoutes) => {
  const edge = edgeWith([listener(), allowing(allowedRoutes)]);
  expect(probed(routeOn(edge), edge, namespaceNamed('shop'))).toEqual(['http://shop.example.com/']);
});

test('the probe does not try a ListenerSet that is not accepted, or a server for another namespace', () => {
  const edge = edgeWith([], { allowedListeners: undefined });
  expect(probed(routeOn(listenerSet(edge)), listenerSet(edge), edge)).toEqual([]);
  expect(probed(virtualService(), istioGateway({ servers: [server('HTTP', 80, { hosts: ['./*'] })] }))).toEqual([]);
});

test('the probe sends nothing where it cannot tell whether the route is served', () => {
  const edge = edgeWith([allowing(ofTeam('shop'))]);
  expect([...probed(routeOn(edge)), ...probed(routeOn(edge), edge), ...probed(virtualService())]).toEqual([
    expect.stringMatching(/^not sent: .*edge\/any does not exist/),
    expect.stringMatching(/^not sent: .*shop is missing/),
    expect.stringMatching(/^not sent: .*edge\/public does not exist/),
  ]);
});

test('hosts and ports do not multiply in the model, and the probe stops at its maximum', () => {
  const route = virtualService({ spec: { hosts: Array.from({ length: 600 }, (_, i) => `h${i}.test`) } });
  const edge = istioGateway({ servers: Array.from({ length: 160 }, (_, i) => server('HTTP', 8000 + i)) });
  const sizes = read(exposuresOf, route, edge).map(({ hosts, entryPoints }) => [hosts.length, entryPoints.length]);
  expect(sizes).toEqual([[600, 160]]);
  expect(probed(route, edge).slice(10_000)).toEqual(['not sent: the object needs more than 10000 requests']);
});

const someHosts = fc.uniqueArray(fc.constantFrom('*', '*.t', '*.a.t', '*a.t', 'a.t', 'ba.t', 'b.a.t', 'c.b.a.t', 'u'));

test('attaching hosts to listeners, and the index by host, agree with comparing every pair', () => {
  const property = fc.property(someHosts, someHosts, (hosts, hostnames) => {
    const pairs = hostnames.flatMap((name) =>
      hosts.flatMap((host) => (commonHost(host, name) ? `${name} ${commonHost(host, name)}` : [])),
    );
    const found = attached(
      hosts,
      hostnames.map((name) => [name, name]),
    );
    expect(new Set(found.flatMap((each) => each.hosts.map((host) => `${each.entryPoints} ${host}`)))).toEqual(
      new Set(pairs),
    );
    const context = contextOf(
      new MemoryView([virtualService({ spec: { hosts: hosts.filter((host) => host !== 'u') } })]),
    );
    const isShared = hostnames.some((name) => hosts.some((host) => host !== 'u' && commonHost(host, name)));
    const isFound = routesSharing(hostnames, [VirtualService], context).length > 0;
    // For part of a label the index may find too much, and never too little.
    if (isShared || ![...hosts, ...hostnames].includes('*a.t')) expect(isFound).toBe(isShared);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  ['Prefix /a', 'Exact /a', true],
  ['Prefix /a/', 'Prefix /a/b', true],
  ['Prefix /a', 'Exact /ab', false],
  ['Prefix /a', 'StringPrefix /a', false],
  ['StringPrefix /a', 'Exact /ab', true],
  ['Exact /a', 'Prefix /a', false],
  ['StringPrefix /a', 'RegularExpression /a|/b', false],
])('%s covers %s: %s', (outer, inner, expected) => {
  const match = (text) => ({ pathType: text.split(' ')[0], path: text.split(' ')[1] });
  expect(coversPath(match(outer), match(inner))).toBe(expected);
});
