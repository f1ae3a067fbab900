// What an edit of a providers ConfigMap adds and removes, for previews and logs.
import type { Context } from '../../../core/context.ts';
import { refOf } from '../../../core/metadata.ts';
import { sample } from '../../../core/problem.ts';
import type { ConfigMap } from '../../../kinds/index.ts';
import { AddressList } from '../addresses/address-list.ts';
import { evaluateProvider, type Evaluation } from './evaluate.ts';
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
  return versionsOfKeys(before, after, context).flatMap(({ name, versions }) => {
    const [old = AddressList.EMPTY, next = AddressList.EMPTY] = versions?.map((each) => each?.list) ?? [];
    const [added, removed] = [next.outside(old), old.outside(next)];
    return added.isEmpty && removed.isEmpty ? [] : { name, added, removed };
  });
}

/** The keys that may give a request another list than before, if only in another order. */
export function changedNames(
  before: ConfigMap | undefined,
  after: ConfigMap | undefined,
  context: Context,
): Set<string> {
  const isSame = ([old, next]: Versions): boolean =>
    old !== undefined &&
    next !== undefined &&
    old.list.equals(next.list) &&
    old.isIncomplete === next.isIncomplete &&
    (old.certain ?? old.list).equals(next.certain ?? next.list);
  const keys = versionsOfKeys(before, after, context);
  return new Set(keys.filter(({ versions }) => !versions || !isSame(versions)).map(({ name }) => name));
}

type Versions = readonly [before: Evaluation | undefined, after: Evaluation | undefined];

/** Each key that has an effect, in alphabetical order. One that is past the limits has no versions. */
function versionsOfKeys(
  before: ConfigMap | undefined,
  after: ConfigMap | undefined,
  context: Context,
): { name: string; versions?: Versions }[] {
  const subject = after ?? before;
  const isClusterWide = subject !== undefined && refOf(subject).namespace === context.config.namespace;
  let work = 0;
  const evaluate = (configMap: ConfigMap | undefined, name: string): Evaluation | undefined => {
    if (!hasProvider(configMap, name)) return undefined;
    const source = findProvider(name, providersWith(configMap, context), context.memo);
    const evaluated = source && evaluateProvider(source, context);
    work += evaluated?.work ?? 0;
    return evaluated?.evaluation;
  };
  const names = [...new Set([after, before].flatMap((each) => Object.keys(each?.data ?? {})))];
  return names
    .filter((name) => isClusterWide || name !== REVOKED)
    .sort()
    .map((name, i) =>
      work > 2 * MOST_WORK_IN_ALL || i >= 2 * MOST_PROVIDERS
        ? { name }
        : { name, versions: [evaluate(before, name), evaluate(after, name)] },
    );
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
