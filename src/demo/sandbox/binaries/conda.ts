import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { mustRun } from '../run.ts';
import { cacheFolder, installOnce } from './cache.ts';
import { findIn, pathFolders, withProgress, type Search } from './search.ts';

const INSTALLERS = ['micromamba', 'mamba', 'conda'];

/** The folder with the programs of these conda-forge packages; undefined if they are not cached and nothing can install them. */
export async function fromCondaForge(packages: string[], search: Search): Promise<string | undefined> {
  const target = join(cacheFolder(search.env), packages.join('_').replaceAll('=', '-'));
  if (existsSync(target)) return join(target, 'bin');
  const installer = INSTALLERS.map((name) => findIn(pathFolders(search.env), name)).find(Boolean);
  if (!installer) return undefined;
  await withProgress(search, `Installing ${packages.join(', ')} from conda-forge into ${cacheFolder(search.env)}`, () =>
    installOnce(target, async (staging) => {
      // The programs are Go binaries, which do not mind that their prefix is renamed.
      const prefix = join(staging, 'prefix');
      const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '-c', 'conda-forge'];
      // With a package cache of its own, this install shares nothing with one that runs beside it.
      const env = { ...search.env, CONDA_PKGS_DIRS: join(staging, 'packages') };
      await mustRun(installer, [...args, ...packages], { env });
      return prefix;
    }),
  );
  return join(target, 'bin');
}
