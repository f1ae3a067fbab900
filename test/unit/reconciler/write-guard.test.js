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
function gateWith(namespace, isLeading = () => true) {
  const api = new FakeApi(new Map(namespace && [[PATH, namespace]]));
  return { api, gate: new WriteGuard('kube-usher', isLeading, new Caches(api, 30_000, quietTelemetry()), api) };
}

test('many writes cost one read', async () => {
  const { api, gate } = gateWith(active);
  await Promise.all([gate.pass(), gate.pass()]);
  gate.observe({ before: providers({}, 'shop') });
  await gate.pass();
  expect(api.calls).toBe(1);
});

test('a term that begins during an uninstall writes nothing', async () => {
  await expect(gateWith(terminating).gate.pass()).rejects.toThrow(WritesDisabled);
});

test('a replica that does not lead writes nothing', async () => {
  await expect(gateWith(active, () => false).gate.pass()).rejects.toThrow(WritesDisabled);
});

test('a Namespace that never existed is no uninstall, but one that went is, until it is back', async () => {
  const { api, gate } = gateWith(undefined);
  await gate.pass();
  gate.observe({ before: terminating });
  await expect(gate.pass()).rejects.toThrow(WritesDisabled);
  api.objects.set(PATH, active);
  gate.observe({ after: active });
  await expect(gate.pass()).resolves.toBeUndefined();
});

test('an answer that was under way when the Namespace was deleted opens nothing', async () => {
  const { api, gate } = gateWith(active);
  const passing = gate.pass();
  api.objects.set(PATH, terminating);
  gate.observe({ before: active, after: terminating });
  await expect(passing).rejects.toThrow(WritesDisabled);
});

test('once the providers have gone, nothing is written until the API server has said why', async () => {
  const { api, gate } = gateWith(active);
  await gate.pass();
  gate.observe({ before: providers({}) });
  api.fault = new ApiError(500, 'etcd is away');
  await expect(gate.pass()).rejects.toThrow('etcd is away');
  api.fault = undefined;
  await expect(gate.pass()).resolves.toBeUndefined();
});
