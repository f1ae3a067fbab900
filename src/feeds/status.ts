// What a feed's status should say.
import { same } from '../core/diff.ts';
import { unique } from '../core/maps.ts';
import type { Change } from '../core/plan.ts';
import { addressesOf, readyOf } from '../features/allowlist/index.ts';
import type { AddressFeed } from '../kinds/index.ts';
import { addressesByHost, hasAddresses, type Lookup } from './hosts.ts';

/** What the fetches for one version of a feed's spec have come to. */
export interface FetchResult {
  /** From the last fetch that succeeded, if any did. */
  addresses?: readonly string[];
  /** For `spec.hosts`, in place of `addresses`. */
  lookups?: readonly Lookup[];
  /** Set if the latest fetch failed, or a part of it. */
  failure?: string;
}

/** The write that brings the status up to date: none if it would say the same. `now` is a timestamp of the API. */
export function statusChange(feed: AddressFeed, result: FetchResult, now: string): Change[] {
  const observedGeneration = feed.metadata.generation;
  const { lookups, failure } = result;
  const hosts = lookups && addressesByHost(lookups, feed);
  const fetched = hosts ? unique(hosts.flatMap((host) => host.addresses ?? [])).sort() : result.addresses;
  const addresses = fetched ?? addressesOf(feed);
  const conditions = feed.status?.conditions ?? [];
  const old = readyOf(feed);
  const consequence = consequenceOfFailure(addresses, hosts !== undefined && lookups?.some(hasAddresses));
  const verdict =
    failure === undefined
      ? { status: 'True', reason: 'Fetched', message: 'the list is current' }
      : { status: 'False', reason: 'FeedFailed', message: `${failure}. ${consequence}` };
  const lastTransitionTime = old?.status === verdict.status ? old.lastTransitionTime : now;
  const ready = { type: 'Ready', ...verdict, observedGeneration, lastTransitionTime };
  const status = {
    ...feed.status,
    addresses,
    hosts: fetched ? hosts : feed.status?.hosts,
    count: addresses?.length,
    lastChangeTime: same(addresses, feed.status?.addresses) ? feed.status?.lastChangeTime : now,
    observedGeneration,
    conditions: old ? conditions.map((each) => (each === old ? ready : each)) : [...conditions, ready],
  };
  const after: AddressFeed = { ...feed, status };
  return same(feed.status, status) ? [] : [{ action: 'status', before: feed, after }];
}

function consequenceOfFailure(addresses: readonly string[] | undefined, followsHosts = false): string {
  if (!addresses) return 'The feed has no list yet';
  if (followsHosts) return 'The list follows the hosts that answer';
  return addresses.length > 0 ? 'The last good list stays' : 'The list is empty';
}

/**
 * When the list was last known to be current, as far as the stored object tells, or 0 if it never was. A fetch that
 * changes nothing is not recorded, so this is all that a new leader has until its own first success.
 */
export function lastKnownCurrent(feed: AddressFeed, now: number): number {
  const ready = readyOf(feed);
  if (!feed.status?.addresses) return 0;
  return ready?.status === 'False' ? Date.parse(ready.lastTransitionTime ?? '') || 0 : now;
}
