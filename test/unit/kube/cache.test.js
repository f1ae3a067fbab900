import { expect, test } from 'vitest';
import { Cache } from '../../../src/kube/cache.ts';

const at = (version, value = version, labels = { synth: 'a' }) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { namespace: 'games', name: 'one', resourceVersion: String(version), labels },
  spec: { value },
});
const snapshot = (version, ...objects) => ({ resourceVersion: String(version), objects });

function syncedAt(version, ...objects) {
  const heard = [];
  const cache = new Cache(
    { labels: { synth: true } },
    {
      changed: (before, after) => heard.push([before?.spec.value, after?.spec.value]),
      stateChanged: () => heard.push(cache.state),
    },
  );
  cache.replace(snapshot(version, ...objects));
  heard.length = 0;
  return { cache, heard, held: () => cache.store.get('games/one') };
}

test("a watch that is behind Usher's own write does not undo it", () => {
  const { cache, heard, held } = syncedAt(8, at(8));
  cache.written(at(10));
  cache.put(at(9));
  cache.remove(at(9));
  cache.put(at(10));
  expect([held(), heard]).toEqual([at(10), [[8, 10]]]);
});

test('the late answer to a write does not bring back what the watch has seen go', () => {
  const { cache, held } = syncedAt(8, at(8));
  cache.remove(at(11));
  cache.version = '11';
  cache.written(at(10));
  expect(held()).toBeUndefined();
});

test('a write that takes an object out of the selector takes it out of the cache', () => {
  const { cache, heard } = syncedAt(8, at(8));
  cache.written(at(9, 9, {}));
  expect(heard).toEqual([[8, undefined]]);
});

test('a new version with the same content wakes nobody, and is the one that the next write names', () => {
  const { cache, heard, held } = syncedAt(8, at(8));
  const { spec } = held();
  cache.put(at(9, 8));
  expect([held(), heard]).toEqual([at(9, 8), []]);
  expect(held().spec).toBe(spec);
});

test('a list reports what vanished', () => {
  const { cache, heard } = syncedAt(8, at(8));
  cache.replace(snapshot(20));
  expect(heard).toEqual([[8, undefined]]);
});

test('a list is believed even if it is older, as after a restore of etcd', () => {
  const { cache, held } = syncedAt(80, at(80));
  cache.beginList();
  cache.replace(snapshot(5, at(4)));
  expect(held()).toEqual(at(4));
  cache.put(at(6));
  expect(held()).toEqual(at(6));
});

test('a write during a list outlasts that list', () => {
  const { cache, held } = syncedAt(8);
  cache.beginList();
  cache.written(at(10));
  cache.replace(snapshot(9));
  expect(held()).toEqual(at(10));
});

test('being invalidated loses nothing, while a removed API loses everything', () => {
  const { cache, heard } = syncedAt(8, at(8));
  cache.invalidate();
  expect(cache.state).toBe('unknown');
  cache.replace(snapshot(9, at(8)));
  cache.replace(undefined);
  expect(heard).toEqual(['synced', [8, undefined], 'unserved']);
});
