import { expect } from 'vitest';
import { ref } from './sandbox/index.js';
import { eventually } from './eventually.js';

export function addressFeed(name, spec, status) {
  return { apiVersion: 'kube-usher.io/v1alpha1', kind: 'AddressFeed', metadata: { name }, spec, status };
}

/** Waits until the feed's status is for its latest spec, and `Ready` is as given. Returns the addresses and the message. */
export function feedWhenReadyIs(api, name, wanted, options) {
  return eventually(async () => {
    const { metadata, status } = await api.get(ref('AddressFeed', name));
    const [ready] = status.conditions;
    expect(ready).toMatchObject({ status: wanted, observedGeneration: metadata.generation });
    return { addresses: status.addresses, reason: ready.reason, message: ready.message };
  }, options);
}

/** Distinct IPv4 ranges, no two of which touch. */
export function manyRanges(count) {
  return Array.from({ length: count }, (_, i) => `10.${i >> 8}.${i & 255}.0/25`);
}
