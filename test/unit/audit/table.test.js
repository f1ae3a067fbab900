import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { Conclusion } from '../../../src/audit/conclusion.ts';
import { table } from '../../../src/audit/table.ts';

const row = (name, state, rest) => ({
  namespace: 'shop',
  kind: 'Ingress',
  name,
  state,
  providers: [],
  hosts: [`${name}.test`],
  paths: [],
  notes: [],
  ...rest,
});
const rows = [
  row('admin', 'protected', { admits: false, extent: 'none', why: 'not in the list' }),
  row('www', 'public', { admits: true, extent: 'all', why: 'no list is enforced' }),
];

test('rows about an address get their own columns', () => {
  expect(table(rows, false)).toBe(`\
NAMESPACE   KIND      NAME    HOSTS        PATHS   STATE       ADMITS   WHY
shop        Ingress   admin   admin.test   -       protected   no       not in the list
shop        Ingress   www     www.test     -       public      yes      no list is enforced
`);
});

test('colour marks the state and moves nothing', () => {
  expect(table(rows, true)).toContain('\x1b[32mprotected');
  expect(stripVTControlCharacters(table(rows, true))).toBe(table(rows, false));
});

function outcomeOf(...all) {
  const outcome = new Conclusion();
  for (const each of all) outcome.add(each);
  return outcome;
}
const summary = (all) => outcomeOf(...all).summary;

test.each([
  [row('a', 'public'), [], false],
  [row('a', 'public'), ['public'], true],
  [row('a', 'out-of-step'), ['public'], true],
  [row('a', 'protected', { admits: false }), ['admits', 'public'], false],
  [row('a', 'protected', { admits: true, extent: 'unknown' }), ['admits'], true],
  [row('a', 'protected', { probe: 'answered' }), [], true],
  [row('a', 'protected', { probe: 'answered', admits: false }), [], true],
  [row('a', 'protected', { probe: 'answered', admits: true }), [], false],
  [row('a', 'protected', { probe: 'unreachable' }), [], false],
  [row('a', 'protected', { probe: 'unreachable' }), ['unreachable'], true],
])('%j with --fail-on %j fails: %s', (each, conditions, fails) => {
  expect(outcomeOf(each).fails(conditions)).toBe(fails);
});

test('the summary counts by state', () => {
  expect(summary([...rows, row('a', 'public')])).toBe('3 exposed: 1 protected, 2 public');
  expect(summary([])).toBe('no exposed objects');
});
