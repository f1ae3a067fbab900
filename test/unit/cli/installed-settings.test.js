import { expect, onTestFinished, test, vi } from 'vitest';
import { settingsOf } from '../../../src/cli/deployment-settings.ts';
import { Progress } from '../../../src/cli/progress.ts';

const settings = (container) =>
  settingsOf({
    metadata: { name: 'kube-usher', namespace: 'edge' },
    spec: { template: { spec: { containers: [{ name: 'sidecar' }, { name: 'usher', ...container }] } } },
  });

test("a Deployment's arguments win over its variables, and other flags are skipped", () => {
  const args = ['run', '--log-level', 'debug', '--default-dialect', 'traefik', '--new=1', '--traefik-safe-naming'];
  const env = [
    { name: 'USHER_DEFAULT_DIALECT', value: 'alb' },
    { name: 'USHER_CLUSTER_DOMAIN', value: 'k8s.test' },
    { name: 'USHER_NAMESPACE', valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } },
  ];
  expect(settings({ args, env })).toEqual({
    settings: { defaultDialect: 'traefik', traefikSafeNaming: true, clusterDomain: 'k8s.test', namespace: 'edge' },
    unread: [],
  });
});

test('what cannot be read is named', () => {
  const env = [{ name: 'USHER_FEATURES', valueFrom: { secretKeyRef: {} } }];
  const { settings: read, unread } = settings({ args: ['--default-dialect=newer'], env, envFrom: [{}] });
  expect(read).toEqual({});
  expect(unread.join()).toMatch(/envFrom.*USHER_FEATURES.*--default-dialect="newer"/);
});

test.each([
  [true, '\r\x1b[KReading a\r\x1b[K'],
  [false, ''],
])('progress on a terminal (%s) is one line that fits and is erased', (isTTY, expected) => {
  vi.stubEnv('TERM', 'xterm');
  onTestFinished(() => vi.unstubAllEnvs());
  let written = '';
  const progress = new Progress({ isTTY, columns: 10, write: (text) => (written += text) });
  progress.show('Reading\na long name');
  progress.clear();
  expect(written).toBe(expected);
});
