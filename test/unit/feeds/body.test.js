import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { FeedFailure } from '../../../src/feeds/failure.ts';
import { readBody } from '../../../src/feeds/body.ts';
import { settingsOf } from '../../../src/feeds/settings.ts';
import { packagePath, readManifests } from '../../support/sandbox/index.js';

const read = (body, spec = {}) =>
  readBody(typeof body === 'string' ? body : JSON.stringify(body), settingsOf({ spec }));

test.for([
  ['\ufeff# ours\r\n203.0.113.7 # one\r\n\r\n198.51.100.0/24', ['198.51.100.0/24', '203.0.113.7/32']],
  ['2001:DB8::/32, 10.0.0.0/8, 10.0.0.0/8', ['10.0.0.0/8', '2001:db8::/32']],
  ['[\n  "192.0.2.0-192.0.2.2",\n  "192.0.2.9"\n]', ['192.0.2.0/31', '192.0.2.2/32', '192.0.2.9/32']],
  ['192.0.2.1 # until further notice, except on Sundays!', ['192.0.2.1/32']],
  ['192.0.2.0/24,NO,NO-03,Oslo,0150\r\n2001:db8::/32,no,,,', ['192.0.2.0/24', '2001:db8::/32']],
  [
    '192.0.2.1,US,US-DC,"Washington, D.C.",\n192.0.2.2,,,,\n192.0.2.3,None',
    ['192.0.2.1/32', '192.0.2.2/32', '192.0.2.3/32'],
  ],
  ['# ours\nallow 192.0.2.1; # one\n\tallow fd00::/16;\ndeny all;\n# end\n', ['192.0.2.1/32', 'fd00::/16']],
  ['allow 192.0.2.1; allow ::1;', ['192.0.2.1/32', '::1/128']],
])('the list %j is read', ([body, addresses]) => {
  expect(read(body)).toEqual(addresses);
});

test.for([
  'include office',
  'office',
  'except 192.0.2.1',
  '192.0.2.0/24, except 192.0.2.1',
  '!192.0.2.1',
  '192.0.2.1 until 2099-01-01',
  '192.0.2.',
  'example.com',
  '192.0.2.1,no',
  '192.0.2.0/24,,except office',
  '192.0.2.0/24,,,except 192.0.2.1',
  '192.0.2,US,,,',
])('%j is not an address, so the whole body is rejected', (entry) => {
  expect(() => read(`198.51.100.1\n${entry}`)).toThrow(/^line 2 of the body is not a valid address/);
  expect(() => read(['198.51.100.1', entry], { select: ['$[*]'] })).toThrow(/^value 2 of spec.select "\$\[\*]" is not/);
});

