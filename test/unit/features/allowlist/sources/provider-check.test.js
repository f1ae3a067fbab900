import { expect, test } from 'vitest';
import { unreadableRevocations } from '../../../../../src/features/allowlist/index.ts';
import { MemoryCluster, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { providers, revocations } from '../../../../support/objects.js';

test('an invalid entry is refused, with its key, its value and the remedy', () => {
  expect(new MemoryCluster().write(providers({ office: `${OFFICE}, 10.1` })).refused).toBe(
    'InvalidRange: office in ConfigMap kube-usher/dmz-controller: "10.1" is not a valid address, CIDR or range; correct or remove it',
  );
});

test('old invalid entries only warn, and hide no new one', () => {
  const office = 'a, b, c, d, e, f, g';
  const cluster = new MemoryCluster([providers({ office })]);
  expect(cluster.write(providers({ office: `${office}, h` })).refused).toContain('"h"');
  const { refused, reasons } = cluster.write(providers({ office: `${office}, ${VPN}` }));
  expect([refused, reasons[0]]).toEqual([undefined, 'InvalidRange']);
});

test('binary data is refused, and other ConfigMaps are not checked', () => {
  expect(new MemoryCluster().write({ ...providers({}), binaryData: { office: '//4=' } }).refused).toContain('UTF-8');
  const other = { ...providers({ office: 'oops' }), metadata: { name: 'settings', namespace: 'shop' } };
  expect(new MemoryCluster().write(other)).toMatchObject({ refused: undefined, reasons: [] });
});

test.each([
  [{ lab: '10.1.2.3/8' }, 'HostBitsSet'],
  [{ office: VPN }, 'ProviderShadowed'],
])("a namespace's %j warns of %s", (data, reason) => {
  expect(new MemoryCluster().write(providers(data, 'shop'))).toMatchObject({ refused: undefined, reasons: [reason] });
});

test('whoever creates or edits a hidden cluster-wide provider is told, and nobody else', () => {
  const cluster = new MemoryCluster([providers({ lab: VPN }, 'shop')]);
  cluster.view.delete(providers({}));
  expect(cluster.write(providers({ lab: OFFICE })).said).toContain('hidden by a provider of that name in shop');
  expect(cluster.write(providers({ lab: '10.0.0.1' })).reasons).toEqual(['ProviderShadowed']);
  expect(cluster.write(providers({ lab: '10.0.0.1', vpn: VPN })).reasons).toEqual([]);
});

test.each(['revoked', '_revoke', '_Revoked', '__revoked', '_revokd', '_rveoked', '_revoced', '_revoked_ips'])(
  '%s is refused as a misspelling of _revoked',
  (name) => {
    expect(new MemoryCluster().write(providers({ [name]: VPN })).refused).toContain('did you mean _revoked?');
  },
);

test.each(['removed', '_remote', 'revolut', '_reviewed'])('%s is a provider like any other', (name) => {
  expect(new MemoryCluster().write(providers({ [name]: VPN }))).toMatchObject({ refused: undefined, reasons: [] });
});

test('a misspelt _revoked that is stored may stay, but takes no further address', () => {
  const cluster = new MemoryCluster([providers({ _revokd: VPN })]);
  expect(cluster.write(providers({ _revokd: VPN, office: OFFICE })).refused).toBeUndefined();
  expect(cluster.write(providers({ _revokd: `${VPN}, 10.0.0.1` })).refused).toContain('revokes nothing');
});

test.each([
  [providers({ _revoked: VPN }, 'shop'), 'move it to the ConfigMap in kube-usher'],
  [revocations(VPN, 'shop'), 'move it to the ConfigMap in kube-usher'],
  [{ ...revocations(''), data: { laptops: VPN } }, 'the only key here is _revoked'],
  [revocations('include nothing'), 'no provider "nothing"'],
  [revocations('10.1'), '"10.1" is not a valid address'],
])('a revocation that would have no effect is refused: %#', (configMap, message) => {
  expect(new MemoryCluster().write(configMap).refused).toContain(message);
});

test('a provider that is revoked by its name cannot be removed, and the edit is recorded', () => {
  const cluster = new MemoryCluster();
  const after = revocations('include vpn');
  expect(cluster.planner.features.describeChange({ after }, cluster.context)).toBe(`_revoked: added ${VPN}`);
  expect(cluster.write(after).refused).toBeUndefined();
  expect(cluster.write(providers({ office: OFFICE })).refused).toContain('usher revoke --undo vpn');
});

test.each([
  [revocations('10.0.0.1 until 2001-01-01, include vpn'), 0],
  [revocations('10.0.0.256'), 1],
  [revocations('include nothing'), 1],
  [providers({ _revoked: 'laptop' }), 1],
  [providers({ _revokd: VPN }), 1],
  [providers({ _revoked: VPN }, 'shop'), 0],
])('stored revocations that cannot be read are found: %#', (configMap, count) => {
  expect(unreadableRevocations(new MemoryCluster([configMap]).context)).toHaveLength(count);
});
