import { expect, test } from 'vitest';
import { AddressList, readEntry } from '../../../src/features/allowlist/index.ts';
import { waysIn } from '../../../src/revoke/survey.ts';
import { ALLOW, asking } from '../../support/allowlist.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN } from '../../support/memory-cluster.js';
import { ingress, providers, service } from '../../support/objects.js';
import { usersPolicies } from '../../support/users-policies.js';

const ADDRESS = '198.51.100.7';
const REVOKING = { office: OFFICE, vpn: VPN, all: '0.0.0.0/0, ::/0', _revoked: ADDRESS };
const surveyOf = ({ view, context }) => waysIn(view.all(), new AddressList(readEntry(ADDRESS).cidrs), context);
const inShop = (options) => ({ namespace: 'shop', ...options });

test.each(usersPolicies([OFFICE]))("a $kind of the user's is named, and is waited for once it asks", (policy) => {
  const cluster = new MemoryCluster([policy]);
  const subject = `${policy.kind} shop/web`;
  expect(surveyOf(cluster)).toEqual([{ subject, isPending: false, why: 'hand-written list' }]);
  cluster.edit(policy, { [ALLOW]: 'office' });
  expect(surveyOf(cluster)).toMatchObject([{ subject, isPending: true }]);
  cluster.provide(REVOKING);
  expect(surveyOf(cluster)).toEqual([]);
});

test('a policy object without the address is not named, nor is one that Usher generated', () => {
  const cluster = new MemoryCluster([...usersPolicies([VPN]), asking('office', inShop({ className: 'traefik' }))]);
  cluster.reconcile();
  expect(surveyOf(cluster)).toMatchObject([{ subject: 'Ingress shop/web', isPending: true }]);
});

const limited = namespaceNamed('shop', {
  labels: { 'kube-usher.io/private': 'true' },
  annotations: { 'kube-usher.io/allow-at-most': 'office' },
});
const byHand = { 'nginx.ingress.kubernetes.io/whitelist-source-range': OFFICE };

test.each([
  ['a provider that holds every address', asking('all', inShop())],
  ['a Middleware', asking('office', inShop({ className: 'traefik' }))],
  ['a LoadBalancer', service(inShop({ annotations: { [ALLOW]: 'office' }, spec: { type: 'LoadBalancer' } }))],
  ['a public request under a limit', asking('0.0.0.0/0, ::/0', inShop()), limited],
  ['a hand-written list under a limit', ingress(inShop({ annotations: byHand })), limited],
])('it waits for %s', (_what, ...objects) => {
  const cluster = new MemoryCluster(objects);
  cluster.provide({ ...REVOKING, _revoked: '' });
  cluster.view.set(providers(REVOKING));
  expect(surveyOf(cluster)).toMatchObject([{ isPending: true }]);
  cluster.reconcile();
  expect(surveyOf(cluster)).toEqual([]);
});

test('a list that Usher cannot update says why', () => {
  const [plugin] = usersPolicies([OFFICE]).filter(({ kind }) => kind === 'KongPlugin');
  const annotations = { [ALLOW]: 'office', 'konghq.com/plugins': 'web', 'kube-usher.io/dialect': 'kong' };
  const cluster = new MemoryCluster([plugin, ingress(inShop({ className: 'unknown', annotations }))]);
  cluster.provide(REVOKING);
  expect(surveyOf(cluster)).toMatchObject([
    { subject: 'KongPlugin shop/web', isPending: false },
    { subject: 'Ingress shop/web', isPending: true, why: expect.stringContaining('takes its list from a KongPlugin') },
  ]);
});
