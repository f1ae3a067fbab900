// Lists in the users' own policy objects, and in the kinds of single vendors.
import { expect, test } from 'vitest';
import { planAdoption } from '../../../src/adopt/plan.ts';
import { MemoryCluster, OFFICE, VPN } from '../../support/memory-cluster.js';
import { ingress } from '../../support/objects.js';
import {
  authorizationPolicy,
  f5Policy,
  kongPlugin,
  securityPolicy,
  usersPolicies,
} from '../../support/users-policies.js';

const metadata = { namespace: 'shop', name: 'web' };
const from = (...cidrs) => ({ from: cidrs.map((cidr) => ({ ipBlock: { cidr } })) });
const networkPolicy = (...rules) => ({
  apiVersion: 'networking.k8s.io/v1',
  kind: 'NetworkPolicy',
  metadata,
  spec: { podSelector: {}, ingress: rules },
});
const httpProxy = (...ipAllowPolicy) => ({
  apiVersion: 'projectcontour.io/v1',
  kind: 'HTTPProxy',
  metadata,
  spec: { virtualhost: { fqdn: 'shop.test', ipAllowPolicy } },
});

function outcomeFor(...objects) {
  const { view, context, planner } = new MemoryCluster(objects);
  const { adopted, skipped } = planAdoption(view.all(), context, { features: planner.features, usesProposals: true });
  return [...adopted, ...skipped].map(({ object, request, reason }) => `${object.kind}: ${request ?? reason}`);
}

test('the request goes on a Middleware, which may look at another address than the peer, and not on its Ingress', () => {
  const spec = { ipAllowList: { sourceRange: [OFFICE], ipStrategy: { depth: 1 } } };
  const annotations = { 'traefik.ingress.kubernetes.io/router.middlewares': 'shop-web@kubernetescrd' };
  const middleware = { apiVersion: 'traefik.io/v1alpha1', kind: 'Middleware', metadata, spec };
  expect(outcomeFor(middleware, ingress({ ...metadata, className: 'traefik', annotations }))).toEqual([
    'Middleware: office',
  ]);
});

test.each([
  networkPolicy(from(OFFICE, VPN), from(VPN, OFFICE)),
  httpProxy({ cidr: VPN, source: 'Peer' }, { cidr: OFFICE, source: 'Peer' }),
  ...usersPolicies([VPN, OFFICE]),
  authorizationPolicy('DENY', 'notRemoteIpBlocks', [VPN, OFFICE]),
  {
    apiVersion: 'route.openshift.io/v1',
    kind: 'Route',
    metadata: { ...metadata, annotations: { 'haproxy.router.openshift.io/ip_whitelist': `${VPN} ${OFFICE}` } },
  },
])('a $kind with one list is adopted', (object) => {
  expect(outcomeFor(object)).toEqual([`${object.kind}: office, vpn`]);
});

test("a NetworkPolicy's pod-only rule does not stand in the way", () => {
  expect(outcomeFor(networkPolicy(from(OFFICE), { from: [{ podSelector: {} }] }))).toEqual(['NetworkPolicy: office']);
});

test.each([
  networkPolicy(from(OFFICE), from(VPN)),
  httpProxy({ cidr: VPN, source: 'Peer' }, { cidr: OFFICE, source: 'Remote' }),
  authorizationPolicy('ALLOW', 'remoteIpBlocks', [OFFICE], [VPN]),
  authorizationPolicy('DENY', 'notRemoteIpBlocks', [OFFICE], [OFFICE, VPN]),
  securityPolicy('Deny', 'Allow', [OFFICE], [VPN]),
])('a $kind whose rules differ is skipped (%#)', (object) => {
  expect(outcomeFor(object)).toEqual([expect.stringContaining('its rules do not all have the same list')]);
});

test.each([
  authorizationPolicy('DENY', 'remoteIpBlocks', [OFFICE]),
  securityPolicy('Allow', 'Deny', [OFFICE]),
  kongPlugin({ deny: [OFFICE] }),
  f5Policy({ deny: [OFFICE] }),
])('a $kind that blocks its addresses is never taken for an allowlist', (object) => {
  expect(outcomeFor(object)).toEqual([]);
});

test.each([
  authorizationPolicy('AUDIT', 'remoteIpBlocks', [OFFICE]),
  securityPolicy('Allow', 'Allow', [OFFICE]),
  kongPlugin({ allow: [OFFICE] }, { disabled: true }),
  f5Policy({ allow: [OFFICE], deny: [VPN] }),
])('a $kind whose list does not hold is skipped', (object) => {
  expect(outcomeFor(object)).toEqual([expect.stringContaining('its list may not be enforced')]);
});
