import { expect, test } from 'vitest';
import { asking } from '../../../../support/allowlist.js';
import { MemoryCluster } from '../../../../support/memory-cluster.js';
import { ingressClass } from '../../../../support/objects.js';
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
