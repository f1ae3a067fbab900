import { expect, test } from 'vitest';
import {
  ALLOW,
  asking,
  CLASSES,
  DIALECT,
  gateway,
  httpRoute,
  loadBalancer,
  MANAGED_KEYS,
} from '../../../../support/allowlist.js';
import { NGINX, PRIVATE, solver, SOLVER, TRAEFIK, traefikObject } from '../../../../support/allowlist.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { ingress } from '../../../../support/objects.js';

const namespace = 'shop';
const CHALLENGE = '/.well-known/acme-challenge/token';
const middleware = (name, spec) => traefikObject('Middleware', { name, namespace }, spec);
const chain = (...names) => ({ chain: { middlewares: names.map((name) => ({ name })) } });

function privateCluster() {
  return new MemoryCluster([
    namespaceNamed(namespace, { labels: PRIVATE, annotations: { [ALLOW]: 'office' } }),
    ...gateway({ namespace }),
    middleware('wide', { ipAllowList: { sourceRange: ['10.0.0.0/8'] } }),
    middleware('narrow', { ipAllowList: { sourceRange: ['10.1.0.0/16', VPN] } }),
    middleware('inner', chain('narrow', 'outer')),
    middleware('outer', chain('inner', 'wide')),
    middleware('loop', chain('loop')),
  ]);
}

const solverRoute = (...paths) =>
  httpRoute({ namespace, labels: SOLVER, spec: { rules: paths.map((path) => ({ matches: path && [{ path }] })) } });
const backend = { service: { name: 'web', port: { number: 80 } } };

test.each([
  ['one challenge', solver({ namespace }), true],
  ['a route for one challenge', solverRoute({ type: 'Exact', value: CHALLENGE }), true],
  ['the path /', ingress({ namespace, labels: SOLVER }), false],
  ['a second path', solver({ namespace, paths: [CHALLENGE, '/admin'] }), false],
  ['all challenges', solver({ namespace, paths: ['/.well-known/acme-challenge/'] }), false],
  ['a pattern', solver({ namespace, paths: [`${CHALLENGE}|/.*`] }), false],
  ['a default backend', solver({ namespace, spec: { defaultBackend: backend } }), false],
  ['a regular expression', solverRoute({ type: 'RegularExpression', value: CHALLENGE }), false],
  ['a rule for everything', solverRoute({ type: 'Exact', value: CHALLENGE }, undefined), false],
  [
    'a filter',
    httpRoute({
      namespace,
      labels: SOLVER,
      spec: {
        rules: [
          {
            matches: [{ path: { value: CHALLENGE } }],
            backendRefs: [{ name: 'web', filters: [{ type: 'URLRewrite' }] }],
          },
        ],
      },
    }),
    false,
  ],
  ['a LoadBalancer', loadBalancer({ namespace, labels: SOLVER }), false],
])('the solver label with %s', (_, object, isExempt) => {
  expect(MANAGED_KEYS in privateCluster().write(object).annotations).toBe(!isExempt);
});

const references = (...names) => ({ [TRAEFIK]: names.map((name) => `shop-${name}@kubernetescrd`).join() });

test.each([
  ['haproxytech', { 'haproxy.org/allow-list': 'patterns/admins' }, undefined],
  ['haproxytech', { 'example.com/whitelist': VPN }, VPN],
  ['haproxy-ingress', { [CLASSES['haproxy-ingress'][1]]: '10.0.0.0/8, !10.128.0.0/9, typo' }, '10.0.0.0/9'],
  ['traefik', references('outer'), '10.1.0.0/16'],
  ['traefik', references('wide', 'narrow'), '10.1.0.0/16'],
])('%s with %j is left alone, and admits %s', (className, annotations, addresses) => {
  const [cluster, object] = [privateCluster(), ingress({ namespace, className, annotations })];
  expect(cluster.write(object).reasons).toEqual([]);
  expect(cluster.get(object)).toEqual(object);
  expect(cluster.inspect(object)).toMatchObject({ state: 'protected', addresses });
});

test('a chain without a list is none', () => {
  const cluster = privateCluster();
  const { object } = cluster.write(ingress({ namespace, className: 'traefik', annotations: references('loop') }));
  expect(cluster.inspect(object).addresses).toBe(OFFICE);
});

test.each([
  ['nginx', { [NGINX]: `${VPN},::/0` }],
  ['haproxy-ingress', { [CLASSES['haproxy-ingress'][1]]: '!10.0.0.1' }],
  ['nginx', { [NGINX]: `${VPN}, oops,` }],
])('%s with %j counts as no list, and returns when the label goes', (className, annotations) => {
  const [cluster, object] = [privateCluster(), ingress({ namespace, className, annotations })];
  cluster.write(object);
  cluster.write(object);
  expect(cluster.inspect(object)).toMatchObject({ state: 'protected', addresses: OFFICE });
  cluster.provide({ office: VPN });
  cluster.view.set(namespaceNamed(namespace));
  cluster.reconcile();
  expect(cluster.get(object).metadata.annotations).toEqual(annotations);
});

test('an audit judges what is public before _revoked is cut out', () => {
  const cluster = new MemoryCluster();
  cluster.provide({ _revoked: '203.0.113.7' });
  const { object } = cluster.write(asking('0.0.0.0/1, 128.0.0.0/1', { namespace }));
  expect(cluster.inspect(object).state).toBe('public');
});

test.each([
  ['nginx', 'haproxytech', ['DialectMismatch']],
  ['nginx', 'ingress-nginx', []],
  ['haproxy-ingress', 'legacy', []],
  ['f5', 'ingress-nginx', []],
])('the class %s with the dialect %s is refused with %j, which an audit shows too', (className, dialect, reasons) => {
  const object = asking('office', { namespace, className, annotations: { [DIALECT]: dialect } });
  expect(new MemoryCluster().write(object).refused?.split(':')[0]).toBe(reasons[0]);
  const cluster = new MemoryCluster([object]);
  cluster.reconcile();
  expect(cluster.inspect(object)).toMatchObject({ state: 'protected', addresses: OFFICE });
  if (reasons.length > 0) expect(cluster.annotation(object, NGINX)).toBe(OFFICE);
  expect(cluster.inspect(object).notes.map((note) => note.split(':')[0])).toEqual(reasons);
});
