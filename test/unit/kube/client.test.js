import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Middleware, Namespace } from '../../../src/kinds/index.ts';
import { Client } from '../../../src/kube/client.ts';
import { Credentials } from '../../../src/kube/credentials.ts';
import { loadKubeConfig } from '../../../src/kube/kubeconfig.ts';
import { listAll } from '../../../src/kube/list.ts';
import { RetryingClient } from '../../../src/kube/retrying-client.ts';
import { scratchFolder } from '../../support/scratch.js';

async function clientOf(handle, user = { token: 'secret' }, Type = Client) {
  const server = createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const cluster = { server: `http://127.0.0.1:${server.address().port}`, 'insecure-skip-tls-verify': true };
  const kubeconfig = join(scratchFolder(), 'kubeconfig');
  const config = {
    clusters: [{ name: 'test', cluster }],
    users: [{ name: 'test', user }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    'current-context': 'test',
  };
  writeFileSync(kubeconfig, JSON.stringify(config));
  return new Type(new Credentials(() => loadKubeConfig({ kubeconfig })));
}

test.each([
  ['a tokenFile', (tokenFile) => ({ tokenFile })],
  ["the library's provider for pods", (tokenFile) => ({ 'auth-provider': { name: 'file', config: { tokenFile } } })],
])('a token that rotates in %s fails no request', async (_, userFor) => {
  const file = join(scratchFolder(), 'token');
  let token;
  const rotate = (next) => writeFileSync(file, (token = next));
  rotate('first');
  const client = await clientOf(
    ({ headers }, response) => response.writeHead(headers.authorization === `Bearer ${token}` ? 200 : 401).end('{}'),
    userFor(file),
  );
  await client.call({ path: '/' });
  rotate('second');
  expect(await client.call({ method: 'PATCH', path: '/', body: {} })).toEqual({});
  token = 'unknown';
  await expect(client.call({ path: '/' })).rejects.toMatchObject({ code: 401 });
});

test('when a reused connection is reset, a read is repeated and a write is not', async () => {
  const used = new WeakSet();
  const client = await clientOf(({ socket }, response) => {
    if (used.has(socket)) socket.destroy();
    else response.end('{}');
    used.add(socket);
  });
  await client.call({ path: '/' });
  expect(await client.call({ path: '/' })).toEqual({});
  await expect(client.call({ method: 'POST', path: '/', body: {} })).rejects.toMatchObject({ code: 'ECONNRESET' });
});

test.each([
  ['never starts', () => undefined, /the API server sent nothing/],
  ['stalls', (_, response) => response.write('{'), /the API server sent nothing/],
  ['is cut off', (_, response) => response.write('{', () => response.destroy()), /aborted/],
  ["is a proxy's error page", (_, response) => response.writeHead(502).end('<h1>Bad Gateway'), /502: <h1>Bad/],
])('an answer that %s is an error', async (_, handle, message) => {
  const timeoutMs = message.source.includes('sent nothing') ? 200 : undefined;
  await expect((await clientOf(handle)).call({ path: '/', timeoutMs })).rejects.toThrow(message);
});

test.each([
  ['the plain client leaves a 429 to its caller', Client, 429, '0.01', 1],
  ['a 429 with Retry-After is repeated ten times', RetryingClient, 429, '0.01', 11],
  ['a 503 with Retry-After is repeated ten times', RetryingClient, 503, '0.01', 11],
  ['a 500 without it is not repeated', RetryingClient, 500, '', 1],
])('%s', async (_, Type, code, retryAfter, expected) => {
  let requests = 0;
  const refuse = (_, response) => response.writeHead(code, { 'retry-after': retryAfter }).end(`try ${++requests}`);
  await expect((await clientOf(refuse, undefined, Type)).call({ path: '/' })).rejects.toMatchObject({ code });
  expect(requests).toBe(expected);
});

test('a list is read to its last page, and half a list is no list', async () => {
  const page = (name, next) =>
    JSON.stringify({ metadata: { resourceVersion: '7', continue: next }, items: [{ metadata: { name } }] });
  let status = 200;
  const client = await clientOf(({ url }, response) =>
    url.includes('continue=more') ? response.writeHead(status).end(page('b')) : response.end(page('a', 'more')),
  );
  expect((await listAll(client, Namespace, {})).objects.map(({ metadata }) => metadata.name)).toEqual(['a', 'b']);
  status = 410;
  await expect(listAll(client, Namespace, {})).rejects.toMatchObject({ code: 410 });
});

test('a forbidden optional API counts as absent only if the cluster does not serve it', async () => {
  let resources = [];
  const client = await clientOf(({ url }, response) =>
    url.includes('middlewares') ? response.writeHead(403).end('{}') : response.end(JSON.stringify({ resources })),
  );
  expect(await listAll(client, Middleware, {})).toBeUndefined();
  resources = [{ name: 'middlewares' }];
  await expect(listAll(client, Middleware, {})).rejects.toMatchObject({ code: 403 });
});
