// AddressFeeds as a source of addresses. Plans read only their status, which `src/feeds` keeps current.
import type { Context } from '../../../core/context.ts';
import { same } from '../../../core/diff.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { unchanged, type Plan } from '../../../core/plan.ts';
import { warning } from '../../../core/problem.ts';
import { AddressFeed, type Condition } from '../../../kinds/index.ts';

/** A first fetch takes no longer than this, unless no replica is fetching. */
const FIRST_FETCH_MS = 60_000;

/** The field exists only in Usher's caches. */
type CachedFeed = AddressFeed & { inheritedAddresses?: readonly string[] };

/** The last good list, which is undefined for a feed that has never been fetched. */
export function addressesOf(feed: CachedFeed): readonly string[] | undefined {
  return feed.status?.addresses ?? feed.inheritedAddresses;
}

/**
 * A feed that is deleted and created again, as `kubectl replace --force` does, comes back with no status. If its URL or
 * its hosts are the same, it keeps the old feed's list until its own status has one.
 */
export function inheritAddresses(before: KubeObject, after: KubeObject): KubeObject {
  if (!AddressFeed.is(before) || !AddressFeed.is(after)) return after;
  const hasSameSource = after.spec?.url === before.spec?.url && same(after.spec?.hosts, before.spec?.hosts);
  if (after.status?.addresses || !hasSameSource) return after;
  const { inheritedAddresses }: CachedFeed = before;
  const inherited = after.metadata.uid === before.metadata.uid ? inheritedAddresses : addressesOf(before);
  const feed: CachedFeed = { ...after, inheritedAddresses: inherited };
  return inherited ? feed : after;
}

/** Reports a feed that fails, or that has never been fetched. */
export function checkFeed(feed: AddressFeed, { clock }: Context): Plan<AddressFeed> {
  const ready = readyOf(feed);
  if (ready?.status === 'False')
    return unchanged(feed, warning('FeedFailed', ready.message ?? 'the last fetch failed'));
  const created = Date.parse(feed.metadata.creationTimestamp ?? '') || 0;
  if (addressesOf(feed) || !clock.hasReached(created + FIRST_FETCH_MS)) return unchanged(feed);
  const remedy = 'wait for Usher to fetch it, or give `usher render` the feed with its status';
  return unchanged(feed, warning('FeedFailed', `the feed has no status.addresses, so it admits nobody; ${remedy}`));
}

export function readyOf(feed: AddressFeed): Condition | undefined {
  return feed.status?.conditions?.find(({ type }) => type === 'Ready');
}
