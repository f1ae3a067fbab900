// AddressFeeds, as a part of the allowlist feature. Plans read only their status, which `src/feeds` keeps current.
import type { Feature } from '../../../../core/feature.ts';
import { AddressFeed } from '../../../../kinds/index.ts';

export const feeds: Feature = {
  resources: [{ kind: AddressFeed, writesStatus: true }],
  controllers: [],
  admission: [],
};
