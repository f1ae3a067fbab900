import { expect, test } from 'vitest';
import { ALLOW, loadBalancer } from '../../../../support/allowlist.js';
import { MemoryCluster, OFFICE, VPN } from '../../../../support/memory-cluster.js';

const web = (spec, annotations) =>
  loadBalancer({ namespace: 'shop', spec, annotations: { [ALLOW]: 'office, vpn', ...annotations } });

test('the list replaces the source ranges', () => {
  const { object, reasons } = new MemoryCluster().write(web({ loadBalancerSourceRanges: ['10.0.0.0/8'] }));
  expect([object.spec.loadBalancerSourceRanges, reasons]).toEqual([[OFFICE, VPN], ['EntriesReplaced']]);
});

test.each([
  ['the type', {}, { type: 'NodePort' }, 'NothingToProtect'],
  ['the request', { [ALLOW]: undefined }, {}, 'NowPublic'],
])('the list leaves with %s', (_, annotations, spec, reason) => {
  const cluster = new MemoryCluster();
  const { object, reasons } = cluster.edit(cluster.write(web()).object, annotations, spec);
  expect([object.spec.loadBalancerSourceRanges, reasons]).toEqual([undefined, [reason]]);
});

test('security groups, which switch the list off on AWS, are refused', () => {
  const key = 'service.beta.kubernetes.io/aws-load-balancer-security-groups';
  expect(new MemoryCluster().write(web({}, { [key]: 'sg-1' })).refused).toContain(key);
});
