import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planAdoption } from '../../../src/adopt/plan.ts';
import { fileSource } from '../../../src/adopt/sources.ts';
import { sameAddresses } from '../../../src/features/allowlist/index.ts';
import { simulate } from '../../../src/render/simulate.ts';
import { ALLOW, ingressClasses } from '../../support/allowlist.js';
import { plannerOf } from '../../support/config.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN } from '../../support/memory-cluster.js';
import { ingress, providers, service } from '../../support/objects.js';

const NGINX = 'nginx.ingress.kubernetes.io/whitelist-source-range';
const listed = (list, { key = NGINX, annotations, ...options } = {}) =>
  ingress({ namespace: 'shop', annotations: { [key]: list, ...annotations }, ...options });
const balancer = (loadBalancerSourceRanges, spec, annotations) =>
  service({ namespace: 'shop', annotations, spec: { type: 'LoadBalancer', loadBalancerSourceRanges, ...spec } });
const haproxy = (list, annotations) =>
  listed(list, { className: 'haproxytech', key: 'haproxy.org/allow-list', annotations });

function planFor(cluster, usesProposals = true) {
  return planAdoption(cluster.view.all(), cluster.context, { features: cluster.planner.features, usesProposals });
}
const requestsFor = (...objects) => planFor(new MemoryCluster(objects)).adopted.map(({ request }) => request);

test.each([
  ['providers, then the rest', `192.0.2.9, ${VPN},${OFFICE}`, {}, 'office, vpn, 192.0.2.9/32'],
  ['a provider in other pieces', '198.51.100.0/25,198.51.100.128/25', {}, 'office'],
  ['no provider that is only partly there', '198.51.100.0/25', {}, '198.51.100.0/25'],
  ['no provider that replaces no entry', '198.51.0.0/16', {}, '198.51.0.0/16'],
  ['the wider of two', `${OFFICE},${VPN}`, { staff: 'include office, include vpn' }, 'staff'],
  ['no provider that will expire', '192.0.2.9', { guest: '192.0.2.9 until 2099-01-01' }, '192.0.2.9/32'],
  ['no provider with a fault', '192.0.2.9', { broken: '192.0.2.9, nonsense' }, '192.0.2.9/32'],
  ['no key that reads as an address', '192.0.2.9', { '192.0.2.8': '192.0.2.9' }, '192.0.2.9/32'],
])('names %s', (_what, list, more, request) => {
  expect(requestsFor(providers({ office: OFFICE, vpn: VPN, ...more }), listed(list))).toEqual([request]);
});

test('a local provider hides the cluster-wide one', () => {
  const local = providers({ office: '192.0.2.9' }, 'shop');
  const objects = [listed(OFFICE), listed('192.0.2.9', { name: 'x' }), listed(OFFICE, { namespace: 'web' })];
  expect(requestsFor(local, ...objects)).toEqual([OFFICE, 'office', 'office']);
});

const limited = namespaceNamed('shop', {
  labels: { 'kube-usher.io/private': 'true' },
  annotations: { 'kube-usher.io/allow-at-most': 'vpn' },
});
const ownerReferences = [{ apiVersion: 'example.com/v1', kind: 'App', name: 'shop', uid: '1', controller: true }];

test.each([
  [/198.51.100.7\/32, which is in _revoked/, listed(OFFICE), providers({ _revoked: '198.51.100.7' })],
  [/allow-at-most leaves out 198.51.100.0\/24/, listed(`${OFFICE},${VPN}`), limited],
  [/open to all of IPv6/, balancer([OFFICE], { ipFamilies: ['IPv4', 'IPv6'] })],
  [/open to all of IPv4/, listed('0.0.0.0/0')],
  [/leave out 2001:db8:1::\/48/, balancer([OFFICE, '2001:db8:1::/48'], { loadBalancerClass: 'service.k8s.aws/nlb' })],
  [/stops Azure/, balancer(undefined, {}, { 'service.beta.kubernetes.io/load-balancer-source-ranges': OFFICE })],
  [/pattern file/, haproxy('patterns/office')],
  [/another list/, haproxy(OFFICE, { 'haproxy.com/allow-list': VPN })],
  [/malformed/, listed(`${OFFICE},`)],
  [/ignores/, listed(OFFICE, { className: 'haproxytech', key: 'alb.ingress.kubernetes.io/inbound-cidrs' })],
  [/may not be enforced/, listed(OFFICE, { annotations: { 'nginx.ingress.kubernetes.io/satisfy': 'any' } })],
  [/App shop controls it/, listed(OFFICE, { ownerReferences })],
])('skips with the reason %s', (reason, ...objects) => {
  const { adopted, skipped } = planFor(new MemoryCluster(objects));
  expect({ adopted, skipped }).toMatchObject({ adopted: [], skipped: [{ reason: expect.stringMatching(reason) }] });
});

