import { describe, expect, test } from 'vitest';
import { wayInThrough } from '../../../../../src/audit/ways-in.ts';
import { ALLOW, EVERYONE, manyAddresses, NOBODY, PRIVATE, solver } from '../../../../support/allowlist.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { httpProxy, ipPolicy } from '../../../../support/vendors.js';

const DESK = '198.51.100.7/32';
const privately = (name, allow, more) =>
  namespaceNamed(name, { labels: PRIVATE, annotations: { [ALLOW]: allow, ...more } });
const included = (options) => httpProxy({ name: 'blog', namespace: 'team', virtualhost: false, ...options });
const listsOf = ({ spec }) => spec.routes.map((route) => route.ipAllowPolicy?.map(({ cidr }) => cidr).join());

describe('a root', () => {
  test('gets the list on its virtual host, follows the providers, and loses it with the request', () => {
    const [cluster, root] = [new MemoryCluster(), httpProxy({ allow: 'office, vpn' })];
    expect(cluster.write(root).object.spec).toEqual({
      ...root.spec,
      virtualhost: { fqdn: 'shop.test', ipAllowPolicy: ipPolicy(OFFICE, VPN) },
    });
    expect(cluster.inspect(root)).toMatchObject({ state: 'protected', addresses: `${OFFICE},${VPN}` });
    cluster.provide({});
    expect(cluster.get(root).spec.virtualhost.ipAllowPolicy).toEqual(ipPolicy(NOBODY));
    expect(cluster.edit(root, { [ALLOW]: undefined })).toMatchObject({ reasons: ['NowPublic'] });
    expect(cluster.get(root).spec).toEqual(root.spec);
  });

  test('that went by the peer goes on doing so', () => {
    const root = httpProxy({ allow: 'office', virtualhost: { ipAllowPolicy: [{ cidr: DESK, source: 'Peer' }] } });
    expect(new MemoryCluster().write(root).object.spec.virtualhost.ipAllowPolicy).toEqual([
      { cidr: OFFICE, source: 'Peer' },
    ]);
  });

  test.each([
    ['tcpproxy', { spec: { tcpproxy: { services: [] } } }, /tcpproxy takes no list/],
    ['a deny policy', { virtualhost: { ipDenyPolicy: ipPolicy(DESK) } }, /ipDenyPolicy cannot be combined/],
    ["a route's deny policy", { routes: [{}, { ipDenyPolicy: ipPolicy(DESK) }] }, /would get past/],
    ["a route's wider list", { routes: [{}, { ipAllowPolicy: ipPolicy(VPN) }] }, /would get past/],
    ["a route's malformed list", { routes: [{}, { ipAllowPolicy: ipPolicy('office') }] }, /would get past/],
  ])('with %s is refused, also in a private Namespace, and is never called protected', (_, options, message) => {
    const root = httpProxy({ allow: 'office', ...options });
    expect(new MemoryCluster().write(root).refused).toMatch(message);
    expect(new MemoryCluster([privately('shop', 'office')]).write(httpProxy(options)).refused).toMatch(message);
    const cluster = new MemoryCluster([root]);
    cluster.reconcile();
    expect(cluster.inspect(root).state).toBe('unprotectable');
  });

  test('may have a narrower list on one route, until that admits someone who is revoked', () => {
    const cluster = new MemoryCluster();
    const root = httpProxy({ allow: 'office', routes: [{}, { ipAllowPolicy: ipPolicy(DESK) }] });
    expect(listsOf(cluster.write(root).object)).toEqual([undefined, DESK]);
    expect(cluster.inspect(root).state).toBe('protected');
    expect(cluster.provide({ office: OFFICE, _revoked: DESK }).reasons).toEqual(['CannotProtect']);
    expect(cluster.inspect(root).state).toBe('unprotectable');
  });

  test('keeps a hand-written list in a private Namespace, cut down to its limit', () => {
    const root = httpProxy({ virtualhost: { ipAllowPolicy: ipPolicy(DESK, VPN) } });
    expect(new MemoryCluster([privately('shop', 'office')]).write(root).object).toEqual(root);
    const limited = new MemoryCluster([privately('shop', 'office', { 'kube-usher.io/allow-at-most': 'office' })]);
    expect(limited.write(root).object.spec.virtualhost.ipAllowPolicy).toEqual(ipPolicy(DESK));
    expect(
      limited.write(httpProxy({ name: 'other', routes: [{ ipAllowPolicy: ipPolicy(VPN) }] })).refused,
    ).toBeDefined();
  });
});

