// Usher and the real kubectl get the same kubeconfig, and must reach a local server as the same user.
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { delimiter, dirname, join } from 'node:path';
import { pipeline } from 'node:stream';
import forge from 'node-forge';
import { beforeAll, beforeEach, describe, expect, inject, onTestFinished, test, vi } from 'vitest';
import { createAuthority, issueCertificate } from '../../src/certs/issue.ts';
import { Client } from '../../src/kube/client.ts';
import { Credentials } from '../../src/kube/credentials.ts';
import { loadKubeConfig } from '../../src/kube/kubeconfig.ts';
import { isolatedEnv } from '../../src/demo/sandbox/daemon.ts';
import { mustRun } from '../support/sandbox/index.js';
import { usher } from '../support/command.js';
import { scratchFolder } from '../support/scratch.js';

const SECRET = { authorization: ['Bearer secret'] };
let root, intermediate, serving, folder;

beforeAll(async () => {
  [root, intermediate] = await Promise.all([createAuthority(1), createAuthority(1)]);
  const certificate = forge.pki.certificateFromPem(intermediate.cert);
  certificate.setSubject([{ name: 'commonName', value: 'intermediate' }]);
  certificate.sign(forge.pki.privateKeyFromPem(root.key), forge.md.sha256.create());
  intermediate.cert = forge.pki.certificateToPem(certificate);
  serving = await issueCertificate(root, ['127.0.0.1'], 1);
});

beforeEach(() => {
  folder = scratchFolder();
  return () => vi.unstubAllEnvs();
});

function write(name, content) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content), { mode: 0o700 });
  return path;
}

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections?.());
  return `127.0.0.1:${server.address().port}`;
}

/** Answers with everything in the request that says who sent it. */
function whoAmI({ headersDistinct, socket }, response) {
  const headers = Object.entries(headersDistinct).filter(([name]) => /^(authorization|impersonate)/.test(name));

  response.end(
    JSON.stringify({ ...Object.fromEntries(headers), certificate: socket.getPeerCertificate?.().subject?.CN }),
  );
}

async function tlsCluster(pair = serving, ca = root, handle = whoAmI) {
  const server = https.createServer({ ...pair, requestCert: true, rejectUnauthorized: false }, handle);
  return { server: `https://${await listen(server)}`, 'certificate-authority-data': btoa(ca.cert) };
}

