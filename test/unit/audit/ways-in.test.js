import { describe, expect, test } from 'vitest';
import { Conclusion } from '../../../src/audit/conclusion.ts';
import { addProbe, requestsForObject } from '../../../src/audit/probed-paths.ts';
import { auditObjects, needsAttention } from '../../../src/audit/report.ts';
import { table } from '../../../src/audit/table.ts';
import { kindsLeftOut } from '../../../src/audit/url.ts';
import { auditOnlyFlags } from '../../../src/cli/audit-flags.ts';
import { AddressList, readEntry } from '../../../src/features/allowlist/index.ts';
import { HTTPRoute } from '../../../src/kinds/index.ts';
import { waysIn } from '../../../src/revoke/survey.ts';
import { ALLOW, asking, gateway, httpRoute, loadBalancer, middlewareFilter } from '../../support/allowlist.js';
import { solver, solverService, TRAEFIK, traefikObject } from '../../support/allowlist.js';
import { auditRows } from '../../support/audit-rows.js';
import { MemoryCluster, OFFICE, VPN } from '../../support/memory-cluster.js';
import { ingress, providers, service } from '../../support/objects.js';
import { routeAt } from '../../support/urls.js';

const namespace = 'shop';
const host = 'shop.test';
const [STAFF, OUTSIDER] = ['198.51.100.7', '192.0.2.77'];
const cidr = (text) => readEntry(text).cidrs[0];
const readUrl = auditOnlyFlags().find(({ long }) => long === '--url').parseArg;

function settled(...objects) {
  const cluster = new MemoryCluster([service({ namespace }), ...gateway({ namespace }), ...objects]);
  cluster.reconcile();
  return cluster;
}
const rowsOf = ({ view, context }, ip, url) => auditRows(view.all(), context, ip && cidr(ip), url && readUrl(url));
const named = (rows) => Object.fromEntries(rows.map((row) => [row.name, row]));
const stillAdmitting = ({ view, context }, ip) =>
  waysIn(view.all(), new AddressList([cidr(ip)]), context).map(({ subject, why }) => `${subject}: ${why}`);
function failsOnPublic(rows) {
  const conclusion = new Conclusion();
  for (const row of rows) conclusion.add(row);
  return conclusion.fails(['public']);
}

const filled = (name, request) =>
  traefikObject('Middleware', { name, namespace, annotations: { [ALLOW]: request } }, {});
const rule = (value, ...middlewares) => ({
  matches: [{ path: { type: 'PathPrefix', value } }],
  filters: middlewares.map(middlewareFilter),
  backendRefs: [{ name: 'web', port: 80 }],
});
const routed = (name, rules, annotations) =>
  httpRoute({ name, namespace, annotations, spec: { hostnames: [host], rules } });
const ports = [{ port: 80, nodePort: 30080 }];

test.each([
  ['a NodePort', service({ name: 'way', spec: { type: 'NodePort', ports } }), /closes a NodePort.*node port 30080/],
  ['external IPs', service({ name: 'way', spec: { externalIPs: ['192.0.2.9'] } }), /spec.externalIPs/],
  [
    'a TLSRoute',
    { apiVersion: 'gateway.networking.k8s.io/v1', kind: 'TLSRoute', metadata: { name: 'way', namespace }, spec: {} },
    /cannot put a list on the kind TLSRoute/,
  ],
])('%s is public in any Namespace', (_, object, note) => {
  const cluster = settled(object);
  const rows = rowsOf(cluster);
  expect(rows).toMatchObject([{ name: 'way', state: 'public', paths: [] }]);
  expect([rows[0].notes.join(), failsOnPublic(rows)]).toEqual([expect.stringMatching(note), true]);
  expect(stillAdmitting(cluster, OUTSIDER)).toEqual([expect.stringMatching(/way: public$/)]);
});

test("a LoadBalancer's node ports leave it protected, and a revocation names them", () => {
  const cluster = settled(loadBalancer({ namespace, name: 'db', annotations: { [ALLOW]: 'vpn' }, spec: { ports } }));
  expect(rowsOf(cluster)).toMatchObject([
    { state: 'protected', notes: ['the list does not cover its node port 30080'] },
  ]);
  expect(stillAdmitting(cluster, OUTSIDER)).toEqual(['Service shop/db: no list closes its node port 30080']);
});

test('solvers are listed, and do not trip --fail-on public', () => {
  const rows = rowsOf(settled(solver({ namespace }), solverService({ namespace, name: 'challenge' })));
  expect(rows).toMatchObject([0, 1].map(() => ({ state: 'public', solver: true })));
  expect(failsOnPublic(rows)).toBe(false);
  expect(failsOnPublic(rowsOf(settled(solver({ namespace, paths: ['/'] }))))).toBe(true);
});

