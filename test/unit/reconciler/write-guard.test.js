import { expect, test } from 'vitest';
import { ApiError } from '../../../src/kube/api-error.ts';
import { Caches } from '../../../src/kube/caches.ts';
import { WriteGuard, WritesDisabled } from '../../../src/reconciler/write-guard.ts';
import { FakeApi, quietTelemetry } from '../../support/fake-api.js';
import { providers } from '../../support/objects.js';

const PATH = '/api/v1/namespaces/kube-usher';
const active = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'kube-usher' } };
const terminating = { ...active, metadata: { ...active.metadata, deletionTimestamp: '2026-01-01T00:00:00Z' } };

/** Its caches know nothing, as when the watch of Namespaces is forbidden. */
function guardWith(namespace, isLeading = () => true) {
  const api = new FakeApi(new Map(namespace && [[PATH, namespace]]));
  return { api, guard: new WriteGuard('kube-usher', isLeading, new Caches(api, 30_000, quietTelemetry()), api) };
}

test('many writes cost one read', async () => {
  const { api, guard } = guardWith(active);
  await Promise.all([guard.pass(), guard.pass()]);
  guard.observe({ before: providers({}, 'shop') });
  await guard.pass();
  expect(api.calls).toBe(1);
});

test('a term that begins during an uninstall writes nothing', async () => {
  await expect(guardWith(terminating).guard.pass()).rejects.toThrow(WritesDisabled);
});

test('a replica that does not lead writes nothing', async () => {
  await expect(guardWith(active, () => false).guard.pass()).rejects.toThrow(WritesDisabled);
});

test('a Namespace that never existed does not count as an uninstall, but a deleted one does until it is back', async () => {
  const { api, guard } = guardWith(undefined);
  await guard.pass();
  guard.observe({ before: terminating });
  await expect(guard.pass()).rejects.toThrow(WritesDisabled);
  api.objects.set(PATH, active);
  guard.observe({ after: active });
  await expect(guard.pass()).resolves.toBeUndefined();
});

test('an answer that was under way when the Namespace was deleted allows no write', async () => {
  const { api, guard } = guardWith(active);
  const passing = guard.pass();
  api.objects.set(PATH, terminating);
  guard.observe({ before: active, after: terminating });
  await expect(passing).rejects.toThrow(WritesDisabled);
});

test('once the providers have gone, nothing is written until the API server has said why', async () => {
  const { api, guard } = guardWith(active);
  await guard.pass();
  guard.observe({ before: providers({}) });
  api.fault = new ApiError(500, 'etcd is away');
  await expect(guard.pass()).rejects.toThrow('etcd is away');
  api.fault = undefined;
  await expect(guard.pass()).resolves.toBeUndefined();
});
