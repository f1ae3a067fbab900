import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readPage } from '../../../src/kube/list-parser.ts';

async function parse(text, chunkSize, smallBytes) {
  const [items, chunks] = [[], []];
  const bytes = Buffer.from(text);
  for (let start = 0; start < bytes.length; start += chunkSize) chunks.push(bytes.subarray(start, start + chunkSize));
  return { ...(await readPage(chunks, (item) => items.push(item), smallBytes)), items };
}

/** A page is parsed whole, in pieces, or in pieces after a start. */
const SMALL_BYTES = [Infinity, 0, 20];

test('gives what JSON.parse gives, wherever the chunks end and wherever the items are', async () => {
  const tricky = fc.string({ unit: fc.constantFrom(...'"\\[]{},ü😀a') });
  const item = fc.dictionary(tricky, fc.oneof(tricky, fc.jsonValue()));
  const list = fc.tuple(fc.array(item), tricky, fc.boolean()).map(([items, token, itemsFirst]) => {
    const metadata = { continue: token, nested: { token } };
    return itemsFirst ? { items, metadata } : { metadata, items };
  });
  const small = fc.constantFrom(...SMALL_BYTES);
  await fc.assert(
    fc.asyncProperty(list, fc.integer({ min: 1, max: 200 }), fc.nat(2), small, async (value, size, indent, bytes) => {
      const text = JSON.stringify(value, null, indent);
      expect(await parse(text, size, bytes)).toEqual(JSON.parse(text));
    }),
    { seed: 1, numRuns: 400 },
  );
});

test.each(SMALL_BYTES)('an empty list may have null for its items (%d)', async (bytes) => {
  expect(await parse('{"metadata":{},"items":null}', 5, bytes)).toEqual({ metadata: {}, items: [] });
});

test.each(SMALL_BYTES)(
  'a response that is cut short anywhere is an error, and never a shorter list (%d)',
  async (bytes) => {
    const text = '{"metadata":{"resourceVersion":"7"},"items":[{"a":1},{"b":[2]}]}';
    for (let length = 0; length < text.length; length++)
      await expect(parse(text.slice(0, length), 7, bytes)).rejects.toThrow();
  },
);