function configOf(cluster, user = { token: 'secret' }) {
  return {
    clusters: [{ name: 'test', cluster }],
    users: [{ name: 'test', user }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    'current-context': 'test',
  };
}

function clientOf(...files) {
  vi.stubEnv('KUBECONFIG', files.join(delimiter));
  return new Client(new Credentials(() => loadKubeConfig({})));
}

const askAsUsher = async (...files) => clientOf(...files).call({ path: '/who' });

async function askAsKubectl(...files) {
  const env = isolatedEnv({ KUBECONFIG: files.join(delimiter), KUBECACHEDIR: folder, KUBERC: 'off' });
  return JSON.parse(await mustRun(inject('binaries').kubectl, ['get', '--raw', '/who'], { env }));
}

async function expectIdentity(identity, ...files) {
  expect(await askAsKubectl(...files)).toEqual(identity);
  expect(await askAsUsher(...files)).toEqual(identity);
}

async function expectRejected(message, file) {
  await expect(askAsKubectl(file)).rejects.toThrow();
  await expect(askAsUsher(file)).rejects.toThrow(message);
}

test('a CA file may hold only an intermediate, but it must be the right one', async () => {
  const cluster = await tlsCluster(await issueCertificate(intermediate, ['127.0.0.1'], 1));
  write('ca.crt', intermediate.cert);
  const trusting = (server) => write('config', configOf({ server, 'certificate-authority': 'ca.crt' }));
  await expectIdentity(SECRET, trusting(cluster.server));
  await expectRejected(/certificate/, trusting((await tlsCluster()).server));
});

test('files may be empty, the first to define a name wins, and a path is relative to its own file', async () => {
  write('users/token', 'secret\n');
  await expectIdentity(
    SECRET,
    write('empty', ''),
    write('comment', '# nothing yet\n'),
    write('cleared', 'clusters: null\ncontexts: null\ncurrent-context: ""\n'),
    write('users/config', { users: [{ name: 'test', user: { tokenFile: 'token' } }] }),
    write('config', configOf(await tlsCluster(), { token: 'overruled' })),
  );
});

test('a broken entry is an error only when it is in use', async () => {
  const config = configOf(await tlsCluster());
  config.clusters.push({ name: 'no-server', cluster: {} });
  config.users.push({ name: 'no-token', user: { tokenFile: 'missing' } });
  config.contexts.push(
    { name: 'no-cluster', context: { user: 'test' } },
    { name: 'no-token', context: { cluster: 'test', user: 'no-token' } },
  );
  await expectIdentity(SECRET, write('config', config));
  await expectRejected(/tokenFile.*missing/, write('config', { ...config, 'current-context': 'no-token' }));
  // kubectl would go on to localhost:8080.
  await expect(askAsUsher(write('config', { ...config, 'current-context': 'no-cluster' }))).rejects.toThrow(
    /"no-cluster" \(its cluster "" has no server\); pass --context with one of: test, no-token/,
  );
});

test.each(['http://', ''])('a plain HTTP server, written as "%sHOST:PORT", gets no credentials', async (scheme) => {
  const server = scheme + (await listen(http.createServer(whoAmI)));
  await expectIdentity({}, write('config', configOf({ server })));
});

test('impersonation includes the groups, the UID and extra fields', async () => {
  const user = { as: 'ann', 'as-uid': '7', 'as-groups': ['a', 'b'], 'as-user-extra': { 'x.io/scope': ['c', 'd'] } };
  const identity = {
    ...SECRET,
    'impersonate-user': ['ann'],
    'impersonate-uid': ['7'],
    'impersonate-group': ['a', 'b'],
    'impersonate-extra-x.io%2fscope': ['c', 'd'],
  };
  await expectIdentity(identity, write('config', configOf(await tlsCluster(), { ...user, token: 'secret' })));
});

describe('a SOCKS proxy', () => {
  /** Connects to the requested port on loopback, whatever host is requested. */
  async function viaProxy(cluster) {
    const proxy = { connections: 0 };
    const server = net.createServer(async (client) => {
      proxy.connections++;
      await once(client, 'data');
      client.write(Buffer.from([5, 0]));
      const [request] = await once(client, 'data');
      client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
      pipeline(client, net.connect(request.readUInt16BE(request.length - 2), '127.0.0.1'), client, () => undefined);
    });
    proxy.file = write('config', configOf({ ...cluster, 'proxy-url': `socks5://${await listen(server)}` }));
    return proxy;
  }

  test('reaches a server that is an IP address', async () => {
    const proxy = await viaProxy(await tlsCluster());
    expect(await askAsUsher(proxy.file)).toEqual(SECRET);
    expect(proxy.connections).toBe(1);
    expect(await askAsKubectl(proxy.file)).toEqual(SECRET);
  });

  test('works in the built command, which loads its code on demand', async () => {
    const emptyList = (_, response) => response.end('{"metadata": {}, "items": []}');
    const proxy = await viaProxy(await tlsCluster(serving, root, emptyList));
    expect(await usher(['audit', '--kubeconfig', proxy.file])).toMatchObject({ code: 0 });
    expect(proxy.connections).toBeGreaterThan(0);
  });

  test("checks the certificate against the server's address, or against tls-server-name", async () => {
    const cluster = await tlsCluster(await issueCertificate(root, ['localhost'], 1));
    await expectRejected(/does not match/, (await viaProxy(cluster)).file);
    await expectIdentity(SECRET, (await viaProxy({ ...cluster, 'tls-server-name': 'localhost' })).file);
  });
});

describe('an exec plugin', () => {
  const apiVersion = 'client.authentication.k8s.io/v1';

  /** The plugin prompts, appends its KUBERNETES_EXEC_INFO to a file, and prints `status`. */
  function userWith(status, settings = {}) {
    const script = '#!/bin/sh\necho "Open the login page" >&2\necho "$KUBERNETES_EXEC_INFO" >> "$LOG"\ncat "$1"\n';
    write('bin/login', script);
    const args = [write('credential', { apiVersion, kind: 'ExecCredential', status })];
    const env = [{ name: 'LOG', value: write('log', '') }];
    return { exec: { apiVersion, command: './bin/login', args, env, interactiveMode: 'IfAvailable', ...settings } };
  }

  const runs = () => readFileSync(join(folder, 'log'), 'utf8').split('\n').filter(Boolean).map(JSON.parse);

  test.each([false, true])('is found beside the kubeconfig (provideClusterInfo: %s)', async (provideClusterInfo) => {
    write('ca.crt', root.cert);
    const cluster = {
      server: (await tlsCluster()).server,
      'certificate-authority': 'ca.crt',
      extensions: [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'a' } }],
    };
    const user = userWith({ token: 'secret' }, { provideClusterInfo, interactiveMode: 'Never' });
    await expectIdentity(SECRET, write('config', configOf(cluster, user)));
    const [fromKubectl, fromUsher] = runs();
    expect(fromUsher).toEqual(fromKubectl);
  });

  test('may return a client certificate', async () => {
    const user = userWith({ clientCertificateData: serving.cert, clientKeyData: serving.key });
    await expectIdentity({ certificate: 'kube-usher' }, write('config', configOf(await tlsCluster(), user)));
  });

  test('is not run for a user who has a token', async () => {
    const user = { ...userWith({ token: 'other' }), token: 'secret' };
    await expectIdentity(SECRET, write('config', configOf(await tlsCluster(), user)));
    expect(runs()).toEqual([]);
  });

  test.each([
    [undefined, 1],
    ['2999-01-01T00:00:00Z', 1],
    ['2001-01-01T00:00:00Z', 2],
  ])('whose credential expires at %s runs %i times for two uses', async (expirationTimestamp, count) => {
    const user = userWith({ token: 'secret', expirationTimestamp });
    const config = loadKubeConfig({ kubeconfig: write('config', configOf(await tlsCluster(), user)) });
    await config.applyToHTTPSOptions({});
    await config.applyToHTTPSOptions({});
    expect(runs()).toHaveLength(count);
  });

  test.each([
    [{ command: './absent', installHint: 'Run make login.' }, /absent failed: it is not installed. Run make login/],
    [{ args: ['absent'] }, /login failed: it ended with status 1/],
    [{ args: ['/dev/null'] }, /not an ExecCredential/],
    [{}, /neither a token nor a client certificate/],
  ])('that fails is named with the reason: %j', async (settings, message) => {
    await expectRejected(message, write('config', configOf(await tlsCluster(), userWith({}, settings))));
  });

  test('shows its prompt during an audit', async () => {
    const emptyList = (_, response) => response.end('{"metadata": {}, "items": []}');
    const config = configOf(await tlsCluster(serving, root, emptyList), userWith({ token: 'secret' }));
    const { code, stderr } = await usher(['audit', '--kubeconfig', write('config', config)]);
    expect({ code, prompts: stderr.match(/Open the login page/g) }).toEqual({
      code: 0,
      prompts: ['Open the login page'],
    });
  });
});

