import fc from 'fast-check';
import { beforeEach, describe, expect, test } from 'vitest';
import { DEFAULT_CACHE_BYTES, resizeCache } from '../../../../../src/core/cached.ts';
import { format } from '../../../../../src/core/problem.ts';
import { Budget } from '../../../../../src/features/allowlist/addresses/budget.ts';
import { previewEdit } from '../../../../../src/features/allowlist/report/preview.ts';
import { describeChanges, providerChanges } from '../../../../../src/features/allowlist/sources/provider-changes.ts';
import { ALLOW, asking, DMZ, EVERYONE, LEGACY, loadBalancer, MANAGED_KEYS } from '../../../../support/allowlist.js';
import { manyAddresses, NGINX, PRIVATE, tenDot } from '../../../../support/allowlist.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { ingress, providers, revocations, service } from '../../../../support/objects.js';

const namespace = 'shop';
const LIMIT = 'kube-usher.io/allow-at-most';
const edited = (data) => providers({ office: OFFICE, vpn: VPN, ...data });
const inner = (annotations, labels = PRIVATE) => namespaceNamed('inner', { labels, annotations });

function settled(...objects) {
  const cluster = new MemoryCluster(objects);
  cluster.reconcile();
  return cluster;
}

function preview(cluster, after) {
  return previewEdit({ before: cluster.get(after), after }, cluster.context).map(format);
}

const usual = () =>
  settled(
    asking('office', { namespace, name: 'a' }),
    asking('office, vpn', { namespace, name: 'b' }),
    ingress({ namespace, name: 'manual', annotations: { [DMZ]: 'office', [LEGACY]: VPN, [NGINX]: VPN } }),
    ingress({ namespace, name: 'public' }),
    loadBalancer({ namespace, annotations: { [ALLOW]: 'vpn' } }),
    inner({ [ALLOW]: 'office' }),
    ingress({ namespace: 'inner' }),
    ingress({ namespace: 'inner', name: 'own', annotations: { [NGINX]: '10.0.0.0/8' } }),
  );

