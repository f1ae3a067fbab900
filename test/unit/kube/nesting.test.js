// The API server stores JSON that is nested up to 10,000 deep, wherever a CRD has a field without a schema.
import { expect, test } from 'vitest';
import { mergePatch } from '../../../src/core/diff.ts';
import { Middleware } from '../../../src/kinds/index.ts';
import { Cache } from '../../../src/kube/cache.ts';
import { SharedValues } from '../../../src/kube/shared-values.ts';
import { trim } from '../../../src/kube/trim.ts';

const lists = (depth) => JSON.parse('['.repeat(depth) + ']'.repeat(depth));
const maps = (depth, leaf = '{}') => JSON.parse('{"a":'.repeat(depth) + leaf + '}'.repeat(depth));
const cached = (spec, metadata) =>
  trim(Middleware, { metadata: { namespace: 'shop', name: 'deep', ...metadata }, spec }, new SharedValues());
const applied = (fields) => ({
  annotations: { 'kube-usher.io/managed-keys': 'spec' },
  managedFields: [{ operation: 'Apply', fieldsV1: { 'f:spec': fields } }],
});

test.each([
  ['lists', () => [{ plugin: lists(9990) }]],
  ['maps', () => [{ plugin: maps(9990) }]],
  ['an item of a long list', () => [{ plugin: [...Array(200).fill(1), lists(9990)] }]],
  ['a list of addresses', () => [{ ipAllowList: { sourceRange: [...Array(20).fill('a'), lists(9990)] } }]],
  ['managedFields', () => [{}, applied(maps(9990))]],
])('deep nesting in %s does not stop the watch', (_, make) => {
  const changes = [];
  const cache = new Cache({}, { changed: (_before, after) => changes.push(after.metadata.resourceVersion) });
  for (const resourceVersion of ['1', '2']) {
    const [spec, metadata] = make();
    cache.put(cached(spec, { ...metadata, resourceVersion }));
  }
  expect([changes, cache.store.get('shop/deep').metadata.resourceVersion]).toEqual([['1'], '2']);
});

test('a value within the limit is kept whole', () => {
  expect(JSON.stringify(cached({ plugin: maps(490, '1') }).spec.plugin)).toBe(JSON.stringify(maps(490, '1')));
});

test('a patch may change what lies beside a value that was cut, and cannot write that value back', () => {
  const before = cached({ plugin: [maps(600)] });
  const patchFor = (spec) => JSON.stringify(mergePatch(before, { ...before, spec: { ...before.spec, ...spec } }));
  expect(patchFor({ other: 1 })).toBe('{"spec":{"other":1}}');
  expect(() => patchFor({ plugin: [...before.spec.plugin, 1] })).toThrow('nested more than 500 levels deep');
});