describe.each([
  ['a wider list', { ipAllowPolicy: ipPolicy(VPN) }],
  ['a deny policy', { ipDenyPolicy: ipPolicy(DESK) }],
])('an HTTPProxy in another namespace with %s', (_, route) => {
  const leaf = included({ routes: [route] });
  const middle = included({ name: 'middle', namespace: 'other', includes: [leaf] });
  const root = httpProxy({ allow: 'office', includes: [middle] });

  test.each([
    ['root', [leaf, middle, root]],
    ['it', [root, middle, leaf]],
    ['include between them', [root, leaf, middle]],
  ])('is refused when %s comes last', (_, [first, second, last]) => {
    const cluster = new MemoryCluster();
    expect([cluster.write(first).refused, cluster.write(second).refused]).toEqual([undefined, undefined]);
    expect(cluster.write(last).refused).toContain('HTTPProxy team/blog would get past the list of HTTPProxy shop/web');
  });

  test('is reported on the root if it got past admission, and is no concern under a public root', () => {
    const cluster = new MemoryCluster([root, middle, leaf]);
    expect(cluster.reconcile().reasons).toEqual(['CannotProtect']);
    expect(cluster.inspect(root).state).toBe('unprotectable');
    const open = new MemoryCluster([httpProxy({ allow: EVERYONE, includes: [middle] }), middle]);
    expect(open.write(leaf).refused).toBeUndefined();
  });
});

