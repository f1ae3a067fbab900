import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readEntry } from '../../../../../src/features/allowlist/addresses/cidr.ts';
import { explainAddress } from '../../../../../src/features/allowlist/sources/explain.ts';
import { readExpiry } from '../../../../../src/features/allowlist/sources/expiry.ts';
import { checkProviders } from '../../../../../src/features/allowlist/sources/provider-check.ts';
import { resolve } from '../../../../../src/features/allowlist/sources/providers.ts';
import { ALLOW, asking, EVERYONE, manyAddresses, NGINX } from '../../../../support/allowlist.js';
import { MemoryCluster, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { providers } from '../../../../support/objects.js';

const NOON = Date.parse('2027-01-31T12:00Z');
const web = (request) => asking(request, { namespace: 'shop' });
const resolved = (cluster, text, context = cluster.context) => resolve({ key: ALLOW, text }, 'shop', context);
const reasonsOf = ({ problems }) => problems.map(({ reason }) => reason);

function feed(name, addresses) {
  const spec = { url: 'https://feed.test/' };
  return { apiVersion: 'kube-usher.io/v1alpha1', kind: 'AddressFeed', metadata: { name }, spec, status: { addresses } };
}

function clusterWith(data, ...objects) {
  const cluster = new MemoryCluster([providers({ office: OFFICE, vpn: VPN, ...data }), ...objects]);
  cluster.now = NOON;
  return cluster;
}

test.each([
  ['include office, vpn', `${OFFICE},${VPN}`],
  ['staff', `${VPN},10.0.0.1/32,${OFFICE}`],
  ['10.0.0.0/30, except 10.0.0.0, 10.0.0.1', '10.0.0.2/31'],
  ['10.0.0.0/30 except 10.0.0.0/31', '10.0.0.2/31'],
  ['10.0.0.0/30\nexcept 10.0.0.0\n!10.0.0.1\n"except 10.0.0.2"', '10.0.0.3/32'],
  ['["10.0.0.0/31",\n"except 10.0.0.0"\n]', '10.0.0.1/32'],
  ['except 198.51.100.0/25\ninclude office', '198.51.100.128/25'],
  ['10.0.0.0/31, !10.0.0.0, 10.0.0.9', '10.0.0.1/32,10.0.0.9/32'],
  ['staff, except office, vpn', '10.0.0.1/32'],
  ['staff, !office, !vpn', '10.0.0.1/32'],
  ['office # except office', OFFICE],
  ['10.0.0.1 until 2027-01-31, office until 2027-01-31T12:01Z', `10.0.0.1/32,${OFFICE}`],
  ['10.0.0.0/31, except 10.0.0.0 until 2027-02-01', '10.0.0.1/32'],
  ['10.0.0.0/30, except 10.0.0.0, # one\n  10.0.0.1,\n10.0.0.2', '10.0.0.3/32'],
  ['hooks', '192.0.2.0/25'],
])('the request %j gives %s', (request, list) => {
  const cluster = clusterWith({ staff: 'include vpn\n10.0.0.1, include office' }, feed('hooks', ['192.0.2.0/25']));
  expect(cluster.write(web(request))).toMatchObject({ annotations: { [NGINX]: list }, reasons: [] });
});

test.each([
  'deny 10.0.0.1, 10.0.0.2',
  '10.0.0.0/30, not 10.0.0.1, 10.0.0.2',
  '-10.0.0.1, 10.0.0.2',
  '// office, 10.0.0.2',
])('%j admits nothing that it negates, in a request or a provider', (text) => {
  for (const resolution of [resolved(clusterWith({}), text), resolved(clusterWith({ p: text }), 'p')]) {
    expect(resolution.list.overlaps(readEntry('10.0.0.1-10.0.0.2').spans[0])).toBe(false);
    expect(reasonsOf(resolution)).toEqual(['InvalidRange']);
  }
});

test("an exception in one request key does not run on into another's names", () => {
  const object = web('office, except 198.51.100.0/25');
  object.metadata.annotations['armesto.net/ingress-providers'] = 'vpn';
  expect(clusterWith({}).write(object)).toMatchObject({ annotations: { [NGINX]: `${VPN},198.51.100.128/25` } });
});

describe('a name that reads as a negation', () => {
  test.each([
    'deny, 10.0.0.1, office',
    'DENY; 10.0.0.1 until 2030-01-01',
    '--, 10.0.0.1',
    'exept, 10.0.0.1',
    'rem, 10.0.0.1',
    'vpn, not, 10.0.0.1',
    'deny, office\noffice',
    'deny, skip, 10.0.0.1\nskip, 10.0.0.2',
    'skip, 10.0.0.1, deny, 10.0.0.2',
    '10.0.0.0/31, deny, except 10.0.0.1',
    `block, ${EVERYONE}`,
  ])('is refused, and gives no address, in %j', (text) => {
    const cluster = clusterWith({ skip: '10.0.0.9' });
    expect(resolved(cluster, text)).toMatchObject({ list: { text: '' }, isPublic: false });
    expect(cluster.write(web(text)).refused).toContain('looks like a negation');
  });

  test('is a name like any other once a provider or a feed has it', () => {
    const cluster = clusterWith({});
    expect(resolved(cluster, 'drop, office').list.text).toBe('');
    cluster.view.set(feed('drop', ['10.0.0.9/32']));
    expect(resolved(cluster, 'drop, office')).toMatchObject({ list: { text: `10.0.0.9/32,${OFFICE}` }, problems: [] });
  });

  test('negates nothing after "include", nor does a name that only begins like one', () => {
    for (const text of ['include deny, office', 'no-vpn, office', 'denied-once, office'])
      expect(resolved(clusterWith({}), text).list.text).toBe(OFFICE);
  });
});

test('"exclude" on a line of its own keeps its addresses out, and so the request is not public', () => {
  const resolution = resolved(clusterWith({}), `${EVERYONE}\nexclude 10.0.0.1`);
  expect([resolution.isPublic, resolution.list.overlaps(readEntry('10.0.0.1').spans[0])]).toEqual([false, false]);
  expect(reasonsOf(resolution)).toEqual(['InvalidRange']);
});

describe.each([
  ['office\ndeny 198.51.100.7', 'looks negated'],
  ['office\ndeny:\n- 10.0.0.1', 'looks negated'],
  ['office\nblocked_ips:\n- 10.0.0.1', 'looks negated'],
  ['office\n198.51.100.7 (banned)', 'looks negated'],
  ['office\nexcept 198.51.100.7\n  10.0.0.1', 'end that line with a comma'],
  ['office\nexcept 198.51.100.7\n10.0.0.1', 'move the exceptions to the end'],
  ['office\nexcept 198.51.100.7\n!198.51.100.8\n10.0.0.1', 'move the exceptions to the end'],
  ['office, 198.51.100.7/3', 'host bits'],
  ['office, 10.0.0.1/254.0.0.0', 'host bits'],
  ['office, 2001:db8::1/15', 'host bits'],
])('the mistake in %j', (mistake, message) => {
  const inProvider = mistake.replace('office', 'include office');

  test('is refused in a request and in a provider', () => {
    expect(clusterWith({}).write(web(mistake)).refused).toContain(message);
    expect(clusterWith({}).write(providers({ office: OFFICE, p: inProvider })).refused).toContain(message);
  });

  test.each([mistake, 'p'])('leaves the stored list of %j, which gains no address', (request) => {
    const cluster = clusterWith({ p: inProvider }, web('198.51.100.128/25'));
    cluster.reconcile();
    const stored = structuredClone(cluster.get(web('')));
    stored.metadata.annotations[ALLOW] = request;
    cluster.view.set(stored);
    cluster.reconcile();
    expect(cluster.inspect(stored).addresses).toBe('198.51.100.128/25');
    expect(cluster.edit(stored, { note: 'unrelated' }).refused).toBeUndefined();
  });
});

test.each(['10.1.2.3/8', '2001:db8::1/16', '0.0.0.0/1 10.1.2.3/8', '10.1.2.3 255.0.0.0'])('%s only warns', (text) => {
  expect(clusterWith({}).write(web(text))).toMatchObject({ refused: undefined, reasons: ['HostBitsSet'] });
});

test("however a list's exceptions are worded or broken across lines, it is refused or admits none of them", () => {
  const known = ['except', 'EXCEPT', 'exept', 'deny', 'Not', 'but not', 'excluding', 'blocked', 'deny-list', 'minus'];
  const word = fc.oneof(fc.constant('except'), fc.constantFrom(...known));
  const lead = fc.oneof(
    fc.constantFrom('except ', '- except '),
    fc
      .tuple(word, fc.constantFrom(' ', ': ', ', ', '=', ' [\n', '\n', ',\n', ':\n- ', ':\r\n  '))
      .map((each) => each.join('')),
    fc.constantFrom('apart from ', 'other than ', 'sauf ', 'ausser:\n', 'keep out:\n- ', 'do not allow\n', '[deny]\n'),
  );
  const lineBreak = fc.tuple(
    fc.constantFrom('', '', ',', ';', ' and', ' # why', ', # why', ' until 2099-01-01', '"'),
    fc.constantFrom('\n', '\r\n', '\n\n', '\n# more\n', '\n---\n', '\n]\n', '\n!192.0.2.1\n', '\u2028'),
    fc.constantFrom('', '', '    ', '\t', '- ', ', ', '"', 'except ', '!'),
  );
  const gap = fc.oneof(
    fc.constantFrom(', ', ' ', '; '),
    lineBreak.map((each) => each.join('')),
  );
  const keptOut = fc.shuffledSubarray(['198.51.100.7', '203.0.113.9', '2001:db8::7'], { minLength: 1 });
  let stored = 0;
  const property = fc.property(
    fc.constantFrom(', ', ' ', '\n', ',\n'),
    lead,
    keptOut,
    fc.array(gap, { minLength: 2, maxLength: 2 }),
    fc.boolean(),
    (start, words, addresses, gaps, isProvider) => {
      const text = OFFICE + start + words + addresses.map((each, i) => (gaps[i - 1] ?? '') + each).join('');
      const cluster = clusterWith({});
      if (isProvider && cluster.write(providers({ p: text })).refused) return;
      if (cluster.write(web(isProvider ? 'p' : text)).refused) return;
      stored++;
      const { enforced } = cluster.inspect(web(''));
      expect(
        addresses.filter((each) => enforced.overlaps(readEntry(each).spans[0])),
        text,
      ).toEqual([]);
    },
  );
  fc.assert(property, { seed: 22, numRuns: 1500 });
  expect(stored).toBeGreaterThan(100);
});

test("nginx's rules are refused, or admit whom nginx lets in by name", () => {
  const subject = fc.constantFrom('10.0.0.1', '10.0.0.2', '10.0.0.0/30', 'all');
  const rule = fc.tuple(fc.constantFrom('allow', 'allow', 'deny'), subject);
  const clients = ['10.0.0.1', '10.0.0.2', '10.0.0.3', '10.0.0.9'].map((each) => readEntry(each).spans[0]);
  const matches = (what, { first }) =>
    what === 'all' || readEntry(what).spans.some((span) => span.first <= first && first <= span.last);
  let stored = 0;
  const property = fc.property(fc.array(rule, { minLength: 1, maxLength: 4 }), fc.boolean(), (rules, isClosed) => {
    const text = [...rules, ...(isClosed ? [['deny', 'all']] : [])].map((each) => `${each.join(' ')};`).join('\n');
    const admitted = clients.filter((client) => resolved(clusterWith({ p: text }), 'p').list.contains(client));
    const meant = clients.filter((client) => rules.find(([, what]) => matches(what, client))?.[0] === 'allow');
    const { refused } = clusterWith({}).write(providers({ p: text }));
    if (!refused) stored++;
    expect(admitted, text).toEqual(refused ? [] : meant);
  });
  fc.assert(property, { seed: 26, numRuns: 200 });
  expect(stored).toBeGreaterThan(20);
});

describe('an include', () => {
  test('in a cluster-wide provider sees only cluster-wide names', () => {
    const local = providers({ office: '10.0.0.1', own: 'include office, include vpn' }, 'shop');
    const cluster = clusterWith({ staff: 'include office, include own' }, local);
    expect(resolved(cluster, 'staff')).toMatchObject({
      list: { text: OFFICE },
      problems: [{ reason: 'UnknownProvider' }],
    });
    expect(resolved(cluster, 'own').list.text).toBe(`10.0.0.1/32,${VPN}`);
  });

  test('that closes a cycle is refused, and gives nothing if it is stored all the same', () => {
    const data = { a: '10.0.0.1, include b', b: '10.0.0.2, include a', c: 'include a, include vpn' };
    expect(clusterWith({}).write(providers(data)).refused).toContain('which is a cycle');
    const lists = ['a', 'b', 'c'].map((name) => resolved(clusterWith(data), name).list.text);
    expect(lists).toEqual(['10.0.0.1/32', '10.0.0.2/32', `10.0.0.1/32,${VPN}`]);
  });

  const chain = (depth, line) =>
    Object.fromEntries(Array.from({ length: depth + 1 }, (_, i) => [`p${i}`, i < depth ? line(`p${i + 1}`) : VPN]));

  test('may go eight deep', () => {
    const include = (name) => `include ${name}`;
    expect(resolved(clusterWith(chain(8, include)), 'p0')).toMatchObject({ list: { text: VPN }, problems: [] });
    expect(clusterWith({}).write(providers(chain(9, include))).refused).toContain('more than 8 includes deep');
  });

  test('that multiplies the work is refused', () => {
    const tenTimes = (name) => Array.from({ length: 10 }, (_, i) => `include ${name} until 203${i}-01-01`).join();
    expect(clusterWith({}).write(providers(chain(8, tenTimes))).refused).toMatch(/^ListTooLarge: p0 in ConfigMap/);
  });
});

describe('a feed', () => {
  test('is looked up after the ConfigMaps, and followed', () => {
    const cluster = clusterWith({ ci: 'include hooks' }, feed('office', ['10.0.0.1/32']));
    expect(resolved(cluster, 'office, ci').list.text).toBe(OFFICE);
    for (const address of ['10.0.0.2/32', '10.0.0.3/32']) {
      cluster.view.set(feed('hooks', [address]));
      expect(resolved(cluster, 'office, ci').list.text).toBe(`${OFFICE},${address}`);
    }
    expect(cluster.write(providers({ hooks: VPN })).said).toContain('hides the AddressFeed');
  });

  test('holds addresses alone', () => {
    expect(resolved(clusterWith({}, feed('hooks', ['office', 'include vpn'])), 'hooks').list.isEmpty).toBe(true);
  });

  test('without a status says so, and is no exception yet', () => {
    const cluster = clusterWith({}, feed('hooks', undefined));
    expect(cluster.write(web('office, hooks')).said).toContain(
      'AddressFeed "hooks" has no addresses in its status yet',
    );
    expect(cluster.write(web('office, except hooks')).refused).toContain('has no addresses');
  });
});

describe('until', () => {
  test.each([
    ['2027-01-31', '2027-02-01T00:00:00Z'],
    ['2027-01-31T18:00Z', '2027-01-31T18:00:00Z'],
    ['2027-01-31T18:00:30.5+02:00', '2027-01-31T16:00:30.500Z'],
  ])('%s ends at %s', (text, time) => expect(readExpiry(text)).toBe(Date.parse(time)));

  test.each([
    '2027-01-31T18:00',
    '2027-01-31 18:00Z',
    '2027-02-30',
    '2027-13-01',
    '31.1.2027',
    '2027-01-31T24:00Z',
    'friday',
    '',
  ])('%j is invalid, and admits nobody', (end) => {
    const { list, problems } = resolved(clusterWith({}), `10.0.0.1 until ${end}`);
    expect([list.text, problems.map(({ message }) => message)]).toEqual([
      '',
      [expect.stringContaining('no valid end')],
    ]);
  });

  test.each([', ', '; ', '\n  '])('that %j parts from its entry is refused, and admits nobody new', (gap) => {
    const text = `10.0.0.1${gap}until 2020-01-01`;
    expect(clusterWith({}).write(web(text)).refused).toContain('is apart from its entry');
    expect(resolved(clusterWith({ p: text }), 'p').list.isEmpty).toBe(true);
  });

  test('ends an entry at that moment, and asks for the plan to run then, also from the cache', () => {
    const cluster = clusterWith({ guests: '10.0.0.1 until 2027-01-31T13:00Z', all: 'include guests' });
    const end = Date.parse('2027-01-31T13:00Z');
    for (const now of [NOON, end - 1, end, end + 1, NOON]) {
      cluster.now = now;
      const { context } = cluster;
      const resolution = resolved(cluster, 'all', context);
      expect([resolution.list.text, context.clock.nextRun, reasonsOf(resolution)]).toEqual(
        now < end ? ['10.0.0.1/32', end, []] : ['', undefined, ['EntryExpired']],
      );
    }
  });
});

describe('_revoked', () => {
  test('takes include and until', () => {
    const cluster = clusterWith({ _revoked: 'include bad\n10.0.0.1 until 2027-01-31' }, feed('bad', ['10.0.0.0/32']));
    expect(resolved(cluster, '10.0.0.0/30').list.text).toBe('10.0.0.2/31');
    cluster.now += 24 * 3600_000;
    expect(resolved(cluster, '10.0.0.0/30')).toMatchObject({ list: { text: '10.0.0.1/32,10.0.0.2/31' }, problems: [] });
  });

  test.each(['except 10.0.0.1', '!10.0.0.1', 'include nothing', '10.0.0.1 until friday'])('refuses %j', (_revoked) => {
    expect(clusterWith({}).write(providers({ _revoked })).refused).toContain('_revoked in ConfigMap');
  });

  test.each(['10.0.0.1 until friday', '10.0.0.1 stolen laptop', 'deny 10.0.0.1'])(
    'still revokes the stored %j',
    (_revoked) => {
      expect(resolved(clusterWith({ _revoked }), '10.0.0.0/31').list.text).toBe('10.0.0.0/32');
    },
  );

  test.each([
    [EVERYONE, true],
    [`office, ${EVERYONE}`, true],
    ['0.0.0.0/1, 128.0.0.0/1, ::/0', true],
    ['anyone', false],
    ['0.0.0.0/0, six', false],
    [`${EVERYONE}, except office`, false],
    [`${EVERYONE}, except empty`, false],
    [`${EVERYONE}, exept office`, false],
    [`${EVERYONE}, not office`, false],
    ['0.0.0.0/0, ::/0 until 2030-01-01', false],
  ])('spares %j: %s', (request, isPublic) => {
    const cluster = clusterWith({ anyone: EVERYONE, six: '::/0', empty: '', _revoked: '10.0.0.1' });
    const resolution = resolved(cluster, request);
    expect([resolution.isPublic, resolution.list.overlaps(readEntry('10.0.0.1').spans[0])]).toEqual([
      isPublic,
      isPublic,
    ]);
  });
});

test.each([
  'except nobody',
  'except 10.1',
  'except',
  'except:',
  '!10.1',
  '! 10.0.0.1',
  'exept vpn',
  'exclude vpn',
  'except(10.0.0.1)',
  '\u200bexcept 10.0.0.1',
  'except typo',
  'except vpn until 1',
])('the exception %j is refused', (exception) => {
  const typo = '10.0.0.1, 10.1';
  expect(clusterWith({ typo }).write(web(`office\n${exception}`)).refused).toContain('gains an address');
  expect(clusterWith({ typo }).write(providers({ typo, p: `${OFFICE}\n${exception}` })).refused).toContain(
    'gains an address',
  );
});

test.each([
  ['1000 names', Array.from({ length: 1001 }, (_, i) => `p${i}`).join()],
  ['1000 invalid entries', '1.2 3,'.repeat(1001)],
  ['100000 entries', '::1,'.repeat(100_001)],
])('a request with more than %s is refused', (limit, request) => {
  expect(clusterWith({}).write(web(request)).refused).toContain(`ListTooLarge: ${ALLOW}: has more than ${limit}`);
});

test('a repeated invalid entry counts toward the limit of a ConfigMap each time', () => {
  const data = Object.fromEntries(Array.from({ length: 40 }, (_, i) => [`p${i}`, i === 0 ? '' : 'x,'.repeat(1000)]));
  const cluster = clusterWith(data);
  const { problems } = checkProviders(cluster.get(providers()), {
    ...cluster.context,
    admission: { previous: providers(data) },
  });
  expect(problems.map(({ reason }) => reason)).toContain('ListTooLarge');
});

describe('the limits on work', () => {
  const link = (i) => [`p${i + 1}`, `include p${i}, except 10.0.0.${2 * i}`];
  const chain = { p0: manyAddresses(50_000, 2), ...Object.fromEntries([0, 1, 2, 3, 4, 5, 6].map(link)) };

  test("cut off a tenant's chain of includes, each with an exception", () => {
    const cluster = clusterWith({}, providers(chain, 'shop'));
    expect(resolved(cluster, 'p4').list.size).toBe(49_996);
    const { list, problems } = resolved(cluster, 'p7');
    expect(list.isEmpty).toBe(true);
    expect(problems[0].message).toContain('"p6" takes the list past 300000 entries');
  });

  test('let a revocation through such a chain take effect', () => {
    const cluster = clusterWith({ ...chain, _revoked: 'include p7' });
    expect(resolved(cluster, '10.0.1.0/31')).toMatchObject({ list: { text: '10.0.1.1/32' }, problems: [] });
  });

  test.each([
    ['shop', 14, undefined],
    ['shop', 15, 'more than 300000 entries'],
    ['kube-usher', 28, undefined],
    ['kube-usher', 29, 'more than 600000 entries'],
  ])('of the ConfigMap in %s, with %i includes of 20,000 entries, give %s', (namespace, count, refusal) => {
    const big = manyAddresses(20_000, 2);
    const data = Object.fromEntries(Array.from({ length: count }, (_, i) => [`p${i}`, 'include big, ::1']));
    const { refused } = clusterWith({ big }).write(
      providers(namespace === 'shop' ? data : { big, ...data }, namespace),
    );
    expect(refused).toEqual(refusal && expect.stringContaining(refusal));
  });
});

test('a ConfigMap with too many providers is refused', () => {
  const data = Object.fromEntries(
    manyAddresses(2001, 1)
      .split('\n')
      .map((address, i) => [`p${i}`, address]),
  );
  expect(clusterWith({}).write(providers(data)).refused).toContain(
    'kube-usher/dmz-controller has more than 2000 providers',
  );
});

test.each([
  ['10.0.0.9', 'literal 10.0.0.9/32'],
  ['198.51.100.1', `provider office (${OFFICE}, in kube-usher/dmz-controller) through all > staff`],
  ['192.0.2.1', 'AddressFeed hooks (192.0.2.0/25) through all until 2027-02-01T00:00:00Z'],
  ['198.51.100.2', 'excepted by provider staff (198.51.100.2/32, in kube-usher/dmz-controller) through all'],
  ['198.51.100.3', 'excepted by literal 198.51.100.3/32'],
  ['198.51.100.4', 'in _revoked'],
  ['198.51.100.5', 'in _revoked by AddressFeed bad (198.51.100.5/32)'],
  ['10.0.0.1', 'provider all (10.0.0.1/32, in kube-usher/dmz-controller) expired at 2027-01-31T00:00:00Z'],
  ['10.0.0.2', 'not in the list'],
])('%s is explained as: %s', (address, why) => {
  const data = {
    staff: 'include office, except 198.51.100.2',
    all: 'include staff, include hooks until 2027-01-31, 10.0.0.1 until 2027-01-30',
    _revoked: '198.51.100.4, include bad',
  };
  const cluster = clusterWith(data, feed('hooks', ['192.0.2.0/25']), feed('bad', ['198.51.100.5/32']));
  const resolution = resolved(cluster, 'all, 10.0.0.9, !198.51.100.3');
  const [span] = readEntry(address).spans;
  expect(explainAddress(resolution, span)).toMatchObject({ why, admits: resolution.list.contains(span) });
});

describe('in a space of 64 addresses', () => {
  const ALL = Array.from({ length: 64 }, (_, n) => n);
  const spanOf = (n) => readEntry(`10.0.0.${n}`).spans[0];
  const members = (list) => ALL.filter((n) => list.contains(spanOf(n)));
  const ENDS = { '': true, ' until 2027-01-31': true, ' until 2027-01-30': false };

  /** A list's entries. It may name only the providers before it, so there is no cycle. */
  const entries = (providerCount, mayExcept = true) =>
    fc
      .array(
        fc.record({
          range: fc.tuple(fc.nat(63), fc.nat(20)).map(([first, length]) => [first, Math.min(63, first + length)]),
          provider: providerCount > 0 ? fc.option(fc.nat(providerCount - 1), { freq: 2 }) : fc.constant(null),
          sign: fc.constantFrom('', '', '', ...(mayExcept ? ['!', 'except '] : [])),
          end: fc.constantFrom('', ...Object.keys(ENDS)),
        }),
        { maxLength: 5 },
      )
      .map((list) => list.toSorted((a, b) => (a.sign === 'except ') - (b.sign === 'except ')));
  const world = fc.tuple(entries(0), entries(1), entries(2), entries(3), entries(4), entries(4, false));

  const lineOf = ({ range, provider, sign, end }) =>
    sign +
    (provider === null ? `10.0.0.${range[0]}-10.0.0.${range[1]}` : `${sign ? '' : 'include '}p${provider}`) +
    end;

  function resolveTexts(texts) {
    const [p0, p1, p2, p3, request, _revoked] = texts.map((lines) => lines.join('\n'));
    return resolved(clusterWith({ p0, p1, p2, p3, _revoked }), request);
  }

  function expected(lists) {
    const has = (list, n) => {
      const matching = list.filter(
        ({ range, provider, end }) =>
          ENDS[end] && (provider === null ? range[0] <= n && n <= range[1] : has(lists[provider], n)),
      );
      return matching.length > 0 && matching.every(({ sign }) => sign === '');
    };
    return ALL.filter((n) => has(lists[4], n) && !has(lists[5], n));
  }

  test('the language equals plain set arithmetic, and so do its explanations', () => {
    const property = fc.property(world, (lists) => {
      const resolution = resolveTexts(lists.map((list) => list.map(lineOf)));
      expect(members(resolution.list)).toEqual(expected(lists));
      expect(ALL.filter((n) => explainAddress(resolution, spanOf(n)).admits)).toEqual(expected(lists));
    });
    fc.assert(property, { seed: 14, numRuns: 300 });
  });

  test('a mistake never widens a list', () => {
    const mistake = fc.constantFrom(
      (line) => line.replace(/p\d/, 'missing'),
      (line) => line.replace('except', 'exept').replace('include', 'inlcude'),
      (line) => line.replace(/ until.*|$/, ' until friday'),
      (line) => `${line} for Bob`,
      (line, index) => line.replace(/p\d/, `p${Math.min(index, 3)}x`),
      (line, index) => (index < 4 ? line.replace(/p\d/, `p${index}`) : line),
      (line, index) => (index < 5 ? line.replace('10.0.0.', '10.0.') : line),
    );
    const property = fc.property(world, fc.nat(5), fc.nat(4), mistake, (lists, index, position, spoil) => {
      const texts = lists.map((list) => list.map(lineOf));
      const at = position % texts[index].length;
      const spoiled = texts.with(
        index,
        texts[index].map((line, i) => (i === at ? spoil(line, index) : line)),
      );
      const meant = expected(lists);
      expect(
        members(resolveTexts(spoiled).list).filter((n) => !meant.includes(n)),
        spoiled.join(' | '),
      ).toEqual([]);
    });
    fc.assert(property, { seed: 14, numRuns: 1500 });
  });
});
