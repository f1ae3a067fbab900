import { describe, expect, test } from 'vitest';
import { ALLOW, DMZ, DMZ_BOOK, LEGACY, MANAGED_KEYS, NGINX, NOBODY } from '../../../../support/allowlist.js';
import { MemoryCluster, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { ingress } from '../../../../support/objects.js';

const MANUAL = '10.0.0.1/32';
const REVOKED_ENTRIES = 'kube-usher.io/revoked-entries';
const web = (annotations, className) => ingress({ namespace: 'shop', className, annotations });

describe.each([
  [DMZ, DMZ_BOOK],
  ['armesto.net/ingress', 'dmz-controller'],
])('%s', (request, book) => {
  /** As dmz-controller left it when `office` was 10.9.0.0/16. */
  const inherited = (className) =>
    web({ [request]: 'office', [LEGACY]: `10.9.0.0/16,${MANUAL}`, [book]: '10.9.0.0/16' }, className);

  function takenOver(className) {
    const object = inherited(className);
    const cluster = new MemoryCluster([object]);
    cluster.reconcile();
    return { cluster, object };
  }

  test('is taken over with its manual entries, and loses the old managed ones', () => {
    const { cluster, object } = takenOver();
    expect(cluster.get(object).metadata.annotations).toEqual({
      [request]: 'office',
      [LEGACY]: `${OFFICE},${MANUAL}`,
      [NGINX]: OFFICE,
      [book]: OFFICE,
      [MANAGED_KEYS]: `${LEGACY},${NGINX}`,
    });
  });

  test('each output keeps manual entries of its own', () => {
    const { cluster, object } = takenOver();
    expect(cluster.edit(object, { [NGINX]: `10.0.0.2,${OFFICE}` }).reasons).toEqual([]);
    cluster.provide({ office: VPN });
    expect(cluster.annotation(object, NGINX)).toBe(`${VPN},10.0.0.2/32`);
    expect(cluster.annotation(object, LEGACY)).toBe(`${VPN},${MANUAL}`);
  });

  test('a replace that drops the bookkeeping does not make managed entries manual', () => {
    const { cluster } = takenOver();
    const { annotations } = cluster.write(web({ [request]: 'vpn', [LEGACY]: `${OFFICE},${MANUAL}` }));
    expect(annotations).toMatchObject({ [LEGACY]: `${VPN},${MANUAL}`, [book]: VPN });
  });

  test('the deny-all range stands only where there is no entry, and is never manual', () => {
    const { cluster, object } = takenOver();
    cluster.provide({});
    expect(cluster.get(object).metadata.annotations).toMatchObject({ [LEGACY]: MANUAL, [NGINX]: NOBODY, [book]: '' });
    cluster.provide({ office: OFFICE });
    expect(cluster.annotation(object, NGINX)).toBe(OFFICE);
  });

  test("a Middleware gets the legacy output's list", () => {
    const [middleware] = takenOver('traefik').cluster.middlewares();
    expect(middleware.spec.ipAllowList.sourceRange).toEqual([OFFICE, MANUAL]);
  });

  test('removing the request leaves the manual entries alone', () => {
    const { cluster, object } = takenOver();
    const { annotations, reasons } = cluster.edit(object, { [request]: undefined });
    expect([annotations, reasons]).toEqual([{ [LEGACY]: MANUAL }, ['NowPublic']]);
  });

  test('with no dialect it warns, and writes the legacy output', () => {
    expect(new MemoryCluster().write(inherited('f5'))).toMatchObject({
      annotations: { [LEGACY]: `${OFFICE},${MANUAL}` },
      reasons: ['CannotProtect'],
      refused: undefined,
    });
  });

  test('moving to the new key names the manual entries that go', () => {
    const { cluster, object } = takenOver();
    const { annotations, said } = cluster.edit(object, { [request]: undefined, [ALLOW]: 'office' });
    expect(annotations).toEqual({ [ALLOW]: 'office', [NGINX]: OFFICE, [MANAGED_KEYS]: NGINX });
    expect(said).toContain(`${LEGACY}: replaced ${MANUAL};`);
  });
});

test('moving back to the old key does not make managed entries manual', () => {
  const cluster = new MemoryCluster();
  const { object } = cluster.write(web({ [ALLOW]: 'office' }));
  expect(cluster.edit(object, { [ALLOW]: undefined, [DMZ]: 'vpn' }).annotations[NGINX]).toBe(VPN);
});

test('several keys add up, under the rules of kube-usher.io/allow', () => {
  const annotations = {
    [ALLOW]: 'vpn # ours',
    [DMZ]: 'office',
    'armesto.net/ingress': '10.2.0.0/16',
    [LEGACY]: MANUAL,
  };
  const list = `${VPN},${OFFICE},10.2.0.0/16`;
  expect(new MemoryCluster().write(web(annotations))).toMatchObject({
    annotations: { [LEGACY]: list, [NGINX]: list },
    reasons: ['EntriesReplaced'],
  });
  expect(new MemoryCluster().write(web(annotations, 'f5')).refused).toContain('CannotProtect');
});

test('a setting that switches the list off is refused all the same', () => {
  const annotations = { [DMZ]: 'office', 'nginx.ingress.kubernetes.io/satisfy': 'any' };
  expect(new MemoryCluster().write(web(annotations)).refused).toContain('satisfy');
});

test.each(['nginx', 'traefik'])('under %s, _revoked cuts a manual entry, and the rest of it stays', (className) => {
  const object = web({ [DMZ]: 'office', [LEGACY]: '10.0.0.0/30', [NGINX]: '10.0.0.0/30' }, className);
  const cluster = new MemoryCluster([object]);
  expect(cluster.provide({ office: OFFICE, _revoked: MANUAL }).reasons).toContain('EntriesReplaced');
  expect(cluster.inspect(object).addresses).toBe(`${OFFICE},10.0.0.0/32,10.0.0.2/31`);
  cluster.provide({ office: VPN, _revoked: MANUAL });
  expect(cluster.inspect(object).addresses).toBe(`${VPN},10.0.0.0/32,10.0.0.2/31`);
  cluster.provide({ office: VPN });
  expect(cluster.inspect(object).addresses).toBe(`${VPN},10.0.0.0/32,10.0.0.2/31,${MANUAL}`);
  expect(cluster.annotation(object, REVOKED_ENTRIES)).toBeUndefined();
});

test.each([
  ['an unrelated edit', { note: 'unrelated' }, `${OFFICE},10.0.0.2/32,${MANUAL}`],
  ['a sync of the same entries', { [NGINX]: `${MANUAL},10.0.0.2` }, `${OFFICE},10.0.0.2/32,${MANUAL}`],
  ['a sync without the entry', { [NGINX]: '10.0.0.2/32' }, `${OFFICE},10.0.0.2/32`],
  ['a move to the new key', { [ALLOW]: 'office' }, OFFICE],
])('after %s, the end of a revocation gives the manual entries that are still meant', (_what, edit, list) => {
  const cluster = new MemoryCluster();
  cluster.provide({ office: OFFICE, _revoked: MANUAL });
  const { object } = cluster.write(web({ [DMZ]: 'office', [NGINX]: `${MANUAL},10.0.0.2` }, 'nginx'));
  expect(cluster.edit(object, edit).annotations[NGINX]).not.toContain(MANUAL);
  expect(cluster.reconcile().changes).toEqual([]);
  cluster.provide({ office: OFFICE });
  expect(cluster.inspect(object).addresses).toBe(list);
});

test('what dmz-controller left on an Ingress without a request is not touched', () => {
  expect(new MemoryCluster([web({ [LEGACY]: OFFICE, [DMZ_BOOK]: OFFICE })]).reconcile().changes).toEqual([]);
});

test('a write that changes the class and adds a manual entry leaves no managed one in the old key', () => {
  const cluster = new MemoryCluster();
  const { object } = cluster.write(ingress({ namespace: 'shop', annotations: { [DMZ]: 'office' } }));
  const moved = cluster.edit(object, { [NGINX]: `${OFFICE},10.0.0.1/32` }, { ingressClassName: 'alb' });
  expect(moved.annotations[NGINX]).toBe('10.0.0.1/32');
  const back = cluster.edit(cluster.edit(object, { [DMZ]: 'vpn' }).object, {}, { ingressClassName: 'nginx' });
  expect(back.annotations[NGINX]).toBe(`${VPN},10.0.0.1/32`);
});
