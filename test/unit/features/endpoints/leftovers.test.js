import { expect, test } from 'vitest';
import { copyOf, endpoints, listedIn, readyIn, slice, SLICE_MANAGER } from '../../../support/copies.js';
import { service } from '../../../support/objects.js';
import { Rehearsal } from '../../../support/rehearsal.js';

const [NEW, OLD] = ['10.0.0.1', '10.0.0.9'];
const copyOver = (...objects) => new Rehearsal().add(service(), slice('web', [NEW]), copyOf('web'), ...objects);
const toPod = (targetRef) => ({ ...endpoints('copy', []), subsets: [{ addresses: [{ ip: OLD, targetRef }] }] });

test.each([
  ['endpointslice-controller.k8s.io', [NEW]],
  ['example.com/own', [NEW, OLD]],
])('with a slice of %s, the copy serves %j', (manager, expected) => {
  const cluster = copyOver(slice('copy', [OLD], { labels: { [SLICE_MANAGER]: manager } }));
  expect(readyIn(cluster.all('EndpointSlice').filter(({ metadata }) => metadata.name !== 'web'))).toEqual(expected);
});

test.each([
  ['its label', endpoints('copy', [OLD], { labels: { 'endpoints.kubernetes.io/managed-by': 'endpoint-controller' } })],
  [
    'its annotation',
    endpoints('copy', [OLD], { annotations: { 'endpoints.kubernetes.io/last-change-trigger-time': 'x' } }),
  ],
  ['its references to pods', toPod({ kind: 'Pod', name: 'old', uid: 'old' })],
  ['having no address', { ...endpoints('copy', []), subsets: undefined }],
])("the endpoints controller's object is known by %s, and taken over", (_, object) => {
  const cluster = copyOver(object);
  expect([listedIn(cluster.get('Endpoints', 'copy')), cluster.problems]).toEqual([[NEW], []]);
  expect(JSON.stringify(cluster.get('Endpoints', 'copy'))).not.toContain('endpoints.kubernetes.io/');
});

test.each([endpoints('copy', [OLD]), toPod({ kind: 'Pod', name: 'old' })])(
  'a hand-written one is left alone',
  (object) => {
    const cluster = copyOver(object);
    expect([listedIn(cluster.get('Endpoints', 'copy')), cluster.problems]).toEqual([[OLD], ['NameConflict copy']]);
  },
);
