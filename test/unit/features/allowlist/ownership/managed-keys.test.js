import { describe, expect, test } from 'vitest';
import { handWritten } from '../../../../../src/eject/hand-written.ts';
import { liveReads } from '../../../../../src/features/allowlist/decide/live-reads.ts';
import { Namespace } from '../../../../../src/kinds/index.ts';
import { ALLOW, gateway as traefikGateway, MANAGED_KEYS, PRIVATE } from '../../../../support/allowlist.js';
import {
  allowing,
  ENVOY,
  gatewayClass,
  gatewayNamed,
  istioGateway,
  routeOn,
  securityPolicy,
  targeting,
  virtualService,
} from '../../../../support/gateways.js';
import { MemoryCluster, namespaceNamed, OFFICE, VPN } from '../../../../support/memory-cluster.js';

const envoy = gatewayNamed('envoy');
const clusterWith = (...objects) =>
  new MemoryCluster([gatewayClass('envoy', ENVOY), envoy, istioGateway(), ...objects]);
const policiesIn = ({ view }) => view.all().filter(({ metadata }) => metadata.name.startsWith('usher-allow-'));
const privately = (more) => namespaceNamed('shop', { labels: PRIVATE, annotations: { [ALLOW]: 'office', ...more } });

describe.each([
  ['Envoy Gateway', (metadata) => routeOn(envoy, metadata), 'gateway.envoyproxy.io/SecurityPolicy'],
  ['Istio', virtualService, 'security.istio.io/AuthorizationPolicy'],
])('on %s', (_, route, key) => {
  test.each([
    ['its own request', [], route({ allow: 'office' })],
    ["its Namespace's", [privately()], route()],
    ['the record that 0.2.0 wrote', [], route({ allow: 'office', annotations: { [MANAGED_KEYS]: key } })],
  ])('a route with %s is stored as it was sent, and is protected', (_, objects, sent) => {
    const cluster = clusterWith(...objects);
    expect(cluster.write(sent)).toMatchObject({ refused: undefined, reasons: [] });
    expect(cluster.reconcile().reasons).toEqual([]);
    expect(cluster.get(sent)).toEqual(sent);
    expect(cluster.inspect(sent)).toMatchObject({ state: 'protected', addresses: OFFICE });
  });

  test('the record that 0.2.0 wrote does not come back once it is dropped', () => {
    const [cluster, sent] = [clusterWith(), route({ allow: 'office' })];
    cluster.write(route({ allow: 'office', annotations: { [MANAGED_KEYS]: key } }));
    cluster.write(sent);
    cluster.reconcile();
    expect([cluster.get(sent), cluster.inspect(sent).addresses]).toEqual([sent, OFFICE]);
  });

  test('the list goes with the request, with NowPublic, and only after a live read of the Namespace', () => {
    const cluster = clusterWith();
    cluster.write(route({ allow: 'office' }));
    cluster.reconcile();
    expect(cluster.write(route()).reasons).toEqual(['NowPublic']);
    const { changes, reasons } = cluster.reconcile();
    expect([reasons, policiesIn(cluster)]).toEqual([['NowPublic'], []]);
    expect(liveReads.beforeWriting({ changes, eventTargets: [route()] }, false)).toContain(Namespace);
  });

  test('the list follows its provider while the gateway is missing', () => {
    const cluster = clusterWith();
    cluster.write(route({ allow: 'office' }));
    cluster.reconcile();
    for (const gateway of [envoy, istioGateway()]) cluster.view.delete(gateway);
    cluster.provide({ office: VPN });
    expect(JSON.stringify(policiesIn(cluster))).toContain(VPN);
  });

  test('an ejected route keeps its policy object', () => {
    const cluster = clusterWith();
    const { object } = cluster.write(route({ allow: 'office' }));
    cluster.reconcile();
    cluster.write(handWritten(object, true));
    cluster.reconcile();
    expect(cluster.inspect(object)).toMatchObject({ state: 'protected', notes: ['hand-written list'] });
  });
});

test('a route that leaves Traefik has an empty record until it is stored', () => {
  const [traefikClass, traefik] = traefikGateway({ namespace: 'shop' });
  const cluster = clusterWith(traefikClass, traefik);
  cluster.write(routeOn(traefik, { allow: 'office' }));
  cluster.reconcile();
  const moved = routeOn(envoy, { allow: 'office' });
  expect(cluster.write(moved).annotations[MANAGED_KEYS]).toBe('');
  cluster.reconcile();
  expect(cluster.get(moved)).toEqual(moved);
});

describe("a copy of Usher's SecurityPolicy from another namespace", () => {
  function restore(cluster, edit) {
    const original = clusterWith();
    original.write(routeOn(envoy, { namespace: 'old', allow: 'office' }));
    original.reconcile();
    const [{ metadata, spec, ...type }] = policiesIn(original);
    cluster.write(routeOn(envoy, { allow: 'office' }));
    return cluster.write({ ...type, metadata: { ...metadata, namespace: 'shop' }, spec: { ...spec, ...edit } });
  }

  test.each([[{}], [allowing(VPN)]])('is accepted and deleted', (edit) => {
    const cluster = clusterWith();
    expect(restore(cluster, edit).refused).toBeUndefined();
    cluster.reconcile();
    expect(policiesIn(cluster)).toHaveLength(1);
    expect(cluster.inspect(routeOn(envoy))).toMatchObject({ state: 'protected', addresses: OFFICE });
  });

  test('is refused under a limit if it has another list', () => {
    const cluster = clusterWith(privately({ 'kube-usher.io/allow-at-most': 'office' }));
    expect(restore(cluster, allowing(VPN)).refused).toContain('takes only one');
    expect(cluster.write(securityPolicy({ ...targeting(routeOn(envoy)), ...allowing(OFFICE) })).refused).toBeDefined();
  });
});
