import { expect, test } from 'vitest';
import { needsAttention } from '../../../src/audit/report.ts';
import { readEntry } from '../../../src/features/allowlist/addresses/cidr.ts';
import { simulate } from '../../../src/render/simulate.ts';
import { ALLOW, asking, CLASSES, DMZ, DMZ_BOOK, EVERYONE, LEGACY, loadBalancer } from '../../support/allowlist.js';
import { MANAGED_KEYS, NGINX, NGINX_NEWER, PRIVATE, TRAEFIK, traefikObject } from '../../support/allowlist.js';
import { auditRows } from '../../support/audit-rows.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN } from '../../support/memory-cluster.js';
import { ingress, providers, service } from '../../support/objects.js';
import { configWith, plannerOf } from '../../support/config.js';

const namespace = 'shop';
const ALB = CLASSES.alb[1];
const web = (annotations, className) => ingress({ namespace, annotations, className });
const rowsOf = ({ view, context }, ip) => auditRows(view.all(), context, ip && readEntry(ip).cidrs[0]);

function settled(...objects) {
  const cluster = new MemoryCluster(objects);
  cluster.reconcile();
  return cluster;
}

test.each([
  ['no list', web(), 'public', /^$/],
  ['a request', web({ [ALLOW]: 'office' }), 'protected', /^$/],
  ['an unknown provider', web({ [ALLOW]: 'ofice' }), 'protected', /UnknownProvider.*NobodyAllowed/],
  ['a public request', web({ [ALLOW]: EVERYONE }, 'f5'), 'public', /^$/],
  ['a hand-written list', web({ [NGINX]: VPN }), 'protected', /^hand-written list$/],
  ['a hand-written list for everyone', web({ [NGINX]: EVERYONE }), 'public', /hand-written/],
  ['a hand-written list for all of IPv4', web({ [NGINX]: '0.0.0.0/0' }), 'public', /open to IPv4/],
  ['a request for all of IPv6', web({ [ALLOW]: 'office, ::/0' }), 'public', /^open to IPv6$/],
  ['a malformed list', web({ [NGINX]: `${VPN},` }), 'public', /is empty or malformed/],
  ['an overruled list', web({ [NGINX]: VPN, [NGINX_NEWER]: '' }), 'public', /whitelist-source-range holds a list that/],
  ["another controller's list", web({ [NGINX]: VPN }, 'traefik'), 'public', /controller ignores/],
  ['a list under an unknown controller', web({ [NGINX]: VPN }, 'f5'), 'public', /may not be enforced/],
  ['a list on a lone canary', web({ [NGINX]: VPN, 'nginx.ingress.kubernetes.io/canary': 'true' }), 'public', /canary/],
  ['a bare address on ALB', web({ [ALB]: '10.0.0.1' }, 'alb'), 'public', /malformed/],
  [
    'a list in an ALB group',
    web({ [ALB]: VPN, 'alb.ingress.kubernetes.io/group.name': 'g' }, 'alb'),
    'protected',
    /hand/,
  ],
  ['a request under an unknown controller', web({ [ALLOW]: 'office' }, 'f5'), 'unprotectable', /CannotProtect/],
  [
    'hand-written source ranges beside external IPs',
    loadBalancer({ namespace, spec: { loadBalancerSourceRanges: [VPN], externalIPs: ['192.0.2.9'] } }),
    'public',
    /^hand-written list,spec.externalIPs: no list closes/,
  ],
  ['no source ranges', loadBalancer({ namespace }), 'public', /^$/],
])('an object with %s', (_, object, state, notes) => {
  const [row] = rowsOf(settled(object));
  expect([row.state, needsAttention(row)]).toEqual([state, state === 'unprotectable']);
  expect(row.notes.join()).toMatch(notes);
});

