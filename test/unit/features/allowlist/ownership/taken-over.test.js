import { expect, test } from 'vitest';
import { previewEdit } from '../../../../../src/features/allowlist/report/preview.ts';
import { ALLOW } from '../../../../support/allowlist.js';
import { istioGateway, virtualService } from '../../../../support/gateways.js';
import { MemoryCluster, OFFICE, VPN } from '../../../../support/memory-cluster.js';
import { providers, service } from '../../../../support/objects.js';

const OWNED = { ownerReferences: [{ apiVersion: 'v1', kind: 'Service', name: 'web', uid: '1', controller: true }] };
const MARK = { 'flagger.kubernetes.io/original-configuration': '{}' };
const ROUTED = { 'kube-usher.io/route': 'istio', [ALLOW]: 'office' };
const STALE_COPY = { [ALLOW]: 'vpn', 'kube-usher.io/generated-keys': ALLOW };

test.each([
  ["Flagger's mark and its owner", { ...OWNED, annotations: MARK }, ROUTED, OFFICE],
  ['only its owner', OWNED, ROUTED, OFFICE],
  ["only Flagger's mark, as after a restore", { annotations: MARK }, ROUTED, OFFICE],
  ['a Service that now asks only for the list', { ...OWNED, annotations: MARK }, { [ALLOW]: 'office' }, OFFICE],
  ['a stale copy of the request', { ...OWNED, annotations: { ...MARK, ...STALE_COPY } }, ROUTED, OFFICE],
  ['a request of its own', { ...OWNED, annotations: { ...MARK, [ALLOW]: 'vpn' } }, ROUTED, VPN],
  ['a Service that is gone', { ...OWNED, annotations: MARK }, undefined, '192.0.2.0/32'],
  ['a Service that asks for no list', { ...OWNED, annotations: MARK }, { 'kube-usher.io/route': 'istio' }, undefined],
  ['no sign of a takeover', {}, ROUTED, undefined],
  ['an owner that never asked for a route', OWNED, { [ALLOW]: 'office' }, undefined],
])('the list of a route with %s', (_, metadata, annotations, addresses) => {
  const route = virtualService(metadata);
  const source = annotations ? [service({ name: 'web', namespace: 'shop', annotations })] : [];
  const cluster = new MemoryCluster([istioGateway(), route, ...source]);
  cluster.reconcile();
  expect([cluster.inspect(route).addresses, cluster.get(route)]).toEqual([addresses, route]);
});

test("the preview of a provider's edit counts a route that was taken over", () => {
  const source = service({ name: 'web', namespace: 'shop', annotations: ROUTED });
  const cluster = new MemoryCluster([istioGateway(), virtualService({ ...OWNED, annotations: MARK }), source]);
  cluster.reconcile();
  const after = providers({ office: '192.0.2.7', vpn: VPN });
  const [warning] = previewEdit({ before: cluster.get(after), after }, cluster.context);
  expect(warning).toMatchObject({ reason: 'ListsChanged', message: expect.stringContaining('adds 192.0.2.7/32') });
});
