// The Dockerfile, built by buildah with no container engine, in a store of its own. No image is pulled: the base image
// is this machine's Node, npm and shell under the name of the real one.
import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, beforeEach } from 'vitest';
import { lastLines } from '../../src/demo/sandbox/run.ts';
import { mustRun, packagePath, run } from './sandbox/index.js';

const BASE = 'docker.io/library/node:24-slim';
const NAME = 'localhost/kube-usher';
const BUILD_TIMEOUT_MS = 600_000;
const IS_OLDER_THAN_BASE = parseInt(process.versions.node) < 24;

/** One image for the tests of this file or `describe`. Where none can be built, they are skipped with the reason. */
export function useImage() {
  const image = new Image();
  let obstacle;
  beforeAll(async () => {
    obstacle = (await whyNoBuildah()) ?? (await image.makeBase());
    if (!obstacle) await image.build();
  }, BUILD_TIMEOUT_MS);
  afterAll(() => image.remove());
  beforeEach(({ skip }) => skip(obstacle !== undefined, obstacle));
  return image;
}

async function whyNoBuildah() {
  if (process.platform !== 'linux') return 'buildah needs Linux';
  if (await pathOf('buildah')) return undefined;
  if (process.env.CI) throw new Error('buildah is not on the PATH');
  return 'buildah is not on the PATH';
}

class Image {
  /** The image's OCI configuration. */
  config;
  /** A copy of its working folder. */
  folder;
  #home;
  #container;

  /** Returns why not, if this user may not run containers on this machine. */
  async makeBase() {
    this.#home = mkdtempSync(join(tmpdir(), 'usher-image-'));
    const context = join(this.#home, 'base');
    await copyNodeTo(join(context, 'root'));
    const steps = ['FROM scratch', 'COPY root /', 'ENV PATH=/usr/local/bin:/usr/bin:/bin', 'RUN node --version'];
    writeFileSync(join(context, 'Dockerfile'), steps.join('\n'));
    const { code, stderr } = await run('buildah', this.#argsToBuild(BASE, context));
    return code === 0 ? undefined : `buildah cannot run a container here: ${lastLines(stderr, 3)}`;
  }

  async build() {
    const files = join(this.#home, 'files');
    const flags = [...(await npmVolumes(this.#home)), `--output=type=local,dest=${files}`];
    await mustRun('buildah', this.#argsToBuild(NAME, packagePath(''), flags));
    this.config = JSON.parse(await mustRun('buildah', this.#args('inspect', '--type=image', NAME))).OCIv1.config;
    this.folder = join(files, this.config.WorkingDir);
    this.#container = (await mustRun('buildah', this.#args('from', '--pull-never', NAME))).trim();
  }

  /** Runs the entry point with these arguments, as the image's user. */
  run(...args) {
    // An older Node does not know all of the image's options.
    const flags = ['--isolation=chroot', ...(IS_OLDER_THAN_BASE ? ['--env=NODE_OPTIONS='] : [])];
    return run('buildah', this.#args('run', ...flags, this.#container, '--', ...this.config.Entrypoint, ...args));
  }

  async remove() {
    if (!this.#home) return;
    // Without root, the store's files belong to other user ids, and only buildah can remove them.
    await run('buildah', this.#args('rm', '--all'));
    await run('buildah', this.#args('rmi', '--all', '--force'));
    await rm(this.#home, { recursive: true, force: true });
  }

  #argsToBuild(tag, context, flags = []) {
    return this.#args('build', '--isolation=chroot', '--pull-never', `--tag=${tag}`, ...flags, context);
  }

  #args(...args) {
    return [`--root=${this.#home}/store`, `--runroot=${this.#home}/run`, '--storage-driver=vfs', ...args];
  }
}

async function pathOf(program) {
  return (await run('sh', ['-c', `command -v ${program}`])).stdout.trim();
}

/** Programs and their libraries keep their paths, by which they find each other. */
async function copyNodeTo(root) {
  const copy = (path, to = path) => cpSync(realpathSync(path), join(root, to), { recursive: true });
  for (const program of [process.execPath, '/bin/sh', '/usr/bin/env']) {
    const libraries = (await run('ldd', [program])).stdout.match(/\/\S+(?= \(0x)/g) ?? [];
    for (const path of [program, ...libraries]) copy(path);
  }
  const npm = realpathSync(await pathOf('npm'));
  copy(dirname(dirname(npm)), '/usr/local/lib/node_modules/npm');
  for (const folder of ['usr/local/bin', 'root', 'tmp', 'etc']) mkdirSync(join(root, folder), { recursive: true });
  writeFileSync(join(root, 'etc/passwd'), 'root:x:0:0::/root:/bin/sh\n');
  symlinkSync('../lib/node_modules/npm/bin/npm-cli.js', join(root, 'usr/local/bin/npm'));
  if (process.execPath !== '/usr/local/bin/node') symlinkSync(process.execPath, join(root, 'usr/local/bin/node'));
}

/** Lends the build npm's cache and registry, so that it fetches only what `npm ci` would fetch on this machine. */
async function npmVolumes(home) {
  const { registry, cache, cafile } = JSON.parse(await mustRun('npm', ['config', 'list', '--json']));
  const authorities = [cafile, process.env.NODE_EXTRA_CA_CERTS].find((file) => file && existsSync(file));
  const settings = [`registry=${registry}`, 'prefer-offline=true', 'audit=false', 'update-notifier=false'];
  if (authorities) settings.push('cafile=/root/authorities.pem');
  writeFileSync(join(home, 'npmrc'), settings.join('\n'));
  mkdirSync(cache, { recursive: true });
  return [
    `--volume=${home}/npmrc:/root/.npmrc:ro`,
    `--volume=${cache}:/root/.npm`,
    ...(authorities ? [`--volume=${authorities}:/root/authorities.pem:ro`] : []),
  ];
}
