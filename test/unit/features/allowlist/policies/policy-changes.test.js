import { expect, test } from 'vitest';
import { withAnnotations } from '../../../../../src/core/metadata.ts';
import { ALLOW, asking, NOBODY, TRAEFIK } from '../../../../support/allowlist.js';
import { MemoryCluster, OFFICE, VPN } from '../../../../support/memory-cluster.js';

const PENDING = 'kube-usher.io/pending-write';
const web = (request, metadata) => asking(request, { namespace: 'shop', className: 'traefik', ...metadata });
const rangesIn = (cluster) => cluster.middlewares().map(({ spec }) => spec.ipAllowList.sourceRange);

/** Admits a write and stores what it needs first. The write itself is still on its way. */
function prepare(cluster, object) {
  const context = { ...cluster.context, admission: { previous: cluster.get(object), nonce: 'request' } };
  const verdict = cluster.planner.features.admit(object, context);
  for (const { after } of verdict.prerequisites) cluster.view.set(after);
  return verdict;
}

function stored(request) {
  const cluster = new MemoryCluster();
  const { object } = cluster.write(web(request, { resourceVersion: '1' }));
  cluster.reconcile();
  return { cluster, object };
}

test.each([
  ['narrower', 'office, vpn', 'vpn', [VPN], [VPN]],
  ['wider', 'office', 'office, vpn', [OFFICE], [OFFICE, VPN]],
  ['unrelated', 'office', 'vpn', [NOBODY], [VPN]],
])(
  'a %s list is cut to what both versions admit until the write is stored',
  (_, before, after, meanwhile, finally_) => {
    const { cluster, object } = stored(before);
    const verdict = prepare(cluster, withAnnotations(object, { [ALLOW]: after }));
    expect(cluster.reconcile().changes).toEqual([]);
    expect(rangesIn(cluster)).toEqual([meanwhile]);

    cluster.view.set({ ...verdict.object, metadata: { ...verdict.object.metadata, resourceVersion: '2' } });
    cluster.reconcile();
    expect(rangesIn(cluster)).toEqual([finally_]);
    expect(cluster.middlewares()[0].metadata.annotations).not.toHaveProperty([PENDING]);
  },
);

test('a write that never arrives is undone after 40 s, and a revocation does not wait for that', () => {
  const { cluster, object } = stored('office, vpn, 10.0.0.1');
  prepare(cluster, withAnnotations(object, { [ALLOW]: 'office, vpn' }));
  cluster.now += 39_000;
  cluster.provide({ office: OFFICE, vpn: VPN, _revoked: VPN });
  expect(rangesIn(cluster)).toEqual([[OFFICE]]);
  cluster.now += 1000;
  cluster.reconcile();
  expect(rangesIn(cluster)).toEqual([[OFFICE, '10.0.0.1/32']]);
});

test('a policy object whose route never arrives is removed after 40 s', () => {
  const cluster = new MemoryCluster();
  prepare(cluster, web('office'));
  cluster.reconcile();
  expect(rangesIn(cluster)).toEqual([[OFFICE]]);
  cluster.now += 40_000;
  cluster.reconcile();
  expect(rangesIn(cluster)).toEqual([]);
});

test.each(['not JSON', 'null', '{"until":"2999-01-01T00:00:00Z"}'])('the note %s holds nothing up', (note) => {
  const cluster = new MemoryCluster();
  prepare(cluster, web('office'));
  cluster.view.set(withAnnotations(cluster.middlewares()[0], { [PENDING]: note }));
  cluster.reconcile();
  expect(rangesIn(cluster)).toEqual([]);
});

test('an edit that leaves the list alone, and a second review of one write, write nothing', () => {
  const { cluster, object } = stored('office');
  expect(prepare(cluster, withAnnotations(object, { note: 'new' })).prerequisites).toEqual([]);
  const edited = withAnnotations(object, { [ALLOW]: 'vpn' });
  expect(prepare(cluster, edited).prerequisites).toHaveLength(1);
  expect(prepare(cluster, edited).prerequisites).toEqual([]);
});

test('an object with generateName gets its name, which its policy object needs', () => {
  const { object, prerequisites } = prepare(new MemoryCluster(), web('office', { generateName: 'web-' }));
  expect(object.metadata.name).toMatch(/^web-[a-z0-9]{5}$/);
  expect(object.metadata.annotations[TRAEFIK]).toBe(`shop-${prerequisites[0].after.metadata.name}@kubernetescrd`);
  const plain = web('office', { generateName: 'web-', className: 'nginx' });
  expect(prepare(new MemoryCluster(), plain).object.metadata.name).toBeUndefined();
});

test('the reconciler stores a policy object before its route, and deletes it after', () => {
  const cluster = new MemoryCluster([web('office')]);
  const summary = () =>
    cluster
      .reconcile()
      .changes.map(({ action, before, after, dependsOn = [] }) => [action, (after ?? before).kind, dependsOn.length]);
  expect(summary()).toEqual([
    ['create', 'Middleware', 0],
    ['update', 'Ingress', 1],
  ]);
  cluster.view.set(withAnnotations(cluster.get(web()), { [ALLOW]: undefined }));
  expect(summary()).toEqual([
    ['update', 'Ingress', 0],
    ['delete', 'Middleware', 1],
  ]);
});
