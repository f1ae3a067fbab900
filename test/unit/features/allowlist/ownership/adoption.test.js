import { describe, expect, test } from 'vitest';
import { ALLOW, asking, DMZ, loadBalancer, NGINX, PRIVATE } from '../../../../support/allowlist.js';
import { ENVOY, gatewayClass, gatewayNamed, ISTIO, routeOn } from '../../../../support/gateways.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { ingress } from '../../../../support/objects.js';

const namespace = 'shop';
const ADOPTED = 'kube-usher.io/adopted';
const handWritten = ingress({ namespace, annotations: { [NGINX]: VPN } });

describe.each([
  ['an ordinary', {}],
  ['a private', { labels: PRIVATE, annotations: { [ALLOW]: 'office' } }],
])('in %s Namespace', (_, metadata) => {
  function adopted(key = ALLOW) {
    const cluster = new MemoryCluster([namespaceNamed(namespace, metadata)]);
    cluster.write(handWritten);
    cluster.edit(handWritten, { [NGINX]: undefined, [key]: 'vpn' });
    return cluster;
  }

  test.each([
    ['a patch', (cluster) => cluster.edit(handWritten, { [ALLOW]: undefined })],
    ['a replace with the old manifest', (cluster) => cluster.write(handWritten)],
    ['a replace with no list', (cluster) => cluster.write(ingress({ namespace }))],
  ])('the list stays when %s removes the request', (_, remove) => {
    const cluster = adopted();
    const { annotations, reasons } = remove(cluster);
    expect([annotations, reasons]).toEqual([{ [NGINX]: VPN }, ['ListKept']]);
    expect(cluster.provide({ office: OFFICE, vpn: '10.0.0.1' }).changes).toEqual([]);
  });

  test("the list stays when dmz-controller's key is removed", () => {
    expect(adopted(DMZ).edit(handWritten, { [DMZ]: undefined }).annotations[NGINX]).toBe(VPN);
  });

  test('a different list in the same edit stays in its place', () => {
    const { annotations, reasons } = adopted().edit(handWritten, { [ALLOW]: undefined, [NGINX]: '10.0.0.1' });
    expect([annotations, reasons]).toEqual([{ [NGINX]: '10.0.0.1' }, []]);
  });
});

test('the record outlasts a replace, and an adoption that bypassed admission gets one', () => {
  const both = asking('vpn', { namespace, annotations: { [NGINX]: VPN } });
  const cluster = new MemoryCluster([both]);
  cluster.reconcile();
  expect(cluster.annotation(both, ADOPTED)).toBe('true');
  expect(cluster.write(asking('office', { namespace })).annotations[ADOPTED]).toBe('true');
});

test.each([
  ['no list', {}],
  ['a malformed list', { [NGINX]: 'everyone' }],
  ["a list in a key that the controller doesn't read", { 'haproxy.org/allow-list': VPN }],
])('an object that had %s opens again', (_, annotations) => {
  const cluster = new MemoryCluster();
  const { object } = cluster.write(ingress({ namespace, annotations }));
  cluster.edit(object, { [ALLOW]: 'vpn' });
  expect(cluster.edit(object, { [ALLOW]: undefined }).reasons).toEqual(['NowPublic']);
});

test('a forged record is no way out of a private Namespace', () => {
  const cluster = new MemoryCluster([
    namespaceNamed(namespace, { labels: PRIVATE, annotations: { [ALLOW]: 'office' } }),
  ]);
  const { annotations } = cluster.write(ingress({ namespace, annotations: { [ADOPTED]: 'true' } }));
  expect([annotations[NGINX], annotations[ADOPTED]]).toEqual([OFFICE, undefined]);
});

test('a LoadBalancer keeps its ranges, unless its type changes', () => {
  const manifest = loadBalancer({ namespace, spec: { loadBalancerSourceRanges: [VPN] } });
  const rangesAfter = (annotations, spec) => {
    const cluster = new MemoryCluster([manifest]);
    cluster.edit(manifest, { [ALLOW]: 'vpn' });
    return cluster.edit(manifest, annotations, spec).object.spec.loadBalancerSourceRanges;
  };
  expect(rangesAfter({ [ALLOW]: undefined })).toEqual([VPN]);
  expect(rangesAfter({ [ALLOW]: undefined }, { type: 'ClusterIP' })).toBeUndefined();
});

test.each([ENVOY, ISTIO])(
  'with %s, a policy object left by an earlier attempt is not a list to adopt',
  (controller) => {
    const gateway = gatewayNamed('public');
    const cluster = new MemoryCluster([gatewayClass('public', controller), gateway]);
    const route = routeOn(gateway, { allow: 'office' });
    const first = cluster.write(route);
    cluster.view.delete(route);
    expect(cluster.write(route)).toMatchObject({ refused: undefined, object: first.object });
    expect(cluster.annotation(route, ADOPTED)).toBeUndefined();
  },
);

describe('the adopted list in a manifest', () => {
  const sync = (cluster, list) => cluster.edit(handWritten, { [NGINX]: list });
  function adoptedAndChanged() {
    const cluster = new MemoryCluster([handWritten]);
    cluster.edit(handWritten, { [ALLOW]: 'vpn' });
    cluster.provide({ vpn: OFFICE });
    return cluster;
  }

  test('may be sent again, reordered or taken out, but not edited', () => {
    const cluster = adoptedAndChanged();
    for (const list of [VPN, '203.0.113.128/25, 203.0.113.0/25', OFFICE, undefined])
      expect(sync(cluster, list)).toMatchObject({ refused: undefined, annotations: { [NGINX]: OFFICE } });
    expect(sync(cluster, '203.0.113.0/25').refused).toContain(`edit ${ALLOW}: "vpn"`);
  });

  test('is learnt from the first sync where an earlier release adopted it', () => {
    const cluster = adoptedAndChanged();
    delete cluster.get(handWritten).metadata.annotations['kube-usher.io/adopted-lists'];
    const lists = ['198.51.100.0/25', VPN, VPN, '10.0.0.1'];
    expect(lists.map((list) => Boolean(sync(cluster, list).refused))).toEqual([true, false, false, true]);
  });
});
