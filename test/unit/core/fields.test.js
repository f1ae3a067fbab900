import { describe, expect, test } from 'vitest';
import * as f from '../../../src/core/fields.ts';

const trim = (field, value, options) => field.trim(value, { generated: false, share: (list) => list, ...options });
const named = { name: f.text };
const extra = () => ({ name: 'a', other: 1 });

describe('trim', () => {
  test.each([
    ['an object keeps only the described fields', f.object(named), extra(), { name: 'a' }],
    ['null counts as absent', f.object(named), { name: null }, {}],
    ['a whole object keeps every field', f.wholeObject(named), extra(), extra()],
    [
      'a whole object still trims the fields that it describes',
      f.wholeObject({ inner: f.object(named) }),
      { inner: extra(), other: 1 },
      { inner: { name: 'a' }, other: 1 },
    ],
    ['a list keeps its items whole, since a patch replaces it', f.list(f.object(named)), [extra()], [extra()]],
    ['a read-only list trims its items', f.readOnlyList(f.object(named)), [extra()], [{ name: 'a' }]],
    ['a value of the wrong type does not throw', f.object({ all: f.readOnlyList(f.text) }), { all: 7 }, { all: [] }],
  ])('%s', (_, field, value, expected) => {
    expect(trim(field, value)).toEqual(expected);
  });

  test('wholeIfGenerated keeps other fields only on objects that Usher generated', () => {
    expect(trim(f.wholeIfGenerated(named), extra())).toEqual({ name: 'a' });
    expect(trim(f.wholeIfGenerated(named), extra(), { generated: true })).toEqual(extra());
  });

  test('a list of addresses is replaced by the shared copy', () => {
    const shared = ['192.0.2.0/24'];
    expect(trim(f.addresses, [...shared], { share: () => shared })).toBe(shared);
  });
});

describe('check', () => {
  const port = f.object({ port: f.required(f.integer), targetPort: f.integerOrText });
  const spec = f.object({ ports: f.list(port), selector: f.map(f.text), headless: f.boolean, raw: f.anything });

  test('accepts absent, null and undescribed fields', () => {
    expect(
      spec.check({ ports: [{ port: 80, targetPort: 'http' }], selector: null, raw: [1], other: 1 }),
    ).toBeUndefined();
  });

  test.each([
    [[], '', 'must be a map of keys and values'],
    [{ ports: {} }, 'ports', 'must be a list'],
    [{ ports: [{ port: 80 }, {}] }, 'ports.1.port', 'is missing'],
    [{ ports: [{ port: '80' }] }, 'ports.0.port', 'must be a whole number'],
    [{ ports: [{ port: 80, targetPort: 1.5 }] }, 'ports.0.targetPort', 'must be a whole number or a name'],
    [{ selector: { version: 2 } }, 'selector.version', 'must be text; put it in quotes'],
    [{ headless: 'yes' }, 'headless', 'must be true or false'],
  ])('%j: %s %s', (value, path, message) => {
    const mistake = spec.check(value);
    expect([mistake.path.join('.'), mistake.message]).toEqual([path, message]);
  });
});
