// What an edit of a providers ConfigMap adds and removes, for previews and logs.
import type { Context } from '../../../core/context.ts';
import { sample } from '../../../core/problem.ts';
import type { ConfigMap } from '../../../kinds/index.ts';
import { AddressList } from '../addresses/address-list.ts';
import { evaluateProvider } from './evaluate.ts';
import { findProvider, hasProvider, providersWith, REVOKED } from './lookup.ts';
import { MOST_PROVIDERS, MOST_WORK_IN_ALL } from './provider-check.ts';

export interface ProviderChange {
  /** The key, which may be `_revoked`. */
  name: string;
  added: AddressList;
  removed: AddressList;
}

/**
 * The keys whose addresses differ, also through an include or an exception. `before` is absent for a creation, and
 * `after` for a deletion. Keys past the limits of a ConfigMap are left out.
 */
export function providerChanges(
  before: ConfigMap | undefined,
  after: ConfigMap | undefined,
  context: Context,
): ProviderChange[] {
  let work = 0;
  const listIn = (configMap: ConfigMap | undefined, name: string): AddressList => {
    if (!hasProvider(configMap, name)) return AddressList.EMPTY;
    const providers = providersWith(configMap, context);
    const source = name === REVOKED && providers.local ? undefined : findProvider(name, providers, context.memo);
    const evaluated = source && evaluateProvider(source, context);
    work += evaluated?.work ?? 0;
    return evaluated?.evaluation.list ?? AddressList.EMPTY;
  };
  const names = [after, before].flatMap((each) => Object.keys(each?.data ?? {}).slice(0, MOST_PROVIDERS));
  return [...new Set(names)].sort().flatMap((name) => {
    if (work > 2 * MOST_WORK_IN_ALL) return [];
    const change = difference(listIn(before, name), listIn(after, name));
    return change.added.isEmpty && change.removed.isEmpty ? [] : { name, ...change };
  });
}

export function difference(before: AddressList, after: AddressList): Omit<ProviderChange, 'name'> {
  return { added: after.outside(before), removed: before.outside(after) };
}

/** One line of bounded length, such as `office: added 192.0.2.1/32; vpn: removed 203.0.113.0/24`. */
export function describeChanges(changes: readonly ProviderChange[], mostRanges = 20, mostProviders = 10): string {
  const lines = changes.slice(0, mostProviders).map(({ name, added, removed }) => {
    const parts = Object.entries({ added, removed }).filter(([, list]) => !list.isEmpty);
    return `${name}: ${parts.map(([verb, list]) => `${verb} ${sampleOf(list, mostRanges)}`).join(', ')}`;
  });
  const others = changes.slice(mostProviders).map(({ name }) => name);
  return [...lines, ...(others.length > 0 ? [`also changed: ${sample(others)}`] : [])].join('; ');
}

/** The first few entries, and how many more there are. */
export function sampleOf(list: AddressList, most: number): string {
  return list.firstTexts(most).join(', ') + (list.size > most ? ` and ${list.size - most} more` : '');
}
