// Writes a list as providers and the addresses that are left over.
import { Clock } from '../core/clock.ts';
import type { Context } from '../core/context.ts';
import { memoized } from '../core/maps.ts';
import { compareText, refOf } from '../core/metadata.ts';
import { EVERYTHING, type View } from '../core/view.ts';
import { AddressList, resolve, REVOKED } from '../features/allowlist/index.ts';
import { AddressFeed, ConfigMap } from '../kinds/index.ts';

export interface Provider {
  name: string;
  list: AddressList;
}

export interface Match {
  names: string[];
  /** The entries that none of those providers has. */
  rest: readonly string[];
}

/**
 * The providers that a request in this namespace can name, as they are resolved there, the narrowest first. One that has
 * a fault or an entry that will expire is left out: an object that named it would not keep its addresses.
 */
export function providersIn(namespace: string, context: Context): Provider[] {
  const { view, config } = context;
  const keysIn = (home: string): string[] =>
    Object.keys(view.get(ConfigMap, home, config.providersConfigMap)?.data ?? {});
  const names = new Set([...keysIn(namespace), ...keysIn(config.namespace), ...feedNames(view)]);
  names.delete(REVOKED);

  const providers = [...names].flatMap((name) => {
    const at = (now: number): ReturnType<typeof resolve> =>
      resolve({ key: 'adopt', text: name }, namespace, { ...context, clock: new Clock(now) });
    const { requested: list, evaluation, problems } = at(context.clock.now);
    // A provider whose name looks like an address cannot be named, because a request reads it as that address.
    const isUsable = evaluation.steps[0]?.named !== undefined && !list.isEmpty;
    const hasFault = problems.some(({ reason }) => reason === 'InvalidRange' || reason === 'UnknownProvider');
    return isUsable && !hasFault && at(Number.MAX_SAFE_INTEGER).requested.equals(list) ? [{ name, list }] : [];
  });
  const sizeOf = memoized(({ list }: Provider) => addressCount(list));
  // Of two providers with the same addresses, `match` keeps the later one. Reverse order makes that the first by name.
  return providers.sort((a, b) => Number(sizeOf(a) - sizeOf(b)) || compareText(b.name, a.name));
}

export function feedNames(view: View): string[] {
  return view.list(AddressFeed, EVERYTHING, '').map((feed) => refOf(feed).name);
}

/** Uses only providers that lie wholly inside the list, and of those only the ones that replace an entry. */
export function match(list: AddressList, providers: readonly Provider[]): Match {
  const unionOf = (some: readonly Provider[]): AddressList => AddressList.union(some.map((each) => each.list));
  let chosen = providers.filter((provider) => list.covers(provider.list));
  const provided = unionOf(chosen);
  const rest = list.filter((entry) => !provided.contains(entry));
  const replaced = list.filter((entry) => provided.contains(entry));
  for (const provider of chosen) {
    const others = chosen.filter((each) => each !== provider);
    if (unionOf(others).covers(replaced)) chosen = others;
  }
  return { names: chosen.map(({ name }) => name).sort(compareText), rest: rest.texts };
}

function addressCount({ merged }: AddressList): bigint {
  return merged.entries.reduce((sum, { first, last }) => sum + last - first + 1n, 0n);
}
