import { durationMs } from '../core/time.ts';
import type { Family } from '../features/allowlist/index.ts';
import type { AddressFeed } from '../kinds/index.ts';

/** A feed's spec, with its defaults. */
export interface FeedSettings {
  url: string;
  hosts: readonly string[];
  allowEmpty: boolean;
  select: readonly string[];
  intervalMs: number;
  minPrefixLength: Readonly<Record<Family, number>>;
}

/** A host's old address soon belongs to a stranger, and a lookup costs little. */
const DEFAULT_INTERVAL_MS = { url: 3_600_000, hosts: 60_000 };
const MIN_INTERVAL_MS = 5000;
/** A timer that is set for 25 days or more fires at once. */
const MAX_INTERVAL_MS = 21 * 86_400_000;

export function settingsOf({ spec }: AddressFeed): FeedSettings {
  const intervalMs = durationMs(spec?.interval ?? '') || DEFAULT_INTERVAL_MS[spec?.hosts ? 'hosts' : 'url'];
  return {
    url: spec?.url ?? '',
    hosts: spec?.hosts ?? [],
    allowEmpty: spec?.allowEmpty ?? false,
    select: spec?.select ?? [],
    intervalMs: Math.min(Math.max(intervalMs, MIN_INTERVAL_MS), MAX_INTERVAL_MS),
    minPrefixLength: { IPv4: spec?.minPrefixLength?.ipv4 ?? 8, IPv6: spec?.minPrefixLength?.ipv6 ?? 16 },
  };
}

/** The wait before the next fetch. After a failure it starts at 5 s, and doubles until it reaches the interval. */
export function nextFetchMs({ intervalMs }: Pick<FeedSettings, 'intervalMs'>, failuresInARow: number): number {
  return failuresInARow === 0 ? intervalMs : Math.min(MIN_INTERVAL_MS * 2 ** (failuresInARow - 1), intervalMs);
}
