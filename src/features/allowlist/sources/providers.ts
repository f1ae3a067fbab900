// Turns a request into addresses. A provider is read once for each edit, and a request resolved once for all its objects.
import type { Context } from '../../../core/context.ts';
import type { Memo, MemoTable } from '../../../core/memo.ts';
import { keyOf, refOf } from '../../../core/metadata.ts';
import { distinct, quote, warning, type Problem } from '../../../core/problem.ts';
import { ConfigMap } from '../../../kinds/index.ts';
import { AddressList } from '../addresses/address-list.ts';
import {
  invalidRange,
  problemsOf,
  readAddresses,
  readList,
  splitEntries,
  type ParsedList,
} from '../addresses/list-reader.ts';
import type { Request } from '../request/request.ts';

export const REVOKED = '_revoked';

/** The two ConfigMaps that a name is looked up in. */
export interface Providers {
  local?: ConfigMap;
  cluster?: ConfigMap;
}

/** One name or literal address of a request, before `_revoked` is taken out. */
export interface Part {
  name: string;
  /** The ConfigMap, as `namespace/name`. Absent for a literal address. */
  provider?: string;
  list: AddressList;
}

export interface Resolution {
  /** May be empty. */
  list: AddressList;
  /** The list before `_revoked` is cut out. */
  requested: AddressList;
  /** The request admits every address, so it needs no enforcement. */
  isPublic: boolean;
  parts: readonly Part[];
  revoked: AddressList;
  problems: readonly Problem[];
}

export function providersFor(namespace: string, { view, config }: Context): Providers {
  if (!config.features.has('allowlist')) return {};
  return {
    local: view.get(ConfigMap, namespace, config.providersConfigMap),
    cluster: view.get(ConfigMap, config.namespace, config.providersConfigMap),
  };
}

const BYTES_PER_ENTRY = 200;
const PARSED: MemoTable<ParsedList> = {
  name: 'provider',
  bytesOf: ({ list }) => list.entries.length * BYTES_PER_ENTRY,
};
const RESOLVED: MemoTable<Resolution> = {
  name: 'request',
  bytesOf: ({ list }) => list.entries.length * BYTES_PER_ENTRY,
};

export function readProvider(configMap: ConfigMap | undefined, name: string, memo: Memo): ParsedList | undefined {
  const data = configMap?.data;
  if (!data || !Object.hasOwn(data, name)) return undefined;
  return memo.get(PARSED, `${memo.idOf(data)} ${name}`, () => readList(data[name] ?? ''));
}

export function placeOf(configMap: ConfigMap, name: string): string {
  return `${name} in ConfigMap ${keyOf(refOf(configMap))}`;
}

/** The addresses that a request comes to, for an object in this namespace. */
export function resolve(request: Request, namespace: string, context: Context): Resolution {
  const { memo } = context;
  const providers = providersFor(namespace, context);
  const key = `${memo.idOf(providers.cluster?.data)} ${memo.idOf(providers.local?.data)} ${request.key}\n${request.text}`;
  return memo.get(RESOLVED, key, () => lookUp(request, providers, memo));
}

function lookUp(request: Request, providers: Providers, memo: Memo): Resolution {
  const found = [...new Set(splitEntries(request.text))].map((name) => partFor(name, request.key, providers, memo));
  const parts = found.flatMap(({ part }) => part ?? []);
  const asked = new AddressList(parts.flatMap((part) => part.list.entries));
  const isPublic = asked.admitsEveryone;
  const revoked = (isPublic ? undefined : readProvider(providers.cluster, REVOKED, memo)?.list) ?? AddressList.EMPTY;
  const problems = distinct(found.flatMap((each) => each.problems)).slice(0, 20);
  return { list: asked.without(revoked), requested: asked, isPublic, parts, revoked, problems };
}

function partFor(
  name: string,
  key: string,
  { local, cluster }: Providers,
  memo: Memo,
): { part?: Part; problems: Problem[] } {
  const literal = readAddresses(name);
  if (literal) {
    const problems = problemsOf(key, { invalid: [], hostBitsSet: literal.hostBitsSet ? [name] : [] });
    return { part: { name, list: new AddressList(literal.spans) }, problems };
  }
  for (const configMap of name === REVOKED ? [] : [local, cluster]) {
    const provider = readProvider(configMap, name, memo);
    if (!configMap || !provider) continue;
    const part = { name, provider: keyOf(refOf(configMap)), list: provider.list };
    return { part, problems: problemsOf(placeOf(configMap, name), provider) };
  }
  const couldBeAName = /^[-.\w]+$/.test(name) && !/^[-.\d]+$/.test(name);
  if (!couldBeAName) return { problems: [unreadable(name, key, { local, cluster })] };
  return {
    problems: [
      warning(
        'UnknownProvider',
        `${key}: no provider ${quote(name)}; correct the name, or add it to the providers ConfigMap`,
      ),
    ],
  };
}

function unreadable(entry: string, key: string, { local, cluster }: Providers): Problem {
  const namesProvider = entry
    .split(/\s+/)
    .some((word) => [local, cluster].some((each) => Object.hasOwn(each?.data ?? {}, word)));
  if (!namesProvider) return invalidRange(key, entry);
  return warning('InvalidRange', `${key}: ${quote(entry)} is no provider or address; put commas between entries`);
}