describe('a route with lists on two of its three paths', () => {
  const cluster = settled(
    filled('staff', 'office'),
    filled('remote', 'vpn'),
    routed('site', [rule('/'), rule('/admin', 'staff'), rule('/ops', 'remote')]),
  );

  test('is partial, and each path has its own state, providers and addresses', () => {
    const { site } = named(rowsOf(cluster));
    expect(site).toMatchObject({ state: 'partial', providers: ['office', 'vpn'], addresses: [] });
    expect(site.paths).toMatchObject([
      { hosts: [host], path: '/', state: 'public', providers: [], addresses: [] },
      { path: '/admin', state: 'protected', providers: ['office'], addresses: [OFFICE] },
      { path: '/ops', state: 'protected', providers: ['vpn'], addresses: [VPN] },
    ]);
    expect(failsOnPublic([site])).toBe(true);
    expect(table([site], false)).toMatch(/\n +shop.test +\/admin +protected +office +behind Middleware shop\/staff\n/);
  });

  test.each([
    ['http://shop.test/admin/users?id=1', STAFF, true, /^Middleware shop\/staff: provider office/],
    ['shop.test/admin', OUTSIDER, false, /^Middleware shop\/staff: not in the list$/],
    ['http://SHOP.test./x/../ops', STAFF, false, /^Middleware shop\/remote: not in the list$/],
    ['http://shop.test', OUTSIDER, true, /^no list is enforced$/],
    ['shop.test', OUTSIDER, true, /^at \/: no list is enforced$/],
  ])('at %s, %s gets in: %s', (url, ip, admits, why) => {
    expect(rowsOf(cluster, ip, url)).toMatchObject([{ name: 'site', admits, why: expect.stringMatching(why) }]);
  });

  test('a revocation names the paths that still admit the address', () => {
    expect(stillAdmitting(cluster, OUTSIDER)).toEqual(['HTTPRoute shop/site: public, at /']);
  });

  test('the probe tries the protected paths, and a public one does not excuse an answer', () => {
    const site = [...auditObjects(cluster.view.all(), cluster.context, { ip: cidr(OUTSIDER) })].find(
      ({ row }) => row.name === 'site',
    );
    const [admin, ops] = requestsForObject(site).map(({ url }) => url);
    expect([admin, ops]).toEqual(['http://shop.test/admin', 'http://shop.test/ops']);
    const probes = [
      { url: admin, result: 'refused' },
      { url: ops, result: 'answered' },
    ];
    addProbe(site, { probe: 'answered', probes });
    expect(site.row.paths.map(({ probe }) => probe)).toEqual([undefined, 'refused', 'answered']);
    expect([site.row.admits, needsAttention(site.row)]).toEqual([true, true]);
  });
});

test.each(['ftp://shop.test', 'http://', 'shop test', '*.shop.test'])('--url %s is refused', (text) => {
  expect(() => readUrl(text)).toThrow('Use a URL such as');
});

test('at a URL that a public Ingress answers too, the outsider gets in', () => {
  const cluster = settled(
    routed('new', [rule('/admin')], { [ALLOW]: 'office' }),
    ingress({ namespace, name: 'old', host, className: 'traefik' }),
    ingress({ namespace, name: 'elsewhere' }),
  );
  expect(rowsOf(cluster, OUTSIDER, 'http://shop.test/admin')).toMatchObject([
    { name: 'new', state: 'public', admits: true, why: expect.stringContaining('through Ingress shop/old') },
    { name: 'old', state: 'public', admits: true },
  ]);
});

describe('--url', () => {
  const onNginx = (name, path, options) => routeAt({ provider: 'nginx', name, host, path, ...options });
  const closed = (path, options) => onNginx('closed', path, { allow: 'office', ...options });
  const admitting = (cluster, url) => rowsOf(cluster, OUTSIDER, url).flatMap((row) => (row.admits ? row.name : []));

  test.each([
    ['nginx', ['open']],
    ['Gateway', ['closed', 'open']],
  ])('with a host alone judges /admin beside a public / on %s as a whole audit does', (provider, names) => {
    const cluster = settled(closed('/admin'), onNginx('open', '/', { provider }));
    expect(admitting(cluster, host)).toEqual(names);
    expect(rowsOf(cluster, OUTSIDER, host)).toEqual(rowsOf(cluster, OUTSIDER));
  });

  test("does not count on an Ingress's wildcard for two labels", () => {
    const cluster = settled(closed('/', { host: '*.test' }), onNginx('open', '/', { host: undefined }));
    expect([admitting(cluster, 'a.test/'), admitting(cluster, 'a.b.test/')]).toEqual([[], ['closed', 'open']]);
  });

  test.each([
    ['/%70ub', true],
    ['//pub', true],
    ['/x/..%2Fpub', true],
    ['/%zz', false],
    ['/other', false],
  ])('finds the public /pub at %s: %s', (path, isFound) => {
    const cluster = settled(closed('/'), onNginx('open', '/pub'));
    expect(admitting(cluster, `http://${host}${path}`).includes('open')).toBe(isFound);
  });

  test.each([
    ['https', host, ['tcp']],
    ['http', host, []],
    ['https', 'other.test', []],
    ['https', '*', []],
  ])('on %s, beside a TCP router for the server name %s, lets the outsider in through %j', (scheme, name, names) => {
    const routes = [{ match: `HostSNI(\`${name}\`)`, services: [{ name: 'web', port: 80 }] }];
    const tcp = traefikObject('IngressRouteTCP', { name: 'tcp', namespace }, { routes, tls: { passthrough: true } });
    expect(admitting(settled(closed('/'), tcp), `${scheme}://${host}/`)).toEqual(names);
  });

  test('names the kinds whose hosts Usher does not read', () => {
    const mapping = { apiVersion: 'getambassador.io/v3alpha1', kind: 'Mapping', metadata: { name: 'm', namespace } };
    const { view } = settled(closed('/'), mapping);
    expect(new Conclusion().answerFor({ url: host, notChecked: [] }, kindsLeftOut(view.all()))).toBe(
      'no route, of those that were checked, can answer shop.test; Usher cannot tell which URLs these kinds answer: Mapping',
    );
  });
});

