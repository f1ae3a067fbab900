import { mkdir, rm } from 'node:fs/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));

/** Imports a module that is, or imports, TypeScript, which Node 20 cannot. `path` starts at the package's root. */
export async function importSource(path) {
  const folder = `${root}node_modules/.cache`;
  const outfile = `${folder}/usher-${process.pid}-${path.replace(/\W/g, '-')}.mjs`;
  await mkdir(folder, { recursive: true });
  await build({
    absWorkingDir: root,
    entryPoints: [path],
    outfile,
    bundle: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
  });
  try {
    return await import(pathToFileURL(outfile).href);
  } finally {
    await rm(outfile);
  }
}
