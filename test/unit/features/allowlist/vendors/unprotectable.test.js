import { describe, expect, test } from 'vitest';
import { simulate } from '../../../../../src/render/simulate.ts';
import { ALLOW, EVERYONE, httpRoute, PRIVATE } from '../../../../support/allowlist.js';
import { configWith, plannerOf } from '../../../../support/config.js';
import { MemoryCluster, namespaceNamed } from '../../../../support/memory-cluster.js';
import { service } from '../../../../support/objects.js';

const namespace = 'shop';
const privateCluster = () =>
  new MemoryCluster([namespaceNamed(namespace, { labels: PRIVATE, annotations: { [ALLOW]: 'office' } })]);
const make = (apiVersion, kind, annotations) => ({
  apiVersion,
  kind,
  metadata: { name: 'web', namespace, annotations },
});

describe.each([
  ['gateway.networking.k8s.io/v1', 'Gateway'],
  ['gateway.networking.k8s.io/v1alpha2', 'TCPRoute'],
  ['gateway.networking.k8s.io/v1alpha3', 'TLSRoute'],
  ['gateway.networking.k8s.io/v1alpha2', 'UDPRoute'],
  ['traefik.io/v1alpha1', 'IngressRouteUDP'],
  ['networking.istio.io/v1', 'Gateway'],
  ['getambassador.io/v2', 'Mapping'],
  ['k8s.nginx.org/v1', 'VirtualServer'],
  ['k8s.nginx.org/v1', 'TransportServer'],
  ['apisix.apache.org/v2', 'ApisixRoute'],
])('%s %s', (apiVersion, kind) => {
  test('refuses a request, unless it is public, and shows one that is stored in an audit', () => {
    const asking = make(apiVersion, kind, { [ALLOW]: 'office' });
    expect(new MemoryCluster().write(asking).refused).toMatch(/^CannotProtect: .*; \w+/);
    expect(new MemoryCluster([asking]).inspect(asking).state).toBe('unprotectable');
    expect(privateCluster().write(make(apiVersion, kind, { [ALLOW]: EVERYONE }))).toMatchObject({
      refused: undefined,
      reasons: [],
    });
  });

  test('is reported in a private Namespace, and refused there unless it is a Gateway', () => {
    const [cluster, object] = [privateCluster(), make(apiVersion, kind)];
    expect(cluster.write(object).refused?.split(':')[0]).toBe(kind === 'Gateway' ? undefined : 'NotProtected');
    cluster.view.set(object);
    expect(cluster.write(object)).toMatchObject({ object, refused: undefined, reasons: ['NotProtected'] });
    expect(cluster.reconcile().reasons).toEqual(['NotProtected']);
    expect(cluster.inspect(object).state).toBe('public');
    expect(new MemoryCluster().write(object).reasons).toEqual([]);
  });
});

test.each([
  [{ type: 'NodePort' }, {}],
  [{ externalIPs: ['203.0.113.1'] }, {}],
  [{}, { 'getambassador.io/config': 'kind: Mapping' }],
])(
  'a Service with %j and %j is refused in a private Namespace or with a request, unless it is stored or public',
  (spec, annotations) => {
    const [cluster, object] = [privateCluster(), service({ namespace, spec, annotations })];
    const askingFor = (request) => service({ namespace, spec, annotations: { ...annotations, [ALLOW]: request } });
    expect(cluster.write(object).refused).toMatch(/^NotProtected/);
    expect(new MemoryCluster().write(askingFor('office')).refused).toMatch(/^NotProtected/);
    expect(privateCluster().write(askingFor(EVERYONE)).refused).toBeUndefined();
    cluster.view.set(object);
    expect(cluster.write(object)).toMatchObject({ refused: undefined, reasons: ['NotProtected'] });
    expect(cluster.inspect(object).state).toBe('public');
  },
);

test('a route that serves only the mesh is exempt from a private Namespace, and refuses a request of its own', () => {
  const route = (annotations) =>
    httpRoute({ namespace, annotations, spec: { parentRefs: [{ group: '', kind: 'Service', name: 'cart' }] } });
  const cluster = privateCluster();
  expect(cluster.write(route())).toMatchObject({ refused: undefined, reasons: [] });
  expect([cluster.get(route()), cluster.inspect(route())]).toEqual([route(), undefined]);
  expect(cluster.write(route({ [ALLOW]: 'office' })).refused).toContain('CannotProtect');
});

test.each([
  ['apps/v1', 'Deployment'],
  ['v1', 'ConfigMap'],
  ['networking.k8s.io/v1', 'IngressClass'],
  ['serving.knative.dev/v1', 'Service'],
])('render refuses a request on %s %s, and leaves the object out', (apiVersion, kind) => {
  const { objects, findings } = simulate([make(apiVersion, kind, { [ALLOW]: '10.0.0.1' })], plannerOf(configWith()));
  expect([objects, findings]).toMatchObject([[], [{ refused: true, problem: { reason: 'CannotProtect' } }]]);
});