describe('an included HTTPProxy', () => {
  const root = (options) => httpProxy({ includes: [included()], ...options });

  test('in a private Namespace gets the list on each route, also on one that is added', () => {
    const cluster = new MemoryCluster([privately('team', 'office'), root()]);
    const { object } = cluster.write(included({ routes: [{}, {}] }));
    expect(listsOf(object)).toEqual([OFFICE, OFFICE]);
    expect(listsOf(cluster.edit(object, {}, { routes: [...object.spec.routes, {}] }).object)).toEqual([
      OFFICE,
      OFFICE,
      OFFICE,
    ]);
    expect([cluster.inspect(object).state, cluster.inspect(root()).state]).toEqual(['protected', 'public']);
  });

  test("without a list is protected by its root's", () => {
    const cluster = new MemoryCluster([included()]);
    cluster.write(root({ allow: 'office' }));
    expect(cluster.inspect(included())).toMatchObject({ state: 'protected', addresses: OFFICE });
    cluster.edit(included(), { [ALLOW]: DESK });
    expect(listsOf(cluster.edit(included(), { [ALLOW]: undefined }).object)).toEqual([undefined]);
  });

  test.each([
    ["Usher's", { allow: 'office' }],
    ['a hand-written', { virtualhost: { ipAllowPolicy: ipPolicy(OFFICE) } }],
    ['a deny', { virtualhost: { ipDenyPolicy: ipPolicy(VPN) } }],
  ])('never admits more than %s list of its root', (_, options) => {
    const cluster = new MemoryCluster();
    cluster.write(root(options));
    expect(listsOf(cluster.write(included({ allow: 'office, vpn' })).object)).toEqual([OFFICE]);
    expect(listsOf(cluster.write(included({ allow: 'vpn' })).object)).toEqual([NOBODY]);
    expect(cluster.reconcile().reasons).toEqual([]);
  });

  test('must be narrowed before a root with a narrower list is stored, and then follows the providers with it', () => {
    const cluster = new MemoryCluster();
    cluster.write(included({ allow: 'office, vpn' }));
    expect(cluster.write(root({ allow: 'office' })).refused).toContain('would get past');
    cluster.write(included({ allow: 'office' }));
    expect(cluster.write(root({ allow: 'office' })).refused).toBeUndefined();
    expect(cluster.provide({ office: VPN }).reasons).toEqual([]);
    expect(cluster.inspect(root())).toMatchObject({ state: 'protected', addresses: VPN });
  });

  test("that asks for more than its root follows the root's provider, with no problem reported meanwhile", () => {
    const cluster = new MemoryCluster();
    cluster.write(root({ allow: 'office' }));
    cluster.write(included({ allow: `${OFFICE}, vpn` }));
    expect(cluster.provide({ office: DESK, vpn: VPN }).reasons).toEqual([]);
    expect(listsOf(cluster.get(included()))).toEqual([DESK]);
  });

  test("is not narrowed by a stranger's root", () => {
    const cluster = new MemoryCluster([
      root(),
      included({ allow: 'office' }),
      root({ namespace: 'stranger', allow: 'vpn' }),
    ]);
    cluster.reconcile();
    expect(listsOf(cluster.get(included()))).toEqual([OFFICE]);
  });

  test("never has one route's own list replaced by a wider one", () => {
    const cluster = new MemoryCluster([privately('team', 'office')]);
    const mixed = included({ routes: [{}, { ipAllowPolicy: ipPolicy(DESK) }] });
    expect(cluster.write(mixed).refused).toContain('would replace the ipAllowPolicy of one route');
    const { object } = cluster.write(included());
    expect(cluster.edit(object, {}, mixed.spec).refused).toContain('would replace the ipAllowPolicy of one route');
    const handWritten = included({
      name: 'own',
      routes: [{ ipAllowPolicy: ipPolicy(VPN) }, { ipAllowPolicy: ipPolicy(DESK) }],
    });
    expect(cluster.write(handWritten)).toMatchObject({ object: handWritten, refused: undefined });
  });

  test('with a list may include only those that have one too', () => {
    const leaf = included({ name: 'leaf', namespace: 'other' });
    const middle = included({ allow: 'office', includes: [leaf] });
    expect(new MemoryCluster([leaf]).write(middle).refused).toContain(`set ${ALLOW} on it too`);
    const cluster = new MemoryCluster();
    cluster.write(middle);
    expect(cluster.write(leaf).refused).toContain(`set ${ALLOW} on it too`);
    expect(cluster.write(included({ name: 'leaf', namespace: 'other', allow: DESK })).refused).toBeUndefined();
  });

  test('in a cycle of includes is decided', () => {
    const loop = included({ allow: 'office', includes: [included()] });
    expect(listsOf(new MemoryCluster().write(loop).object)).toEqual([OFFICE]);
  });

  test('is refused where a copy of the list on each route would not fit', () => {
    const cluster = new MemoryCluster();
    cluster.provide({ many: manyAddresses(3000, 2) });
    expect(cluster.write(included({ allow: 'many' })).refused).toBeUndefined();
    expect(cluster.write(included({ allow: 'many', routes: Array(10).fill({}) })).refused).toContain('ListTooLarge');
  });
});

