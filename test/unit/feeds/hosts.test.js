import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { settingsOf } from '../../../src/feeds/settings.ts';
import { FeedSource } from '../../../src/feeds/source.ts';
import { statusChange } from '../../../src/feeds/status.ts';
import { startDnsServer } from '../../support/dns-server.js';
import { addressFeed } from '../../support/feeds.js';

const [ANN, BOB, EVE] = ['ann.home.test', 'bob.home.test', 'eve.home.test'];
const FIRST = { [ANN]: ['192.0.2.1', '2001:db8::1'], [BOB]: ['192.0.2.2'] };

let dns;
beforeEach(async () => {
  dns = await startDnsServer();
  vi.stubEnv('FEED_DNS_SERVERS', dns.address);
});
afterEach(() => {
  vi.unstubAllEnvs();
  dns.close();
});

const lookUp = (feed, signal = new AbortController().signal) =>
  new FeedSource().fetch(settingsOf(feed), undefined, signal);

/** The feed after one round of lookups by a new leader, who knows only the status. */
async function fetched(records, spec, status) {
  Object.assign(dns.records, records);
  const feed = addressFeed('homes', { hosts: [ANN, BOB], ...spec }, status);
  const result = await lookUp(feed);
  const after = statusChange(feed, result, 'now')[0]?.after ?? feed;
  expect(statusChange(after, result, 'later')).toEqual([]);
  return after.status;
}

test.for([
  ['no change', {}, {}, '192.0.2.1/32 192.0.2.2/32 2001:db8::1/128', /current/],
  ['a lost family', { [ANN]: ['2001:db8::9'] }, {}, '192.0.2.2/32 2001:db8::9/128', /current/],
  ['a shared address', { [ANN]: ['192.0.2.2', '::ffff:c000:209'] }, {}, '192.0.2.2/32', /current/],
  [
    "one host's failure beside another's change",
    { [ANN]: 'SERVFAIL', [BOB]: ['192.0.2.9'] },
    {},
    '192.0.2.1/32 192.0.2.9/32 2001:db8::1/128',
    /lookup of ann.home.test \(E[A-Z]+\) failed.*follows the hosts/,
  ],
  [
    "one family's failure beside the other's change",
    { [ANN]: { ipv4: ['192.0.2.9'], ipv6: 'REFUSED' } },
    {},
    '192.0.2.2/32 192.0.2.9/32 2001:db8::1/128',
    /lookup of ann/,
  ],
  [
    'too many records',
    { [BOB]: Array.from({ length: 65 }, (_, i) => `10.0.0.${i}`) },
    {},
    '192.0.2.1/32 192.0.2.2/32 2001:db8::1/128',
    /lookup of bob/,
  ],
  ['a deleted name', { [ANN]: 'NXDOMAIN' }, {}, '192.0.2.2/32', /no A or AAAA record for ann.home.test;/],
  ['a name with no records', { [ANN]: [] }, {}, '192.0.2.2/32', /no A or AAAA record for ann.home.test;/],
  [
    'the loss of every name',
    { [ANN]: 'NXDOMAIN', [BOB]: 'NXDOMAIN' },
    {},
    '192.0.2.1/32 192.0.2.2/32 2001:db8::1/128',
    /set spec.allowEmpty. The last good list stays$/,
  ],
  ['the same with allowEmpty', { [ANN]: 'NXDOMAIN', [BOB]: [] }, { allowEmpty: true }, '', /current/],
  [
    'a failure with allowEmpty',
    { [ANN]: [], [BOB]: 'SERVFAIL' },
    { allowEmpty: true },
    '192.0.2.2/32',
    /lookup of bob/,
  ],
  ['removing a host while the other fails', { [BOB]: 'SERVFAIL' }, { hosts: [BOB] }, '192.0.2.2/32', /lookup of bob/],
  ['removing a host while the other is gone', { [BOB]: 'NXDOMAIN' }, { hosts: [BOB] }, '192.0.2.2/32', /no A or/],
  ['replacing the hosts by one that does not exist', {}, { hosts: [EVE] }, '', /no A or .* The list is empty$/],
  ['replacing the hosts by one that fails', { [EVE]: 'SERVFAIL' }, { hosts: [EVE] }, '', /lookup of eve/],
])('the list after %s', async ([, records, spec, list, message]) => {
  const { addresses, conditions } = await fetched(records, spec, await fetched(FIRST));
  expect([addresses.join(' '), conditions[0].message]).toEqual([list, expect.stringMatching(message)]);
});

test.for([undefined, ['198.51.100.0/24']])('the first answer replaces %j only if it is whole', async (addresses) => {
  const status = await fetched({ ...FIRST, [BOB]: 'SERVFAIL' }, {}, { addresses });
  expect(status.addresses).toEqual(addresses);
  expect((await fetched(FIRST, {}, status)).count).toBe(3);
});

test('the only host that had an address loses it when it is taken out of the spec', async () => {
  const status = await fetched({ [ANN]: ['192.0.2.1'] });
  expect(status.addresses).toEqual(['192.0.2.1/32']);
  expect((await fetched({}, { hosts: [BOB] }, status)).addresses).toEqual([]);
});

test('a hundred hosts are looked up, each under its own name alone', async () => {
  vi.stubEnv('LOCALDOMAIN', 'svc.cluster.test');
  vi.stubEnv('RES_OPTIONS', 'ndots:5');
  const hosts = Array.from({ length: 100 }, (_, i) => `host-${i}.test`);
  const records = Object.fromEntries(hosts.slice(1).map((name, i) => [name, [`192.0.2.${i}`]]));
  expect((await fetched(records, { hosts })).count).toBe(99);
  expect(new Set(dns.asked)).toEqual(new Set(hosts));
});

test('stopping ends a lookup that gets no answer', async () => {
  dns.records[ANN] = 'SILENCE';
  const abort = new AbortController();
  const result = lookUp(addressFeed('homes', { hosts: [ANN] }), abort.signal);
  abort.abort();
  expect((await result).failure).toMatch(/ECANCELLED/);
});

test('hosts are looked up each minute by default', () => {
  expect(settingsOf({ spec: { hosts: [ANN] } }).intervalMs).toBe(60_000);
});
