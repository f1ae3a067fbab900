// A feed that is deleted and created again, as `kubectl replace --force` does, comes back with no status.
import type { KubeObject } from '../../../../core/objects.ts';
import { AddressFeed } from '../../../../kinds/index.ts';

/** The field exists only in Usher's caches. */
type CachedFeed = AddressFeed & { inheritedAddresses?: readonly string[] };

/** The last good list, which is undefined for a feed that has never been fetched. */
export function addressesOf(feed: CachedFeed): readonly string[] | undefined {
  return feed.status?.addresses ?? feed.inheritedAddresses;
}

/** Gives a replacement with the same URL the list of the feed that it replaces, until it has one in its own status. */
export function inheritAddresses(before: KubeObject, after: KubeObject): KubeObject {
  if (!AddressFeed.is(before) || !AddressFeed.is(after)) return after;
  if (after.status?.addresses || after.spec?.url !== before.spec?.url) return after;
  const { inheritedAddresses }: CachedFeed = before;
  const inherited = after.metadata.uid === before.metadata.uid ? inheritedAddresses : addressesOf(before);
  const feed: CachedFeed = { ...after, inheritedAddresses: inherited };
  return inherited ? feed : after;
}