describe.each([
  ['a direct response', { directResponsePolicy: { statusCode: 200, body: 'secret' } }],
  ['a redirect', { requestRedirectPolicy: { hostname: 'inside.test' } }],
])("%s, where Contour ignores a route's list,", (_, action) => {
  const answer = { ...action, services: undefined };
  const leaf = included({ allow: 'office', routes: [{}, answer] });
  const root = (allow) => httpProxy({ allow, includes: [leaf] });

  test.each([
    [undefined, expect.stringContaining('Contour ignores the list of HTTPProxy team/blog')],
    [EVERYONE, expect.stringContaining('Contour ignores')],
    ['office, vpn', expect.stringContaining('Contour ignores')],
    ['office', undefined],
  ])('is judged by the list %s of its root, in both orders', (allow, refused) => {
    for (const order of [
      [root(allow), leaf],
      [leaf, root(allow)],
    ]) {
      const cluster = new MemoryCluster();
      expect(order.map((each) => cluster.write(each).refused)).toEqual([undefined, refused]);
    }
  });

  test("is protected only while its root's list is as narrow", () => {
    const cluster = new MemoryCluster([root('office'), leaf]);
    cluster.reconcile();
    expect(cluster.inspect(leaf)).toMatchObject({ state: 'protected', addresses: OFFICE });
    expect(cluster.edit(root(), { [ALLOW]: undefined }).refused).toContain('Contour ignores');
    cluster.view.set(root());
    expect(cluster.inspect(leaf)).toMatchObject({ state: 'unprotectable', addresses: undefined });
  });

  test('is not protected by a hand-written list of its own', () => {
    const routes = [{ ...answer, ipAllowPolicy: ipPolicy(OFFICE) }];
    for (const proxy of [httpProxy({ name: 'alone', routes }), included({ routes })])
      expect(new MemoryCluster([root(), proxy]).inspect(proxy).state).toBe('public');
    expect(new MemoryCluster([privately('team', 'vpn'), root()]).write(included({ routes })).refused).toContain(
      'Contour ignores',
    );
  });
});

describe("cert-manager's challenge", () => {
  const path = '/.well-known/acme-challenge/token';
  const challenge = (options) => solver({ namespace: 'shop', host: 'shop.test', paths: [path], ...options });
  const opened = {
    conditions: [{ exact: path }],
    services: [{ name: 'cm-acme-http-solver-x7k2p', port: 8089 }],
    permitInsecure: true,
    ipAllowPolicy: ['0.0.0.0/0', '::/0'].map((cidr) => ({ cidr, source: 'Peer' })),
  };
  const limit = { 'kube-usher.io/allow-at-most': 'office' };
  const root = httpProxy();

  test.each([
    ['before', [challenge(), root]],
    ['after', [root, challenge()]],
  ])('that comes %s the root has a route past the list, for as long as its solver exists', (_, order) => {
    const cluster = new MemoryCluster([privately('shop', 'office', limit)]);
    for (const each of order) expect(cluster.write(each).refused).toBeUndefined();
    expect(cluster.reconcile().reasons).toEqual([]);
    const virtualhost = { fqdn: 'shop.test', ipAllowPolicy: ipPolicy(OFFICE) };
    expect(cluster.get(root).spec).toEqual({ virtualhost, routes: [...root.spec.routes, opened] });
    expect(cluster.write(root).object.spec.routes).toContainEqual(opened);
    expect(cluster.inspect(root)).toMatchObject({ state: 'protected', addresses: OFFICE });
    expect(wayInThrough(cluster.get(root), cluster.context).state).toBe('protected');
    cluster.view.delete(challenge());
    cluster.reconcile();
    expect(cluster.get(root).spec).toEqual({ ...root.spec, virtualhost });
  });

  test.each([
    ['in another namespace', { namespace: 'blog' }],
    ['for another host', { host: 'blog.test' }],
    ['with another path', { paths: ['/admin'] }],
    ['without the label', { labels: {} }],
  ])('%s opens nothing', (_, options) => {
    const cluster = new MemoryCluster([privately('shop', 'office'), challenge(options)]);
    expect(cluster.write(root).object.spec.routes).toEqual(root.spec.routes);
  });

  test('loses its route with the list', () => {
    const cluster = new MemoryCluster([challenge()]);
    expect(cluster.write(httpProxy({ allow: 'office' })).object.spec.routes).toContainEqual(opened);
    expect(cluster.edit(root, { [ALLOW]: undefined }).object.spec).toEqual(root.spec);
  });

  test('cannot be imitated to get past a limit', () => {
    const routes = [{}, { ...opened, services: [{ name: 'web', port: 8089 }] }];
    const forged = httpProxy({ virtualhost: { ipAllowPolicy: ipPolicy(DESK) }, routes });
    expect(new MemoryCluster([privately('shop', 'office', limit)]).write(forged).refused).toContain('would get past');
  });
});
