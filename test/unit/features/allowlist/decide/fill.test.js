import { describe, expect, test } from 'vitest';
import { ALLOW, asking, NGINX, NOBODY, PRIVATE, tenDot } from '../../../../support/allowlist.js';
import { MemoryCluster, namespaceNamed, VPN } from '../../../../support/memory-cluster.js';
import { providers } from '../../../../support/objects.js';
import { routed } from '../../../../support/routing.js';

const web = (request, more) => asking(request, { namespace: 'shop', ...more });
const LAB = '10.0.0.0/30';

describe.each([
  ['in the request', 'lab, except bad', {}],
  ['in a provider', 'safe', { safe: 'include lab, except bad' }],
  ['in _revoked', 'lab', { _revoked: 'include bad' }],
  ['in a limit', 'lab', {}, '0.0.0.0/0, except bad'],
])('an exception %s that can no longer be read', (_, request, data, limit) => {
  function started() {
    const annotations = { [ALLOW]: 'lab', 'kube-usher.io/allow-at-most': limit };
    const namespace = namespaceNamed('shop', limit ? { labels: PRIVATE, annotations } : {});
    const cluster = new MemoryCluster([providers({ ...data, lab: LAB, bad: '10.0.0.0' }), namespace]);
    const { object } = cluster.write(web(request));
    expect(cluster.annotation(object, NGINX)).toBe('10.0.0.1/32,10.0.0.2/31');
    return { cluster, object };
  }

  test.each([[{}], [{ bad: '10.0.0.O' }]])('leaves the list as it is, also in a replace: %j', (bad) => {
    const { cluster } = started();
    expect(cluster.provide({ ...data, ...bad, lab: LAB }).changes).toEqual([]);
    expect(cluster.write(web(request, { annotations: { [NGINX]: '0.0.0.0/0' } }))).toMatchObject({
      annotations: { [NGINX]: '10.0.0.1/32,10.0.0.2/31' },
      refused: undefined,
    });
  });

  test('lets the list shrink, but not grow until it is mended', () => {
    const { cluster, object } = started();
    cluster.provide({ ...data, lab: `10.0.0.0/31, ${VPN}` });
    expect(cluster.annotation(object, NGINX)).toBe('10.0.0.1/32');
    cluster.provide({ ...data, lab: `10.0.0.0/31, ${VPN}`, bad: '' });
    expect(cluster.annotation(object, NGINX)).toBe(`10.0.0.0/31,${VPN}`);
  });

  test('gives a new object nothing, whatever list it comes with', () => {
    const { cluster } = started();
    cluster.provide({ ...data, lab: LAB });
    const created = cluster.write(web(request, { name: 'new', annotations: { [NGINX]: LAB } }));
    expect(created.annotations[NGINX]).toBe(NOBODY);
  });
});

test('a generated route keeps its list while its exception cannot be read', () => {
  const service = routed(
    { route: 'ingress', host: 'shop.test', 'ingress-class': 'nginx', allow: 'lab, except bad' },
    { namespace: 'shop' },
  );
  const flags = ['--features', 'allowlist,routes'];
  const cluster = new MemoryCluster([providers({ lab: LAB, bad: '10.0.0.0/31' }), service], { flags });
  cluster.reconcile();
  const lists = () =>
    cluster.view
      .all()
      .filter(({ kind }) => kind === 'Ingress')
      .map((route) => cluster.annotation(route, NGINX));
  expect(lists()).toEqual(['10.0.0.2/31']);
  expect(cluster.provide({ lab: `${LAB}, ${VPN}` }).reasons).toEqual(['UnknownProvider']);
  expect(lists()).toEqual(['10.0.0.2/31']);
});

test("a mistake in one provider holds back no other provider's addresses", () => {
  const cluster = new MemoryCluster([providers({ safe: `${LAB}, except bad`, vpn: VPN })]);
  expect(cluster.write(web('safe, vpn'))).toMatchObject({
    annotations: { [NGINX]: VPN },
    reasons: ['UnknownProvider'],
  });
});

test('ranges that come to far too many CIDRs are merged if that helps, and refused if not', () => {
  const ranges = (length) =>
    Array.from({ length: 10_000 }, (_, i) => `${tenDot(256 * i + 1)}-${tenDot(256 * i + length)}`).join();
  const cluster = new MemoryCluster([providers({ gaps: ranges(254), touching: ranges(510) })]);
  expect(cluster.write(web('gaps')).refused).toMatch(/^ListTooLarge/);
  expect(cluster.write(web('touching'))).toMatchObject({
    annotations: { [NGINX]: expect.stringContaining('10.16.0.0/12') },
    reasons: [],
  });
});

test.each([
  ['10.0.0.1 until 2020-01-01', 'literal 10.0.0.1/32 expired at 2020-01-02T00:00:00Z'],
  ['203.0.113.1, except vpn', `excepted by provider vpn (${VPN}, in kube-usher/dmz-controller)`],
])('%j admits nobody, and the warning says why', (request, cause) => {
  expect(new MemoryCluster().write(web(request)).said).toContain(cause);
});
