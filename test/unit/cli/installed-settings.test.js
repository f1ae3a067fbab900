import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { configFrom } from '../../../src/cli/flags.ts';
import { installedConfig, settingsToPublish } from '../../../src/cli/installed-settings.ts';
import { createProgram } from '../../../src/cli/program.ts';
import { ApiError } from '../../../src/kube/api-error.ts';
import { Election } from '../../../src/reconciler/election.ts';
import { SoleLeader } from '../../../src/reconciler/sole-leader.ts';
import { FakeApi, quietTelemetry } from '../../support/fake-api.js';

const parsed = vi.hoisted(() => []);
vi.mock('../../../src/cli/run.ts', () => ({ run: (flags) => parsed.push(flags) }));

const BINDING = '/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/kube-usher';
const LEASE = '/apis/coordination.k8s.io/v1/namespaces/platform/leases/kube-usher';
let api, said;

beforeEach(() => {
  const subjects = [{ kind: 'ServiceAccount', name: 'kube-usher', namespace: 'platform' }];
  api = new FakeApi(new Map([[BINDING, { metadata: {}, subjects }]]));
  said = '';
  vi.spyOn(process.stderr, 'write').mockImplementation((text) => (said += text));
});
afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

async function flagsOf(...args) {
  await createProgram().parseAsync(['run', ...args], { from: 'user' });
  return parsed.pop();
}

async function leader(Leadership, settings) {
  const leadership = new Leadership(api, 'platform', quietTelemetry().log, settings);
  await leadership.enter();
  return leadership;
}

const read = async (...args) => installedConfig(api, await flagsOf(...args));

test.for([Election, SoleLeader])(
  "a command comes to the leader's config, however that was given (%#)",
  async (Leadership) => {
    vi.stubEnv('USHER_CLUSTER_DOMAIN', 'corp.test');
    vi.stubEnv('USHER_DEFAULT_ROUTE', 'istio');
    const flags = await flagsOf(
      ...['--default-route=ingress', '--traefik-safe-naming', '--allowed-route-annotations=', '--default-dialect='],
      ...['--features=allowlist,pods', '--deny-all-range=2001:db8::1/128', '--generated-labels=team=edge'],
    );
    vi.unstubAllEnvs();
    await leader(Leadership, settingsToPublish(flags.flagTexts));
    expect(await read()).toEqual(configFrom(flags, 'platform'));
    expect(await read('--default-route=none')).toMatchObject({ defaultRoute: 'none', clusterDomain: 'corp.test' });
    expect(said).toBe('Using the settings published on the Lease platform/kube-usher\n'.repeat(2));
  },
);

test('what a newer leader publishes is read as far as possible, and the rest is named', async () => {
  await leader(Election, '{"cluster-domain":"corp.test","default-route":"warp","shields":"up"}');
  expect(await read()).toMatchObject({ clusterDomain: 'corp.test', defaultRoute: 'emissary' });
  expect(said).toMatch(/cannot read the leader's "--default-route=warp".*\n.*"--shields=up"/);
});

test('after a rollback to a release that publishes nothing, the old settings do not count', async () => {
  await leader(Election, '{"cluster-domain":"corp.test"}');
  api.objects.get(LEASE).spec.holderIdentity = 'an-older-release';
  expect(await read()).toMatchObject({ namespace: 'platform', clusterDomain: 'cluster.local' });
  expect(said).toMatch(/none are published .* 0\.2\.0 .* Pass the policy flags/);
});

test('someone who may read neither object gets their flags, and is told so', async () => {
  api.fault = new ApiError(403, 'forbidden');
  expect(await read('--cluster-domain=corp.test')).toMatchObject({
    namespace: 'kube-usher',
    clusterDomain: 'corp.test',
  });
  expect(said).toMatch(/you may not read the Lease kube-usher\/kube-usher.* Pass the policy flags/);
});

test('without an election, the Lease is written only when it lacks the settings', async () => {
  vi.useFakeTimers();
  await leader(SoleLeader, '{}');
  const stopping = new AbortController();
  const ran = (await leader(SoleLeader, '{}')).run(() => Promise.resolve(), stopping.signal);
  await vi.advanceTimersByTimeAsync(600_000);
  const lease = api.objects.get(LEASE);
  expect(lease.metadata.resourceVersion).toBe(1);

  api.objects.delete(LEASE);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(api.objects.get(LEASE)).toEqual(lease);
  stopping.abort();
  await ran;
});
