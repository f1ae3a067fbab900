// Follows the Dockerfile without a container engine: each stage is a folder, and this machine's Node is the base image.
import { cpSync, mkdirSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { beforeAll, expect, test } from 'vitest';
import { awaitWebhook, mustRun, packagePath, readManifests, run } from '../support/sandbox/index.js';
import { eventually, ingress, providers, useCluster } from '../support/index.js';
import { podOf, render, skipWithoutHelm } from '../unit/install/chart.js';

const cluster = useCluster({ usher: { start: false }, controllerManager: false, crds: ['usher'] });

const read = (path) => readFileSync(packagePath(path), 'utf8');
const filesIn = (folder) => readdirSync(folder, { recursive: true }).sort();

/** The build context: .dockerignore shuts out everything, then lets single paths back in. */
function copyContext(folder) {
  expect(read('.dockerignore')).toMatch(/^\*$/m);
  for (const [, path] of read('.dockerignore').matchAll(/^!(.+)$/gm)) {
    cpSync(packagePath(path), join(folder, path), { recursive: true });
  }
  return folder;
}

/** Runs the Dockerfile, and returns its last stage: a root folder, a working folder, and the other instructions. */
async function buildImage(workspace) {
  const context = copyContext(workspace.newPath('context'));
  const stages = [];
  for (const [, instruction, text] of read('Dockerfile').matchAll(/^([A-Z]+) (.+)$/gm)) {
    const stage = stages.at(-1);
    if (instruction === 'FROM') {
      stages.push({ name: / AS (\w+)$/.exec(text)?.[1], FROM: text, root: workspace.newPath('stage') });
    } else if (instruction === 'WORKDIR') {
      stage.cwd = join(stage.root, text);
      mkdirSync(stage.cwd, { recursive: true });
    } else if (instruction === 'COPY') {
      const [, from, paths] = /^(?:--from=(\w+) )?(.+)$/.exec(text);
      copy(from ? stages.find(({ name }) => name === from).root : context, paths.split(' '), stage.cwd);
    } else if (instruction === 'RUN') {
      await mustRun('sh', ['-c', text], { cwd: stage.cwd, env: { ...process.env, npm_config_prefer_offline: 'true' } });
    } else {
      stage[instruction] = text;
    }
  }
  return stages.at(-1);
}

/** COPY into a folder: a file goes in under its name, and of a folder only the contents. */
function copy(root, paths, cwd) {
  const target = join(cwd, paths.at(-1));
  for (const source of paths.slice(0, -1).map((path) => join(root, path))) {
    cpSync(source, statSync(source).isDirectory() ? target : join(target, basename(source)), { recursive: true });
  }
}

let image;

beforeAll(async () => {
  image = await buildImage(cluster.sandbox.workspace);
});

test('the image runs the bundle on Node 24 as a numeric user, and holds nothing else', () => {
  expect(image.FROM).toMatch(/^node:24\b/);
  expect(image.USER).toMatch(/^[1-9]\d*:[1-9]\d*$/);
  expect([...JSON.parse(image.ENTRYPOINT), ...JSON.parse(image.CMD)]).toEqual(['node', 'dist/usher.js', 'run']);
  expect(readdirSync(image.cwd).sort()).toEqual(['LICENSE', 'dist', 'package.json']);
});

test("its files serve with the chart's flags, write nothing, and export what the alerts and dashboard read", async () => {
  const { api, usher } = cluster;
  const before = filesIn(image.root);
  // Addresses and the certificate's folder stay the sandbox's own.
  const [container] = podOf(readManifests(packagePath('webhook-config/install.yaml'))).containers;
  const flags = container.args.filter((arg) => /^--(?!.*-(bind-address|cert-path)=)/.test(arg));
  const script = join(image.cwd, JSON.parse(image.ENTRYPOINT)[1]);
  await usher.start({ script, args: flags, env: { HOME: image.root, TMPDIR: image.root } });
  await awaitWebhook(api);

  await api.apply(providers({ office: '198.51.100.7' }));
  const request = ingress({ annotations: { 'kube-usher.io/allow': 'office' } });
  await eventually(async () => {
    const { annotations } = (await api.create(request, { dryRun: true })).object.metadata;
    expect(annotations['nginx.ingress.kubernetes.io/whitelist-source-range']).toBe('198.51.100.7/32');
  });

  const queries = ['alerts.yaml', 'dashboard.json'].map((file) => read(`webhook-config/chart/monitoring/${file}`));
  const names = queries.join().match(/\w+_\w+(?=\{job=)/g);
  const metrics = await usher.metrics();
  expect(names.filter((name) => !metrics.includes(`# TYPE ${name.replace(/_bucket$/, '')} `))).toEqual([]);

  expect(await usher.stop()).toBe(0);
  expect(filesIn(image.root)).toEqual(before);
});

test('the demo says why it cannot run there', async () => {
  const outcome = await run(process.execPath, [JSON.parse(image.ENTRYPOINT)[1], 'demo'], { cwd: image.cwd });
  expect(outcome).toMatchObject({ code: 1, stdout: '' });
  expect(outcome.stderr).toMatch(/^usher: the demo cannot run in the container image.*npm run demo.*\n$/);
});

test('the chart has a value for every flag', async (context) => {
  skipWithoutHelm(context);
  const help = await mustRun(process.execPath, [JSON.parse(image.ENTRYPOINT)[1], 'run', '--help'], { cwd: image.cwd });
  const offByDefault = {
    defaultDialect: 'alb',
    defaultGateway: 'public',
    ambassadorId: 'edge',
    traefikSafeNaming: true,
    kubeconfig: '/config',
    context: 'other',
    generatedLabels: { team: 'edge' },
    extraFields: [
      { group: 'example.com', version: 'v1', kind: 'Firewall', plural: 'firewalls', path: '/spec/sources' },
    ],
    webhook: { clientCA: rootCertificates[0] },
  };
  const [, ...args] = podOf(render(offByDefault)).containers[0].args;
  const needNoValue = ['--help', '--namespace', '--apiserver-port', '--apiserver-protocol'];
  const flags = [...help.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)/gm)].map(([, flag]) => flag);

  expect(args.map((arg) => arg.split('=')[0]).sort()).toEqual(
    flags.filter((flag) => !needNoValue.includes(flag)).sort(),
  );
});
