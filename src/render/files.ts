// Finds and reads the files that `-f` names.
import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { unique } from '../core/maps.ts';
import { decode } from '../yaml/parse.ts';
import { readManifests, type ManifestFile } from './manifests.ts';

const MANIFEST_FILE = /\.(ya?ml|json)$/i;
const KUSTOMIZATION_FILE = /^(kustomization\.ya?ml|Kustomization)$/;

/** Reads files, folders and `-` for standard input, in the order given. Throws if they hold no objects. */
export async function readPaths(paths: readonly string[]): Promise<ManifestFile> {
  const files = (await Promise.all(unique(paths).map(filesIn))).flat();
  const results: ManifestFile[] = [];
  for (const file of files) {
    const bytes = await (file === '-' ? buffer(process.stdin) : readFile(file));
    results.push(readManifests(file === '-' ? '<stdin>' : file, decode(bytes)));
  }
  const manifests = results.flatMap((result) => result.manifests);
  if (manifests.length === 0) throw new Error(`no objects in ${paths.join(', ')}; pass manifests in YAML or JSON`);
  return { manifests, warnings: results.flatMap((result) => result.warnings) };
}

/** A folder stands for the YAML and JSON files in it and below it, sorted by name. */
async function filesIn(path: string): Promise<string[]> {
  if (path === '-') return [path];
  const stats = await stat(path).catch(() => undefined);
  if (!stats) throw new Error(`cannot read ${path}; pass a file, a folder or - to -f`);
  if (!stats.isDirectory()) {
    refuseUnbuilt(dirname(path), basename(path));
    return [path];
  }
  const entries = await readdir(path, { withFileTypes: true });
  for (const { name } of entries) refuseUnbuilt(path, name);
  const names = entries
    .filter((entry) => !entry.name.startsWith('.') && (entry.isDirectory() || MANIFEST_FILE.test(entry.name)))
    .map((entry) => entry.name);
  return (await Promise.all(names.sort().map((name) => filesIn(join(path, name))))).flat();
}

/** The files of a kustomization or a chart are not what reaches the cluster, so checking them would mislead. */
function refuseUnbuilt(folder: string, name: string): void {
  if (KUSTOMIZATION_FILE.test(name))
    throw new Error(`${folder} has a ${name}; build it first: kubectl kustomize ${folder} | usher render -f -`);
  if (name === 'Chart.yaml')
    throw new Error(`${folder} is a Helm chart; render it first: helm template ${folder} | usher render -f -`);
}