test.each([
  ['a missing list', [web({ [ALLOW]: 'office' })]],
  ["a private Namespace's missing list", [web(), namespaceNamed(namespace, { labels: PRIVATE })]],
  ['a list that is no longer asked for', [web({ [NGINX]: VPN, [MANAGED_KEYS]: NGINX })]],
])('%s is out of step', (_, objects) => {
  const [row] = rowsOf(new MemoryCluster(objects));
  expect([row.state, needsAttention(row)]).toEqual(['out-of-step', true]);
});

test('so is an Ingress whose Middleware was edited', () => {
  const cluster = settled(asking('office', { namespace, className: 'traefik' }));
  cluster.view.set({ ...cluster.middlewares()[0], spec: { ipAllowList: { sourceRange: [VPN] } } });
  expect(rowsOf(cluster, '203.0.113.1')).toMatchObject([{ state: 'out-of-step', why: `stale entry ${VPN}` }]);
  expect(rowsOf(cluster, '198.51.100.1')).toMatchObject([{ admits: false, why: 'asked for, but not stored' }]);
});

test.each([
  ['198.51.100.7', true, `provider office (${OFFICE}, in kube-usher/dmz-controller), literal 198.51.100.7/32`],
  ['2001:DB8::7', true, 'literal 2001:db8::/32'],
  ['198.51.100.9', false, 'in _revoked'],
  ['10.0.0.1', false, 'not in the list'],
])('%s gets in: %s', (ip, admits, why) => {
  const cluster = settled(
    providers({ office: OFFICE, _revoked: '198.51.100.9' }),
    web({ [ALLOW]: 'office, 198.51.100.7, 2001:db8::/32' }),
  );
  expect(rowsOf(cluster, ip)).toMatchObject([{ admits, why }]);
});

test('a manual entry is told from a stale one on an object that is out of step', () => {
  const list = '10.1.0.0/16,10.2.0.0/16';
  const cluster = new MemoryCluster([web({ [DMZ]: 'office', [DMZ_BOOK]: '10.1.0.0/16', [NGINX]: list })]);
  expect(rowsOf(cluster, '10.1.0.1')[0].why).toBe('stale entry 10.1.0.0/16');
  expect(rowsOf(cluster, '10.2.0.1')[0].why).toBe('manual entry 10.2.0.0/16');
});

test("Middlewares are read: Usher's with its manual entries, and the user's", () => {
  const cluster = settled(
    traefikObject('Middleware', { name: 'own', namespace }, { ipAllowList: { sourceRange: [VPN] } }),
    ingress({ namespace, name: 'a', className: 'traefik', annotations: { [DMZ]: 'office', [LEGACY]: VPN } }),
    ingress({ namespace, name: 'b', className: 'traefik', annotations: { [TRAEFIK]: 'shop-own@kubernetescrd' } }),
  );
  expect(rowsOf(cluster, '203.0.113.1').map(({ why }) => why)).toEqual([
    `manual entry ${VPN}`,
    `hand-written entry ${VPN}`,
  ]);
});

test('generated routes that hold no list are public, unless they stay inside the mesh', () => {
  const routed = (name, route, more) =>
    service({
      namespace,
      name,
      annotations: { 'kube-usher.io/route': route, 'kube-usher.io/path': `/${name}`, ...more },
    });
  const manifests = [
    routed('a', 'emissary'),
    routed('b', 'istio', { 'kube-usher.io/gateway': 'edge' }),
    routed('c', 'istio'),
    service({ namespace }),
  ];
  expect(rowsOf(new MemoryCluster(simulate(manifests, plannerOf(configWith())).objects))).toMatchObject([
    { kind: 'Service', name: 'a', state: 'public' },
    { kind: 'VirtualService', name: 'b', state: 'public' },
  ]);
});

test('a few revoked addresses do not make a list for all of IPv4 protected', () => {
  const cluster = settled(providers({ _revoked: '198.51.100.9' }), web({ [ALLOW]: '0.0.0.0/0' }));
  expect(rowsOf(cluster, '198.51.100.9')).toMatchObject([{ state: 'public', notes: ['open to IPv4'], admits: false }]);
});

