import { describe, expect, test } from 'vitest';
import { ALLOW, asking, NOBODY, PRIVATE, SOLVER } from '../../../../support/allowlist.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { ingress, ingressClass } from '../../../../support/objects.js';
import { openShiftRoute, routeFrom, ROUTER_KEYS } from '../../../../support/vendors.js';

const [NEWER, OLDER] = ROUTER_KEYS;
const place = { namespace: 'shop', className: 'openshift-default' };
const openShift = ingressClass({ name: place.className, controller: 'openshift.io/ingress-to-route' });
const clusterWith = (annotations) =>
  new MemoryCluster([openShift, namespaceNamed('shop', annotations && { labels: PRIVATE, annotations })]);

test.each([
  ['Route', openShiftRoute({ allow: 'office, vpn' })],
  ['Ingress', asking('office, vpn', place)],
])('a %s gets both annotations, with single spaces, and never an empty one', (_, object) => {
  const cluster = clusterWith();
  const lists = () => ROUTER_KEYS.map((key) => cluster.annotation(object, key));
  expect(cluster.write(object).reasons).toEqual([]);
  expect(lists()).toEqual([`${OFFICE} ${VPN}`, `${OFFICE} ${VPN}`]);
  expect(cluster.inspect(object)).toMatchObject({ state: 'protected', addresses: `${OFFICE},${VPN}` });
  cluster.edit(object, { [NEWER]: `${OFFICE},${VPN}` });
  expect(lists()).toEqual([`${OFFICE} ${VPN}`, `${OFFICE} ${VPN}`]);
  cluster.provide({});
  expect(lists()).toEqual([NOBODY, NOBODY]);
  expect(cluster.edit(object, { [ALLOW]: undefined })).toMatchObject({ reasons: ['NowPublic'] });
  expect(lists()).toEqual([undefined, undefined]);
});

test.each([
  [{ [NEWER]: `${VPN}  10.0.0.1` }, `${VPN},10.0.0.1/32`],
  [{ [OLDER]: VPN }, VPN],
  [{ [NEWER]: '', [OLDER]: VPN }, VPN],
  [{ [NEWER]: `typo ${VPN} 10.0.0.1,10.0.0.2` }, VPN],
  [{ [NEWER]: `${VPN},10.0.0.1` }, undefined],
  [{ [NEWER]: ` ${VPN}` }, undefined],
  [{ [NEWER]: `${VPN}\n`, [OLDER]: VPN }, undefined],
])('the hand-written %j admits %s', (annotations, addresses) => {
  const route = openShiftRoute({ annotations });
  expect(new MemoryCluster([route]).inspect(route).addresses).toBe(addresses);
  const cluster = clusterWith({ [ALLOW]: 'office' });
  cluster.write(route);
  expect(cluster.inspect(route).addresses).toBe(addresses ?? OFFICE);
});

test('a solver is exempt only for its one challenge', () => {
  const listAt = (path) =>
    clusterWith({ [ALLOW]: 'office' }).write(openShiftRoute({ labels: SOLVER, spec: { path } })).annotations[NEWER];
  expect([listAt('/.well-known/acme-challenge/x'), listAt('/')]).toEqual([undefined, OFFICE]);
});

describe.each([
  ['that asks', undefined, asking('office', place)],
  ['in a private Namespace', { [ALLOW]: 'office' }, ingress(place)],
  [
    'with a hand-written list in a private Namespace',
    { [ALLOW]: 'vpn' },
    ingress({ ...place, annotations: { [OLDER]: OFFICE } }),
  ],
])('the Route of an Ingress %s', (_, annotations, source) => {
  test('is never changed, even while it is behind', () => {
    const cluster = clusterWith(annotations);
    const route = routeFrom(cluster.write(source).object);
    expect(cluster.write(route)).toMatchObject({ refused: undefined, reasons: [] });
    expect(cluster.inspect(route)).toMatchObject({ state: 'protected', addresses: OFFICE });
    expect(cluster.provide({ office: VPN, vpn: VPN }).reasons).toEqual([]);
    expect(cluster.get(route)).toEqual(route);
  });

  test('is refused with another list, or with none', () => {
    const cluster = clusterWith(annotations);
    const { object } = cluster.write(source);
    expect(cluster.write(routeFrom(object, { [NEWER]: '0.0.0.0/0' })).refused).toContain('has another list');
    expect(cluster.write(routeFrom(object, { [NEWER]: '', [OLDER]: '' })).refused).toContain('has no list');
  });
});

test('naming an Ingress that is missing, or of another class, does not exempt a Route', () => {
  const cluster = clusterWith({ [ALLOW]: 'office' });
  const other = ingress({ namespace: 'shop', className: 'nginx' });
  expect(cluster.write(routeFrom(other)).annotations[NEWER]).toBe(OFFICE);
  cluster.write(other);
  expect(cluster.write(routeFrom(other)).annotations[NEWER]).toBe(OFFICE);
});

test('an Ingress without a class does not lead past a limit', () => {
  const cluster = clusterWith({ [ALLOW]: 'office', 'kube-usher.io/allow-at-most': 'office' });
  const classless = ingress({ namespace: 'shop', annotations: { [NEWER]: VPN } });
  delete classless.spec.ingressClassName;
  cluster.view.set(classless);
  expect(cluster.write(routeFrom(classless)).refused).toContain('allow-at-most would not hold');
});
