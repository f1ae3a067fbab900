import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { PLATFORM } from '../../../src/demo/sandbox/binaries/envtest.ts';
import { findBinaries, findHelm } from '../../support/sandbox/index.js';
import { scratchFolder } from '../../support/scratch.js';

const CORE = ['etcd', 'kube-apiserver', 'kubectl'];
const ALL = [...CORE, 'kube-controller-manager', 'traefik'];

function programs(names, script = 'echo "Version: 3.7.1"', folder = scratchFolder()) {
  mkdirSync(folder, { recursive: true });
  for (const name of names) writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return folder;
}

/** Programs that write their arguments into every program they "install", and then exit with `status`. */
function installer(name, status = 0) {
  const script = `PATH='${process.env.PATH}'; args="$*"
    while [ "$1" != --prefix ]; do shift; done
    mkdir -p "$2/bin"
    for name in ${ALL.join(' ')} helm; do echo "$args" > "$2/bin/$name"; chmod +x "$2/bin/$name"; done
    echo "the installer's last words" >&2; exit ${status}`;
  return programs([name], script);
}

/** A machine with these folders on its PATH, an empty cache, and a local server for envtest's releases. */
async function machine(path, { env, tamper = false } = {}) {
  const files = new Map();
  const server = createServer(({ url }, response) =>
    response.writeHead(files.has(url) ? 200 : 404).end(files.get(url)),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;

  const releases = {};
  for (const release of ['v1.34.2', 'v1.34.10', 'v1.34.11-rc.0', 'v1.35.0']) {
    const root = scratchFolder();
    programs(CORE, `# ${release}`, join(root, 'controller-tools/envtest'));
    const archive = execFileSync('tar', ['-czf', '-', '-C', root, 'controller-tools']);
    const name = `envtest-${release}-${PLATFORM}.tar.gz`;
    const hash = createHash('sha512').update(archive).digest('hex');
    releases[release] = { [name]: { hash, selfLink: `${origin}/${name}` } };
    files.set(`/${name}`, tamper ? Buffer.concat([archive, Buffer.of(0)]) : archive);
  }
  files.set('/index.yaml', stringify({ releases }));

  const home = scratchFolder();
  const said = [];
  const search = {
    env: { PATH: path.join(delimiter), XDG_CACHE_HOME: home, ...env },
    envtestIndex: `${origin}/index.yaml`,
    report: (line) => said.push(line),
  };
  return { search, said, files, cache: join(home, 'kube-usher') };
}

describe("the machine's own programs", () => {
  test('KUBEBUILDER_ASSETS wins over PATH, and nothing is installed', async () => {
    const [assets, path] = [programs(CORE), programs(ALL)];
    const { search, said } = await machine([path, installer('micromamba')], { env: { KUBEBUILDER_ASSETS: assets } });
    expect(await findBinaries(search)).toMatchObject({ etcd: join(assets, 'etcd'), traefik: join(path, 'traefik') });
    expect(said).toEqual([]);
  });

  test('a Traefik that would ignore allowlists is passed over', async () => {
    const { search, said } = await machine([programs(ALL, 'echo "Version: 3.6.12"')]);
    expect((await findBinaries(search)).traefik).toBeUndefined();
    expect(said).toEqual([expect.stringContaining('No Traefik 3.7 or later')]);
  });
});

describe('conda-forge', () => {
  test.each(['micromamba', 'mamba', 'conda'])('%s installs pinned versions from that channel, once', async (name) => {
    const { search, said } = await machine([installer(name)]);
    const binaries = await findBinaries(search);
    expect(readFileSync(binaries.traefik, 'utf8')).toContain(
      '--override-channels -c conda-forge kubernetes-server=1.34.3',
    );
    expect(said.splice(0)[0]).toMatch(/^Installing/);
    expect(await findBinaries({ ...search, env: { ...search.env, PATH: '' } })).toEqual(binaries);
    expect(said).toEqual([]);
  });

  test('USHER_KUBERNETES_VERSION wins over PATH, and must be a version', async () => {
    const { search } = await machine([programs(ALL), installer('mamba')], {
      env: { USHER_KUBERNETES_VERSION: '1.30' },
    });
    expect(readFileSync((await findBinaries(search)).apiServer, 'utf8')).toContain('kubernetes-server=1.30 ');
    search.env.USHER_KUBERNETES_VERSION = 'latest';
    await expect(findBinaries(search)).rejects.toThrow('give a version such as 1.30');
  });

  test('Helm comes on request', async () => {
    const { search } = await machine([installer('micromamba')]);
    expect(readFileSync(await findHelm(search), 'utf8')).toContain('kubernetes-helm=4.2.0');
    await expect(findHelm((await machine([])).search)).rejects.toThrow('helm was not found');
  });

  test('installs at the same time agree, and clear away what an interrupted one left', async () => {
    const { search, cache } = await machine([installer('micromamba')]);
    programs(CORE, '', join(cache, `kubernetes.staging-${spawnSync(process.execPath, ['-v']).pid}-abc123`));
    const [first, ...others] = await Promise.all([1, 2, 3].map(() => findBinaries(search)));
    expect(others).toEqual([first, first]);
    expect(readdirSync(cache).map((name) => join(cache, name, 'bin'))).toEqual([dirname(first.traefik)]);
  });

  test('a failed install is reported and not kept, and envtest takes over', async () => {
    const { search, said, cache } = await machine([installer('micromamba', 1)]);
    await findBinaries(search);
    expect(said).toContainEqual(expect.stringContaining("the installer's last words"));
    expect(readdirSync(cache)).toEqual(['envtest-1.34']);
  });
});

describe('the envtest archive', () => {
  test('is the newest release of the minor version, is kept, and comes with a word on what is left out', async () => {
    const { search, said, files } = await machine([]);
    const binaries = await findBinaries(search);
    expect(readFileSync(binaries.apiServer, 'utf8')).toContain('v1.34.10');
    expect(said.join('\n')).toMatch(/^Downloading[^]*No kube-controller-manager.*left out[^]*No Traefik.*left out/);
    files.clear();
    expect(await findBinaries(search)).toEqual(binaries);
  });

  test('is not unpacked if its checksum differs', async () => {
    const { search, cache } = await machine([], { tamper: true });
    await expect(findBinaries(search)).rejects.toThrow('does not match its published SHA-512');
    expect(readdirSync(cache)).toEqual([]);
  });

  test('names the remedy when it cannot be had', async () => {
    const { search, files } = await machine([], { env: { USHER_KUBERNETES_VERSION: '1.3' } });
    await expect(findBinaries(search)).rejects.toThrow('no archive of Kubernetes 1.3 ');
    files.clear();
    await expect(findBinaries(search)).rejects.toThrow(/status 404.*KUBEBUILDER_ASSETS/);
  });
});
