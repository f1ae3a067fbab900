// Who gets in at each URL of a route with `allow-paths`, by a model of the proxy that shares no code with Usher.
import { BlockList } from 'node:net';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { withAnnotations } from '../../../../../src/core/metadata.ts';
import { eject } from '../../../../../src/eject/eject.ts';
import { AddressList, readEntry } from '../../../../../src/features/allowlist/index.ts';
import { awaitingReturn, waysIn } from '../../../../../src/revoke/survey.ts';
import { ALLOW, EVERYONE, gateway, PRIVATE } from '../../../../support/allowlist.js';
import { auditRows } from '../../../../support/audit-rows.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { providers, service } from '../../../../support/objects.js';
import { ALLOW_PATHS, ROUTES_BY_PATH } from '../../../../support/paths.js';

const namespace = 'shop';
const CLIENTS = { office: '198.51.100.7', vpn: '203.0.113.7', stranger: '192.0.2.77' };
const ALL = Object.keys(CLIENTS);
const PROVIDERS = { office: OFFICE, vpn: VPN };
const isUnder = (url, prefix) => prefix === '/' || url === prefix || url.startsWith(`${prefix}/`);

/** By kind: each rule's length and list, if it matches the URL. */
const MATCHING = {
  HTTPRoute: ({ spec }, url, listOf) =>
    spec.rules
      .filter(({ matches }) => isUnder(url, matches[0].path.value))
      .map(({ matches, filters }) => [matches[0].path.value.length, listOf(filters?.[0].extensionRef.name)]),
  IngressRoute: ({ spec }, url, listOf) =>
    spec.routes
      .filter(({ match }) => isUnder(url, /Path(?:Prefix)?\(`(.*?)`/.exec(match)[1]))
      .map(({ match, middlewares }) => [match.length, listOf(middlewares?.[0].name)]),
  HTTPProxy: ({ spec }, url) =>
    spec.routes
      .filter(({ conditions: [{ exact, prefix }] }) => (exact ? url === exact : url.startsWith(prefix)))
      .map(({ conditions: [{ exact, prefix }], ipAllowPolicy = spec.virtualhost.ipAllowPolicy }) => [
        exact ? Infinity : prefix.length,
        ipAllowPolicy?.map(({ cidr }) => cidr),
      ]),
};

function clientsAt(cluster, route, url) {
  const listOf = (name) =>
    name && cluster.middlewares().find(({ metadata }) => metadata.name === name).spec.ipAllowList.sourceRange;
  const [winner] = MATCHING[route.kind](cluster.get(route), url, listOf).sort(([a], [b]) => b - a);
  if (!winner?.[1]) return winner ? ALL : [];
  const list = new BlockList();
  for (const [address, bits] of winner[1].map((cidr) => cidr.split('/')))
    if (address.includes('.')) list.addSubnet(address, Number(bits));
  return ALL.filter((client) => list.check(CLIENTS[client]));
}

describe.each(Object.entries(ROUTES_BY_PATH))('an %s', (kind, make) => {
  const route = (asks, prefixes) => make(asks, prefixes, { namespace });
  const site = route({ '/': 'office', '/hooks': 'vpn', '/hooks/inner': 'office', '/status': EVERYONE });
  const clusterWith = (...objects) =>
    new MemoryCluster([...gateway({ namespace }), service({ namespace }), ...objects]);
  const accessIn = (cluster, urls = ['/', '/hooks', '/status']) => urls.map((url) => clientsAt(cluster, site, url));
  const AS_ASKED = [['office'], ['vpn'], ALL];
  function protecting(object, ...others) {
    const cluster = clusterWith(...others);
    expect(cluster.write(object).refused).toBeUndefined();
    cluster.reconcile();
    return cluster;
  }

  test('has the list of the longest prefix, in whole segments, from its first version', () => {
    const cluster = clusterWith();
    expect(cluster.write(site)).toMatchObject({ refused: undefined, reasons: [] });
    expect(accessIn(cluster, ['/hooks', '/hooks/x', '/hooksmith', '/hooks/inner/x', '/hooks/innermost'])).toEqual([
      ['vpn'],
      ['vpn'],
      ['office'],
      ['office'],
      ['vpn'],
    ]);
    expect(cluster.reconcile().reasons).toEqual([]);
  });

  test("without allow, the other paths have the Namespace's list, or none", () => {
    const cluster = protecting(route({ '/hooks': 'vpn' }, ['/', '/hooks']));
    expect(accessIn(cluster)).toEqual([ALL, ['vpn'], ALL]);
    const home = namespaceNamed(namespace, { labels: PRIVATE, annotations: { [ALLOW]: 'office' } });
    cluster.view.set(namespaceNamed(namespace));
    expect(cluster.write(home).said).toContain(`changes the list of 1 object: ${kind} shop/web`);
    cluster.reconcile();
    expect(accessIn(cluster)).toEqual([['office'], ['vpn'], ['office']]);
  });

  test('follows providers, _revoked and expiry at each path', () => {
    const until = new Date(new MemoryCluster().now + 1000).toISOString();
    const cluster = protecting(route({ '/': 'office', '/hooks': `vpn, office until ${until}`, '/status': EVERYONE }));
    expect(accessIn(cluster)).toEqual([['office'], ['office', 'vpn'], ALL]);
    cluster.now += 2000;
    cluster.reconcile();
    expect(accessIn(cluster)).toEqual(AS_ASKED);
    cluster.provide({ office: OFFICE, vpn: `${VPN}, ${CLIENTS.stranger}`, _revoked: CLIENTS.vpn });
    expect(accessIn(cluster)).toEqual([['office'], ['stranger'], ALL]);
  });

  test('is held to the limit at each path', () => {
    const home = namespaceNamed(namespace, {
      labels: PRIVATE,
      annotations: { 'kube-usher.io/allow-at-most': 'office' },
    });
    const cluster = clusterWith(home);
    expect(cluster.write(site).said).toContain(`${ALLOW_PATHS} at /status is cut down`);
    expect(accessIn(cluster)).toEqual([['office'], [], ['office']]);
  });

  test.each([
    ['a bad line', { [ALLOW_PATHS]: 'hooks: vpn' }],
    ['a mistyped key', { [ALLOW_PATHS]: undefined, 'kube-usher.io/allow-path': '/hooks: vpn' }],
    ['a mistyped allow', { [ALLOW]: undefined, 'kube-usher.io/alow': 'office' }],
  ])('refuses %s, and one that was stored all the same keeps each list, less what is revoked', (_, edits) => {
    const cluster = protecting(site);
    expect(cluster.edit(site, edits).refused).toMatch(/^(InvalidPaths|UnknownKey)/);
    cluster.view.set(withAnnotations(cluster.get(site), edits));
    cluster.provide({ office: `${OFFICE}, ${CLIENTS.stranger}`, vpn: `${VPN}, ${CLIENTS.stranger}` });
    expect(accessIn(cluster)).toEqual(AS_ASKED);
    cluster.provide({ ...PROVIDERS, _revoked: CLIENTS.vpn });
    expect(accessIn(cluster, ['/', '/hooks'])).toEqual([['office'], []]);
  });

  test('that was stored with a rule for two lists admits those whom all lists admit', () => {
    const stored = route({ '/': EVERYONE, '/hooks': 'vpn' }, ['/']);
    const cluster = clusterWith(stored);
    expect(cluster.reconcile().reasons).toEqual(['CannotProtect']);
    expect(accessIn(cluster)).toEqual([['vpn'], ['vpn'], ['vpn']]);
    const unread = clusterWith(withAnnotations(stored, { [ALLOW_PATHS]: 'hooks: vpn' }));
    unread.reconcile();
    expect(accessIn(unread)).toEqual([[], [], []]);
  });

  test('is left as its author wrote it once the keys are gone', () => {
    const cluster = protecting(site);
    expect(cluster.edit(site, { [ALLOW_PATHS]: undefined }).refused).toBeUndefined();
    expect(accessIn(cluster)).toEqual([['office'], ['office'], ['office']]);
    cluster.edit(site, site.metadata.annotations);
    const { object } = cluster.edit(site, { [ALLOW]: undefined, [ALLOW_PATHS]: undefined });
    expect([object.spec, object.metadata.annotations ?? {}]).toEqual([site.spec, {}]);
    cluster.reconcile();
    cluster.now += 60_000;
    cluster.reconcile();
    expect(cluster.middlewares()).toEqual([]);
  });

  test("is previewed by path, where the route's union would not change", () => {
    const cluster = protecting(site);
    const { said } = cluster.write(providers({ office: VPN, vpn: `${VPN}, 192.0.2.77` }));
    expect(said).toMatch(new RegExp(`list of 1 object: ${kind} shop/web; adds .*192.0.2.77.*; removes ${OFFICE}`));
  });

  test('is audited by path', () => {
    const { view, context } = protecting(site);
    const [ip] = readEntry(CLIENTS.vpn).cidrs;
    const [row] = auditRows(view.all(), context, ip);
    expect([row.state, row.providers.toSorted()]).toEqual(['partial', ['0.0.0.0/0', '::/0', 'office', 'vpn']]);
    const at = (wanted) => row.paths.find(({ path }) => path === wanted);
    expect(at('/')).toMatchObject({ state: 'protected', providers: ['office'], addresses: [OFFICE], admits: false });
    expect(at('/hooks')).toMatchObject({ state: 'protected', providers: ['vpn'], addresses: [VPN], admits: true });
    expect(at('/hooks').why).toContain('vpn');
    expect(at('/status')).toMatchObject({ state: 'public', admits: true });
    const forUrl = (path) => auditRows(view.all(), context, ip, { host: 'shop.test', path });
    expect(forUrl('/hooks/github')).toMatchObject([{ state: 'protected', admits: true, addresses: [VPN] }]);
    expect(forUrl('/hooks/inner')).toMatchObject([{ state: 'protected', admits: false }]);
    expect(forUrl('/hooksmith')).toMatchObject([{ state: 'protected', admits: false }]);
  });

  test('is waited for by revoke, at the paths that have the address', () => {
    const cluster = protecting(site);
    const address = new AddressList(readEntry(CLIENTS.vpn).cidrs);
    const survey = (ask) => ask(cluster.view.all(), address, cluster.context).map(({ why }) => why);
    cluster.view.set(providers({ ...PROVIDERS, _revoked: CLIENTS.vpn }));
    expect(survey(waysIn).join()).toMatch(/^asks to be public, at \/status.*not been updated, at \/hooks/);
    cluster.reconcile();
    expect(survey(waysIn)).toEqual([expect.stringContaining('asks to be public, at /status')]);
    cluster.view.set(providers(PROVIDERS));
    expect(survey(awaitingReturn)).toEqual(['its list lacks it']);
  });

  test('keeps each list when it is ejected, also beside an Usher that still runs', () => {
    const running = protecting(site);
    const options = {
      config: running.context.config,
      now: 0,
      defaultNamespace: namespace,
      cluster: running.view.all(),
    };
    const { manifests, errors } = eject([site], options);
    expect(errors).toEqual([]);
    expect(accessIn(clusterWith(...manifests))).toEqual(AS_ASKED);
    expect(running.write(manifests.at(-1)).refused).toBeUndefined();
    running.reconcile();
    running.now += 60_000;
    running.reconcile();
    expect(accessIn(running)).toEqual(AS_ASKED);
    const withoutPaths = withAnnotations(site, { [ALLOW_PATHS]: undefined });
    expect(eject([withoutPaths], options).errors[0].problem.message).toMatch(
      /allow-paths: .* is in the cluster and not/,
    );
  });

  test('lets nobody in who could neither before nor after, whatever is edited, rejected or not yet reconciled', () => {
    const PREFIXES = ['/a', '/a/b', '/c'];
    const URLS = ['/', '/ab', ...PREFIXES];
    const request = fc.constantFrom('office', 'vpn', EVERYONE);
    const step = fc.record({
      asks: fc.dictionary(fc.constantFrom('/', ...PREFIXES), request, { minKeys: 1, noNullPrototype: true }),
      extra: fc.shuffledSubarray(PREFIXES),
      fate: fc.constantFrom('settled', 'settled', 'stored', 'rejected'),
    });
    const wantedAt = (asks, url) => {
      const [prefix] = Object.keys(asks)
        .filter((each) => isUnder(url, each))
        .sort((a, b) => b.length - a.length);
      return (asks[prefix] ?? EVERYONE) === EVERYONE ? ALL : [asks[prefix]];
    };
    let stored = 0;
    const run = (steps) => {
      const cluster = protecting(route({ '/': 'office' }));
      for (const [version, { asks, extra, fate }] of steps.entries()) {
        const [previous, before] = [cluster.get(site), accessIn(cluster, URLS)];
        const wanted = URLS.map((url) => wantedAt(asks, url));
        const expectNoNewcomer = () =>
          expect(
            accessIn(cluster, URLS).flatMap((now, i) =>
              now.filter((each) => ![...before[i], ...wanted[i]].includes(each)),
            ),
          ).toEqual([]);
        const next = route(asks, [...new Set([...extra, '/', ...Object.keys(asks)])]);
        const { refused } = cluster.write({
          ...next,
          metadata: { ...next.metadata, resourceVersion: `${version + 1}` },
        });
        if (refused) expect(refused).toMatch(/take two steps|^TryAgain/);
        if (refused || fate === 'rejected') {
          cluster.view.set(previous);
          expect(accessIn(cluster, URLS)).toEqual(before);
          continue;
        }
        stored++;
        expectNoNewcomer();
        if (fate === 'stored') continue;
        cluster.pass(expectNoNewcomer);
        expect(accessIn(cluster, URLS)).toEqual(wanted);
      }
    };
    fc.assert(fc.property(fc.array(step, { minLength: 3, maxLength: 6 }), run), {
      seed: 26,
      numRuns: 25,
    });
    expect(stored).toBeGreaterThan(40);
  });
});
