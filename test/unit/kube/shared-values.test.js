import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AddressFeed, Ingress, Service } from '../../../src/kinds/index.ts';
import { SharedValues } from '../../../src/kube/shared-values.ts';
import { trim } from '../../../src/kube/trim.ts';
import { ingress, service } from '../../support/objects.js';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');
const heapUsed = () => (collectGarbage(), process.memoryUsage().heapUsed);

const RANGES = Array.from({ length: 8000 }, (_, i) => `10.${i >> 7}.${(i % 128) * 2}.0/24`);
/** The common ranges, with one of its own at a place of its own. */
const rangesOf = (i) => RANGES.toSpliced((i * 37) % RANGES.length, 0, `192.0.${i >> 8}.${i % 256}/32`);
const fromWire = (object) => JSON.parse(JSON.stringify(object));

test.each([
  ['an annotation', Ingress, (i) => ingress({ annotations: { list: rangesOf(i).join() } })],
  ['a field', Service, (i) => service({ spec: { loadBalancerSourceRanges: rangesOf(i) } })],
])('objects that each hold a slightly different long list in %s share nearly all of it', (_, kind, make) => {
  const [shared, count] = [new SharedValues(), 200];
  const before = heapUsed();
  const objects = Array.from({ length: count }, (_, i) => trim(kind, fromWire(make(i)), shared));
  objects.forEach((object, i) => {
    const list = object.metadata.annotations?.list ?? object.spec.loadBalancerSourceRanges.join();
    expect(list === rangesOf(i).join()).toBe(true);
  });
  expect((heapUsed() - before) / objects.length).toBeLessThan(RANGES.join().length / 4);
});

test('any text is read back as it was, also through a copy of its holder', () => {
  const shared = new SharedValues();
  const piece = fc.tuple(fc.string({ unit: 'binary' }), fc.nat(3000)).map(([text, count]) => text.repeat(count));
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 4 }), (pieces) => {
      const holder = {};
      shared.setText(holder, 'key', pieces.join(''));
      return { ...holder }.key === pieces.join('');
    }),
    { seed: 1 },
  );
});

test('long lists of objects are read back as they were, however deep they lie', () => {
  const make = () => ({ rules: [{ from: RANGES.map((cidr) => ({ ipBlock: { cidr } })) }] });
  const value = make();
  new SharedValues().chunkLongLists(value);
  expect(JSON.stringify(value) === JSON.stringify(make())).toBe(true);
});

test('the list of a cluster-scoped object keeps its identity, by which results are cached', () => {
  const shared = new SharedValues();
  const feeds = Array.from({ length: 20 }, (_, i) =>
    trim(AddressFeed, { metadata: { name: 'feed' }, status: { addresses: rangesOf(i) } }, shared),
  );
  const lists = feeds.map(({ status }) => status.addresses);
  expect(feeds.every(({ status }, i) => status.addresses === lists[i])).toBe(true);
});
