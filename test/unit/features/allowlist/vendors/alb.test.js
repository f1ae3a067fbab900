import { expect, test } from 'vitest';
import { asking, DMZ, manyAddresses } from '../../../../support/allowlist.js';
import { MemoryCluster } from '../../../../support/memory-cluster.js';
import { ingress, ingressClass } from '../../../../support/objects.js';
import { admitUnder, expectOutputs } from './dialect.js';

const controller = 'ingress.k8s.aws/alb';
const key = (name) => `alb.ingress.kubernetes.io/${name}`;

function withParameters(spec) {
  const parameters = { kind: 'IngressClassParams', name: 'edge' };
  return admitUnder(controller, {}, [
    { ...ingressClass({ name: 'edge' }), spec: { controller, parameters } },
    { apiVersion: 'elbv2.k8s.aws/v1beta1', kind: parameters.kind, metadata: { name: 'edge' }, spec },
  ]);
}

test('writes its key', () => {
  expectOutputs(admitUnder(controller), key('inbound-cidrs'));
  expectOutputs(withParameters({ scheme: 'internal', inboundCIDRs: [] }), key('inbound-cidrs'));
});

test.each(['group.name', 'security-groups', 'security-group-prefix-lists'])('refuses %s', (name) => {
  expect(admitUnder(controller, { annotations: { [key(name)]: 'x' } }).refused).toContain(`${key(name)}: "x"`);
});

test.each([
  ['group', { name: 'all' }],
  ['inboundCIDRs', ['0.0.0.0/0']],
  ['prefixListsIDs', ['pl-1']],
  ['PrefixListsIDs', ['pl-1']],
])('refuses a class with %s', (field, value) => {
  expect(withParameters({ [field]: value }).refused).toContain(`spec.${field} of IngressClassParams edge`);
});

test('writes no list into a group that an Ingress is in already', () => {
  const member = asking('office', { namespace: 'shop', className: 'alb', annotations: { [key('group.name')]: 'all' } });
  expect(new MemoryCluster([member]).reconcile()).toEqual({ changes: [], reasons: ['CannotProtect'] });
});

const onAlb = (request, annotations) => asking(request, { namespace: 'shop', className: 'alb', annotations });

test('merges a list, unless it may have manual entries', () => {
  const cluster = new MemoryCluster();
  cluster.provide({ halves: '10.0.0.0/25, 10.0.0.128/25' });
  expect(cluster.write(onAlb('halves')).annotations[key('inbound-cidrs')]).toBe('10.0.0.0/24');
  expect([cluster.reconcile().reasons, cluster.inspect(onAlb('halves')).state]).toEqual([[], 'protected']);
  const old = ingress({ name: 'old', namespace: 'shop', className: 'alb', annotations: { [DMZ]: 'halves' } });
  expect(cluster.write(old).annotations[key('inbound-cidrs')]).toBe('10.0.0.0/25,10.0.0.128/25');
});

const twoPorts = { [key('listen-ports')]: '[{"HTTP": 80}, {"HTTPS": 443}]' };
test.each([
  [60, 2, {}, []],
  [61, 2, {}, ['CheckAllowedClients']],
  [256, 1, {}, []],
  [30, 2, twoPorts, []],
  [31, 2, twoPorts, ['CheckAllowedClients']],
])('%i addresses, %i apart, with %j get the warnings %j about the quota', (count, step, annotations, reasons) => {
  const cluster = new MemoryCluster();
  cluster.provide({ many: manyAddresses(count, step) });
  expect(cluster.write(onAlb('many', annotations))).toMatchObject({ refused: undefined, reasons });
});
