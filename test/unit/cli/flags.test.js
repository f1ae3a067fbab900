import { afterEach, expect, test, vi } from 'vitest';
import * as value from '../../../src/cli/values.ts';
import { usher } from '../../support/command.js';
import { configWith } from '../../support/config.js';

afterEach(() => vi.unstubAllEnvs());

test('the defaults are the documented ones', () => {
  expect(configWith()).toEqual({
    features: new Set(['allowlist', 'pods', 'routes', 'apps', 'endpoints']),
    namespace: 'kube-usher',
    providersConfigMap: 'dmz-controller',
    privateExcept: [],
    denyAllRange: '192.0.2.0/32',
    denyAllRanges: { IPv4: '192.0.2.0/32', IPv6: '2001:db8::/128' },
    generatedLabels: {},
    extraFields: [],
    defaultRoute: 'emissary',
    allowedRouteAnnotations: ['cert-manager.io/*', 'nginx.ingress.kubernetes.io/proxy-*-timeout'],
    allowedServiceTypes: ['ClusterIP'],
    clusterDomain: 'cluster.local',
    traefikSafeNaming: false,
    istioRootNamespace: 'istio-system',
    endpointPair: {
      source: { namespace: 'default', name: 'kubernetes' },
      target: { namespace: 'default', name: 'kubernetes-vip' },
    },
  });
});

test('the environment sets a flag, and the command line overrules it', () => {
  vi.stubEnv('USHER_DEFAULT_ROUTE', 'istio');
  vi.stubEnv('USHER_TRAEFIK_SAFE_NAMING', 'false');
  expect(configWith()).toMatchObject({ defaultRoute: 'istio', traefikSafeNaming: false });
  expect(configWith('--default-route=ingress', '--traefik-safe-naming')).toMatchObject({
    defaultRoute: 'ingress',
    traefikSafeNaming: true,
  });
});

test('an empty value leaves a flag without a default unset', async () => {
  const stdin = JSON.stringify({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'p', labels: { synth: 'a' } },
    spec: { containers: [{ ports: [{ containerPort: 80 }] }] },
  });
  const { code, stdout } = await usher(['render', '-f', '-', '--default-dialect='], {
    stdin,
    env: { USHER_AMBASSADOR_ID: '' },
  });
  expect(code).toBe(0);
  expect(stdout).toContain('kind: Mapping');
  expect(stdout).not.toContain('ambassador_id');
});

test.each([
  ['duration', '1m30s', 90_000],
  ['duration', '0', 0],
  ['duration', '1.5s', 1500],
  ['duration', '250ms', 250],
  ['bindAddress', ':9443', { port: 9443 }],
  ['bindAddress', '[::1]:80', { host: '::1', port: 80 }],
  ['optionalBindAddress', '0', false],
  ['denyAllRanges', '198.51.100.1', { IPv4: '198.51.100.1/32' }],
  ['denyAllRanges', '100::1, 198.51.100.1', { IPv6: '100::1/128', IPv4: '198.51.100.1/32' }],
  ['labels', 'team=edge, example.com/empty=', { team: 'edge', 'example.com/empty': '' }],
])('%s reads %s', (reader, text, result) => {
  expect(value[reader](text)).toEqual(result);
});

test.each([
  [['run', '--features', 'allowlist,podz'], /one or more of allowlist, pods/],
  [['run', '--shutdown-delay', '5'], /a duration such as/],
  [['run', '--webhook-bind-address', '9443'], /host:port or :port/],
  [['run', '--deny-all-range', '192.0.2.1,192.0.2.2'], /one for each address family/],
  [['run', '--generated-labels', 'team'], /valid labels/],
  [['run', '--generated-labels', 'app.kubernetes.io/managed-by=me'], /which Usher sets itself/],
  [['run', '--deny-all-range', '0.0.0.0/0'], /one CIDR that no client has/],
  [['run', '--default-dialect', 'nginx'], /one of ingress-nginx, traefik/],
  [['run', '--leader-elect=maybe'], /true or false/],
  [['run', '--leader-elekt'], /Did you mean --leader-elect/],
  [['audit', '--ip', '010.0.0.1'], /one IPv4 or IPv6 address/],
  [['audit', '--ip', '10.0.0.1/8'], /or 10.0.0.0\/8 for its whole network/],
  [['audit', '--fail-on', 'admits'], /needs --ip/],
  [['audit', '--only-namespace', ''], /lower-case letters/],
  [['audit', '--probe-via', '127.0.0.1'], /host:port/],
  [['audit', '--probe-via', '127.0.0.1:1', '--ip', '10.0.0.0/8'], /cannot be a range/],
  [['render'], /--filename/],
  [['rendr'], /Did you mean render/],
])('usher %j is wrong usage, in one line', async (args, remedy) => {
  const { code, stdout, stderr } = await usher(args);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toMatch(/^usher: .*\n$/);
  expect(stderr).toMatch(remedy);
});

test('help is a result, and no command at all is wrong usage', async () => {
  expect(await usher(['--help'])).toMatchObject({ code: 0, stdout: expect.stringContaining('render'), stderr: '' });
  expect(await usher([])).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('render') });
});