test.each([
  ['198.51.100.0/25', 'all', /^provider office/],
  ['198.51.100.128/25', 'part', /^only 198.51.100.128\/26: provider office/],
  ['198.51.0.0/16', 'part', /^only 198.51.100.0\/25, 198.51.100.128\/26: provider office/],
  ['198.51.100.192/26', 'none', /^in _revoked$/],
  ['10.0.0.0/8', 'none', /^not in the list$/],
  ['::/0', 'none', /^not in the list$/],
])('of the range %s, %s gets in', (range, extent, why) => {
  const cluster = settled(providers({ office: OFFICE, _revoked: '198.51.100.192/26' }), web({ [ALLOW]: 'office' }));
  expect(rowsOf(cluster, range)).toMatchObject([
    { admits: extent !== 'none', extent, why: expect.stringMatching(why) },
  ]);
});

test('a range does not get in by holding the deny-all range', () => {
  expect(rowsOf(settled(web({ [ALLOW]: '' })), '0.0.0.0/0')).toMatchObject([{ entries: 1, admits: false }]);
});

test('a range is explained by its requested and its stale entries together', () => {
  const cluster = settled(web({ [ALLOW]: '10.1.0.0/16, 10.2.0.0/16' }));
  const stored = cluster.get(web());
  const annotations = { ...stored.metadata.annotations, [ALLOW]: '10.1.0.0/16' };
  cluster.view.set({ ...stored, metadata: { ...stored.metadata, annotations } });
  expect(rowsOf(cluster, '10.0.0.0/14')[0].why).toMatch(/: literal 10.1.0.0\/16, stale entry 10.2.0.0\/16$/);
});

test.each([
  ['198.51.100.1', true, /^provider office .* through staff$/],
  ['198.51.100.7', false, /^excepted by provider staff/],
  ['10.0.0.1', false, /expired at 2001-/],
  ['10.0.0.2', true, /until 2999-/],
])('%s is explained through includes, exceptions and ends', (ip, admits, why) => {
  const staff = 'include office\n10.0.0.1 until 2001-01-01\n10.0.0.2 until 2999-01-01\nexcept 198.51.100.7';
  const cluster = settled(providers({ office: OFFICE, staff }), web({ [ALLOW]: 'staff' }));
  expect(rowsOf(cluster, ip)).toMatchObject([{ admits, why: expect.stringMatching(why) }]);
});

test('an address is traced to its feed', () => {
  const feed = {
    apiVersion: 'kube-usher.io/v1alpha1',
    kind: 'AddressFeed',
    metadata: { name: 'hooks' },
    spec: { url: 'https://feed.invalid' },
    status: { addresses: [VPN] },
  };
  expect(rowsOf(settled(feed, web({ [ALLOW]: 'hooks' })), '203.0.113.1')[0].why).toBe(`AddressFeed hooks (${VPN})`);
});

test("a Namespace's limit is named, whichever side of it the address is on", () => {
  const limited = (limit) =>
    namespaceNamed(namespace, { labels: PRIVATE, annotations: { 'kube-usher.io/allow-at-most': limit } });
  const cluster = settled(limited('office'), web({ [ALLOW]: 'office, vpn' }));
  expect(rowsOf(cluster, '198.51.100.1')[0].why).toMatch(/^provider office .*, within the Namespace's limit$/);
  expect(rowsOf(cluster, '203.0.113.1')).toMatchObject([
    { admits: false, why: expect.stringMatching(/^provider vpn .*, but outside the Namespace's limit "office"$/) },
  ]);
  cluster.view.set(limited('vpn'));
  expect(rowsOf(cluster, '198.51.100.1')[0].why).toBe(`stale entry ${OFFICE}, in spite of the Namespace's limit`);
});

test('a list in a file gives no definite answer', () => {
  const cluster = settled(web({ [CLASSES.haproxytech[1]]: 'patterns/office' }, 'haproxytech'));
  expect(rowsOf(cluster, '10.0.0.1')).toMatchObject([{ unreadableList: true, extent: 'unknown', admits: true }]);
});
