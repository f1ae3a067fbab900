import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { stringify } from 'yaml';
import { format } from '../core/problem.ts';
import { decode, readManifests } from '../render/manifests.ts';
import { faultIn, type Manifest } from '../render/schema.ts';
import { simulate } from '../render/simulate.ts';
import { policyFrom, type PolicyFlags } from './flags.ts';

export interface RenderFlags extends PolicyFlags {
  filename: string[];
  output: 'yaml' | 'json';
}

export async function render(flags: RenderFlags): Promise<number> {
  const manifests: Manifest[] = [];
  for (const file of (await Promise.all([...new Set(flags.filename)].map(filesIn))).flat()) {
    const text = decode(await (file === '-' ? buffer(process.stdin) : readFile(file)));
    for (const manifest of readManifests(file === '-' ? '<stdin>' : file, text, faultIn)) manifests.push(manifest);
  }
  if (manifests.length === 0)
    throw new Error(`no objects in ${flags.filename.join(', ')}; pass manifests in YAML or JSON`);

  const { objects, findings } = simulate(manifests, policyFrom(flags));
  for (const { subject, problem, refused } of findings) {
    process.stderr.write(`${refused ? 'Refused' : 'Warning'}: ${subject}: ${format(problem)}\n`);
  }
  process.stdout.write(flags.output === 'json' ? asList(objects) : objects.map(asDocument).join('---\n'));
  return findings.some((finding) => finding.refused) ? 1 : 0;
}

/** A folder stands for the YAML and JSON files in it and below it, by name. */
async function filesIn(path: string): Promise<string[]> {
  if (path === '-') return [path];
  const stats = await stat(path).catch(() => undefined);
  if (!stats) throw new Error(`cannot read ${path}; pass a file, a folder or - to -f`);
  if (!stats.isDirectory()) return [path];
  const entries = await readdir(path, { withFileTypes: true });
  const wanted = entries.filter(
    (entry) => !entry.name.startsWith('.') && (entry.isDirectory() || /\.(ya?ml|json)$/i.test(entry.name)),
  );
  const names = wanted.map((entry) => entry.name).sort();
  return (await Promise.all(names.map((name) => filesIn(join(path, name))))).flat();
}

function asList(items: readonly Manifest[]): string {
  return `${JSON.stringify({ apiVersion: 'v1', kind: 'List', items }, undefined, 2)}\n`;
}

function asDocument(object: Manifest): string {
  return stringify(object, { version: '1.1', lineWidth: 0, aliasDuplicateObjects: false });
}
