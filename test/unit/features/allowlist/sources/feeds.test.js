import { expect, test } from 'vitest';
import { addressesOf, inheritAddresses } from '../../../../../src/features/allowlist/sources/feeds.ts';
import { addressFeed } from '../../../../support/feeds.js';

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