test('leaves alone what Usher manages, and what has no list', () => {
  const cluster = new MemoryCluster([
    namespaceNamed('shop', { labels: { 'kube-usher.io/private': 'true' }, annotations: { [ALLOW]: 'vpn' } }),
    ingress({ namespace: 'shop' }),
    ingress({ namespace: 'open' }),
    listed(OFFICE, { name: 'asks', annotations: { [ALLOW]: 'office' } }),
  ]);
  cluster.reconcile();
  expect(planFor(cluster)).toMatchObject({ adopted: [], skipped: [] });
});

test('entries that the same objects share become one provider, and a skipped object does not count', () => {
  const cluster = new MemoryCluster([
    listed('10.0.0.1,10.0.0.2,10.0.0.3', { name: 'a' }),
    listed('10.0.0.2,10.0.0.1', { name: 'b' }),
    listed('10.0.0.3', { name: 'c', className: 'alb', key: 'alb.ingress.kubernetes.io/inbound-cidrs' }),
  ]);
  const { adopted, newProviders } = planFor(cluster);
  const [name] = Object.keys(newProviders);
  expect(newProviders).toEqual({ [name]: '# Found on Ingress shop/a, Ingress shop/b\n10.0.0.1/32\n10.0.0.2/32\n' });
  expect(adopted.map(({ request }) => request)).toEqual([`${name}, 10.0.0.3/32`, name]);

  const spelledOut = planFor(cluster, false);
  expect(spelledOut.newProviders).toEqual({});
  expect(spelledOut.adopted[1].request).toBe('10.0.0.2/32, 10.0.0.1/32');
});

test('for random lists and providers, adoption and its rollback change no address', () => {
  const entry = fc.tuple(fc.nat(7), fc.constantFrom(22, 23, 24)).map(([n, bits]) => `10.0.${n}.0/${bits}`);
  const list = fc.array(entry, { minLength: 1, maxLength: 5 }).map((entries) => entries.join());
  const data = fc.dictionary(fc.constantFrom('a', 'b', 'c'), list);
  const makers = [
    listed,
    (text, { name }) => ({ ...balancer(text.split(',')), metadata: { namespace: 'shop', name } }),
  ];
  fc.assert(
    fc.property(fc.array(list, { minLength: 2, maxLength: 5 }), data, data, (lists, wide, local) => {
      const objects = lists.map((text, i) => makers[i % 2](text, { name: `o${i}` }));
      const cluster = new MemoryCluster([providers(wide), providers(local, 'shop'), ...objects]);
      const before = objects.map((object) => cluster.inspect(object).enforced);
      const isAsBefore = (object, i) => sameAddresses(cluster.inspect(object).enforced, before[i]);
      const { adopted, newProviders } = planFor(cluster);
      expect(adopted).toHaveLength(objects.length);

      cluster.provide({ ...wide, ...newProviders });
      for (const { object, request } of adopted) cluster.edit(object, { [ALLOW]: request });
      cluster.reconcile();
      expect(objects.every(isAsBefore)).toBe(true);
      for (const object of objects) cluster.edit(object, { [ALLOW]: undefined });
      cluster.provide({});
      expect(objects.every(isAsBefore)).toBe(true);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("a list in Traefik 2's API group, and one with a variable, are skipped for those causes", () => {
  const cluster = new MemoryCluster();
  const middleware = (name, group, spec) => ({
    apiVersion: `${group}/v1alpha1`,
    kind: 'Middleware',
    metadata: { name },
    spec,
  });
  const old = middleware('old', 'traefik.containo.us', { ipWhiteList: { sourceRange: [OFFICE] } });
  const manifests = [
    old,
    middleware('other', 'traefik.containo.us', { compress: {} }),
    middleware('variable', 'traefik.io', { ipAllowList: { sourceRange: [OFFICE, '${HOME}'] } }),
    listed('${OFFICE_RANGE}'),
  ];
  const { features, config } = cluster.planner;
  const { view } = fileSource([...ingressClasses(), ...manifests], features.scheme, config, 'shop');
  const { skipped } = planAdoption(view.all(), { ...cluster.context, view }, { features, usesProposals: false });
  expect(Object.fromEntries(skipped.map(({ object, reason }) => [object.metadata.name, reason]))).toEqual({
    old: expect.stringContaining('API group of Traefik 2'),
    variable: expect.stringContaining('"${HOME}", which is not substituted'),
    web: expect.stringContaining('"${OFFICE_RANGE}", which is not substituted'),
  });
  const { findings } = simulate(
    [{ ...old, metadata: { name: 'old', annotations: { [ALLOW]: OFFICE } } }],
    plannerOf(config),
  );
  expect(findings).toMatchObject([{ refused: true, problem: { message: expect.stringContaining('Traefik 2') } }]);
});

test('a request does not replace a hand-written list before its providers are there', () => {
  const object = listed('192.0.2.9');
  const cluster = new MemoryCluster([object]);
  expect(cluster.edit(object, { [ALLOW]: 'shared' }).refused).toContain('no provider "shared"');
  cluster.provide({ shared: '192.0.2.9' });
  expect(cluster.edit(object, { [ALLOW]: 'shared' }).refused).toBeUndefined();
});
