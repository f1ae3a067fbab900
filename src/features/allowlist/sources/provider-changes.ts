// What an edit of a providers ConfigMap adds and removes, for previews and logs.
import type { Context } from '../../../core/context.ts';
import { compareText, refOf } from '../../../core/metadata.ts';
import { sample } from '../../../core/problem.ts';
import type { ConfigMap } from '../../../kinds/index.ts';
import { AddressList } from '../addresses/address-list.ts';
import { Budget } from '../budget.ts';
import { evaluateProvider, type Evaluation } from './evaluate.ts';
import { findProvider, hasProvider, providersWith, REVOKED } from './lookup.ts';

export interface ProviderChange {
  /** The key, which may be `_revoked`. */
  name: string;
  /** Absent for an edited key that it would take too long to compare. */
  ranges?: { added: AddressList; removed: AddressList };
}

/** In microseconds, roughly. */
const COMPARISON = 60_000;

/**
 * The keys whose addresses differ, also through an include or an exception, in alphabetical order. `before` is absent
 * for a creation, and `after` for a deletion. Where there is too much to compare, the edited keys are still named.
 */
export function providerChanges(
  before: ConfigMap | undefined,
  after: ConfigMap | undefined,
  context: Context,
): ProviderChange[] {
  const budget = new Budget(COMPARISON, context.memo);
  const changes: ProviderChange[] = [];
  for (const { name, isEdited, versions } of versionsOfKeys(before, after, context, budget)) {
    if (!versions) {
      if (isEdited) changes.push({ name });
      continue;
    }
    const [old = AddressList.EMPTY, next = AddressList.EMPTY] = versions.map((each) => each?.list);
    budget.spend((old.weightBeyond([next]) + next.weightBeyond([old])) / 4);
    const [added, removed] = [next.outside(old), old.outside(next)];
    if (!added.isEmpty || !removed.isEmpty) changes.push({ name, ranges: { added, removed } });
  }
  return changes.sort((a, b) => compareText(a.name, b.name));
}

/** The keys that may give a request another list than before, if only in another order. */
export function changedNames(
  before: ConfigMap | undefined,
  after: ConfigMap | undefined,
  context: Context,
  budget: Budget,
): Set<string> {
  const isSame = ([old, next]: Versions): boolean =>
    old !== undefined &&
    next !== undefined &&
    old.list.equals(next.list) &&
    old.isIncomplete === next.isIncomplete &&
    (old.certain ?? old.list).equals(next.certain ?? next.list);
  const keys = [...versionsOfKeys(before, after, context, budget)];
  return new Set(keys.filter(({ versions }) => !versions || !isSame(versions)).map(({ name }) => name));
}

type Versions = readonly [before: Evaluation | undefined, after: Evaluation | undefined];

interface Key {
  name: string;
  /** Whether its own text differs. */
  isEdited: boolean;
  /** Absent once the budget is spent. */
  versions?: Versions;
}

/** Each key that has an effect, the edited ones first, and of those the short ones. */
function* versionsOfKeys(
  before: ConfigMap | undefined,
  after: ConfigMap | undefined,
  context: Context,
  budget: Budget,
): Generator<Key> {
  const subject = after ?? before;
  const isClusterWide = subject !== undefined && refOf(subject).namespace === context.config.namespace;
  const evaluate = (configMap: ConfigMap | undefined, name: string): Evaluation | undefined => {
    if (!hasProvider(configMap, name)) return undefined;
    const source = findProvider(name, providersWith(configMap, context), context.memo);
    return source && evaluateProvider(source, context).evaluation;
  };
  const lengthOf = (name: string): number => (before?.data?.[name]?.length ?? 0) + (after?.data?.[name]?.length ?? 0);
  const keys = [...new Set([after, before].flatMap((each) => Object.keys(each?.data ?? {})))]
    .filter((name) => isClusterWide || name !== REVOKED)
    .map((name) => ({ name, isEdited: before?.data?.[name] !== after?.data?.[name] }))
    .sort((a, b) => Number(b.isEdited) - Number(a.isEdited) || lengthOf(a.name) - lengthOf(b.name));
  for (const key of keys) {
    const old = budget.isSpent ? undefined : evaluate(before, key.name);
    yield budget.isSpent ? key : { ...key, versions: [old, evaluate(after, key.name)] };
  }
}

/** One line of bounded length, such as `office: added 192.0.2.1/32; vpn: removed 203.0.113.0/24`. */
export function describeChanges(changes: readonly ProviderChange[], mostRanges = 20, mostProviders = 10): string {
  const lines = changes.slice(0, mostProviders).map(({ name, ranges }) => {
    if (!ranges) return `${name}: edited, and too large to compare`;
    const parts = Object.entries(ranges).filter(([, list]) => !list.isEmpty);
    return `${name}: ${parts.map(([verb, list]) => `${verb} ${sampleOf(list, mostRanges)}`).join(', ')}`;
  });
  const others = changes.slice(mostProviders).map(({ name }) => name);
  return [...lines, ...(others.length > 0 ? [`also changed: ${sample(others)}`] : [])].join('; ');
}

/** The first few entries, and how many more there are. */
export function sampleOf(list: AddressList, most: number): string {
  return list.firstTexts(most).join(', ') + (list.size > most ? ` and ${list.size - most} more` : '');
}
