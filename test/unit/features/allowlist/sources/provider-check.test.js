import { expect, test } from 'vitest';
import { MemoryCluster, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { providers } from '../../../../support/objects.js';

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
  [{ _revoked: VPN }, 'UnknownKey'],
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

test.each(['revoked', '_revoke', '_Revoked', '__revoked'])('%s is not taken for _revoked in silence', (name) => {
  const { reasons, said } = new MemoryCluster().write(providers({ [name]: VPN }));
  expect(reasons).toEqual(['UnknownKey']);
  expect(said).toContain('revokes nothing; did you mean _revoked?');
});
