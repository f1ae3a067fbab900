import { describe, expect, test } from 'vitest';
import { ALLOW, asking, CLASSES, EVERYONE, gateway, httpRoute, LEGACY } from '../../../../support/allowlist.js';
import { loadBalancer, MANAGED_KEYS, middlewareFilter, NGINX, NGINX_NEWER } from '../../../../support/allowlist.js';
import { NOBODY, PRIVATE, solver, TRAEFIK, traefikObject } from '../../../../support/allowlist.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { ingress, service } from '../../../../support/objects.js';

const namespace = 'default';
const web = (annotations, className) => ingress({ namespace, annotations, className });
const own = traefikObject('Middleware', { name: 'own', namespace }, { ipAllowList: { sourceRange: [VPN] } });
const ALB = CLASSES.alb[1];

function privateCluster(metadata) {
  const home = namespaceNamed(namespace, { labels: PRIVATE, annotations: { [ALLOW]: 'office' }, ...metadata });
  return new MemoryCluster([home, own, ...gateway({ namespace })]);
}

test.each([
  ['true', {}, OFFICE],
  ['TRUE', {}, OFFICE],
  ['true', { annotations: {} }, NOBODY],
  ['false', {}, undefined],
])('the label %s with %j gives %s', (value, metadata, list) => {
  const cluster = privateCluster({ labels: { 'kube-usher.io/private': value }, ...metadata });
  expect(cluster.write(web()).annotations[NGINX]).toBe(list);
});

test("an object's own request wins, and the Namespace's returns when it goes", () => {
  const cluster = privateCluster();
  const { object, annotations } = cluster.write(asking('vpn', { namespace }));
  expect(annotations[NGINX]).toBe(VPN);
  expect(cluster.edit(object, { [ALLOW]: undefined })).toMatchObject({ annotations: { [NGINX]: OFFICE }, reasons: [] });
});

test('what cannot be protected is refused, unless it asks to be public', () => {
  expect(privateCluster().write(web({}, 'f5')).refused).toContain('CannotProtect');
  expect(privateCluster().write(web({ [ALLOW]: EVERYONE }, 'f5')).refused).toBeUndefined();
});

test.each([
  ['a hand-written list', web({ [NGINX]: '10.0.0.0/8, 10.1.1.1' })],
  ['a hand-written list in the newer key', web({ [NGINX_NEWER]: VPN })],
  ['a hand-written list in an ALB group', web({ [ALB]: VPN, 'alb.ingress.kubernetes.io/group.name': 'all' }, 'alb')],
  ["the user's Middleware", web({ [TRAEFIK]: 'default-own@kubernetescrd' }, 'traefik')],
  ["the user's filter", httpRoute({ namespace, spec: { rules: [{ filters: [middlewareFilter('own')] }] } })],
  ['hand-written source ranges', loadBalancer({ namespace, spec: { loadBalancerSourceRanges: [VPN] } })],
  ["cert-manager's solver", solver({ namespace })],
  ['the endpoint pair', loadBalancer({ namespace, name: 'kubernetes-vip' })],
  ['a ClusterIP Service', service({ namespace })],
])('exempt: %s', (_, object) => {
  const cluster = privateCluster();
  expect(cluster.write(object)).toMatchObject({ reasons: [], refused: undefined });
  cluster.reconcile();
  expect(cluster.get(object)).toEqual(object);
});

test.each([
  ['an empty list', web({ [NGINX]: '' })],
  ['a trailing comma', web({ [NGINX]: `${VPN},` })],
  ['a list that an empty key overrules', web({ [NGINX]: VPN, [NGINX_NEWER]: '' })],
  ['a list in a key that the controller ignores', web({ [LEGACY]: VPN })],
  ['a bare address, which ALB rejects', web({ [ALB]: '10.0.0.1' }, 'alb')],
  ['a Middleware that does not exist', web({ [TRAEFIK]: 'default-other@kubernetescrd' }, 'traefik')],
  [
    'a filter on one rule of two',
    httpRoute({ namespace, spec: { rules: [{ filters: [middlewareFilter('own')] }, {}] } }),
  ],
  ['a LoadBalancer Service', loadBalancer({ namespace })],
  ["an Ingress with the endpoint pair's name", ingress({ namespace, name: 'kubernetes-vip' })],
])('not exempt: %s', (_, object) => {
  expect(privateCluster().write(object).annotations).toHaveProperty([MANAGED_KEYS]);
});

test.each([
  ['satisfy: any', web({ [NGINX]: VPN, 'nginx.ingress.kubernetes.io/satisfy': 'any' })],
  ['a main Ingress that is gone', web({ [NGINX]: VPN, 'nginx.ingress.kubernetes.io/canary': 'true' })],
  [
    'security groups',
    loadBalancer({
      namespace,
      annotations: { 'service.beta.kubernetes.io/aws-load-balancer-security-groups': 'sg-1' },
      spec: { loadBalancerSourceRanges: [VPN] },
    }),
  ],
])('a stored hand-written list that is switched off by %s is reported, and not replaced', (_, object) => {
  const cluster = privateCluster();
  cluster.view.set(object);
  cluster.reconcile();
  expect(cluster.get(object)).toEqual(object);
  expect(cluster.write(object)).toMatchObject({ reasons: ['CannotProtect'], refused: undefined });
});

describe('an exemption ends', () => {
  test('with a setting that switches the hand-written list off', () => {
    const annotations = { [NGINX]: VPN, 'nginx.ingress.kubernetes.io/satisfy': 'any' };
    expect(privateCluster().write(web(annotations)).refused).toContain('satisfy');
  });

  test('with a class that does not read the list', () => {
    const cluster = privateCluster();
    const { object } = cluster.write(web({ [NGINX]: VPN }));
    expect(cluster.edit(object, {}, { ingressClassName: 'alb' }).annotations[ALB]).toBe(OFFICE);
  });

  test("with the user's Middleware", () => {
    const cluster = privateCluster();
    const { object } = cluster.write(web({ [TRAEFIK]: 'default-own@kubernetescrd' }, 'traefik'));
    cluster.view.set({ ...own, spec: {} });
    cluster.reconcile();
    expect(cluster.annotation(object, TRAEFIK)).toMatch(/^default-usher-allow-.*,default-own@kubernetescrd$/);
  });
});

test('an inherited list does not become hand-written by an edit, or by losing its record', () => {
  const cluster = privateCluster();
  const { object } = cluster.write(web());
  for (const edit of [{ [NGINX]: '0.0.0.0/0' }, { [MANAGED_KEYS]: undefined }]) {
    expect(cluster.edit(object, edit).annotations).toMatchObject({ [NGINX]: OFFICE, [MANAGED_KEYS]: NGINX });
  }
});

test('it does when the same write removes the record and puts another list there', () => {
  const cluster = privateCluster();
  const { object } = cluster.write(web());
  expect(cluster.edit(object, { [NGINX]: VPN, [MANAGED_KEYS]: undefined }).annotations).toEqual({ [NGINX]: VPN });
});

test("a write that swaps the object's own request for a hand-written list keeps that list", () => {
  const cluster = privateCluster();
  const { object } = cluster.write(asking('vpn', { namespace }));
  const { annotations } = cluster.edit(object, { [ALLOW]: undefined, [NGINX]: '10.0.0.0/8' });
  expect(annotations).toEqual({ [NGINX]: '10.0.0.0/8' });
});
