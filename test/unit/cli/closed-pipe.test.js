import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isolatedEnv } from '../../../src/demo/sandbox/daemon.ts';
import { packagePath } from '../../support/sandbox/index.js';
import { ingress } from '../../support/objects.js';

/** Returns the path of a kubeconfig for a server that lists these Ingresses, and nothing else. */
async function clusterWith(ingresses) {
  const server = createServer(({ url }, response) => {
    response.end(JSON.stringify({ metadata: {}, items: /\/ingresses(\?|$)/.test(url) ? ingresses : [] }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const folder = mkdtempSync(join(tmpdir(), 'usher-audit-'));
  onTestFinished(() => {
    server.close().closeAllConnections();
    rmSync(folder, { recursive: true });
  });
  const kubeconfig = {
    clusters: [{ name: 'a', cluster: { server: `http://127.0.0.1:${server.address().port}` } }],
    users: [{ name: 'a', user: {} }],
    contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
    'current-context': 'a',
  };
  writeFileSync(join(folder, 'config'), JSON.stringify(kubeconfig));
  return join(folder, 'config');
}

/** The exit status of a command whose output nobody reads. */
async function statusUnread(args, { env, stdin } = {}) {
  const child = spawn(process.execPath, [packagePath('dist/usher.js'), ...args], { env: isolatedEnv(env) });
  child.stdout.destroy();
  child.stdin.end(stdin);
  const [stderr, [code]] = await Promise.all([child.stderr.toArray(), once(child, 'close')]);
  expect(stderr.join('')).not.toContain('usher: ');
  return code;
}

// JSON is cut off before its first row, and a table after its last.
test.each([
  ['json', 'public', 1],
  ['table', 'public', 1],
  ['json', 'protected', 0],
])('audit -o %s --fail-on %s exits with %i though the pipe is closed', async (format, condition, status) => {
  const env = { KUBECONFIG: await clusterWith([ingress({ namespace: 'shop' })]) };
  expect(await statusUnread(['audit', '-o', format, '--fail-on', condition], { env })).toBe(status);
});

test.each([
  ['kube-usher.io/dialet', 1],
  ['example.com/note', 0],
])('render --strict with the key %s exits with %i though the pipe is closed', async (key, status) => {
  const stdin = JSON.stringify(ingress({ annotations: { [key]: 'office' } }));
  expect(await statusUnread(['render', '--strict', '-f', '-'], { stdin })).toBe(status);
});
