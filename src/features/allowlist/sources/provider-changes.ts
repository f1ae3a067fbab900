// What an edit or an expiry adds to the sources of addresses and removes from them, for the record of changes.
import { Clock } from '../../../core/clock.ts';
import type { Context } from '../../../core/context.ts';
import { same } from '../../../core/diff.ts';
import type { Write } from '../../../core/feature.ts';
import { compareText } from '../../../core/metadata.ts';
import { sample } from '../../../core/problem.ts';
import type { AddressFeed, ConfigMap } from '../../../kinds/index.ts';
import { AddressList } from '../addresses/address-list.ts';
import { Budget, countWork } from '../addresses/budget.ts';
import { editedKeys, withDependents } from './edited-keys.ts';
import { evaluateProvider } from './evaluate.ts';
import type { Definition } from './language.ts';
import { hasProvider, providerIn, providersWith, sourceOfFeed } from './lookup.ts';

export interface ProviderChange {
  /** The key, which may be `_revoked`. */
  name: string;
  /** Absent for a key that may have changed, and that it would take too long to compare. */
  ranges?: { added: AddressList; removed: AddressList };
}

const MAX_ENTRIES_COMPARED = 150_000;

/** The keys whose addresses differ, also through an include or an exception, in alphabetical order. */
export function providerChanges(edit: Write<ConfigMap>, context: Context): ProviderChange[] {
  return compare(editedKeys(edit, context), edit, context, context);
}

/** The same for the entries of a ConfigMap that have expired after `since`. */
export function expiredProviders(configMap: ConfigMap, since: number, context: Context): ProviderChange[] {
  const expired = editedKeys({ after: configMap }, context).filter((name) => {
    const source = mayExpire(configMap.data?.[name] ?? '') ? providerIn(configMap, name, {}) : undefined;
    return source !== undefined && hasExpired(source.definition, since, context);
  });
  return compare(expired, { before: configMap, after: configMap }, contextAt(since, context), context);
}

function compare(keys: readonly string[], edit: Write<ConfigMap>, earlier: Context, later: Context): ProviderChange[] {
  const budget = new Budget(MAX_ENTRIES_COMPARED);
  const listIn = (configMap: ConfigMap | undefined, name: string, context: Context): AddressList | undefined => {
    if (budget.isSpent) return undefined;
    if (!hasProvider(configMap, name)) return AddressList.EMPTY;
    const source = providerIn(configMap, name, providersWith(configMap, context));
    return source && evaluateProvider(source, context).evaluation.list;
  };
  return [...withDependents(keys, edit, later)]
    .flatMap((name) => differenceOf(name, listIn(edit.before, name, earlier), listIn(edit.after, name, later)))
    .sort((a, b) => compareText(a.name, b.name));
}

/** The fields of a feed's spec that a write changes, and the addresses. It gives no URL, which may hold a token. */
export function describeFeedChange({ before, after }: Write<AddressFeed>, { admission }: Context): string[] {
  const name = (after ?? before)?.metadata.name ?? '';
  const [old, next]: Record<string, unknown>[] = before && after ? [{ ...before.spec }, { ...after.spec }] : [];
  const fields = Object.keys({ ...old, ...next }).filter((field) => !same(old?.[field], next?.[field]));
  const listOf = (feed?: AddressFeed): AddressList =>
    (feed && sourceOfFeed(feed)?.definition.terms[0]?.list) ?? AddressList.EMPTY;
  // The API server ignores the status that a user's write has, or lacks.
  const addresses = admission && after ? [] : differenceOf(name, listOf(before), listOf(after));
  const edit = `${name}: changed ${fields.map((field) => `spec.${field}`).join(', ')}`;
  return [...(fields.length > 0 ? [edit] : []), ...describeChanges(addresses)];
}

/** Returns nothing for equal lists. A list is undefined if it would take too long to work out. */
export function differenceOf(name: string, old?: AddressList, next?: AddressList): ProviderChange[] {
  if (!old || !next) return [{ name }];
  countWork((old.weightBeyond([next]) + next.weightBeyond([old])) / 4);
  const [added, removed] = [next.withoutMerged(old), old.withoutMerged(next)];
  return added.isEmpty && removed.isEmpty ? [] : [{ name, ranges: { added, removed } }];
}

/** A quick way to tell that a text has no entry with an end. */
export function mayExpire(text: string): boolean {
  return /until/i.test(text);
}

/** Whether an entry has ended after `since`. It asks the clock about every later end. */
export function hasExpired({ terms }: Definition, since: number, { clock }: Context): boolean {
  return terms.filter(({ until = since }) => until > since && clock.hasReached(until)).length > 0;
}

export function contextAt(time: number, context: Context): Context {
  return { ...context, clock: new Clock(time) };
}

/** Phrases of bounded length, such as `office: added 192.0.2.1/32` and `vpn: removed 203.0.113.0/24`. */
export function describeChanges(changes: readonly ProviderChange[], maxRanges = 20, maxProviders = 10): string[] {
  const lines = changes.slice(0, maxProviders).map(({ name, ranges }) => {
    if (!ranges) return `${name}: may have changed, but would take too long to compare`;
    const parts = Object.entries(ranges).filter(([, list]) => !list.isEmpty);
    return `${name}: ${parts.map(([verb, list]) => `${verb} ${list.sample(maxRanges)}`).join(', ')}`;
  });
  const others = changes.slice(maxProviders).map(({ name }) => name);
  return [...lines, ...(others.length > 0 ? [`also changed: ${sample(others)}`] : [])];
}
