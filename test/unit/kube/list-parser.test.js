import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ListParser } from '../../../src/kube/list-parser.ts';

function parse(text, chunkSize) {
  const items = [];
  const parser = new ListParser((item) => items.push(item));
  const bytes = Buffer.from(text);
  for (let start = 0; start < bytes.length; start += chunkSize) parser.write(bytes.subarray(start, start + chunkSize));
  return { ...parser.end(), items };
}

test('gives what JSON.parse gives, wherever the chunks end and wherever the items are', () => {
  const tricky = fc.string({ unit: fc.constantFrom(...'"\\[]{},ü😀a') });
  const item = fc.dictionary(tricky, fc.oneof(tricky, fc.jsonValue()));
  const list = fc.tuple(fc.array(item), tricky, fc.boolean()).map(([items, token, itemsFirst]) => {
    const metadata = { continue: token, nested: { token } };
    return itemsFirst ? { items, metadata } : { metadata, items };
  });
  fc.assert(
    fc.property(list, fc.integer({ min: 1, max: 200 }), fc.nat(2), (value, chunkSize, indent) => {
      const text = JSON.stringify(value, null, indent);
      expect(parse(text, chunkSize)).toEqual(JSON.parse(text));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('an empty list may have null for its items', () => {
  expect(parse('{"metadata":{},"items":null}', 5)).toEqual({ metadata: {}, items: [] });
});

test('a response that is cut short anywhere is an error, and never a shorter list', () => {
  const text = '{"metadata":{"resourceVersion":"7"},"items":[{"a":1},{"b":[2]}]}';
  for (let length = 0; length < text.length; length++) expect(() => parse(text.slice(0, length), 7)).toThrow();
});
