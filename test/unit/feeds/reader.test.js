import { expect, test } from 'vitest';
import { settingsOf } from '../../../src/feeds/settings.ts';
import { BodyReader } from '../../../src/feeds/reader.ts';
import { packagePath } from '../../support/sandbox/index.js';
import { manyRanges } from '../../support/feeds.js';

const MIB = 1024 * 1024;
const script = packagePath('dist/feed-reader.js');
const CATASTROPHIC = [JSON.stringify(['a'.repeat(100)]), ["$[?match(@, '(a+)+b')]"]];

function read(text, select, { reader = new BodyReader({ script }), signal = new AbortController().signal } = {}) {
  const chunk = Buffer.from(text);
  return reader.read({ chunks: [chunk], bytes: chunk.length }, settingsOf({ spec: { select } }), signal);
}

test('nearly 16 MiB of JSON fits into the heap, also with text that is not Latin', async () => {
  const ranges = manyRanges(20_000);
  const prefixes = ['EC2', 'S3', 'AMAZON', 'ROUTE53', 'EBS', 'CLOUDFRONT'].flatMap((service) =>
    ranges.map((ip_prefix) => ({ ip_prefix, service, region: 'ap-southeast-1', border_group: 'ap-southeast-1' })),
  );
  const text = JSON.stringify({ note: '\u4f4f\u6240', prefixes }, null, 1);
  expect(Buffer.byteLength(text) / MIB).toBeGreaterThan(14);
  expect(await read(text, ["$.prefixes[?@.service == 'CLOUDFRONT'].ip_prefix"])).toEqual(ranges);
});

test('so does a plain list of 16 MiB', async () => {
  expect(await read('192.0.2.1 # one\n'.repeat(MIB))).toEqual(['192.0.2.1/32']);
});

test('a body that would take hundreds of MiB to parse ends only its reader', async () => {
  await expect(read(`[${'{},'.repeat(5 * MIB)}{}]`, ['$.a'])).rejects.toThrow(/too much time or memory/);
});

test('a catastrophic regular expression is interrupted', async () => {
  const reader = new BodyReader({ script, timeoutMs: 300 });
  await expect(read(...CATASTROPHIC, { reader })).rejects.toThrow(/too much time or memory; simplify spec.select/);
});

test('a reader that is stuck holds up no other, and can be aborted', async () => {
  const [reader, abort] = [new BodyReader({ script }), new AbortController()];
  const stuck = read(...CATASTROPHIC, { reader, signal: abort.signal });
  expect(await Promise.race([stuck, read('192.0.2.1', [], { reader })])).toEqual(['192.0.2.1/32']);
  abort.abort();
  await expect(stuck).rejects.toThrow(/aborted/);
});