describe('an edit of the providers', () => {
  test('reaches other lists through a provider that is revoked by its name', () => {
    const cluster = settled(asking('office', { namespace }), revocations('include vpn'));
    expect(preview(cluster, edited({ vpn: '198.51.100.7' })).join()).toContain('removes 198.51.100.7/32');
  });

  test.each([
    ['a comment', edited({ office: `${OFFICE} # desks` }), /^$/],
    ['an unused provider', edited({ lab: '10.0.0.1' }), /^$/],
    [
      'a revocation',
      edited({ _revoked: '198.51.100.7' }),
      /^[^\n]* of 4 objects: .*; removes 198.51.100.7\/32, where that is in _revoked$/,
    ],
    [
      'a deletion',
      providers({ vpn: VPN }),
      /of 4 objects: .*\nIngress inner\/web, Ingress shop\/a would then admit nobody/,
    ],
    ['one namespace', providers({ vpn: '10.0.0.1' }, 'shop'), /of 2 objects: Ingress shop\/b, Service shop\/\w+;/],
    ["a tenant's name for its Namespace's list", providers({ office: '10.0.0.1' }, 'inner'), /^[^\n]* hides [^\n]*$/],
    ['an edit of kube-usher-revoked', revocations('198.51.100.7'), /of 4 objects: .*, where that is in _revoked$/],
  ])('%s is previewed at admission', (_, configMap, said) => {
    expect(usual().write(configMap).said).toMatch(said);
  });

  test('names the objects, the ranges, and where they come from', () => {
    expect(preview(usual(), edited({ vpn: 'include lab', lab: '10.0.0.1, 10.0.0.3' }))).toEqual([
      'ListsChanged: this edit changes the list of 2 objects: Ingress shop/b, Service shop/web; ' +
        'adds 10.0.0.1/32, 10.0.0.3/32, where the first comes from provider lab (10.0.0.1/32, in kube-usher/dmz-controller) through vpn; ' +
        `removes ${VPN}, where that came from provider vpn (${VPN}, in kube-usher/dmz-controller)`,
    ]);
  });

  test.each([
    [{ vpn: EVERYONE }, 'everyone'],
    [{ vpn: '0.0.0.0/1, 128.0.0.0/1', _revoked: '10.0.0.1' }, 'every IPv4 address'],
  ])('to %j warns that objects become public', (data, whom) => {
    const cluster = usual();
    expect(preview(cluster, edited(data))).toContain(
      `NowPublic: Ingress shop/b, Service shop/web would then be open to ${whom}; make sure that this is meant`,
    );
    cluster.provide(edited(data).data);
    expect(preview(cluster, edited({ ...data, _revoked: '10.0.0.2' })).join()).not.toContain('NowPublic');
  });

  test('warns of ranges that are lost because a list no longer fits', () => {
    const cluster = settled(edited({ big: `10.0.0.0/8, ${VPN}` }), asking('big', { namespace }));
    const warnings = preview(cluster, edited({ big: `10.0.0.0/8, ${VPN}`, _revoked: manyAddresses(3000, 256) }));
    expect(warnings[1]).toMatch(
      /^ListTooLarge: the list of Ingress shop\/web would not fit.* still asked for \(10.0.0.1\/32, /,
    );
  });

  test('does not name the deny-all range as an address that is added', () => {
    const cluster = settled(asking('vpn', { namespace }));
    const [changed] = preview(cluster, edited({ vpn: manyAddresses(20_000, 2) }));
    expect(changed).toContain(`Ingress shop/web; removes ${VPN}`);
  });

  test('warns of an exception that can no longer be read', () => {
    const cluster = settled(asking('10.0.0.0/8, except vpn', { namespace }));
    expect(preview(cluster, providers({ office: OFFICE }))).toEqual([
      expect.stringMatching(
        /^UnknownProvider: Ingress shop\/web would then depend on an exception .*no provider "vpn"/,
      ),
    ]);
  });

  test('counts exactly the objects that the reconciler then changes', () => {
    const entry = fc.constantFrom('10.0.0.1', '10.0.0.2', '10.0.0.0/30', 'include a', '!10.0.0.1', '!a');
    const lines = (each) => fc.array(each, { maxLength: 3 }).map((all) => all.join('\n'));
    const address = entry.filter((text) => /^\d/.test(text));
    const data = fc.record({ a: lines(address), b: lines(entry), _revoked: lines(address) }, { requiredKeys: [] });
    const requests = fc.array(fc.constantFrom('a', 'b', 'a, b', 'c', '10.0.0.2', '10.0.0.0/29, !b'), { maxLength: 6 });
    const property = fc.property(data, data, lines(entry), requests, (before, after, c, asked) => {
      const objects = asked.map((request, i) =>
        asking(request, { namespace: i % 2 ? namespace : 'other', name: `web-${i}` }),
      );
      const cluster = settled(providers(before), providers({ c }, namespace), ...objects);
      const [, count = 0] = /changes the list of (\d+)/.exec(preview(cluster, providers(after)).join()) ?? [];
      expect(Number(count)).toBe(cluster.provide(after).changes.length);
    });
    fc.assert(property, { seed: 15, numRuns: 150 });
  });
});

describe('in a large cluster', () => {
  const managed = (request, i) =>
    asking(request, {
      namespace: `team-${i % 50}`,
      name: `web-${i}`,
      annotations: { [MANAGED_KEYS]: NGINX, [NGINX]: OFFICE },
    });
  const withRequests = (requestOf) =>
    new MemoryCluster(Array.from({ length: 5000 }, (_, i) => managed(requestOf(i), i)));

  test('objects that ask for the same are all counted', () => {
    expect(
      preview(
        withRequests(() => 'office'),
        edited({ office: VPN }),
      )[0],
    ).toContain('list of 5000 objects: ');
  });

  test('what the edit does not touch is skipped, and what there is no time for is counted', () => {
    const cluster = withRequests((i) => `office, ${tenDot(i)}`);
    expect(preview(cluster, edited({ vpn: '10.0.0.1' }))).toEqual([]);
    const [, checked, left] = /list of (\d+) objects, and perhaps of (\d+) more/.exec(
      preview(cluster, edited({ office: VPN }))[0],
    );
    expect(Number(checked) + Number(left)).toBe(5000);
  });
});

test.each([
  ['nothing that counts', inner({ [ALLOW]: 'office', owner: 'me' }), /^$/],
  [
    'its list',
    inner({ [ALLOW]: 'vpn' }),
    /^[^\n]* of 1 object: Ingress inner\/web; adds 203.0.113.0\/24.*; removes 198.51.100.0\/24/,
  ],
  ['its label', inner({ [ALLOW]: 'office' }, {}), /\nNowPublic: Ingress inner\/web would then be open to everyone/],
  [
    'its limit',
    inner({ [ALLOW]: 'office', [LIMIT]: '10.0.0.0/9, office' }),
    /of 1 object: Ingress inner\/own; removes 10.128.0.0\/9$/,
  ],
  [
    'a limit that leaves nothing',
    inner({ [ALLOW]: 'office', [LIMIT]: '10.0.0.0/8' }),
    /NobodyAllowed: Ingress inner\/web would/,
  ],
  [
    'a label that closes it',
    namespaceNamed(namespace, { labels: PRIVATE, annotations: { [ALLOW]: 'vpn' } }),
    /of 1 object: Ingress shop\/public; shuts out all but 203.0.113.0\/24$/,
  ],
])('an edit of a Namespace that changes %s', (_, after, said) => {
  const cluster = usual();
  cluster.view.set(namespaceNamed(namespace));
  expect(preview(cluster, after).join('\n')).toMatch(said);
});

test('what an edit adds to and removes from each provider fits on one line', () => {
  const before = edited({ staff: 'include vpn', old: '10.0.0.1' });
  const after = edited({
    staff: 'include vpn',
    vpn: '203.0.113.0/25',
    office: `${OFFICE} # desks`,
    _revoked: manyAddresses(50, 2),
  });
  expect(describeChanges(providerChanges({ before, after }, new MemoryCluster().context), 2).join('; ')).toBe(
    '_revoked: added 10.0.0.0/32, 10.0.0.2/32 and 48 more; old: removed 10.0.0.1/32; ' +
      'staff: removed 203.0.113.128/25; vpn: removed 203.0.113.128/25',
  );
});

describe('an edit of very long lists', () => {
  beforeEach(() => [0, DEFAULT_CACHE_BYTES].forEach(resizeCache));

  test('that fills a ConfigMap reads each version once, for the check, the preview and the record together', () => {
    const cluster = settled(asking('big', { namespace }));
    const [before, after] = [2, 3].map((step) => providers({ big: manyAddresses(70_000, step) }, namespace));
    cluster.write(before);
    cluster.reconcile();
    expect(cluster.write(after).reasons).toContain('ListTooLarge');
    // The comparison takes 128,000 entries, and to read either version again would take 70,000 more.
    const budget = new Budget(140_000);
    expect(describeChanges(providerChanges({ before, after }, cluster.context), 1).join('; ')).toBe(
      'big: added 10.0.0.3/32 and 46665 more, removed 10.0.0.2/32 and 46665 more',
    );
    cluster.reconcile();
    expect(budget.isSpent).toBe(false);
  });

  /** Each range takes 14 CIDRs, so these come to 560,000. */
  function wide(first) {
    const ranges = (key) => Array.from({ length: 1000 }, (_, i) => tenDot((key * 1000 + i) * 256).replace(/\d+$/, ''));
    const text = (key) => ranges(key).map((net) => `${net}${first}-${net}254`);
    return Object.fromEntries(Array.from({ length: 40 }, (_, key) => [`p${key}`, text(key).join('\n')]));
  }

  test('says that the list no longer fits, even if the preview is the first to read it', () => {
    const cluster = settled(providers({ big: '192.0.2.1' }, namespace), asking('big', { namespace }));
    expect(preview(cluster, providers({ big: manyAddresses(70_000, 2) }, namespace)).join()).toContain('ListTooLarge');
  });

  test('stops the preview early, and says so', () => {
    const budget = new Budget(150_000);
    const cluster = new MemoryCluster([edited(wide(1)), asking('p39', { namespace })]);
    expect(preview(cluster, edited(wide(3)))).toEqual([
      'ListsChanged: this edit may change the list of up to 1 object, which would take too long to check',
    ]);
    expect(budget.isSpent).toBe(false);
  });

  test('is recorded with every edited key, and with the ranges of the short ones', () => {
    const budget = new Budget(200_000);
    const { context } = new MemoryCluster();
    const before = edited({ ...wide(1), staff: 'include zone' });
    const after = edited({ ...wide(3), staff: 'include zone', zone: '192.0.2.1' });
    const changes = providerChanges({ before, after }, context);
    expect(changes).toHaveLength(42);
    expect(describeChanges(changes.slice(-1))).toEqual(['zone: added 192.0.2.1/32']);
    expect(describeChanges(changes, 1, 42)).toContain('staff: may have changed, but would take too long to compare');
    expect(budget.isSpent).toBe(false);
  });

  test('costs nothing where the edit does not reach them', () => {
    const budget = new Budget(5000);
    const rest = { ...wide(1), all: 'include p0, include p1', staff: 'include desks', desks: 'include office' };
    const before = edited({ ...rest, banned: '10.0.0.1', _revoked: 'include banned' });
    const after = edited({ ...before.data, office: EVERYONE, banned: '10.0.0.2' });
    const cluster = new MemoryCluster([before]);
    cluster.write(asking('staff', { namespace }));
    expect(preview(cluster, after).join()).toMatch(/ListsChanged: this edit changes the list of 1 object.*NowPublic/);
    const changes = providerChanges({ before, after }, cluster.context);
    expect(
      changes
        .filter(({ ranges }) => ranges)
        .map(({ name }) => name)
        .join(),
    ).toBe('_revoked,banned,desks,office,staff');
    expect(budget.isSpent).toBe(false);
  });

  test('that include the edited provider, and that nothing asks for, is previewed in full', () => {
    const before = edited({
      ...wide(1),
      all: `include office, ${Object.keys(wide(1)).map((name) => `include ${name}`)}`,
    });
    const cluster = new MemoryCluster([before]);
    cluster.write(asking('office', { namespace }));
    expect(preview(cluster, edited({ ...before.data, office: EVERYONE })).join()).toContain('NowPublic');
  });
});

describe('what a Namespace would leave open', () => {
  const annotations = { [ALLOW]: 'office' };
  const nodePort = {
    ...service({ namespace: 'inner', name: 'np' }),
    spec: { type: 'NodePort', ports: [{ port: 80 }] },
  };
  const openIn = (objects, after = inner(annotations)) =>
    preview(settled(inner(annotations, {}), ...objects), after).filter((line) => line.startsWith('NotProtected'));

  test('is named, with the first reason', () => {
    const objects = [
      nodePort,
      ingress({ namespace: 'inner', name: 'other', className: 'unknown-class' }),
      asking(EVERYONE, { namespace: 'inner', name: 'status' }),
      ingress({ namespace: 'inner', name: 'closed' }),
      service({ namespace: 'inner', name: 'internal' }),
      ingress({ namespace, className: 'unknown-class' }),
    ];
    expect(openIn(objects)).toEqual([
      expect.stringMatching(
        /: Ingress inner\/other, Ingress inner\/status, Service inner\/np would stay open; for Service inner\/np, .*NodePort/,
      ),
    ]);
  });

  test('is not named if the Namespace asks to be public, or is not private', () => {
    expect(openIn([nodePort], inner({ [ALLOW]: EVERYONE }))).toEqual([]);
    expect(openIn([nodePort], inner({ [ALLOW]: 'vpn' }, {}))).toEqual([]);
  });

  test('is found among more objects than there is time for, and the rest are counted', () => {
    const many = Array.from({ length: 400 }, (_, i) => ingress({ namespace: 'inner', name: `web-${i}` }));
    expect(openIn([...many, nodePort]).join()).toMatch(/inner\/np would stay open; \d+ objects would take too long/);
  });
});
