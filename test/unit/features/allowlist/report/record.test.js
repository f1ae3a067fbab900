import { expect, test } from 'vitest';
import { Clock } from '../../../../../src/core/clock.ts';
import { ALLOW, asking, PRIVATE } from '../../../../support/allowlist.js';
import { MemoryCluster, namespaceNamed } from '../../../../support/memory-cluster.js';
import { ingress, providers, revocations } from '../../../../support/objects.js';

const LIMIT = 'kube-usher.io/allow-at-most';
const namespace = 'shop';
const { planner, context } = new MemoryCluster();
const inner = (annotations, labels = PRIVATE) => namespaceNamed('inner', { labels, annotations });
const feed = (addresses, url = 'https://cdn.example/list') => ({
  apiVersion: 'kube-usher.io/v1alpha1',
  kind: 'AddressFeed',
  metadata: { name: 'cdn' },
  spec: { url },
  status: { addresses },
});

test.each([
  ['a fetch', feed(['10.0.0.1/32']), feed(['10.0.0.3/32']), 'cdn: added 10.0.0.3/32, removed 10.0.0.1/32'],
  ['a fetch with no news', feed(['10.0.0.1/32']), feed(['10.0.0.1/32']), undefined],
  ['a deleted feed', feed(['10.0.0.1/32']), undefined, 'cdn: removed 10.0.0.1/32'],
  ['a new URL', feed([]), feed([], 'https://cdn.example/?token=secret'), 'cdn: changed spec.url'],
  ['a removed request', asking('vpn', { namespace }), ingress({ namespace }), `${ALLOW}: removed, was "vpn"`],
  [
    'a removed path',
    asking('vpn', { namespace, annotations: { [`${ALLOW}-paths`]: '/a: office\n/b: vpn' } }),
    asking('vpn', { namespace, annotations: { [`${ALLOW}-paths`]: '/b: vpn' } }),
    `${ALLOW}-paths at /a: removed, was "office"`,
  ],
  ['a deleted object', asking('vpn', { namespace }), undefined, undefined],
  [
    'a removed label',
    inner({ [ALLOW]: 'vpn' }),
    inner({ [ALLOW]: 'vpn' }, {}),
    `${ALLOW} of the private Namespace inner: removed, was "vpn"`,
  ],
  ['a removed limit', inner({ [LIMIT]: 'vpn' }), inner({}), `${LIMIT} of the Namespace inner: removed, was "vpn"`],
])('the record of %s', (_, before, after, change) => {
  expect(planner.features.describeChange({ before, after }, context)).toBe(change);
});

test("a feed's manifest has no status, and is not taken to remove its addresses", () => {
  const before = feed(['10.0.0.1/32']);
  const admitting = { ...context, admission: { previous: before, nonce: '' } };
  expect(planner.features.describeChange({ before, after: feed(undefined) }, admitting)).toBeUndefined();
});

const [NOON, EVENING] = ['2030-01-01T12:00:00Z', '2030-01-01T18:00:00Z'];
const text = `10.0.0.1 until ${NOON}\n10.0.0.3 until ${EVENING}`;

test.each([
  [providers({ guest: text, staff: 'include guest' }), 'guest: removed 10.0.0.1/32; staff: removed 10.0.0.1/32'],
  [revocations(text), '_revoked: removed 10.0.0.1/32'],
  [asking(text, { namespace }), `${ALLOW}: removed 10.0.0.1/32`],
  [inner({ [LIMIT]: text }), `${LIMIT} of the Namespace inner: removed 10.0.0.1/32`],
])('an expiry is recorded once, and the next one is awaited (%#)', (object, change) => {
  const clock = new Clock(Date.parse(NOON));
  expect(planner.features.mayExpire(object)).toBe(true);
  expect(planner.features.describeExpiry(object, clock.now - 1, { ...context, clock })).toBe(change);
  expect(clock.nextRun).toBe(Date.parse(EVENING));
  expect(planner.features.describeExpiry(object, clock.now, { ...context, clock })).toBeUndefined();
});
