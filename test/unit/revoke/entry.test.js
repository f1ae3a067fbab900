import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AddressList, readEntry } from '../../../src/features/allowlist/index.ts';
import { isRevokedIn, lineFor, withLine, withoutEntries } from '../../../src/revoke/entry.ts';
import { waysIn } from '../../../src/revoke/survey.ts';
import { asking } from '../../support/allowlist.js';
import { NOW } from '../../support/config.js';
import { MemoryCluster, OFFICE } from '../../support/memory-cluster.js';
import { ingress } from '../../support/objects.js';

const listOf = (text) => new AddressList(readEntry(text).cidrs);
const addresses = listOf('198.51.100.7');
const endingAt = (text) => ({ text, time: Date.parse(text) });
const { planner } = new MemoryCluster();
const revoked = (text, revocation) => withLine(text, lineFor(revocation, NOW), revocation, planner);

test('whatever the reason says, only the address is revoked, and for good', () => {
  const ends = ['\n', '\r', '\u0085', '\u2028', '\u2029', '\v', '\f', '\x1b[2J'];
  const words = ['198.51.100.9', 'include office', 'except', 'until 2001-01-01', '/*', '*/', '<!--', ',', '#', ' '];
  const reasons = fc.array(fc.constantFrom(...ends, ...words)).map((parts) => parts.join(''));
  const rest = listOf(OFFICE).without(addresses).text;
  fc.assert(
    fc.property(reasons, fc.constantFrom('', '/* open\n'), (reason, before) => {
      const text = revoked(before, { addresses, reason });
      expect(text.replace(before, '')).toMatch(/^198\.51\.100\.7\/32 # [ -~]+\n$/);
      const cluster = new MemoryCluster([asking('office', { namespace: 'shop' })]);
      cluster.provide({ office: OFFICE, _revoked: text });
      expect(cluster.inspect(ingress({ namespace: 'shop' })).addresses).toBe(rest);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test.each(['', '# a comment', '192.0.2.1 # kept\r\n\n', '192.0.2.1,', 'nonsense'])('%j stays as it is', (text) => {
  const edited = revoked(text, { addresses });
  expect(edited.startsWith(text)).toBe(true);
  expect(edited.split('\n').at(-2)).toBe(lineFor({ addresses }, NOW));
});

test('each CIDR of a range gets the end', () => {
  const revocation = { addresses: listOf('192.0.2.1-192.0.2.3'), until: endingAt('2099-01-01T00:00Z') };
  expect(lineFor(revocation, 0)).toBe(
    '192.0.2.1/32 until 2099-01-01T00:00Z, 192.0.2.2/31 until 2099-01-01T00:00Z # revoked 1970-01-01T00:00:00Z',
  );
});

test.each([
  [OFFICE, undefined, true],
  ['198.51.100.7 until 2099-01-01T00:00Z', '2099-01-01T00:00Z', true],
  ['198.51.100.7 until 2099-01-01T00:00Z', '2099-01-01T00:01Z', false],
  ['198.51.100.7 until 2099-01-01T00:00Z', undefined, false],
  ['# 198.51.100.7', undefined, false],
  ['include office', undefined, false],
])('%j covers a revocation until %s: %s', (text, end, expected) => {
  expect(isRevokedIn(text, { addresses, until: end && endingAt(end) }, planner)).toBe(expected);
});

test.each([
  ['# kept\n198.51.100.7/32 until 2099-01-01 # gone\n10.0.0.1\n', '# kept\n10.0.0.1\n'],
  ['10.0.0.1, 198.51.100.7 # both, once\n', '10.0.0.1 # both, once\n'],
  [`${OFFICE}\n198.51.100.7 10.0.0.1\n10.0.0.2 # 198.51.100.7`, undefined],
])('an undo leaves of %j only what revokes others', (text, rest = text) => {
  expect(withoutEntries(text, { addresses })).toBe(rest);
});

test("tells Usher's own lists from what _revoked cannot reach", () => {
  const nginx = 'nginx.ingress.kubernetes.io/whitelist-source-range';
  const named = (name, options) => ({ namespace: 'shop', name, ...options });
  const manual = { 'armesto.net/ingress-providers': 'vpn', 'ingress.kubernetes.io/whitelist-source-range': OFFICE };
  const cluster = new MemoryCluster([
    asking('office', named('managed')),
    asking('vpn', named('elsewhere')),
    asking('0.0.0.0/0, ::/0', named('everyone')),
    asking('', named('nobody')),
    ingress(named('by-hand', { annotations: { [nginx]: OFFICE } })),
    ingress(named('manual', { className: 'unknown', annotations: { ...manual, 'kube-usher.io/dialect': 'legacy' } })),
    ingress(named('file', { className: 'haproxytech', annotations: { 'haproxy.org/allow-list': 'patterns/a' } })),
    ingress(named('open')),
  ]);
  const survey = (list = addresses) =>
    Object.fromEntries(
      waysIn(cluster.view.all(), list, cluster.context).map(({ subject, why, isPending }) => [
        subject.split('/')[1],
        isPending ? 'pending' : why,
      ]),
    );
  const lasting = {
    everyone: 'asks to be public',
    'by-hand': 'hand-written list',
    file: expect.stringContaining('may admit it'),
    open: 'public',
  };

  expect(survey()).toMatchObject({ managed: 'pending', elsewhere: 'pending' });
  cluster.reconcile();
  expect(survey()).toEqual({ ...lasting, managed: 'pending', manual: 'pending' });
  cluster.provide({ office: OFFICE, vpn: '203.0.113.0/24', _revoked: '198.51.100.7' });
  expect(survey()).toEqual(lasting);
  expect(survey(listOf(OFFICE)).managed).toBe('pending');
  expect(survey(listOf('192.0.2.0/24'))).not.toHaveProperty('nobody');
});
