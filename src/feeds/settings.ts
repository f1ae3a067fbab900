import { durationMs } from '../core/time.ts';
import type { Family } from '../features/allowlist/index.ts';
import type { AddressFeed } from '../kinds/index.ts';

/** A feed's spec, with the defaults that its CRD also has. */
export interface FeedSettings {
  url: string;
  select: readonly string[];
  intervalMs: number;
  minPrefixLength: Readonly<Record<Family, number>>;
}

const DEFAULT_INTERVAL_MS = 3_600_000;
const MIN_INTERVAL_MS = 5000;
/** A timer that is set for 25 days or more fires at once. */
const MAX_INTERVAL_MS = 21 * 86_400_000;
const MAX_RETRY_AFTER_MS = 86_400_000;

export function settingsOf({ spec }: AddressFeed): FeedSettings {
  const intervalMs = durationMs(spec?.interval ?? '') || DEFAULT_INTERVAL_MS;
  return {
    url: spec?.url ?? '',
    select: spec?.select ?? [],
    intervalMs: Math.min(Math.max(intervalMs, MIN_INTERVAL_MS), MAX_INTERVAL_MS),
    minPrefixLength: { IPv4: spec?.minPrefixLength?.ipv4 ?? 8, IPv6: spec?.minPrefixLength?.ipv6 ?? 16 },
  };
}

/** The wait before the next fetch. After a failure it starts at 5 s, and doubles until it reaches the interval. */
export function nextFetchMs({ intervalMs }: Pick<FeedSettings, 'intervalMs'>, failuresInARow: number): number {
  return failuresInARow === 0 ? intervalMs : Math.min(MIN_INTERVAL_MS * 2 ** (failuresInARow - 1), intervalMs);
}

/** The wait that a Retry-After header asks for, as seconds or as a date. One answer can pause a feed for a day at most. */
export function readRetryAfter(header: string | undefined, now: number): number {
  const wait = /^\d+$/.test(header ?? '') ? Number(header) * 1000 : Date.parse(header ?? '') - now;
  return wait > 0 ? Math.min(wait, MAX_RETRY_AFTER_MS) : 0;
}
