import { describe, expect, test, vi } from 'vitest';
import { Unknown } from '../../../../src/core/view.ts';
import { protectGenerated, routesAnswering } from '../../../../src/features/allowlist/index.ts';
import { ALLOW, EVERYONE, gateway, solver } from '../../../support/allowlist.js';
import { auditRows } from '../../../support/audit-rows.js';
import { MemoryCluster, OFFICE, VPN } from '../../../support/memory-cluster.js';
import { service } from '../../../support/objects.js';
import { routeAt } from '../../../support/urls.js';
import { openShiftRoute } from '../../../support/vendors.js';

const namespace = 'shop';
const SERVICES = ['web', 'other'].map((name) => service({ name, namespace }));
const newCluster = (...objects) => new MemoryCluster([...SERVICES, ...gateway({ namespace }), ...objects]);
const closed = (options) => routeAt({ name: 'closed', path: '/admin', allow: 'office', ...options });
const open = (options) => routeAt({ name: 'open', ...options });
const rowOf = (cluster, name) => auditRows(cluster.view.all(), cluster.context).find((row) => row.name === name);

function onOpenShift(name, path, insecureEdgeTerminationPolicy, allow) {
  const spec = { host: 'a.test', path, to: { name: 'web' }, tls: { insecureEdgeTerminationPolicy } };
  return { ...openShiftRoute({ name, namespace, annotations: allow ? { [ALLOW]: allow } : {} }), spec };
}

describe.each([
  ['the same URL in another kind', closed({ provider: 'Gateway', path: '/' }), open({ provider: 'nginx' })],
  ['a broader path in another kind', closed({ provider: 'nginx' }), open({ provider: 'Gateway' })],
  ['a broader path in another class', closed(), open({ provider: 'nginx' })],
  ['an equal path', closed(), open({ path: '/admin' })],
  ['a closer path', closed(), open({ path: '/admin/users' }), 'partial'],
  ['a closer host', closed({ provider: 'nginx', host: '*.test' }), open({ provider: 'nginx' }), 'partial'],
  ['plain HTTP on Traefik', closed({ tls: true }), open()],
  ['plain HTTP on OpenShift', onOpenShift('closed', '/admin', 'None', 'office'), onOpenShift('open', '/', 'Allow')],
  ['another entry point', closed({ entryPoint: 'inside' }), open()],
  ['a higher priority', closed({ provider: 'IngressRoute' }), open({ provider: 'IngressRoute', priority: 100 })],
  ["a rule that is longer than an exact one's", closed({ isExact: true }), open()],
  [
    "such a rule on Traefik's nginx provider",
    closed({ provider: 'nginx', isExact: true }),
    open({ provider: 'nginx' }),
  ],
  ['any Service, beside a missing port', closed({ lacks: 'port' }), open({ backend: 'other' })],
  ['any Service, beside a missing Service', closed({ lacks: 'Service' }), open()],
  ['any Service, beside a missing Middleware', closed({ lacks: 'Middleware' }), open({ backend: 'other' })],
])('an open route with %s', (_, route, other, state = 'public') => {
  test('undercuts a protected one until it goes', () => {
    const cluster = newCluster(other);
    const naming = expect.stringContaining(`${other.kind} shop/open admits more`);
    expect(cluster.write(route)).toMatchObject({ refused: undefined, reasons: ['NotProtected'], said: naming });
    expect(cluster.reconcile().reasons).toEqual(['NotProtected']);
    expect(rowOf(cluster, 'closed')).toMatchObject({ state, addresses: [], notes: [naming] });
    expect(cluster.edit(other, { note: 'unrelated' })).toMatchObject({ refused: undefined, reasons: [] });
    cluster.view.delete(other);
    expect(cluster.reconcile().reasons).toEqual([]);
    expect(rowOf(cluster, 'closed').state).toBe('protected');
  });

  test('is refused, unless it asks to be public', () => {
    const cluster = newCluster();
    cluster.write(route);
    expect(cluster.write(other).refused).toMatch(/^NotProtected: .* shop\/closed protects.*0\.0\.0\.0\/0, ::\/0/);
    const annotations = { ...other.metadata.annotations, [ALLOW]: EVERYONE };
    expect(cluster.write({ ...other, metadata: { ...other.metadata, annotations } }).refused).toBeUndefined();
  });
});

test.each([
  ...['nginx', 'Ingress', 'Gateway', 'IngressRoute'].map((provider) => [
    `a broader path in ${provider}`,
    closed({ provider }),
    open({ provider }),
  ]),
  ['a redirect from HTTP', onOpenShift('closed', '/admin', 'Redirect', 'office'), onOpenShift('open', '/', 'Allow')],
  ['another Service', closed(), open({ provider: 'Gateway', backend: 'other' })],
  ['another host', closed(), open({ provider: 'Gateway', host: 'b.test' })],
  ['another segment', closed(), open({ provider: 'Gateway', path: '/administrivia' })],
  [
    'a narrower list',
    closed({ allow: 'office, vpn' }),
    open({ provider: 'Gateway', path: '/', allow: 'office, vpn except 203.0.113.7' }),
  ],
  ['Services that are still to come', closed({ backend: 'later' }), open({ backend: 'last' })],
  ['a challenge', closed({ path: '/' }), solver({ name: 'open', namespace, host: 'a.test', backend: 'web' })],
])('%s refuses nothing', (kind, route, other) => {
  const cluster = newCluster();
  expect([route, other].map((each) => cluster.write(each).refused)).toEqual([undefined, undefined]);
  cluster.reconcile();
  // This solver leads to the protected Service, which cert-manager's never does.
  expect(cluster.inspect(route).state).toBe(kind === 'a challenge' ? 'public' : 'protected');
});

