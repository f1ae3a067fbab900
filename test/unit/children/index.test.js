import { expect, test } from 'vitest';
import { belongsTo, draft, ownerOf } from '../../../src/children/index.ts';
import { configWith } from '../../support/config.js';
import { service } from '../../support/objects.js';

const owner = ownerOf(service({ namespace: 'shop', uid: 'new' }));
const child = (metadata) => ({
  apiVersion: 'networking.k8s.io/v1',
  kind: 'Ingress',
  metadata: { name: 'web', ...metadata },
});
const labels = { 'app.kubernetes.io/managed-by': 'kube-usher' };
const annotations = { 'kube-usher.io/source': 'Service/web' };
const ownerReferences = [{ apiVersion: 'v1', kind: 'Service', name: 'web', uid: 'old', controller: true }];

test.each([
  ['every mark', { labels, annotations, ownerReferences }, true],
  ['no owner, as after a restore', { labels, annotations }, true],
  ['its label removed', { annotations, ownerReferences }, true],
  ['its annotation removed', { labels, ownerReferences }, true],
  ['no mark', {}, false],
  ['only a copied annotation', { annotations }, false],
  ['only the Service as its controller', { ownerReferences }, false],
  ['another source', { labels, annotations: { 'kube-usher.io/source': 'Service/other' } }, false],
  ['a Canary as an owner', { labels, annotations, ownerReferences: [{ kind: 'Canary', name: 'web' }] }, false],
])('an object with %s', (_, metadata, isOurs) => {
  expect(belongsTo(child(metadata), owner)).toBe(isOurs);
});

test("a draft repairs the owner, drops what its source no longer gives, and keeps others' additions", () => {
  const first = draft(
    owner,
    { ...child({ annotations: { gone: '1', kept: '1' } }), spec: { tls: [] } },
    undefined,
    configWith(),
  );
  const other = { apiVersion: 'v1', kind: 'ConfigMap', name: 'tracker', uid: 'x' };
  const stored = {
    ...first,
    metadata: {
      ...first.metadata,
      labels: { team: 'a' },
      annotations: { ...first.metadata.annotations, note: 'mine' },
      ownerReferences: [...ownerReferences, other],
    },
  };
  const { metadata, spec } = draft(
    owner,
    { ...child({ annotations: { kept: '2' } }), spec: { rules: [] } },
    stored,
    configWith(),
  );
  expect(spec).toEqual({ rules: [] });
  expect(metadata.labels).toEqual({ ...labels, team: 'a' });
  expect(metadata.annotations).toEqual({
    ...annotations,
    kept: '2',
    note: 'mine',
    'kube-usher.io/generated-keys': 'kept',
  });
  expect(metadata.ownerReferences).toEqual([{ ...ownerReferences[0], uid: 'new' }, other]);
});
