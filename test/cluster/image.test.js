// Builds the Dockerfile with buildah, on a base image that is made of this machine's Node.
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { describe, expect, onTestFinished, test } from 'vitest';
import { awaitWebhook, mustRun, packagePath, readManifests } from '../support/sandbox/index.js';
import { useImage } from '../support/image.js';
import { eventually, ingress, providers, useCluster } from '../support/index.js';
import { podOf, render, skipWithoutHelm } from '../unit/install/chart.js';

const cluster = useCluster({ usher: { start: false }, controllerManager: false, crds: ['usher'] });

const read = (path) => readFileSync(packagePath(path), 'utf8');
const filesIn = (folder) => readdirSync(folder, { recursive: true }).sort();

/** Starts Usher for one test with the chart's flags, and waits until it has given an Ingress its list. */
async function serve(options) {
  const { api, usher } = cluster;
  // Addresses and the certificate's folder stay the sandbox's own.
  const [container] = podOf(readManifests(packagePath('webhook-config/install.yaml'))).containers;
  const args = container.args.filter((arg) => /^--(?!.*-(bind-address|cert-path)=)/.test(arg));
  onTestFinished(() => usher.running && usher.stop());
  await usher.start({ args, ...options });
  await awaitWebhook(api);

  await api.apply(providers({ office: '198.51.100.7' }));
  const request = ingress({ annotations: { 'kube-usher.io/allow': 'office' } });
  await eventually(async () => {
    const { annotations } = (await api.create(request, { dryRun: true })).object.metadata;
    expect(annotations['nginx.ingress.kubernetes.io/whitelist-source-range']).toBe('198.51.100.7/32');
  });
}

describe('the image', () => {
  const image = useImage();

  test('runs the bundle as a numeric user, and holds nothing else', async () => {
    const { User, Entrypoint, Cmd } = image.config;
    expect(User).toMatch(/^[1-9]\d*:[1-9]\d*$/);
    expect([...Entrypoint, ...Cmd]).toEqual(['node', 'dist/usher.js', 'run']);
    expect(readdirSync(image.folder).sort()).toEqual(['LICENSE', 'dist', 'package.json']);

    const { version } = JSON.parse(read('package.json'));
    expect(await image.run('--version')).toMatchObject({ code: 0, stdout: `${version}\n` });
  });

  test('has the licence texts of the packages in it, and a list of them', () => {
    for (const file of ['dist/THIRD-PARTY-LICENSES.txt', 'dist/sbom.cdx.json']) {
      expect(readFileSync(join(image.folder, file), 'utf8')).toBe(read(file));
    }
  });

  test("has files that serve with the chart's flags, and write nothing", async () => {
    const before = filesIn(image.folder);
    const script = join(image.folder, image.config.Entrypoint[1]);
    await serve({ script, env: { HOME: image.folder, TMPDIR: image.folder } });

    expect(await cluster.usher.stop()).toBe(0);
    expect(filesIn(image.folder)).toEqual(before);
  });

  test('says why the demo cannot run in it', async () => {
    const outcome = await image.run('demo');
    expect(outcome).toMatchObject({ code: 1, stdout: '' });
    expect(outcome.stderr).toMatch(/^usher: the demo cannot run in the container image.*npm run demo.*\n/);
  });
});

test('Usher exports what the alerts and the dashboard read', async () => {
  await serve();
  const queries = ['alerts.yaml', 'dashboard.json'].map((file) => read(`webhook-config/chart/monitoring/${file}`));
  const names = queries.join().match(/\w+_\w+(?=\{job=)/g);
  const metrics = await cluster.usher.metrics();
  expect(names.filter((name) => !metrics.includes(`# TYPE ${name.replace(/_bucket$/, '')} `))).toEqual([]);
});

test('the chart has a value for every flag', async (context) => {
  skipWithoutHelm(context);
  const help = await mustRun(process.execPath, [packagePath('dist/usher.js'), 'run', '--help']);
  const offByDefault = {
    privateByDefault: { enabled: true, allow: 'office', except: ['edge'] },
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
