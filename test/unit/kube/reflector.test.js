import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { ConfigMap, Middleware } from '../../../src/kinds/index.ts';
import { ApiError } from '../../../src/kube/api-error.ts';
import { Cache } from '../../../src/kube/cache.ts';
import { Discovery } from '../../../src/kube/discovery.ts';
import { Reflector } from '../../../src/kube/reflector.ts';
import { SharedValues } from '../../../src/kube/shared-values.ts';
import { elapse, FAKE_CLOCK, settle, WatchedApi } from '../../support/watched-api.js';

let api;
beforeEach(() => {
  vi.useFakeTimers(FAKE_CLOCK);
  api = new WatchedApi();
});
afterEach(() => vi.useRealTimers());

const configMap = (name, data) => ({ ...ConfigMap.type, metadata: { namespace: 'shop', name }, data });
const verbs = () => api.requests.map(({ searchParams }) => (searchParams.has('watch') ? 'watch' : 'list'));
const watchedFrom = () => api.requests.at(-1).searchParams.get('resourceVersion');

async function start(kind = ConfigMap) {
  const abort = new AbortController();
  const cache = new Cache({}, { changed: () => undefined, stateChanged: () => undefined });
  const errors = [];
  let connected = false;
  const reflector = new Reflector({
    client: api,
    discovery: new Discovery(api),
    kind,
    selector: {},
    cache,
    shared: new SharedValues(),
    timeoutMs: 30_000,
    signal: abort.signal,
    onConnected: (isConnected) => (connected = isConnected),
    onError: (error) => errors.push(error.message),
  });
  const running = reflector.run();
  const stop = () => (abort.abort(), running);
  onTestFinished(stop);
  await settle();
  return {
    reflector,
    cache,
    isConnected: () => connected,
    errors,
    stop,
    names: () => [...cache.store.values()].map(({ metadata }) => metadata.name),
  };
}

test('lists in pages, then watches from the version of the list', async () => {
  for (let i = 0; i < 1200; i++) api.put(ConfigMap, configMap(`map-${i}`));
  const { cache, names } = await start();
  await vi.waitFor(() => expect(verbs().at(-1)).toBe('watch'));
  expect([cache.state, names().length, watchedFrom()]).toEqual(['synced', 1200, '1200']);
  expect(verbs().length).toBeGreaterThan(3);
});

test('follows creations, updates and deletions', async () => {
  const { cache, names } = await start();
  api.put(ConfigMap, configMap('a', { key: 'old' }));
  api.put(ConfigMap, configMap('b'));
  api.put(ConfigMap, configMap('a', { key: 'new' }));
  api.remove(ConfigMap, configMap('b'));
  await settle();
  expect([names(), cache.store.get('shop/a').data]).toEqual([['a'], { key: 'new' }]);
});

test('reads an event that arrives in pieces, even if a character is split', async () => {
  const { cache } = await start();
  const object = api.put(ConfigMap, configMap('a', { key: 'Zürich' }), { silently: true });
  const bytes = Buffer.from(`${JSON.stringify({ type: 'ADDED', object })}\n`);
  const middle = bytes.indexOf('ü') + 1;
  for (const piece of [bytes.subarray(0, 10), bytes.subarray(10, middle), bytes.subarray(middle)]) {
    api.watchOf(ConfigMap).write(piece);
    await settle();
  }
  expect(cache.store.get('shop/a').data).toEqual({ key: 'Zürich' });
});

test('after a clean close it resumes from the last bookmark, without a list', async () => {
  await start();
  api.emit(ConfigMap, 'BOOKMARK', { metadata: { resourceVersion: '77' } });
  await elapse(1000);
  api.watchOf(ConfigMap).end();
  await settle();
  expect([verbs(), watchedFrom()]).toEqual([['list', 'watch', 'watch'], '77']);
});

test('a watch that ends at once is not renewed in a busy loop', async () => {
  await start();
  api.watchOf(ConfigMap).end();
  await settle();
  expect(verbs()).toEqual(['list', 'watch']);
  await elapse(500);
  expect(verbs()).toEqual(['list', 'watch', 'watch']);
});

test.each([
  ['an expired version', '{"type":"ERROR","object":{"code":410,"message":"too old"}}\n', 0],
  ['an event that is not JSON', 'nonsense\n', 1],
])('after %s it lists again, and drops what has vanished', async (_, line, reported) => {
  api.put(ConfigMap, configMap('old'));
  const { names, errors } = await start();
  api.remove(ConfigMap, configMap('old'), { silently: true });
  api.put(ConfigMap, configMap('new'), { silently: true });
  api.watchOf(ConfigMap).write(line);
  await settle();
  await elapse(220);
  expect([verbs(), names(), errors.length]).toEqual([['list', 'watch', 'list', 'watch'], ['new'], reported]);
});

test('while the API server is down it keeps the cache, reports that it is disconnected, and backs off', async () => {
  api.put(ConfigMap, configMap('a'));
  const { isConnected, cache, names } = await start();
  api.refuse = () => new Error('connection refused');
  api.watchOf(ConfigMap).destroy(new Error('connection reset'));
  await settle();
  await elapse(60_000);
  expect([isConnected(), cache.state, names()]).toEqual([false, 'synced', ['a']]);
  expect(api.requests.length).toBeLessThan(16);

  api.refuse = () => undefined;
  await elapse(8800);
  expect([isConnected(), verbs().slice(-2)]).toEqual([true, ['list', 'watch']]);
});

test('it waits for as long as Retry-After says', async () => {
  api.refuse = () => new ApiError(429, 'too many requests', 20_000);
  await start();
  await elapse(19_999);
  expect(verbs()).toEqual(['list']);
  await elapse(1);
  expect(verbs()).toEqual(['list', 'list']);
});

test('once RBAC forbids the watch, plans may no longer rely on the cache', async () => {
  const { cache } = await start();
  api.refuse = () => new ApiError(403, 'forbidden');
  await elapse(1000);
  api.watchOf(ConfigMap).end();
  await settle();
  expect(cache.state).toBe('unknown');
});

test('an optional API is picked up once it is installed', async () => {
  api.refuse = () => new ApiError(404, 'not found');
  const { cache, errors } = await start(Middleware);
  expect([cache.state, errors]).toEqual(['unserved', []]);
  api.refuse = () => undefined;
  await elapse(5000);
  expect(cache.state).toBe('synced');
});

test('stopping ends the watch without an error', async () => {
  const { stop, errors } = await start();
  await stop();
  expect([api.watchOf(ConfigMap).destroyed, errors]).toEqual([true, []]);
});
