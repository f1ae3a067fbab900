// AddressFeeds, as a part of the allowlist feature. Plans read only their status, which `src/feeds` keeps current.
import { controllerFor } from '../../../../core/controller.ts';
import type { Feature } from '../../../../core/feature.ts';
import { AddressFeed } from '../../../../kinds/index.ts';
import { inheritAddresses } from './replacement.ts';
import { checkFeed } from './status.ts';

export { readBody, type BodySettings } from './body.ts';
export { checkAddresses, firstUrl, hostOf, proxyFor, redirectedUrl } from './destination.ts';
export { FeedFailure } from './failure.ts';
export { nextFetchMs, readRetryAfter, settingsOf, type FeedSettings } from './settings.ts';
export { lastKnownCurrent, statusChange, type FetchResult } from './status.ts';

export const feeds: Feature = {
  // Uninstalling deletes the feeds, in whatever order the tool likes. The grace period lets the rest of it catch up.
  resources: [{ kind: AddressFeed, writesStatus: true, deletionGraceMs: 5000, carryOver: inheritAddresses }],
  controllers: [controllerFor({ name: 'feed', kind: AddressFeed, step: checkFeed })],
  admission: [],
};
