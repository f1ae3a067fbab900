// What a plan reads decides both its cost and which edits run it again, so these tests count reads and not time.
import { expect, test } from 'vitest';
import { MemoryView } from '../../../../src/core/memory-view.ts';
import { oldestOf } from '../../../../src/features/shared/oldest.ts';
import { gameController } from '../../../../src/features/pods/game-controller.ts';
import { planService } from '../../../../src/features/service.ts';
import { contextOf } from '../../../support/config.js';
import { Rehearsal } from '../../../support/rehearsal.js';
import { gamePod, routed } from '../../../support/routing.js';

class CountingView extends MemoryView {
  /** The names of all the objects that were returned. */
  seen = new Set();
  reads = 0;

  get(...args) {
    return this.#note([super.get(...args)])[0];
  }

  list(...args) {
    return this.#note(super.list(...args));
  }

  #note(objects) {
    this.reads++;
    for (const each of objects) if (each) this.seen.add(each.metadata.name);
    return objects;
  }
}

const many = (count, make) =>
  Array.from({ length: count }, (_, i) => make(i, { name: `s${1000 + i}`, namespace: 'default' }));
const lastPlanOver = (objects) => {
  const view = new CountingView(objects);
  planService(
    objects.findLast(({ kind }) => kind === 'Service'),
    contextOf(view),
  );
  return view;
};

test.each([
  ['gateway', (i) => ({ route: 'httproute', gateway: `g${i}` })],
  ['Istio gateway', (i) => ({ route: 'istio', gateway: `g${i}` })],
  ['class', (i) => ({ route: 'ingress', 'ingress-class': `c${i}` })],
  ['path on one host', (i) => ({ route: 'ingress', host: 'a.test', path: `/${i}` })],
])('a Service with its own %s reads no other, before or after its route is stored', (_, asks) => {
  const services = many(50, (i, metadata) => routed(asks(i), metadata));
  for (const objects of [services, new Rehearsal().add(...services).objects])
    expect([...lastPlanOver(objects).seen]).toEqual(['s1049']);
});

test('of many Services that want one path, each reads only the one that has it', () => {
  const { objects } = new Rehearsal().add(...many(50, (_, metadata) => routed({ route: 'ingress' }, metadata)));
  expect([...lastPlanOver(objects).seen]).toEqual(['s1000']);
  expect([...lastPlanOver(objects.toReversed()).seen]).toEqual(['s1000']);
});

test('the number of rivals that a Service plans does not grow with their number', () => {
  const readsWith = (count) =>
    lastPlanOver([
      ...many(count, (_, metadata) => routed({ route: 'ingress', port: '81' }, metadata)),
      routed({ route: 'ingress' }, { namespace: 'default' }),
    ]).reads;
  expect(readsWith(400)).toBe(readsWith(40));
});

test('of many pods with one id, ten get Events', () => {
  const view = new MemoryView(many(50, (_, metadata) => gamePod('abc', {}, metadata)));
  expect(gameController.plan({ namespace: 'default', name: 'abc' }, contextOf(view)).eventTargets).toHaveLength(10);
});

test('the oldest few come in order, whatever the order of the input', () => {
  const services = many(30, (i) => routed({}, { name: `s${((i * 7) % 30) + 10}` }));
  expect(oldestOf(services, 3).map(({ metadata }) => metadata.name)).toEqual(['s10', 's11', 's12']);
});
