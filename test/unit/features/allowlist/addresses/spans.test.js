import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FAMILIES } from '../../../../../src/features/allowlist/addresses/cidr.ts';
import { compareSpans, sortSpans } from '../../../../../src/features/allowlist/addresses/spans.ts';

test('a long list is sorted as a short one would be, with equal spans in their order', () => {
  const addresses = FAMILIES.flatMap(({ first, last }) => [
    fc.bigInt(first, last - 2n),
    fc.bigInt(first, first + 9n),
    fc.bigInt(last - 9n, last - 2n),
  ]);
  const drawn = fc.sample(fc.tuple(fc.oneof(...addresses), fc.bigInt(0n, 2n)), { seed: 1, numRuns: 3000 });
  const spans = drawn.map(([first, more], position) => ({ first, last: first + more, position }));
  expect(sortSpans(spans)).toEqual(spans.toSorted(compareSpans));
});
