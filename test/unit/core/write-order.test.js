import { expect, test } from 'vitest';
import { inWriteOrder, isUnblocked } from '../../../src/core/write-order.ts';

const change = (action, ...dependsOn) => ({ action, dependsOn });
const actionsOf = (changes) => inWriteOrder(changes).map(({ action }) => action);

test('new objects are written before old ones are deleted, and the status comes last', () => {
  const changes = ['status', 'delete', 'update', 'create'].map((action) => change(action));
  expect(actionsOf(changes)).toEqual(['create', 'update', 'delete', 'status']);
});

test('a dependency overrules that order, through any number of steps, and is written once', () => {
  const remove = change('delete');
  const update = change('update', remove);
  expect(actionsOf([change('create', update, remove), update, remove])).toEqual(['delete', 'update', 'create']);
});

test('a write is unblocked only when all of its dependencies have succeeded', () => {
  const [a, b] = [change('create'), change('create')];
  expect(isUnblocked({ action: 'update' }, new Set())).toBe(true);
  expect(isUnblocked(change('update', a, b), new Set([a]))).toBe(false);
  expect(isUnblocked(change('update', a, b), new Set([a, b]))).toBe(true);
});
