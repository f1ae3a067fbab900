// The package as users get it: installed outside the checkout, from a tarball and from a git URL.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, inject, onTestFinished, test } from 'vitest';
import { mustRun, packagePath } from '../support/sandbox/index.js';
import { eventually, ingress, scratchFolder } from '../support/index.js';

const SOURCES = [
  'package.json',
  'package-lock.json',
  'tsconfig.json',
  '.gitignore',
  'scripts',
  'src',
  'webhook-config',
];
const npm = (cwd, ...args) => mustRun('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], { cwd });

function copyOfCheckout() {
  const folder = scratchFolder();
  for (const path of SOURCES) cpSync(packagePath(path), join(folder, path), { recursive: true });
  return folder;
}

async function install(spec) {
  const project = join(scratchFolder(), 'a project');
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{}');
  await npm(project, 'install', spec);
  expectOnlyTheBundleIn(join(project, 'node_modules'));
  return (...args) => [join(project, 'node_modules/.bin/usher'), args, { cwd: project }];
}

function expectOnlyTheBundleIn(modules) {
  expect(readdirSync(modules).filter((name) => !name.startsWith('.'))).toEqual(['kube-usher']);
  expect(existsSync(join(modules, 'kube-usher/node_modules'))).toBe(false);

  const read = (file) => readFileSync(join(modules, 'kube-usher/dist', file), 'utf8');
  const names = JSON.parse(read('sbom.cdx.json')).components.map(({ name }) => name);
  expect(names).toEqual(
    expect.arrayContaining(['express', '@kubernetes/client-node', 'fast-json-patch', 'node-forge']),
  );
  const licences = read('THIRD-PARTY-LICENSES.txt');
  expect(names.filter((name) => !licences.includes(`\n${name} `))).toEqual([]);
}

async function expectRenderToWork(usher) {
  const stdin = JSON.stringify(ingress({ annotations: { 'kube-usher.io/allow': '192.0.2.7' } }));
  const [program, args, options] = usher('render', '-f', '-');
  expect(await mustRun(program, args, { ...options, stdin })).toContain('whitelist-source-range: 192.0.2.7/32');
}

test('from npm pack, render works and the demo shows every feature', { timeout: 400_000 }, async () => {
  const checkout = copyOfCheckout();
  symlinkSync(packagePath('node_modules'), join(checkout, 'node_modules'), 'junction');
  const tarball = (await npm(checkout, 'pack')).trim().split('\n').at(-1);
  const usher = await install(join(checkout, tarball));
  await expectRenderToWork(usher);

  const story = await mustRun(...usher('demo'));
  for (const result of [
    'Refused: InvalidRange',
    'FeedFailed: value 1',
    'kube-usher.io/url: /game/m42',
    'weight: 90',
    'service/blog-db',
    '6443,9345',
  ]) {
    expect(story).toContain(result);
  }
  const requests = [...story.matchAll(/shop\.test\/ from (.+)/g)].map(([, request]) => request).slice(0, 4);
  const beforeAndAfter = ['127.0.0.2 -> 200', '127.0.0.3 -> 403', '127.0.0.2 -> 403', '127.0.0.3 -> 200'];
  expect(requests).toEqual(inject('binaries').traefik && process.platform === 'linux' ? beforeAndAfter : []);
});

test('from a git URL, render works and demo --keep stays up until Ctrl-C', { timeout: 400_000 }, async () => {
  const repository = copyOfCheckout();
  const git = (...args) =>
    mustRun('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: repository });
  await git('init');
  await git('add', '.');
  await git('commit', '--no-gpg-sign', '-m', 'Import');
  const usher = await install(`git+${pathToFileURL(repository)}`);
  await expectRenderToWork(usher);

  const demo = spawn(...usher('demo', '--keep'));
  onTestFinished(() => demo.kill('SIGKILL'));
  let story = '';
  for (const stream of [demo.stdout, demo.stderr]) stream.on('data', (chunk) => (story += chunk));
  await eventually(() => expect(story).toMatch(/export KUBECONFIG=.+\n/), { timeout: 180_000 });
  const [, kubeconfig] = /export KUBECONFIG=(.+)/.exec(story);
  expect(await mustRun(...usher('audit', '--kubeconfig', kubeconfig))).toMatch(/shop +Ingress +web .* protected/);

  const env = { ...process.env, PATH: [dirname(usher()[0]), process.env.PATH].join(delimiter), KUBECONFIG: kubeconfig };
  const plugin = (...args) => mustRun(inject('binaries').kubectl, ['usher', ...args], { env });
  expect(await plugin('audit')).toMatch(/shop +Ingress +web .* protected/);
  expect(await plugin('audit', '--help')).toMatch(/^Usage: kubectl usher audit/);

  demo.kill('SIGINT');
  expect(await once(demo, 'exit')).toEqual([0, null]);
  expect(existsSync(kubeconfig)).toBe(false);
});
