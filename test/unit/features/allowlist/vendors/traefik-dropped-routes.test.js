import { describe, expect, test } from 'vitest';
import { withAnnotations } from '../../../../../src/core/metadata.ts';
import {
  ALLOW,
  asking,
  gateway,
  httpRoute,
  middlewareFilter,
  PRIVATE,
  TRAEFIK,
  traefikObject,
} from '../../../../support/allowlist.js';
import { MemoryCluster, namespaceNamed } from '../../../../support/memory-cluster.js';
import { ingress, service } from '../../../../support/objects.js';
import { routeAt } from '../../../../support/urls.js';

const namespace = 'shop';
const ROUTER = 'traefik.ingress.kubernetes.io/router.';
const metadata = { name: 'web', namespace, annotations: { [ALLOW]: 'office' } };
const login = traefikObject('Middleware', { name: 'login', namespace }, { basicAuth: {} });
const web = (annotations) => asking('office', { namespace, host: 'a', className: 'traefik', annotations });
const broader = ingress({ namespace: 'other', host: 'a', className: 'traefik' });
const ROUTES = [
  ['an Ingress', web({ [TRAEFIK]: 'shop-login@kubernetescrd,other@file' })],
  [
    'an HTTPRoute',
    httpRoute({ ...metadata, spec: { hostnames: ['a'], rules: [{ filters: [middlewareFilter('login')] }] } }),
  ],
  [
    'an IngressRoute',
    traefikObject('IngressRoute', metadata, { routes: [{ match: 'Host(`a`)', middlewares: [{ name: 'login' }] }] }),
  ],
];

test.each(ROUTES)(
  '%s is not protected while a Middleware that it names is missing, and is not refused for that',
  (_, route) => {
    const limited = namespaceNamed(namespace, {
      labels: PRIVATE,
      annotations: { 'kube-usher.io/allow-at-most': 'office' },
    });
    const cluster = new MemoryCluster([limited, broader, ...gateway({ namespace })]);
    expect(cluster.write(route)).toMatchObject({ refused: undefined, reasons: ['NotProtected'] });
    cluster.reconcile();
    expect(cluster.inspect(route).state).toBe('public');
    cluster.view.set(login);
    expect(cluster.inspect(route).state).toBe('protected');
  },
);

test.each(ROUTES)('%s is not protected while a chain that it names lacks a Middleware', (_, route) => {
  const chain = traefikObject('Middleware', login.metadata, { chain: { middlewares: [{ name: 'password' }] } });
  const cluster = new MemoryCluster([chain, broader, ...gateway({ namespace })]);
  expect(cluster.write(route)).toMatchObject({ refused: undefined, said: expect.stringContaining('"password"') });
  cluster.view.set(traefikObject('Middleware', { name: 'password', namespace }, { basicAuth: {} }));
  cluster.reconcile();
  expect(cluster.inspect(route).state).toBe('protected');
});

test.each(['login', 'shop-login'])("an Ingress's reference %s, which names no provider, is refused", (name) => {
  expect(new MemoryCluster([login, broader]).write(web({ [TRAEFIK]: name })).refused).toContain('names no provider');
});

test.each(ROUTES)("%s cannot be protected beside a Middleware whose name folds into that of Usher's", (_, route) => {
  const cluster = new MemoryCluster([login, ...gateway({ namespace })]);
  cluster.write(route);
  const { name } = cluster.middlewares().at(-1).metadata;
  cluster.view.set(traefikObject('Middleware', { namespace, name: name.replace('-', '.') }, {}));
  expect(cluster.inspect(route).state).toBe('unprotectable');
});

test.each([
  ['entrypoint', 'web', 'NotProtected'],
  ['priority', 'high', 'NotProtected'],
  ['priority', '10', undefined],
  ['tls.options', 'modern@file', undefined],
])('router.%s: %s is refused with %s', (setting, value, reason) => {
  expect(new MemoryCluster([broader]).write(web({ [ROUTER + setting]: value })).refused?.split(':')[0]).toBe(reason);
});

test.each(ROUTES)('%s that is dropped is not warned of if no other route has its host', (_, route) => {
  const cluster = new MemoryCluster([ingress({ namespace, name: 'other', host: 'b' }), ...gateway({ namespace })]);
  expect(cluster.write(route).reasons).toEqual([]);
});

const { http } = broader.spec.rules[0];
const other = ({ rules, ...spec }) => ({
  ...broader,
  spec: { ...spec, rules: rules.map((rule) => ({ ...rule, http })) },
});
const services = [{ name: 'other' }];
const otherRoute = (...matches) =>
  traefikObject(
    'IngressRoute',
    { name: 'other', namespace },
    { routes: matches.map((match) => ({ match, services })) },
  );

