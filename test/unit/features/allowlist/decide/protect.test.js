import { describe, expect, test } from 'vitest';
import { ALLOW, asking, EVERYONE, MANAGED_KEYS, manyAddresses, NGINX, NOBODY } from '../../../../support/allowlist.js';
import { MemoryCluster, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { ingress, providers } from '../../../../support/objects.js';

const web = (request, annotations) => asking(request, { namespace: 'shop', annotations });

describe('a request', () => {
  test.each([
    ['vpn, office, 192.0.2.7', `${VPN},${OFFICE},192.0.2.7/32`, []],
    [`office, ${OFFICE}, office`, OFFICE, []],
    ['office # and vpn, once', OFFICE, []],
    ['ofice, vpn', VPN, ['UnknownProvider']],
    ['constructor, __proto__, vpn', VPN, ['UnknownProvider', 'UnknownProvider']],
    ['10.1, vpn', VPN, ['InvalidRange']],
    ['10.1.2.3/8', '10.0.0.0/8', ['HostBitsSet']],
    ['', NOBODY, ['NobodyAllowed']],
    ['ofice', NOBODY, ['UnknownProvider', 'NobodyAllowed']],
  ])('%j gives %s', (request, list, reasons) => {
    const result = new MemoryCluster().write(web(request));
    expect(result.annotations).toEqual({ [ALLOW]: request, [NGINX]: list, [MANAGED_KEYS]: NGINX });
    expect(result).toMatchObject({ reasons, refused: undefined });
  });

  test('follows --deny-all-range and --providers-configmap', () => {
    const flags = ['--deny-all-range', '100::/128', '--providers-configmap', 'other'];
    expect(new MemoryCluster([], { flags }).write(web('office')).annotations[NGINX]).toBe('100::/128');
  });

  test.each([
    ['hides the cluster-wide one', { office: '10.0.0.2, 10.0.0.1' }, `10.0.0.2/32,10.0.0.1/32,${VPN}`, []],
    ['hides it even when empty', { office: '' }, VPN, []],
    ['applies without its invalid entry', { office: 'desk, 10.0.0.1' }, `10.0.0.1/32,${VPN}`, ['InvalidRange']],
  ])("the namespace's provider %s", (_, data, list, reasons) => {
    const cluster = new MemoryCluster([providers(data, 'shop'), providers({ vpn: '10.9.9.9' }, 'elsewhere')]);
    expect(cluster.write(web('office, vpn'))).toMatchObject({ annotations: { [NGINX]: list }, reasons });
  });
});

describe('_revoked', () => {
  const revoking = (_revoked) =>
    new MemoryCluster([providers({ _revoked }), providers({ lab: '10.0.0.0/30' }, 'shop')]);

  test.each([
    ['lab, 10.1.0.0/16', '10.0.0.0/32,10.0.0.2/31,10.1.0.0/16'],
    ['10.0.0.0/31', '10.0.0.0/32'],
    ['10.0.0.1', NOBODY],
    ['_revoked', NOBODY],
    [EVERYONE, '0.0.0.0/0,::/0'],
  ])('leaves of %s: %s', (request, list) => {
    expect(revoking('10.0.0.1').write(web(request)).annotations[NGINX]).toBe(list);
  });

  test('applies to a request for all of one family', () => {
    expect(revoking('128.0.0.0/1').write(web('0.0.0.0/0')).annotations[NGINX]).toBe('0.0.0.0/1');
  });

  test("is not overruled by a namespace's own", () => {
    const cluster = revoking('10.0.0.1');
    cluster.provide({ _revoked: '10.0.0.2' }, 'shop');
    expect(cluster.write(web('10.0.0.1, 10.0.0.2')).annotations[NGINX]).toBe('10.0.0.2/32');
  });
});

describe('the output', () => {
  test('replaces other entries, and names those that lose access', () => {
    const { annotations, reasons, said } = new MemoryCluster().write(
      web('office', { [NGINX]: '10.0.0.1, 198.51.100.7, oops' }),
    );
    expect([annotations[NGINX], reasons]).toEqual([OFFICE, ['EntriesReplaced']]);
    expect(said).toBe(`${NGINX}: replaced 10.0.0.1/32, "oops"; to keep entries, move them into ${ALLOW}`);
  });

  test("does not take its own old entries for someone else's", () => {
    const cluster = new MemoryCluster();
    const { object } = cluster.write(web('office'));
    expect(cluster.edit(object, { [ALLOW]: 'vpn' })).toMatchObject({ annotations: { [NGINX]: VPN }, reasons: [] });
    expect(cluster.provide({ vpn: '10.0.0.1' }).reasons).toEqual([]);
  });

  test.each([
    ['an edit', (cluster, object) => cluster.edit(object, { [ALLOW]: undefined })],
    [
      'an edit of the record too',
      (cluster, object) => cluster.edit(object, { [ALLOW]: undefined, [MANAGED_KEYS]: undefined }),
    ],
    ['a replace', (cluster) => cluster.write(ingress({ namespace: 'shop' }))],
  ])('goes with the request, in %s', (_, remove) => {
    const cluster = new MemoryCluster();
    const { annotations, reasons } = remove(cluster, cluster.write(web('office')).object);
    expect([annotations, reasons]).toEqual([{}, ['NowPublic']]);
  });

  test('gives way to a list that the user writes while removing the request', () => {
    const cluster = new MemoryCluster();
    const { object } = cluster.write(web('office'));
    const { annotations, reasons } = cluster.edit(object, { [ALLOW]: undefined, [NGINX]: '10.0.0.0/8' });
    expect([annotations, reasons]).toEqual([{ [NGINX]: '10.0.0.0/8' }, []]);
  });

  test('is the only thing that the record can make Usher remove', () => {
    const annotations = { [MANAGED_KEYS]: 'example.com/owner', 'example.com/owner': 'shop' };
    expect(new MemoryCluster().write(web('office', annotations)).annotations['example.com/owner']).toBe('shop');
  });
});

describe('a large list', () => {
  const scattered = manyAddresses(20_000, 2);

  test('is merged only when it does not fit', () => {
    const cluster = new MemoryCluster([providers({ few: manyAddresses(2, 1), many: manyAddresses(32_768, 1) })]);
    expect(cluster.write(web('few')).annotations[NGINX]).toBe('10.0.0.0/32,10.0.0.1/32');
    expect(cluster.write(web('many'))).toMatchObject({ annotations: { [NGINX]: '10.0.0.0/17' }, reasons: [] });
  });

  test('shares its room with the other annotations', () => {
    const cluster = new MemoryCluster([providers({ some: manyAddresses(1024, 1) })]);
    expect(cluster.write(web('some', { note: 'x'.repeat(255_000) })).annotations[NGINX]).toBe('10.0.0.0/22');
  });

  test('is refused when merging does not help, unless the request is public', () => {
    const cluster = new MemoryCluster([providers({ scattered })]);
    expect(cluster.write(web('scattered')).refused).toMatch(/^ListTooLarge: kube-usher.io\/allow: .*"scattered"/);
    expect(cluster.write(web(`scattered, ${EVERYONE}`)).refused).toBeUndefined();
  });

  test.each([
    ['10.0.0.2, 10.0.0.4/31, 10.0.0.3', '10.0.0.2/32'],
    ['10.0.0.3', NOBODY],
  ])('that outgrows the stored %s leaves %s, and the Ingress can still be edited', (office, kept) => {
    const cluster = new MemoryCluster([providers({ office })]);
    const { object } = cluster.write(web('office'));
    expect(cluster.provide({ office: scattered }).reasons).toEqual(['ListTooLarge']);
    expect(cluster.annotation(object, NGINX)).toBe(kept);
    expect(cluster.write(web('office'))).toMatchObject({
      annotations: { [NGINX]: kept },
      reasons: ['ListTooLarge'],
      refused: undefined,
    });
  });
});

test.each([['198.51.100.7', 'all that it names is in _revoked']])(
  'the warning about the request %j names the cause',
  (request, cause) => {
    const cluster = new MemoryCluster([providers({ office: OFFICE, vpn: VPN, _revoked: '198.51.100.7' })]);
    expect(cluster.write(web(request))).toMatchObject({
      annotations: { [NGINX]: NOBODY },
      said: expect.stringContaining(cause),
    });
  },
);

test.each(['other than vpn, 10.0.0.1', '-vpn', 'not-vpn', 'except_vpn', 'except-198.51.100.7', '\u2013198.51.100.7'])(
  'the exception in "office, %s" is refused, and not ignored',
  (exception) => {
    expect(new MemoryCluster().write(asking(`office, ${exception}`)).refused).toMatch(/gains an address/);
  },
);

test('names without a comma between them are refused, since the first could be a negation', () => {
  expect(new MemoryCluster().write(web('office vpn')).refused).toContain('put commas between');
});
