import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { EVERYTHING } from '../../../src/core/view.ts';
import { ConfigMap } from '../../../src/kinds/index.ts';
import { Caches } from '../../../src/kube/caches.ts';
import { ClusterView } from '../../../src/kube/cluster-view.ts';
import { quietTelemetry } from '../../support/fake-api.js';
import { providers } from '../../support/objects.js';
import { elapse, FAKE_CLOCK, settle, WatchedApi } from '../../support/watched-api.js';

let api, caches;
beforeEach(async () => {
  vi.useFakeTimers(FAKE_CLOCK);
  api = new WatchedApi();
  api.put(ConfigMap, providers({ office: 'old' }));
  caches = new Caches(api, 30_000, quietTelemetry());
  await caches.start([{ kind: ConfigMap, selector: {}, deletionGraceMs: 5000 }]);
});
afterEach(() => vi.useRealTimers());

const get = (view) => view.get(ConfigMap, 'kube-usher', 'dmz-controller');
const list = (view) => view.list(ConfigMap, EVERYTHING, '')[0];

function read(query, live) {
  const view = new ClusterView(caches, api, { live });
  return view.settle(() => query(view));
}

describe.each([
  ['a cached read', get, undefined, false],
  ['a live read', get, [ConfigMap], false],
  ['a live read, while the watch delivers nothing', get, [ConfigMap], true],
  ['a live list, while the watch delivers nothing', list, [ConfigMap], true],
])('%s', (_, query, live, silently) => {
  const office = () => settle().then(async () => (await read(query, live))?.data.office);

  test('sees a deleted object until its grace period ends, however often it asks', async () => {
    api.remove(ConfigMap, providers(), { silently });
    const seen = [await office()];
    for (const ms of [2500, 2499, 1]) seen.push(await elapse(ms).then(office));
    expect(seen).toEqual(['old', 'old', 'old', undefined]);
  });

  test('sees a replacement at once, which then has a grace period of its own', async () => {
    api.remove(ConfigMap, providers(), { silently });
    await office();
    await elapse(1000);
    api.put(ConfigMap, providers({ office: 'new' }), { silently });
    expect(await office()).toBe('new');
    await elapse(10_000);
    api.remove(ConfigMap, providers(), { silently });
    expect(await office()).toBe('new');
  });
});

test('a deletion that only a new list reveals has a grace period too', async () => {
  api.remove(ConfigMap, providers(), { silently: true });
  api.emit(ConfigMap, 'ERROR', { code: 410 });
  await settle();
  await elapse(1000);
  expect(await read(get)).toBeDefined();
  await elapse(5000);
  expect(await read(get)).toBeUndefined();
});

test('a late "not found" does not delete a replacement that the watch has brought meanwhile', async () => {
  const [cache] = caches.of(ConfigMap);
  const expected = await read(get);
  api.put(ConfigMap, providers({ office: 'new' }));
  await settle();
  cache.withLiveResult([expected], []);
  await elapse(10_000);
  expect((await read(get)).data.office).toBe('new');
});

test('a live read of an unchanged object returns the cached copy, so that cached results still apply', async () => {
  expect(await read(get, [ConfigMap])).toBe(await read(get));
});
