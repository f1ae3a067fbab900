// What an edit of a providers ConfigMap adds and removes, for the record of changes.
import type { Context } from '../../../core/context.ts';
import { compareText } from '../../../core/metadata.ts';
import { sample } from '../../../core/problem.ts';
import type { ConfigMap } from '../../../kinds/index.ts';
import { AddressList } from '../addresses/address-list.ts';
import { Budget, countWork } from '../addresses/budget.ts';
import { editedKeys, withDependents, type ProvidersEdit } from './edited-keys.ts';
import { evaluateProvider } from './evaluate.ts';
import { hasProvider, providerIn, providersWith } from './lookup.ts';

export interface ProviderChange {
  /** The key, which may be `_revoked`. */
  name: string;
  /** Absent for a key that may have changed, and that it would take too long to compare. */
  ranges?: { added: AddressList; removed: AddressList };
}

const MAX_ENTRIES_COMPARED = 150_000;

/** The keys whose addresses differ, also through an include or an exception, in alphabetical order. */
export function providerChanges(edit: ProvidersEdit, context: Context): ProviderChange[] {
  const budget = new Budget(MAX_ENTRIES_COMPARED);
  const listIn = (configMap: ConfigMap | undefined, name: string): AddressList | undefined => {
    if (budget.isSpent) return undefined;
    if (!hasProvider(configMap, name)) return AddressList.EMPTY;
    const source = providerIn(configMap, name, providersWith(configMap, context));
    return source && evaluateProvider(source, context).evaluation.list;
  };
  const changeOf = (name: string): ProviderChange[] => {
    const [old, next] = [listIn(edit.before, name), listIn(edit.after, name)];
    if (!old || !next) return [{ name }];
    countWork((old.weightBeyond([next]) + next.weightBeyond([old])) / 4);
    const [added, removed] = [next.withoutMerged(old), old.withoutMerged(next)];
    return added.isEmpty && removed.isEmpty ? [] : [{ name, ranges: { added, removed } }];
  };
  const names = withDependents(editedKeys(edit, context), edit, context);
  return [...names].flatMap(changeOf).sort((a, b) => compareText(a.name, b.name));
}

/** One line of bounded length, such as `office: added 192.0.2.1/32; vpn: removed 203.0.113.0/24`. */
export function describeChanges(changes: readonly ProviderChange[], maxRanges = 20, maxProviders = 10): string {
  const lines = changes.slice(0, maxProviders).map(({ name, ranges }) => {
    if (!ranges) return `${name}: may have changed, but would take too long to compare`;
    const parts = Object.entries(ranges).filter(([, list]) => !list.isEmpty);
    return `${name}: ${parts.map(([verb, list]) => `${verb} ${sampleOf(list, maxRanges)}`).join(', ')}`;
  });
  const others = changes.slice(maxProviders).map(({ name }) => name);
  return [...lines, ...(others.length > 0 ? [`also changed: ${sample(others)}`] : [])].join('; ');
}

/** The first few entries, and how many more there are. */
export function sampleOf(list: AddressList, max: number): string {
  return list.firstTexts(max).join(', ') + (list.size > max ? ` and ${list.size - max} more` : '');
}
