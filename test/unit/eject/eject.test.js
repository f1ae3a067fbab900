import { expect, test } from 'vitest';
import { eject } from '../../../src/eject/eject.ts';
import { simulate } from '../../../src/render/simulate.ts';
import { ALLOW, asking, ingressClasses, NGINX, PRIVATE } from '../../support/allowlist.js';
import { configWith, plannerOf } from '../../support/config.js';
import { MemoryCluster } from '../../support/memory-cluster.js';
import { addressFeed } from '../../support/feeds.js';
import { ingress, providers, service } from '../../support/objects.js';
import { appConfig, entry } from '../../support/app-configs.js';

const config = configWith();
const office = providers({ office: '192.0.2.1, 192.0.2.2' });
const ejecting = (given, cluster = []) =>
  eject(given, { config, now: 0, defaultNamespace: 'default', cluster: [...ingressClasses(), ...cluster] });
const listIn = ({ manifests }) => manifests.find(({ kind }) => kind === 'Ingress').metadata.annotations[NGINX];

test('every manifest is printed, after what is generated for it, and nothing of the cluster', () => {
  const route = { 'kube-usher.io/route': 'ingress', 'kube-usher.io/ingress-class': 'traefik', [ALLOW]: 'office' };
  const other = { apiVersion: 'example.com/v1', kind: 'Other' };
  const { manifests, errors } = ejecting([office, service({ annotations: route }), other]);
  expect(errors).toEqual([]);
  expect(manifests.map(({ kind }) => kind)).toEqual(['ConfigMap', 'Middleware', 'Ingress', 'Service', 'Other']);
  expect(manifests[1].spec.ipAllowList.sourceRange).toEqual(['192.0.2.1/32', '192.0.2.2/32']);
  expect(JSON.stringify(manifests.slice(1)).match(/kube-usher[^"]*/g)).toEqual(['kube-usher.io/adopted']);
});

test('an ejected manifest keeps its list beside an Usher that still runs, also if the webhook is called twice', () => {
  const cluster = new MemoryCluster([office]);
  cluster.write(asking('office'));
  const [ejected] = ejecting([asking('office')], [office]).manifests;
  cluster.write(ejected);
  cluster.reconcile();
  expect(cluster.annotation(ejected, NGINX)).toBe('192.0.2.1/32,192.0.2.2/32');
});

test("the cluster's revocations and private Namespaces count", () => {
  const metadata = { name: 'default', labels: PRIVATE, annotations: { [ALLOW]: 'office' } };
  const cluster = [
    { apiVersion: 'v1', kind: 'Namespace', metadata },
    providers({ ...office.data, _revoked: '192.0.2.2' }),
  ];
  const ejected = ejecting([office, ingress()], cluster);
  expect(listIn(ejected)).toBe('192.0.2.1/32');
  expect(ejected.manifests[0]).toEqual(office);
});

test('a feed has the addresses that the cluster has fetched, and without them there is an error', () => {
  const feed = addressFeed('vendor', { url: 'https://vendor.example/ranges' });
  const given = [feed, asking('vendor')];
  expect(listIn(ejecting(given, [{ ...feed, status: { addresses: ['198.51.100.0/24'] } }]))).toBe('198.51.100.0/24');
  expect(ejecting(given).errors).not.toEqual([]);
});

test.for([asking('ofice'), asking('office', { className: 'f5' })])(
  'a list that is not whole is an error (%#)',
  (object) => {
    expect(ejecting([office, object]).errors).toMatchObject([{ subject: 'Ingress default/web' }]);
  },
);

test("the problems of the cluster's other objects are not reported", () => {
  const other = asking('ofice', { name: 'other', namespace: 'default' });
  expect(ejecting([office, asking('office')], [other])).toMatchObject({ errors: [], warnings: [] });
});

test('Usher leaves an ejected list as it is', () => {
  const { manifests } = ejecting([office, asking('office')]);
  expect(listIn({ manifests: simulate([...ingressClasses(), ...manifests], plannerOf(config)).objects })).toBe(
    listIn({ manifests }),
  );
});

test('a request that only the cluster has is an error', () => {
  const inGit = ingress({ annotations: { [NGINX]: '192.0.2.1, 192.0.2.9' } });
  const { errors } = ejecting([inGit], [office, asking('office', { namespace: 'default' })]);
  expect(errors).toMatchObject([
    { subject: 'Ingress default/web', problem: { message: expect.stringMatching(/"office" is in the cluster/) } },
  ]);
});

test('an app config keeps its request, so that no Usher opens its Ingress', () => {
  const annotations = { [ALLOW]: 'office', 'kube-usher.io/ingress-class': 'nginx' };
  const ejected = ejecting([office, appConfig([entry('web', { ingress: {} })], { annotations })]);
  expect(listIn(ejected)).toBe('192.0.2.1/32,192.0.2.2/32');
  expect(ejected.manifests.at(-1).metadata.annotations).toEqual(annotations);
});

const LATER = 'until 2099-01-01';
const limitedTo = (limit) => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name: 'default', labels: PRIVATE, annotations: { 'kube-usher.io/allow-at-most': limit } },
});
const hooksFor = (request) => ({
  apiVersion: 'traefik.io/v1alpha1',
  kind: 'IngressRoute',
  metadata: { name: 'web', annotations: { [ALLOW]: '192.0.2.1', 'kube-usher.io/allow-paths': `/hooks: ${request}` } },
  spec: { routes: [{ match: 'Host(`a.test`) && (Path(`/hooks`) || PathPrefix(`/hooks/`))' }] },
});
const routed = (request) =>
  service({
    annotations: { 'kube-usher.io/route': 'ingress', 'kube-usher.io/ingress-class': 'nginx', [ALLOW]: request },
  });

test.for([
  ['a request', [office, asking(`office, 192.0.2.9 ${LATER}`)]],
  ['a provider', [providers({ guests: `192.0.2.9 ${LATER}` }), asking('guests')]],
  ['a limit', [limitedTo(`192.0.2.9 ${LATER}`), asking('192.0.2.0/24')]],
  ["a generated route's request", [routed(`192.0.2.9 ${LATER}`)]],
  ["a path's request", [hooksFor(`192.0.2.9 ${LATER}`)]],
])('an entry with an end in %s is an error', ([, given]) => {
  expect(ejecting(given).errors.map(({ problem }) => problem.message)).toContainEqual(
    expect.stringMatching(/^192.0.2.9\/32 is admitted only "until"/),
  );
});

test.for([
  [`office, except 192.0.2.2 ${LATER}`, {}],
  ['office', { _revoked: `192.0.2.2 ${LATER}` }],
  [`192.0.2.1, 192.0.2.1 ${LATER}`, {}],
])('an end that takes no address away is no error: %j', ([request, more]) => {
  const ejected = ejecting([providers({ ...office.data, ...more }), asking(request)]);
  expect([ejected.errors, listIn(ejected)]).toEqual([[], '192.0.2.1/32']);
});
