import { lookup } from 'node:dns';
import type { LookupFunction } from 'node:net';
import { checkAddresses } from './destination.ts';
import type { FeedFailure } from './failure.ts';

/**
 * Resolves a name, and fails if it has a link-local address. The connection goes to the very addresses that were checked,
 * so a name cannot change its answer in between.
 */
export const lookupUnlessLinkLocal: LookupFunction = (hostname, options, callback) => {
  lookup(hostname, options, (error, found, family) => {
    try {
      if (!error) checkAddresses(typeof found === 'string' ? [found] : found.map(({ address }) => address));
    } catch (refusal) {
      error = refusal as FeedFailure;
    }
    callback(error, found, family);
  });
};
