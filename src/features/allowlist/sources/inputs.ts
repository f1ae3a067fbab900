import { idOf } from '../../../core/cached.ts';
import type { Context } from '../../../core/context.ts';
import type { AddressFeed } from '../../../kinds/index.ts';
import { addressesOf } from './feeds.ts';
import { findFeed } from './lookup.ts';

/**
 * What a list depends on besides the ConfigMaps: the time, and the feeds that it looked for. These are known only after
 * the list has been worked out, so they cannot be in a cache key. `areCurrent` reads them again, which also tells the
 * reconciler to watch them.
 */
export class Inputs {
  private readonly feeds = new Map<string, number>();
  private validFrom = -Infinity;
  private validUntil = Infinity;

  hasReached(time: number, { clock }: Context): boolean {
    const isReached = clock.hasReached(time);
    if (isReached) this.validFrom = Math.max(this.validFrom, time);
    else this.validUntil = Math.min(this.validUntil, time);
    return isReached;
  }

  feed(name: string, context: Context): AddressFeed | undefined {
    const feed = findFeed(name, context);
    this.feeds.set(name, versionOf(feed));
    return feed;
  }

  add(other: Inputs): void {
    for (const [name, version] of other.feeds) this.feeds.set(name, version);
    this.validFrom = Math.max(this.validFrom, other.validFrom);
    this.validUntil = Math.min(this.validUntil, other.validUntil);
  }

  areCurrent(context: Context): boolean {
    if (context.clock.now < this.validFrom || context.clock.hasReached(this.validUntil)) return false;
    for (const [name, version] of this.feeds) if (versionOf(findFeed(name, context)) !== version) return false;
    return true;
  }
}

function versionOf(feed: AddressFeed | undefined): number {
  return feed ? idOf(addressesOf(feed)) : -1;
}