test('an auth-provider works in the built command, which loads its code on demand', async () => {
  const tokens = new Set();
  const cluster = await tlsCluster(serving, root, ({ headers }, response) => {
    tokens.add(headers.authorization);
    response.end('{"metadata": {}, "items": []}');
  });
  const answer = write('answer.json', { token: 'secret', expiry: '2999-01-01T00:00:00Z' });
  const config = { 'cmd-path': 'cat', 'cmd-args': `"${answer}"`, 'token-key': '{.token}', 'expiry-key': '{.expiry}' };
  const file = write('config', configOf(cluster, { 'auth-provider': { name: 'gcp', config } }));
  expect(await usher(['audit', '--kubeconfig', file])).toMatchObject({ code: 0 });
  expect([...tokens]).toEqual(SECRET.authorization);
});

test('an audit that gets a 429 waits as long as Retry-After says', async () => {
  const requests = [];
  const cluster = await tlsCluster(serving, root, ({ url }, response) => {
    if (requests.push({ url, at: performance.now() }) === 1) response.writeHead(429, { 'retry-after': '1' });
    response.end('{"metadata": {}, "items": []}');
  });
  const { code, stderr } = await usher(['audit', '--kubeconfig', write('config', configOf(cluster))]);
  expect(code, stderr).toBe(0);
  expect(requests[1].url).toBe(requests[0].url);
  expect(requests[1].at - requests[0].at).toBeGreaterThan(990);
});
