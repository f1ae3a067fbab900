// Reads manifests as people save them.
import { isMap, isNode, isSeq, LineCounter, parseAllDocuments, type Document, type ParsedNode } from 'yaml';
import { messageOf } from '../core/errors.ts';
import type { faultIn, Manifest } from './schema.ts';

type Validator = typeof faultIn;

/** Windows tools save UTF-16, and mark it. */
export function decode(bytes: Uint8Array): string {
  const mark = ((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0);
  return new TextDecoder(mark === 0xfffe ? 'utf-16le' : mark === 0xfeff ? 'utf-16be' : 'utf-8').decode(bytes);
}

/** Every object in a YAML or JSON file, with lists unpacked. Throws an error that names the file and the line. */
export function readManifests(file: string, text: string, validate?: Validator): Manifest[] {
  const lineCounter = new LineCounter();
  const at = (offset: number): string => `${file}:${lineCounter.linePos(offset).line}`;
  // kubectl reads YAML 1.1, where `yes` is a boolean, but leaves dates and `1:30` as text.
  const options = { version: '1.1', lineCounter, prettyErrors: false, customTags: asKubectl } as const;
  return parseAllDocuments(asYamlStream(text), options).flatMap((document) => {
    const [error] = document.errors;
    if (error) throw new Error(`${at(error.pos[0])}: ${error.message}`);
    return objectsIn(document.contents, document, at, validate);
  });
}

/** Evens out line ends and marks, and separates JSON objects that follow one another. No line changes its number. */
function asYamlStream(text: string): string {
  const plain = text.replace(/\r\n?/g, '\n').replace(/^\uFEFF/gm, '');
  return plain.startsWith('{') ? plain.replace(/\}( *\n+)\{/g, '}$1--- {') : plain;
}

function asKubectl<T>(tags: T[]): T[] {
  return tags.filter((each) => {
    const { tag, format } = each as { tag?: string; format?: string };
    return tag !== 'tag:yaml.org,2002:timestamp' && format !== 'TIME';
  });
}

function objectsIn(
  node: ParsedNode | null,
  document: Document,
  at: (offset: number) => string,
  validate?: Validator,
): Manifest[] {
  if (!node) return [];
  const origin = at(node.range[0]);
  const items: unknown =
    isMap(node) && String(node.get('kind')).endsWith('List') && node.has('items') ? node.get('items') : node;
  if (isSeq<ParsedNode>(items)) return items.items.flatMap((item) => objectsIn(item, document, at, validate));
  const value = items == null ? null : valueOf(node, document, origin);
  if (value === null) return [];

  const fault = validate?.(value);
  if (!fault) return [value as Manifest];
  const culprit: unknown = isMap(node) ? node.getIn(fault.path, true) : undefined;
  const where = isNode(culprit) && culprit.range ? at(culprit.range[0]) : origin;
  throw new Error(`${where}: ${[fault.path.join('.'), fault.message].filter(Boolean).join(': ')}`);
}

/** A field that is `null` counts as absent, as it does for the API server. */
function valueOf(node: ParsedNode, document: Document, origin: string): unknown {
  try {
    return JSON.parse(
      JSON.stringify(node.toJS(document), (key, value: unknown) => (value === null && key !== '' ? undefined : value)),
    );
  } catch (error) {
    throw new Error(`${origin}: ${messageOf(error)}`, { cause: error });
  }
}