test.each([
  ['a.test', other({ rules: [{ host: '*.test' }] }), true],
  ['a.test', other({ rules: [{ host: '*.example' }] }), false],
  ['a.test', other({ rules: [{}] }), true],
  ['a.test', other({ rules: [{ host: 'b.test' }], defaultBackend: { service: { name: 'web' } } }), true],
  ['a.test', otherRoute('Host(`b.test`)', 'PathPrefix(`/`)'), true],
  ['a.test', otherRoute('HostRegexp(`.+`)'), true],
  ['a.test', otherRoute('Host(`b.test`) || PathPrefix(`/`)'), true],
  ['a.test', otherRoute('(HostRegexp(`.+`) || Host(`b.test`)) && Method(`GET`)'), true],
  ['a.test', otherRoute('!Host(`b.test`)'), true],
  ['a.test', otherRoute('!(Host(`b.test`) && Path(`/`))'), true],
  ['a.test', otherRoute('Host(`b.test`, `a.test`)'), true],
  ['a.test', otherRoute('Host(`b.test`) && (Path(`/x`) || !Path(`/||)`))'), false],
  ['a.test', otherRoute('!Path(`/x`) && (Host("b.test") || Host(`c.test`))'), false],
  [
    'a.test',
    {
      ...httpRoute({ namespace, spec: { hostnames: ['a.test'], rules: [{ backendRefs: services }] } }),
      kind: 'GRPCRoute',
    },
    true,
  ],
  ['*.test', other({ rules: [{ host: 'a.test' }] }), true],
  ['*.test', other({ rules: [{ host: 'a.example' }] }), false],
  ['', other({ rules: [{ host: 'a.test' }] }), true],
])('a dropped route for the host %j, beside another route (case %#)', (host, neighbour, isRefused) => {
  const route = web({ [ROUTER + 'priority']: 'high' });
  route.spec.rules[0].host = host;
  expect(new MemoryCluster([neighbour, ...gateway({ namespace })]).write(route).refused?.split(':')[0]).toBe(
    isRefused ? 'NotProtected' : undefined,
  );
});

test('a route of the Gateway API in a namespace with -- in its name is refused', () => {
  const cluster = new MemoryCluster(gateway({ namespace: 'a--b' }));
  expect(cluster.write(httpRoute({ ...metadata, namespace: 'a--b' })).refused).toContain(
    'use an Ingress or an IngressRoute',
  );
});

describe('deleting a Middleware', () => {
  const reference = (name) => ({ [TRAEFIK]: `shop-${name}@kubernetescrd` });
  const admin = (annotations) => withAnnotations(routeAt({ name: 'admin', path: '/admin' }), annotations);
  const closed = admin({ [ALLOW]: 'office', ...reference('login') });
  const site = routeAt({ name: 'site' });
  const chain = traefikObject(
    'Middleware',
    { name: 'chain', namespace },
    { chain: { middlewares: [{ name: 'login' }] } },
  );
  const filled = traefikObject('Middleware', { ...metadata, name: 'login' }, { ipAllowList: {} });
  const backend = service({ namespace, spec: { ports: [{ name: 'http', port: 80 }] } });
  const below = Array.from({ length: 20 }, (_, i) => routeAt({ name: `p${i}`, path: `/admin/p${i}`, allow: 'office' }));

  test.each([
    ['that a protected route names, beside a public one', [closed, site], true],
    [
      'where the public one comes after many others',
      [closed, ...below, routeAt({ name: 'site', host: '*.test' })],
      true,
    ],
    ['in the chain of such a route', [chain, admin({ [ALLOW]: 'office', ...reference('chain') }), site], true],
    ['that Usher fills for such a route', [filled, admin(reference('login')), site], true],
    ['that no route names', [admin({ [ALLOW]: 'office' }), site], false],
    ['where no other route would answer', [closed, routeAt({ name: 'site', path: '/shop' })], false],
    ['where the other route has a list', [closed, routeAt({ name: 'site', allow: 'office' })], false],
    ['that the public route names too', [closed, withAnnotations(site, reference('login'))], false],
    ["beside another namespace's public route", [closed, routeAt({ name: 'site', namespace: 'other' })], false],
    ['of a route with no list', [admin(reference('login')), site], false],
  ])('%s', (_, objects, isRefused) => {
    const cluster = new MemoryCluster([backend, login, ...objects]);
    cluster.reconcile();
    const refusal = expect.stringContaining('Ingress shop/site would let everyone in where Ingress shop/admin');
    expect(cluster.delete(login)).toEqual(isRefused ? refusal : undefined);
  });
});
