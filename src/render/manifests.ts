// Turns the text of a file into the objects that a cluster would receive from `kubectl apply`.
import { basename } from 'node:path';
import { isMapping, parseYaml, type YamlDocument } from '../yaml/parse.ts';
import { mistakeIn, type Manifest } from './schema.ts';

export interface ManifestFile {
  manifests: Manifest[];
  /** What was read but is probably a mistake. Each starts with `FILE:LINE`. */
  warnings: string[];
}

/** The paths of maps of strings, starting with the object's kind. */
const STRING_MAP =
  /\.metadata\.(labels|annotations)$|^(ConfigMap|Secret)\.(data|binaryData|stringData)$|^Service\.spec\.selector$/;
const HELM_VALUES_FILE = /(^|[-_.])values([-_.].*)?\.ya?ml$/i;

/** Reads every object in a YAML or JSON file, and unpacks lists. Throws an error that names the file and the line. */
export function readManifests(file: string, text: string): ManifestFile {
  const { documents, warnings } = parseYaml(file, text);
  if (HELM_VALUES_FILE.test(basename(file)) && documents.some(({ value }) => isMapping(value) && !value.apiVersion)) {
    throw new Error(
      `${file} looks like Helm values, not a manifest; leave it out, or run: helm template CHART -f ${file} | usher render -f -`,
    );
  }
  return { manifests: documents.flatMap((document) => objectsIn(document, document.value, [])), warnings };
}

function objectsIn(document: YamlDocument, value: unknown, path: readonly PropertyKey[]): Manifest[] {
  if (value === null) return [];
  if (Array.isArray(value)) return value.flatMap((item, index) => objectsIn(document, item, [...path, index]));
  const kind = isMapping(value) && typeof value.kind === 'string' ? value.kind : '';
  if (isMapping(value) && kind.endsWith('List') && (value.items === null || Array.isArray(value.items)))
    return objectsIn(document, value.items, [...path, 'items']);

  const object = withoutNulls(value, kind);
  const mistake = mistakeIn(object);
  if (!mistake) return [object as Manifest];
  const place = document.locate([...path, ...mistake.path]);
  throw new Error([place, mistake.path.join('.'), mistake.message].filter(Boolean).join(': '));
}

/**
 * Returns a deep copy in which nulls are treated as the API server treats them. A null field is absent, but a null in a
 * map of strings is the empty string: `kube-usher.io/allow:` with no value is an allowlist that admits nobody.
 */
function withoutNulls(value: unknown, path: string): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, `${path}[]`));
  if (!isMapping(value)) return value;
  const entries: [string, unknown][] = [];
  for (const key of Object.keys(value)) {
    const child = value[key];
    if (child !== null) entries.push([key, withoutNulls(child, `${path}.${key}`)]);
    else if (STRING_MAP.test(path)) entries.push([key, '']);
  }
  return Object.fromEntries(entries);
}
