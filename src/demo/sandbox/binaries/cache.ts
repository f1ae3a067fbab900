import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';

const STAGING = /\.staging-(\d+)-\w+$/;

export function cacheFolder(env: NodeJS.ProcessEnv): string {
  const usual = join(homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache');
  return join(env.XDG_CACHE_HOME || usual, 'kube-usher');
}

/**
 * Makes `target` exist, whole or not at all. `build` works in a private folder and returns the part to keep, which is
 * then renamed into place. So an interrupted install is never used, and two at once need no lock: the first wins.
 */
export async function installOnce(target: string, build: (staging: string) => Promise<string>): Promise<void> {
  if (existsSync(target)) return;
  const parent = dirname(target);
  await mkdir(parent, { recursive: true });
  await removeAbandoned(parent);
  const staging = await mkdtemp(join(parent, `${basename(target)}.staging-${process.pid}-`));
  try {
    await rename(await build(staging), target);
  } catch (error) {
    if (!existsSync(target)) throw error;
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

async function removeAbandoned(parent: string): Promise<void> {
  for (const name of await readdir(parent)) {
    const owner = STAGING.exec(name)?.[1];
    if (owner && !isAlive(Number(owner))) await rm(join(parent, name), { recursive: true, force: true, maxRetries: 3 });
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
