import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { visit } from '../../../src/demo/sandbox/http.ts';
import { packagePath, startSandbox } from '../../support/sandbox/index.js';
import { reservePort } from '../../../src/demo/sandbox/ports.ts';
import { Workspace } from '../../../src/demo/sandbox/workspace.ts';
import { eventually, scratchFolder } from '../../support/index.js';

/** Starts a server that only SIGKILL ends, and then ends as its input tells it to. */
const OWNER = `
  import { visit } from './http.ts';
  import { Workspace } from './workspace.ts';
  const workspace = new Workspace();
  const port = await workspace.port();
  const server = \`process.on('SIGINT', () => {}).on('SIGTERM', () => {});
    require('http').createServer((_, response) => response.end()).listen(\${port}, '127.0.0.1')\`;
  await workspace.spawn('server', { program: process.execPath, args: ['-e', server] }).until('it', () => visit(port));
  process.stdin.once('data', (order) => {
    if (String(order) === 'crash') throw new Error('crash');
    workspace.close().then(() => process.stdin.destroy());
  });
  console.log(JSON.stringify({ port, folder: workspace.folder }));
`;

test.each([
  ['close', (owner) => owner.stdin.write('close')],
  ['Ctrl-C', (owner) => process.kill(-owner.pid, 'SIGINT')],
  ['SIGTERM', (owner) => owner.kill('SIGTERM')],
  ['SIGKILL', (owner) => owner.kill('SIGKILL')],
  ['a crash', (owner) => owner.stdin.write('crash')],
])('after %s no process and no file is left', async (_, end) => {
  const outfile = join(scratchFolder(), 'owner.mjs');
  const stdin = { contents: OWNER, resolveDir: packagePath('src/demo/sandbox') };
  await build({ stdin, outfile, bundle: true, platform: 'node', format: 'esm' });
  const owner = spawn(process.execPath, [outfile], { detached: true });
  onTestFinished(() => owner.kill('SIGKILL'));
  const { port, folder } = JSON.parse(await once(owner.stdout, 'data'));
  expect((await visit(port)).status).toBe(200);

  end(owner);
  await once(owner, 'exit');
  await eventually(() => expect(existsSync(folder)).toBe(false));
  await eventually(() => expect(visit(port)).rejects.toMatchObject({ code: 'ECONNREFUSED' }));
});

test('a program that ends while it is awaited is reported with its last words', async () => {
  const workspace = new Workspace();
  onTestFinished(() => workspace.close());
  const args = ['-e', 'console.error("bad flag"); process.exit(2)'];
  const daemon = workspace.spawn('server', { program: process.execPath, args });
  await expect(daemon.until('readiness', async () => false)).rejects.toThrow(/ended with status 2 .*\nbad flag/);
});

test('a sandbox whose program is missing says so', async () => {
  const binaries = { etcd: join(scratchFolder(), 'etcd') };
  await expect(startSandbox({ binaries })).rejects.toThrow('etcd could not start');
});

test('a port that is reserved, or in use, is not given out', async () => {
  const { port, release } = await reservePort();
  await expect(reservePort([port, port + 1])).rejects.toThrow('no free port');
  const server = createServer();
  await once(server.listen(port, '127.0.0.1'), 'listening');
  release();
  await expect(reservePort([port, port + 1])).rejects.toThrow('no free port');
  await once(server.close(), 'close');
  const again = await reservePort([port, port + 1]);
  again.release();
  expect(again.port).toBe(port);
});
