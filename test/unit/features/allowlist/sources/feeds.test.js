import { expect, test } from 'vitest';
import { addressesOf, inheritAddresses } from '../../../../../src/features/allowlist/sources/feeds.ts';
import { asking } from '../../../../support/allowlist.js';
import { addressFeed } from '../../../../support/feeds.js';
import { MemoryCluster } from '../../../../support/memory-cluster.js';

const [A, B] = [['192.0.2.1/32'], ['192.0.2.2/32']];

function feed(uid, { url = 'https://localhost/', addresses } = {}) {
  return { ...addressFeed('vendor', { url }, addresses && { addresses }), metadata: { name: 'vendor', uid } };
}

test.for([
  ['a replacement', [feed('second')], A],
  ['a replacement that is seen again', [feed('second'), feed('second')], A],
  ['a replacement of a replacement', [feed('second'), feed('third')], A],
  ['a replacement that has been fetched', [feed('second'), feed('second', { addresses: B })], B],
  ['a replacement with another URL', [feed('second', { url: 'https://localhost/other' })], undefined],
  ['the same feed, whose status someone has cleared', [feed('first')], undefined],
])('the list of %s', ([, versions, addresses]) => {
  expect(addressesOf(versions.reduce(inheritAddresses, feed('first', { addresses: A })))).toEqual(addresses);
});

test.for([
  ['a.test', A],
  ['b.test', undefined],
])('the list of a feed of a.test that is replaced by one of %s', ([host, addresses]) => {
  const of = (version, name) => ({ ...version, spec: { hosts: [name] } });
  const replaced = inheritAddresses(of(feed('first', { addresses: A }), 'a.test'), of(feed('second'), host));
  expect(addressesOf(replaced)).toEqual(addresses);
});

test('a host name in a request is pointed to spec.hosts, and a plain name is not', () => {
  const said = (request) => new MemoryCluster([]).write(asking(request)).said;
  expect(said('home.example.com')).toMatch(/no provider "home.example.com".*spec.hosts/);
  expect(said('home')).not.toContain('spec.hosts');
});