test.for([
  ['# nothing today\n', {}, /has no addresses/],
  ['{"hooks": ["192.0.2.1"]}', {}, /a JSON body needs spec.select/],
  ['0.0.0.0/0,US,,,', {}, /wider than \/8/],
  ['allow 192.0.2.1;\n\nallow 0.0.0.0/0;', {}, /^line 3 of the body is wider/],
  ['deny 192.0.2.1;\nallow 192.0.2.0/24;\ndeny all;', {}, /nginx's form/],
  ['allow 192.0.2.1;\ndeny all;\nallow 192.0.2.2;', {}, /nginx's form/],
  ['allow 192.0.2.1;\nallow all;', {}, /nginx's form/],
  ['<html>', { allowEmpty: true }, /not a valid address/],
  ['', { allowEmpty: true, select: ['$.a'] }, /not valid JSON/],
  ['10.0.0.0/7', {}, /wider than \/8; lower spec.minPrefixLength.ipv4/],
  ['1.0.0.0-223.255.255.255', {}, /wider than \/8/],
  ['2000::/15', {}, /wider than \/16; lower spec.minPrefixLength.ipv6/],
  ['10.0.0.0/23', { minPrefixLength: { ipv4: 24 } }, /wider than \/24/],
  ['0.0.0.0/1,128.0.0.0/1', { minPrefixLength: { ipv4: 1 } }, /admits every IPv4 address/],
  ['{"a": ["192.0.2.1"', { select: ['$.a[*]'] }, /not valid JSON/],
  ['{"a": ["192.0.2.1"]}', { select: ['$.a[*]', '$.b[*]'] }, /"\$.b\[\*]" finds nothing/],
  ['{"a": [3221225985]}', { select: ['$.a[*]'] }, /value 1 .* is not a valid address/],
  ['{"a": {"ip": "192.0.2.1"}}', { select: ['$.a'] }, /make the selector find only addresses/],
  ['{}', { select: ['$[?(process.exit())]'] }, /not valid JSONPath/],
  ['{}', { select: ['$.constructor.name'] }, /finds nothing/],
  ['['.repeat(99) + ']'.repeat(99), { select: ['$..ip'] }, /nested too deeply/],
])('%j with %j is rejected', ([body, spec, message]) => {
  expect(() => read(body, spec)).toThrow(message);
});

test('allowEmpty lets a list become empty', () => {
  expect(read('# nothing today\n', { allowEmpty: true })).toEqual([]);
  expect(read({ hooks: [] }, { allowEmpty: true, select: ['$.hooks[*]'] })).toEqual([]);
});

test('minPrefixLength can allow every address', () => {
  expect(read('::/0\n0.0.0.0/0', { minPrefixLength: { ipv4: 0, ipv6: 0 } })).toEqual(['0.0.0.0/0', '::/0']);
});

test('a selector may find a list of addresses', () => {
  expect(read({ hooks: ['192.0.2.1'] }, { select: ['$.hooks'] })).toEqual(['192.0.2.1/32']);
});

test('the order of the body does not matter', () => {
  const entry = fc.tuple(fc.ipV4(), fc.integer({ min: 8, max: 32 })).map((parts) => parts.join('/'));
  const property = fc.property(fc.array(entry, { minLength: 1 }), (entries) => {
    expect(read(entries.toReversed().join('\n'))).toEqual(read(entries.join(',')));
  });
  fc.assert(property, { seed: 1 });
});

test('a failure never quotes the body', () => {
  const property = fc.property(fc.json(), fc.constantFrom([], ['$..*']), fc.boolean(), (json, selectors, isCut) => {
    const body = `["s3cret", ${json}${isCut ? '' : ']'}`;
    expect(() => read(body, { select: selectors })).toThrow(FeedFailure);
    expect(() => read(body, { select: selectors })).toThrow(/^(?!.*s3cret)/s);
  });
  fc.assert(property, { seed: 1 });
});

// The examples name real servers, so they are never applied to a cluster. These documents have their shapes.
describe('examples/feeds', () => {
  const [V4, V6, OTHER] = ['192.0.2.0/24', '2001:db8::/32', '198.51.100.0/24'];
  const families = (prefixes_ipv4, prefixes_ipv6) => ({ prefixes_ipv4, prefixes_ipv6 });
  const datadog = { version: 1, webhooks: families([V4], []), synthetics: families([OTHER], [V6]) };
  const cases = {
    'github-hooks': [{ ssh_keys: ['ssh-ed25519 AAAA'], hooks: [V4, V6], web: [OTHER] }, [V4, V6]],
    'cloudflare-v4': [`${V4}\n${OTHER}`, [V4, OTHER]],
    'cloudflare-v6': [V6, [V6]],
    'aws-cloudfront': [
      {
        prefixes: [
          { ip_prefix: OTHER, service: 'EC2' },
          { ip_prefix: V4, service: 'CLOUDFRONT' },
        ],
        ipv6_prefixes: [
          { ipv6_prefix: V6, service: 'CLOUDFRONT' },
          { ipv6_prefix: '3fff::/20', service: 'EC2' },
        ],
      },
      [V4, V6],
    ],
    'google-cloud-europe-west1': [
      {
        prefixes: [
          { ipv4Prefix: V4, scope: 'europe-west1' },
          { ipv6Prefix: V6, scope: 'europe-west1' },
          { ipv4Prefix: OTHER, scope: 'us-east1' },
        ],
      },
      [V4, V6],
    ],
    'stripe-webhooks': [{ WEBHOOKS: ['192.0.2.1'] }, ['192.0.2.1/32']],
    'datadog-webhooks': [datadog, [V4]],
    'datadog-synthetics': [datadog, [OTHER, V6]],
  };
  const folder = packagePath('examples/feeds');
  const feeds = readdirSync(folder).flatMap((file) => readManifests(`${folder}/${file}`));

  test.for(feeds.map(({ metadata, spec }) => [metadata.name, spec]))('%s', ([name, spec]) => {
    const [body, addresses] = cases[name];
    expect(read(body, spec)).toEqual(addresses);
  });
});

test.each([
  ['198.51.100.7/3', []],
  ['["198.51.100.7/3"]', ['$']],
])('%s is no list, however wide a range the feed may hold', (body, select) => {
  expect(() => readBody(body, { select, minPrefixLength: { IPv4: 0, IPv6: 0 } })).toThrow('is not a valid address');
});
