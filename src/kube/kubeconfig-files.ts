// Reads kubeconfig files by kubectl's rules. @kubernetes/client-node's own loader rejects a file for any broken entry, even
// one that is not in use, and drops the fields that it does not know.
import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { messageOf } from '../core/errors.ts';
import { unique } from '../core/maps.ts';
import { decode, isMapping, parseYaml } from '../yaml/parse.ts';

export interface ClusterEntry {
  server: string;
  'certificate-authority'?: string;
  'certificate-authority-data'?: string;
  'insecure-skip-tls-verify'?: boolean;
  'tls-server-name'?: string;
  'proxy-url'?: string;
  extensions?: { name: string; extension: unknown }[];
}

export interface UserEntry {
  token?: string;
  tokenFile?: string;
  username?: string;
  'client-certificate'?: string;
  'client-certificate-data'?: string;
  'client-key'?: string;
  exec?: ExecEntry;
  as?: string;
  'as-uid'?: string;
  'as-groups'?: string[];
  'as-user-extra'?: Record<string, string[]>;
}

export interface ExecEntry {
  apiVersion?: string;
  command?: string;
  args?: string[];
  env?: { name: string; value: string }[];
  installHint?: string;
  interactiveMode?: 'Never' | 'IfAvailable' | 'Always';
  provideClusterInfo?: boolean;
}

type Fields = Record<string, unknown>;

interface KubeconfigFile {
  folder: string;
  content: Fields;
}

const PATH_FIELDS = ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile'];

/**
 * Returns the cluster and the user of a context, with absolute paths. The first file that defines a name, or the current
 * context, wins. Entries that the context does not use are not checked.
 */
export function readContext(paths: readonly string[], name?: string): { cluster: ClusterEntry; user: UserEntry } {
  const files = paths.map(readFile);
  const current = name ?? files.map(({ content }) => content['current-context']).find(Boolean) ?? '';
  const context = findEntry(files, 'context', current);
  const cluster = findEntry(files, 'cluster', context?.cluster);
  if (typeof cluster?.server !== 'string' || cluster.server === '') {
    const reason = context ? ` (its cluster ${JSON.stringify(context.cluster ?? '')} has no server)` : '';
    const names = files.flatMap((file) => entriesOf(file, 'context')).map((entry) => entry.name);
    const others = unique(names).filter((other) => other !== current);
    const remedy = others.length > 0 ? `pass --context with one of: ${others.join(', ')}` : `check ${paths.join(', ')}`;
    throw new Error(`the kubeconfig has no usable context ${JSON.stringify(current)}${reason}; ${remedy}`);
  }
  return { cluster: { ...cluster, server: cluster.server }, user: findEntry(files, 'user', context?.user) ?? {} };
}

function readFile(path: string): KubeconfigFile {
  try {
    const content = parseYaml(path, decode(readFileSync(path))).documents[0]?.value ?? {};
    if (!isMapping(content)) throw new Error('it is not a YAML map');
    return { folder: dirname(path), content };
  } catch (error) {
    throw new Error(`cannot read the kubeconfig ${path} (${messageOf(error)}); correct --kubeconfig or KUBECONFIG`, {
      cause: error,
    });
  }
}

function entriesOf({ content }: KubeconfigFile, type: string): Fields[] {
  const list = content[`${type}s`];
  return Array.isArray(list) ? list.filter(isMapping) : [];
}

function findEntry(files: KubeconfigFile[], type: 'context' | 'cluster' | 'user', name: unknown): Fields | undefined {
  for (const file of files) {
    const entry = entriesOf(file, type).find((each) => each.name === name);
    if (!entry) continue;
    const fields = entry[type];
    return isMapping(fields) ? withAbsolutePaths(fields, file.folder) : {};
  }
  return undefined;
}

/** A path is relative to the file that holds it. A command is a path only if it has a slash; otherwise it is on PATH. */
function withAbsolutePaths(fields: Fields, folder: string): Fields {
  const result = { ...fields };
  for (const field of PATH_FIELDS) {
    const path = fields[field];
    if (typeof path === 'string' && path !== '') result[field] = resolve(folder, path);
  }
  const { exec } = fields;
  if (isMapping(exec) && typeof exec.command === 'string' && /[/\\]/.test(exec.command))
    result.exec = { ...exec, command: resolve(folder, exec.command) };
  return result;
}
