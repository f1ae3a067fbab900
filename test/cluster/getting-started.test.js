import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { expect, inject, onTestFinished, test } from 'vitest';
import { isolatedEnv } from '../../src/demo/sandbox/daemon.ts';
import { mustRun, packagePath } from '../support/sandbox/index.js';
import { eventually, scratchFolder } from '../support/index.js';

/** Each command of the page's console blocks, with the output that the page shows for it. */
function steps() {
  const blocks = [
    ...readFileSync(packagePath('docs/getting-started.md'), 'utf8').matchAll(/^```console\n(.*?)^```/gms),
  ];
  return blocks
    .flatMap(([, block]) => block.split(/^\$ /m).slice(1))
    .map((step) => {
      const [command, ...output] = step.includes('<<EOF') ? [step] : step.trim().split('\n');
      return { command, output: output.join('\n') };
    });
}

test.skipIf(!inject('binaries').traefik)('the getting-started page works as written, on demo --keep', async () => {
  const demo = spawn(process.execPath, [packagePath('dist/usher.js'), 'demo', '--keep']);
  onTestFinished(() => (demo.kill('SIGINT') ? once(demo, 'exit') : undefined));
  let story = '';
  for (const stream of [demo.stdout, demo.stderr]) stream.on('data', (chunk) => (story += chunk));
  await eventually(() => expect(story).toContain('export PROXY='), { timeout: 100_000 });
  expect(story).toContain('GET wiki.test/ from 127.0.0.2 -> 403');

  const exports = story.match(/export .+/g).join('\n');
  const env = isolatedEnv({ KUBECACHEDIR: scratchFolder(), no_proxy: '*' });
  const shell = (command) => mustRun('sh', ['-c', `${exports}\n${command}`], { env });
  expect(steps().map(({ output }) => output)).toEqual(['', '', '403', '', '200']);
  for (const { command, output } of steps()) {
    if (output === '') await shell(command);
    else await eventually(async () => expect((await shell(command)).trim()).toBe(output));
  }
});
