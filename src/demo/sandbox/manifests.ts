import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseYaml } from '../../yaml/parse.ts';
import type { Api, Manifest } from './api.ts';
import { discover } from './discovery.ts';
import { waitFor } from './wait.ts';

interface CrdSpec {
  group: string;
  names: { kind: string };
  versions: { name: string; served: boolean }[];
}

/** Resolves a path from the package's root, which is searched for because src/ and dist/ differ in depth. */
export function packagePath(path: string): string {
  let folder = import.meta.dirname;
  while (!existsSync(join(folder, 'package.json'))) {
    if (folder === dirname(folder)) throw new Error(`cannot find ${path}: this file is outside the kube-usher package`);
    folder = dirname(folder);
  }
  return join(folder, path);
}

/** Parses manifests with the parser of `usher render`. Validation and nulls are left to the API server. */
export function parseManifests(yaml: string, file = '<text>'): Manifest[] {
  return parseYaml(file, yaml).documents.flatMap(({ value }) => (value as Manifest | null) ?? []);
}

export function readManifests(file: string): Manifest[] {
  return parseManifests(readFileSync(file, 'utf8'), file);
}

/** Applies manifests in order, and returns once the kinds of any CRDs among them are served. */
export async function applyAll(api: Api, manifests: Manifest[]): Promise<void> {
  for (const manifest of manifests) {
    await api.apply(manifest, { force: true });
    if (manifest.kind === 'CustomResourceDefinition') await waitUntilServed(api, manifest.spec as CrdSpec);
  }
}

async function waitUntilServed(api: Api, { group, names: { kind }, versions }: CrdSpec): Promise<void> {
  for (const { name } of versions.filter((version) => version.served)) {
    await waitFor(`${kind} to be served`, () => discover(api.connection, kind, `${group}/${name}`));
  }
}
