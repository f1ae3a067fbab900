// The reader and the printers. test/cluster/render-kubectl.test.js compares them with the real kubectl.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readManifests } from '../../../src/render/manifests.ts';
import { parseYaml } from '../../../src/yaml/parse.ts';
import { printJson, printYaml } from '../../../src/yaml/print.ts';

const HEAD = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\n';
const valueOf = (text) => parseYaml('a.yaml', text).documents[0].value;

test.each([
  ['a block map', 'a: 1\nb: 2\na: 3\n', { a: 3, b: 2 }, [3]],
  ['a map in a list', 'x:\n  - a: 1\n    a: 3\n', { x: [{ a: 3 }] }, [3]],
  ['a flow map on a line of its own', 'x:\n  {a: 1, a: 3}\n', { x: { a: 3 } }, [2]],
  ['JSON', '{\n"a": 1,\n"a" :2,\n"a":3}', { a: 3 }, [3, 4]],
  ['a map with an anchor, once', 'x: &x\n  a:\n  "a": 3\nz: *x\n', { x: { a: 3 }, z: { a: 3 } }, [3]],
  ['a map with keys that start with a colon', 'a:\n::1: x\na: 3\n', { a: 3, '::1': 'x' }, [3]],
  ['a merge, which is not a mistake', 'x: &x {a: 1}\nz:\n  <<: *x\n  a: 3\n', { x: { a: 1 }, z: { a: 3 } }, []],
])('the last of two equal keys wins in %s', (_, text, value, lines) => {
  expect(valueOf(text)).toEqual(value);
  expect(parseYaml('a.yaml', text).warnings).toEqual(
    lines.map((line) => `a.yaml:${line}: duplicate key "a"; the last value is used`),
  );
});

const chain = (levels, next) =>
  Array.from({ length: levels }, (_, i) => `a${i}: &a${i} ${i ? next(`*a${i - 1}`) : 'x'}\n`).join('');

test.each([
  ['aliases that multiply', chain(30, (alias) => `[${Array(9).fill(alias)}]`), /^a\.yaml:8: .*more than 32 MiB/],
  ['many aliases of a long string', `a: &a ${'x'.repeat(1e6)}\nb: [${Array(40).fill('*a')}]`, /:2: .*32 MiB/],
  ['merges that multiply', chain(30, (alias) => `{p: {<<: {q: ${alias}}}, r: ${alias}}`), /32 MiB/],
  ['aliases that nest deeply', chain(9, (alias) => '['.repeat(200) + alias + ']'.repeat(200)), /:5: .*500 levels/],
  ['deep nesting', '['.repeat(50_000), /^a\.yaml:1: nesting/],
  ['an alias of itself', 'a: &a\n  b: *a\n', /^a\.yaml:2: an alias cannot be used inside/],
  ['an unknown alias', 'a: 1\nb: *c\n', /^a\.yaml:2: unidentified alias/],
  ['infinity', 'a: 1\nb: .inf\n', /^a\.yaml:2: .*put the value in quotes/],
  ['a null key', 'a: 1\n~: 2\n', /^a\.yaml:2: a key cannot be null/],
  ['a list as a key', 'a: 1\n[b]: 2\n', /^a\.yaml:2: a key cannot be a list/],
  ['a no-break space', 'a:\u00a01\nb: 2\n', /^a\.yaml:2: .*no-break space/],
  ['a Markdown fence', '```yaml\na: 1\n```\n', /^a\.yaml:1: .*remove the Markdown code fence/],
  ['a comment in JSON', '// note\n{\n"a": 1}', /^a\.yaml:3: .*no \/\/ or/],
  ['a template', 'a: 1\nb: {{ .Values.b }}\n', /^a\.yaml:2: .*helm template/],
])('a file with %s is refused with its line', (_, text, message) => {
  expect(() => parseYaml('a.yaml', text)).toThrow(message);
});

test.each([
  ['a List', 'kind: List\nitems:\n- apiVersion: v1\n  kind: Pod\n  metadata:\n    name: 1\n', 6],
  ['a JSON array', '[\n null,\n {"apiVersion": "v1", "kind": "Pod",\n  "metadata": {"name": 1}}]', 4],
  ['the later of two keys', `${HEAD}  labels: {}\n  name: 1\n`, 6],
  ['a value that comes from an alias', 'x: &m {name: 1}\napiVersion: v1\nkind: Pod\nmetadata: *m\n', 4],
  ['a large integer', `${HEAD}---\n${HEAD.replace('name: c', 'name: 9007199254740993')}`, 9],
])('an invalid field in %s is named with its line', (_, text, line) => {
  expect(() => readManifests('a.yaml', text)).toThrow(`a.yaml:${line}: metadata.name: must be`);
});

test('a null is the empty string in a map of strings, and absent elsewhere', () => {
  const text = `${HEAD}  namespace:\n  labels: &empty {a: }\n  annotations: {b: null}\ndata: {c: ~}\nother: *empty\n`;
  expect(readManifests('a.yaml', text).manifests).toStrictEqual([
    {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'c', labels: { a: '' }, annotations: { b: '' } },
      data: { c: '' },
      other: {},
    },
  ]);
});

test('a key named __proto__ is an ordinary key', () => {
  const [{ other }] = readManifests('a.yaml', `${HEAD}other:\n  __proto__: {a: b}\n  <<: {c: d}\n`).manifests;
  expect(JSON.stringify(other)).toBe('{"__proto__":{"a":"b"},"c":"d"}');
});

test('large integers are printed with all their digits, and strings of digits stay strings', () => {
  const text = 'a: 9223372036854775807\nb: -9007199254740993\nc: "9007199254740993"\n';
  expect(printYaml(valueOf(text))).toBe(text);
  expect(printYaml(valueOf(printJson(valueOf(text))))).toBe(text);
});

test('what is printed reads back unchanged', () => {
  const jsonValues = fc.jsonValue({ stringUnit: 'grapheme' }).map((value) => JSON.parse(JSON.stringify({ value })));
  fc.assert(
    fc.property(jsonValues, (value) => {
      for (const print of [printYaml, printJson])
        expect(JSON.stringify(valueOf(print(value)))).toBe(JSON.stringify(value));
    }),
    { seed: 17, numRuns: 500 },
  );
});
