// Policy flags, and the warnings that no other file meets.
import { expect, test } from 'vitest';
import { eventually, ingress, pod, providers, ref, useCluster } from '../support/index.js';

const ALLOW = 'kube-usher.io/allow';
const LEGACY_LIST = 'ingress.kubernetes.io/whitelist-source-range';

const cluster = useCluster({
  crds: ['istio'],
  controllerManager: false,
  usher: {
    args: [
      '--default-dialect=legacy',
      '--deny-all-range=198.51.100.0/32',
      '--default-route=istio',
      '--cluster-domain=corp.test',
    ],
    env: { USHER_DEFAULT_GATEWAY: 'edge/public' },
  },
});

/** Creates the object, and expects the reason both as a warning and as an Event. */
async function createWarned(manifest, reason, text) {
  const { object, warnings } = await cluster.api.create(manifest);
  expect(warnings.find((line) => line.startsWith(`${reason}: `))).toContain(text);
  await eventually(async () => expect((await cluster.events(object, reason))[0].message).toContain(text));
  return object;
}

test('an Ingress without a class takes the default dialect, with host bits masked', async () => {
  const manifest = ingress({
    namespace: await cluster.namespace(),
    className: null,
    annotations: { [ALLOW]: '10.1.2.3/8' },
  });
  const { metadata } = await createWarned(manifest, 'HostBitsSet', '10.0.0.0/8');
  expect(metadata.annotations[LEGACY_LIST]).toBe('10.0.0.0/8');
});

test('an empty request gets the deny-all range of the flag', async () => {
  const manifest = ingress({ namespace: await cluster.namespace(), className: null, annotations: { [ALLOW]: '' } });
  const { metadata } = await createWarned(manifest, 'NobodyAllowed', '198.51.100.0/32');
  expect(metadata.annotations[LEGACY_LIST]).toBe('198.51.100.0/32');
});

test("a pod's route follows the default kind, gateway and domain", async () => {
  const namespace = await cluster.namespace();
  await cluster.api.create(pod({ namespace, labels: { synth: 'm1' } }));
  await eventually(async () =>
    expect((await cluster.api.get(ref('VirtualService', 'game-m1', namespace))).spec).toMatchObject({
      gateways: ['edge/public'],
      http: [{ route: [{ destination: { host: `game-m1.${namespace}.svc.corp.test` } }] }],
    }),
  );
});

test('a manual entry loses a revoked address, and that is reported', async () => {
  await cluster.api.apply(providers({ office: '192.0.2.8', _revoked: '203.0.113.9' }));
  await cluster.idle();
  const annotations = { 'armesto.net/ingress-providers': 'office', [LEGACY_LIST]: '203.0.113.8/31' };
  const manifest = ingress({ namespace: await cluster.namespace(), className: null, annotations });
  // Admission cuts the entry, so no problem lasts that an Event could report.
  const { object, warnings } = await cluster.api.create(manifest);
  expect(warnings).toContainEqual(expect.stringMatching(/^EntriesReplaced: .*203\.0\.113\.9\/32 is in _revoked/));
  expect(object.metadata.annotations[LEGACY_LIST]).toBe('192.0.2.8/32,203.0.113.8/32');
});

test('a second class in the annotation is refused', async () => {
  const { object } = await cluster.api.create(
    ingress({ namespace: await cluster.namespace(), annotations: { [ALLOW]: '192.0.2.1' } }),
  );
  const metadata = { annotations: { 'kubernetes.io/ingress.class': 'other' } };
  await expect(cluster.api.patch(object, { metadata })).rejects.toThrow(/AmbiguousClass: .*"other"/);
});

test('a Namespace that is neither private nor public is refused', async () => {
  const labels = { 'kube-usher.io/private': 'yes' };
  await expect(cluster.namespace({ labels })).rejects.toThrow('"yes" does not make');
});

test('a request on a Namespace that is not private is refused', async () => {
  await expect(cluster.namespace({ annotations: { [ALLOW]: 'office' } })).rejects.toThrow(
    'label it kube-usher.io/private=true',
  );
});

test.each([
  ['public', 'false', 'NothingToProtect', 'label it kube-usher.io/private=true'],
  ['misspelt', 'true', 'UnknownProvider', '"ofice"'],
])("the %s Namespace's request is not ignored in silence", async (name, privacy, reason, text) => {
  const metadata = { name, labels: { 'kube-usher.io/private': privacy }, annotations: { [ALLOW]: 'ofice' } };
  await createWarned({ apiVersion: 'v1', kind: 'Namespace', metadata }, reason, text);
});