test("another namespace's route is named, and is never refused", () => {
  const cluster = newCluster(service({ namespace: 'blog' }));
  cluster.write(closed({ lacks: 'port' }));
  expect(cluster.write(open({ namespace: 'blog' }))).toMatchObject({ refused: undefined, reasons: [] });
  cluster.reconcile();
  expect(cluster.inspect(closed()).notes).toEqual([expect.stringContaining('Ingress blog/open')]);
});

test('the audit counts the clients of a wider list', () => {
  const cluster = newCluster();
  for (const route of [closed(), open({ provider: 'Gateway', allow: 'vpn', path: '/admin' })]) cluster.write(route);
  expect(rowOf(cluster, 'closed').addresses).toEqual([OFFICE, VPN]);
});

test('an edit that opens one more URL is refused', () => {
  const cluster = newCluster(open({ path: '/admin/a' }));
  cluster.write(closed());
  const rules = ['/admin/a', '/admin/b'].flatMap((path) => open({ path }).spec.rules);
  expect(cluster.edit(open(), {}, { rules }).refused).toContain('a.test/admin/b');
});

test('routes with one request are not reported while they follow a provider one after the other', () => {
  const cluster = newCluster();
  for (const route of [closed({ provider: 'nginx' }), open({ provider: 'Gateway', allow: 'office' })])
    cluster.write(route);
  expect(cluster.provide({ office: VPN }).reasons).toEqual([]);
});

test('Usher generates no route that undercuts, and does not edit one so that it would', () => {
  const cluster = newCluster();
  cluster.write(closed());
  const [route, stored] = [open({ path: '/admin' }), open({ path: '/shop' })];
  const problems = [expect.objectContaining({ reason: 'NotProtected' })];
  expect(protectGenerated(route, undefined, cluster.context)).toEqual({ changes: [], problems });
  expect(protectGenerated(route, stored, cluster.context)).toEqual({ route: stored, changes: [], problems });
  expect(protectGenerated(stored, undefined, cluster.context).changes).toHaveLength(1);
});

test('a kind that Usher cannot see holds up no list', () => {
  const cluster = newCluster();
  const list = cluster.view.list.bind(cluster.view);
  cluster.view.list = (kind, ...rest) => {
    if (kind.kind === 'HTTPProxy') throw new Unknown('not synced');
    return list(kind, ...rest);
  };
  cluster.write(open({ provider: 'Gateway' }));
  expect(cluster.write(closed({ provider: 'nginx' }))).toMatchObject({ refused: undefined, reasons: ['NotProtected'] });
});

test.each([
  ['protected', 'office'],
  ['open', undefined],
])('a deletion that would open a URL is refused, also beside many %s routes', (_, allow) => {
  const below = (i) => routeAt({ name: `p${i}`, path: `/admin/p${i}`, backend: 'other', allow });
  const [admin, successor] = [closed(), closed({ provider: 'Gateway' })];
  const many = Array.from({ length: 20 }, (_, i) => below(i));
  const cluster = newCluster(...many, admin, successor, open());
  cluster.reconcile();
  expect(cluster.delete(admin)).toContain('Ingress shop/open would let everyone in');
});

function ordersOf(steps) {
  if (steps.length === 0) return [[]];
  return steps.flatMap((step) => ordersOf(steps.filter((each) => each !== step)).map((rest) => [step, ...rest]));
}

test.each(['nginx', 'Ingress'])(
  'no order of the steps from %s to HTTPRoutes opens /admin without a refusal',
  (provider) => {
    const [site, admin] = [open({ provider }), closed({ provider })];
    const steps = [
      (cluster) => cluster.write(open({ provider: 'Gateway' })).refused,
      // The converter dropped the annotation.
      (cluster) => cluster.get(admin) && cluster.write(closed({ provider: 'Gateway', allow: undefined })).refused,
      (cluster) => cluster.write(closed({ provider: 'Gateway' })).refused,
      (cluster) => void cluster.view.delete(site),
      // To delete the only route that protects a URL is to open it on purpose, so this waits for the replacement.
      (cluster) => cluster.get(closed({ provider: 'Gateway' })) && cluster.delete(admin),
    ];
    let refusals = 0;
    for (const order of ordersOf(steps)) {
      const cluster = newCluster();
      for (const route of [site, admin]) cluster.write(route);
      for (const step of order) {
        if (step(cluster)) refusals++;
        cluster.pass();
        const answering = routesAnswering({ host: 'a.test', path: '/admin' }, cluster.context);
        expect([...new Set(answering.map(({ admits }) => admits?.text))]).toEqual([OFFICE]);
      }
    }
    expect(refusals).toBeGreaterThan(0);
  },
);

test('a plan reads no more routes when a thousand share its host and its Service', () => {
  const readsAmong = (count) => {
    const routes = Array.from({ length: count }, (_, i) => closed({ name: `r${i}`, path: `/api/${i}/v1` }));
    const cluster = newCluster(open(), ...routes);
    const list = vi.spyOn(cluster.view, 'list');
    expect(cluster.write(routes[0]).reasons).toEqual([]);
    return list.mock.results.reduce((sum, { value }) => sum + 1 + value.length, 0);
  };
  expect(readsAmong(1000)).toBe(readsAmong(10));
});