test("an Ingress behind the user's filled Middleware shows its providers", () => {
  const annotations = { [TRAEFIK]: 'shop-staff@kubernetescrd' };
  const cluster = settled(filled('staff', 'office'), ingress({ namespace, className: 'traefik', annotations }));
  expect(named(rowsOf(cluster))).toMatchObject({
    staff: { state: 'protected' },
    web: { state: 'protected', providers: ['office'], notes: ['behind Middleware shop/staff'] },
  });
});

describe('a policy object', () => {
  const metadata = { name: 'policy', namespace, annotations: { [ALLOW]: 'office' } };
  const targetRefs = (name) => [{ group: 'gateway.networking.k8s.io', kind: 'Gateway', name }];
  const kinds = [
    ['security.istio.io/v1', 'AuthorizationPolicy'],
    ['gateway.envoyproxy.io/v1alpha1', 'SecurityPolicy'],
  ];

  test.each(kinds)('of %s is unused unless its target exists', (apiVersion, kind) => {
    const rowFor = (name) => rowsOf(settled({ apiVersion, kind, metadata, spec: { targetRefs: targetRefs(name) } }))[0];
    expect(rowFor('traefik').state).toBe('protected');
    expect(rowFor('missing')).toMatchObject({
      state: 'unused',
      notes: [expect.stringContaining('applies to nothing')],
    });
  });

  test('of Traefik is unused while no route refers to it', () => {
    expect(rowsOf(settled(filled('staff', 'office')))).toMatchObject([{ state: 'unused' }]);
  });
});

test('an undercut path is judged by who really gets in, and the others stay protected', () => {
  const cluster = settled(
    routed('new', [rule('/admin'), rule('/ops')], { [ALLOW]: 'office' }),
    traefikObject(
      'IngressRoute',
      { name: 'old', namespace, annotations: { [ALLOW]: 'vpn' } },
      {
        routes: [
          { kind: 'Rule', match: 'Host(`shop.test`) && PathPrefix(`/ops`)', services: [{ name: 'web', port: 80 }] },
        ],
      },
    ),
  );
  expect(named(rowsOf(cluster, '203.0.113.1')).new).toMatchObject({
    state: 'partial',
    why: expect.stringMatching(/^at \/ops: through IngressRoute shop\/old/),
    paths: [
      { path: '/admin', state: 'protected', addresses: [OFFICE], admits: false },
      { path: '/ops', state: 'public', addresses: [OFFICE, VPN], undercutBy: ['IngressRoute shop/old'] },
    ],
  });
});

test('a list is unverified while a kind that could undercut it is unread', () => {
  const { view, context } = settled(asking('office', { namespace }), ingress({ namespace, name: 'www' }));
  const unread = new Map([[HTTPRoute, new Set([namespace])]]);
  expect(Array.from(auditObjects(view.all(), context, { unread }), ({ row }) => row)).toMatchObject([
    { name: 'web', state: 'unverified', addresses: [OFFICE], notes: ['could not check httproutes'] },
    { name: 'www', state: 'public' },
  ]);
});

test('a provider that hides a cluster-wide one, and a feed that fails, are noted', () => {
  const status = { addresses: [VPN], conditions: [{ type: 'Ready', status: 'False', message: 'status 500' }] };
  const cluster = settled(
    { apiVersion: 'kube-usher.io/v1alpha1', kind: 'AddressFeed', metadata: { name: 'hooks' }, spec: {}, status },
    providers({ office: '10.0.0.0/8', own: 'include hooks' }, namespace),
    asking('office, vpn, own', { namespace }),
  );
  expect(rowsOf(cluster)[0].notes).toEqual([
    expect.stringMatching(/^office in ConfigMap shop\/dmz-controller .* hides the cluster-wide provider/),
    'AddressFeed hooks fails, so its last good list applies: status 500',
  ]);
});
