// Parses YAML and JSON as kubectl does. js-yaml stays at version 4 because, like kubectl, it accepts a bracket or a quoted
// string whose later lines are not indented; version 5 does not.
import { loadAll, YAMLException, type EventType, type State } from 'js-yaml';
import { isRecord } from '../core/fields.ts';
import { quote } from '../core/problem.ts';
import { LargeInteger, READ_SCHEMA } from './scalars.ts';
import { lineOf, pairsOf, TreeBuilder, type SyntaxNode } from './syntax-tree.ts';

export interface YamlDocument {
  /** Null for an empty document. Aliases of one anchor share their value. */
  value: unknown;
  /** Returns `FILE:LINE` for the value at `path`. */
  locate: (path: readonly PropertyKey[]) => string;
}

export interface ParsedYaml {
  documents: YamlDocument[];
  /** Each starts with `FILE:LINE`. */
  warnings: string[];
}

const MAX_DEPTH = 500;
/** The aliases of one file may stand for this many bytes. Each value counts as `VALUE_BYTES`, plus its text. */
const MAX_ALIAS_BYTES = 32 * 1024 * 1024;
const VALUE_BYTES = 32;

/** What text that was pasted from a web page or a chat often holds. */
const HINTS: [RegExp, string][] = [
  [/\u00a0/, 'there is a no-break space on or above this line; replace it with a space'],
  [/^```/, 'remove the Markdown code fence'],
  [/^\s*\/[/*]/, 'JSON and YAML have no // or /* comments'],
];

/** Parses every document in a file. Throws an error that starts with `FILE:LINE`. */
export function parseYaml(file: string, text: string): ParsedYaml {
  const tree = new TreeBuilder();
  const rules = new KubectlRules(file);
  const options = {
    schema: READ_SCHEMA,
    // This lets the last of two equal keys win.
    json: true,
    maxDepth: MAX_DEPTH,
    // A merge copies what an alias stands for, and `MAX_ALIAS_BYTES` already bounds that.
    maxTotalMergeKeys: -1,
    listener: (event: EventType, state: State): void => {
      const node = tree.handle(event, state);
      if (node) rules.apply(node);
    },
  };
  const stream = asYamlStream(text);
  try {
    loadAll(stream, null, options);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw new Error(`${file}:${error.mark.line + 1}: ${error.reason}${hintFor(stream, error.mark.line)}`, {
      cause: error,
    });
  }
  const documents = tree.roots.map((root): YamlDocument => ({
    value: root.value,
    locate: (path) => `${file}:${lineOf(root, path)}`,
  }));
  return { documents, warnings: rules.warnings };
}

/** Decodes UTF-8, or the UTF-16 with a byte-order mark that Windows tools save. */
export function decode(bytes: Uint8Array): string {
  const mark = ((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0);
  return new TextDecoder(mark === 0xfffe ? 'utf-16le' : mark === 0xfeff ? 'utf-16be' : 'utf-8').decode(bytes);
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && !(value instanceof LargeInteger);
}

/** Normalizes line ends, drops byte-order marks and separates consecutive JSON objects. Line numbers do not change. */
function asYamlStream(text: string): string {
  const plain = text.replace(/\r\n?/g, '\n').replace(/(^|\n)\uFEFF/g, '$1');
  return plain.startsWith('{') ? plain.replace(/\}( *\n+)\{/g, '}$1--- {') : plain;
}

/** Names a known cause on the line of a syntax error, or just above it, where the parser did not yet notice it. */
function hintFor(text: string, lineIndex: number): string {
  const lines = text.split('\n', lineIndex + 1).slice(-3);
  const hint = HINTS.find(([pattern]) => lines.some((line) => pattern.test(line)))?.[1];
  return hint ? ` (${hint})` : '';
}

/** What kubectl does differently from js-yaml, applied to each node as soon as it is parsed. */
class KubectlRules {
  readonly warnings: string[] = [];
  private readonly completeAnchors = new Set<unknown>();
  private aliasBytes = 0;

  constructor(private readonly file: string) {}

  apply(node: SyntaxNode): void {
    const { value } = node;
    if (node.hasAnchor) this.completeAnchors.add(value);
    if (node.isRepeat) return;
    if (node.kind === 'mapping') this.applyToMapping(node);
    if (node.kind === 'alias') {
      if (typeof value === 'object' && !this.completeAnchors.has(value))
        this.fail(node, 'an alias cannot be used inside its own anchor');
      this.countExpansion(node, value, 0);
    }
    if (typeof value === 'number' && !Number.isFinite(value))
      this.fail(node, 'JSON has no infinity or NaN; put the value in quotes');
  }

  private applyToMapping(node: SyntaxNode): void {
    const mapping = node.value as Record<string, unknown>;
    const pairs = pairsOf(node);
    const seen = new Set<string>();
    for (const [key] of pairs) {
      const name = String(key.value);
      if (key.value === null) this.fail(key, 'a key cannot be null; put it in quotes');
      if (isMapping(key.value) || Array.isArray(key.value)) this.fail(key, 'a key cannot be a list or a map');
      if (seen.has(name) && !key.isMergeKey)
        this.warnings.push(`${this.file}:${key.line}: duplicate key ${quote(name)}; the last value is used`);
      seen.add(name);
    }
    // This is how js-yaml reads `{{ .Values.name }}`: a map whose key is a map.
    if (Object.hasOwn(mapping, '[object Object]') && !seen.has('[object Object]'))
      this.fail(node, 'this looks like a template; render it first, for example with helm template');
    // In YAML a merge only adds missing keys. In kubectl it also overrides the keys above it.
    if (!pairs.some(([key], index) => key.isMergeKey && index > 0)) return;
    for (const [key, { value }] of pairs) {
      if (key.isMergeKey) Object.assign(mapping, ...[value].flat().reverse());
      else mapping[String(key.value)] = value;
    }
  }

  /** Aliases of aliases grow exponentially, so a small file could otherwise fill the memory. */
  private countExpansion(alias: SyntaxNode, value: unknown, depth: number): void {
    this.aliasBytes += VALUE_BYTES + (typeof value === 'string' ? value.length : 0);
    if (this.aliasBytes > MAX_ALIAS_BYTES)
      this.fail(alias, `the aliases in this file expand to more than ${MAX_ALIAS_BYTES / 1024 / 1024} MiB`);
    if (depth > MAX_DEPTH) this.fail(alias, `this alias is nested more than ${MAX_DEPTH} levels deep`);
    if (typeof value !== 'object' || value === null) return;
    for (const [key, child] of Object.entries(value)) {
      this.aliasBytes += key.length;
      this.countExpansion(alias, child, depth + 1);
    }
  }

  private fail(node: SyntaxNode, message: string): never {
    throw new Error(`${this.file}:${node.line}: ${message}`);
  }
}
