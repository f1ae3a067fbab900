import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { mustRun } from '../run.ts';
import { cacheFolder, installOnce } from './cache.ts';
import { withProgress, type Search } from './search.ts';

export const ENVTEST_INDEX =
  'https://raw.githubusercontent.com/kubernetes-sigs/controller-tools/HEAD/envtest-releases.yaml';

const OS = process.platform === 'win32' ? 'windows' : process.platform;
export const PLATFORM = `${OS}-${process.arch === 'x64' ? 'amd64' : process.arch}`;

interface Archive {
  /** SHA-512, in hex. */
  hash: string;
  selfLink: string;
}

interface Index {
  releases?: Record<string, Record<string, Archive>>;
}

/** The folder with etcd, kube-apiserver and kubectl from the newest envtest archive of this minor version. */
export async function fromEnvtest(version: string, search: Search): Promise<string> {
  const minor = version.split('.').slice(0, 2).join('.');
  const target = join(cacheFolder(search.env), `envtest-${minor}`);
  await installOnce(target, async (staging) => {
    const index = load((await download(search.envtestIndex)).toString()) as Index | null;
    const { selfLink, hash } = newestArchive(index, minor);
    const archive = await withProgress(search, `Downloading ${selfLink}`, () => download(selfLink));
    if (createHash('sha512').update(archive).digest('hex') !== hash) {
      throw new Error(`${selfLink} does not match its published SHA-512, so it was not unpacked`);
    }
    await writeFile(join(staging, 'envtest.tar.gz'), archive);
    await mustRun('tar', ['-xzf', 'envtest.tar.gz'], { cwd: staging });
    return join(staging, 'controller-tools', 'envtest');
  });
  return target;
}

function newestArchive(index: Index | null, minor: string): Archive {
  const archive = Object.entries(index?.releases ?? {})
    .filter(([release]) => release.startsWith(`v${minor}.`) && !release.includes('-'))
    .sort(([a], [b]) => b.localeCompare(a, 'en', { numeric: true }))
    .map(([release, archives]) => archives[`envtest-${release}-${PLATFORM}.tar.gz`])
    .find(Boolean);
  if (!archive) throw new Error(`envtest has no archive of Kubernetes ${minor} for ${PLATFORM}`);
  return archive;
}

async function download(url: string): Promise<Buffer> {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(15 * 60_000) });
    if (!response.ok) throw new Error(`status ${response.status}`);
    return Buffer.from(await response.arrayBuffer());
  } catch (cause) {
    const remedy = 'install micromamba, or set KUBEBUILDER_ASSETS to a folder with etcd, kube-apiserver and kubectl';
    throw new Error(`cannot download ${url} (${(cause as Error).message}): ${remedy}`, { cause });
  }
}
