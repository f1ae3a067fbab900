// `usher render` must see in a file what kubectl and the API server see in it.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { usher } from '../support/command.js';
import { useCluster } from '../support/index.js';

const cluster = useCluster({ usher: false, controllerManager: false });

const HEAD = 'apiVersion: example.com/v1\nkind: Sample\nmetadata: {name: sample}\n';

/** JSON.parse would round large integers, and so hide a difference in them. */
const parseExactly = (json) => JSON.parse(json.replace(/(?<= )-?\d{16,}(?=,?$)/gm, '{"integer": "$&"}'));

function succeeded({ code, stdout, stderr }) {
  expect(code, stderr).toBe(0);
  return stdout;
}

const render = async (stdin, output) => succeeded(await usher(['render', '-f', '-', '-o', output], { stdin }));
const readByUsher = async (text) => parseExactly(await render(text, 'json')).items[0].spec;

async function readByKubectl(text) {
  const args = ['label', '--local', '-f', '-', '-o', 'json', 'read=yes'];
  return parseExactly(succeeded(await cluster.kubectl(args, text))).spec;
}

function generated(pieces, numRuns) {
  const joined = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 }).map((each) => each.join(''));
  return [...new Set([...pieces, ...fc.sample(joined, { seed: 17, numRuns })])];
}

const NUMBER_PIECES = [
  ...'0 1 7 8 00 10 . . _ - + e E e+ e-3 e400 0x 0X 0o 0O 0b 0B f p1 :30 ,'.split(' '),
  ...'9007199254740993 9223372036854775807 9223372036854775808 18446744073709551616 FFFFFFFFFFFFFFFF'.split(' '),
];
const WORDS = 'y Y n N yes Yes yEs NO on On OFF oFF true True TRUE tRUE false ~ Null NULL nULL NaN inf .Nan = <<';
const DATES = ['2026-01-02', '2026-1-2', '2026-01-02T03:04:05Z', '2026-01-02 03:04:05', '10.0.0.0/8', '::1'];
const SCALARS = [...generated(NUMBER_PIECES, 12_000), ...WORDS.split(' '), ...DATES].filter(
  (text) => !/^(-$|,)/.test(text),
);

test('unquoted scalars have the values that kubectl gives them', async () => {
  const text = `${HEAD}spec:\n${SCALARS.map((scalar) => `  "${scalar}":\n  - ${scalar}\n`).join('')}`;
  const expected = await readByKubectl(text);
  expect(Object.keys(expected).length).toBeGreaterThan(5000);
  expect(await readByUsher(text)).toEqual(expected);
  expect(await readByKubectl(await render(text, 'yaml'))).toEqual(expected);
});

test('kubectl reads every printed string as that string', async () => {
  const pieces = [...' \t\n\r\'"\\#:-?|>&*!%@`[]{},aé\u0085\u00a0\u2028\ufeff\u007f😀', '---', '...', ': ', ' #'];
  const spec = Object.fromEntries([...SCALARS, ...generated(pieces, 4000)].map((text) => [text, text]));
  const json = JSON.stringify({ apiVersion: 'example.com/v1', kind: 'Sample', metadata: { name: 'sample' }, spec });
  expect(await readByKubectl(await render(json, 'yaml'))).toEqual(spec);
});

test.each(
  Object.entries({
    'duplicate keys': '  a: {b: 1}\n  a: {c: 2}\n',
    'keys that are not strings': '  on: a\n  010: b\n  1.50: c\n  9007199254740993: d\n',
    'brackets that are not indented': '  a: [\n  1,\n2\n  ]\n',
    'quoted lines that are not indented': `  a: '{\n  "b": 1\n  }'\n`,
    'block scalars': '  a: |\n    1\n\n  b: >-\n    c\n    d\n  e: |+\n    f\n\n',
    tags: '  a: !!str 1\n  b: !!int "2"\n  c: !!float 3\n  d: !!binary aGk=\n  e: !secret 4\n  f: !x [1]\n',
    merges: '  a: &a {p: 1, q: 1}\n  b: &b {q: 2, r: 2}\n  c: {<<: [*a, *b], p: 3}\n',
    'merges below the keys that they override': '  a: &a {p: 1}\n  b:\n    p: 2\n    q: 2\n    <<: [*a, {p: 3}]\n',
    'two merges in one map': '  a:\n    <<: {p: 1}\n    <<: {p: 2}\n',
  }),
)('%s are read as kubectl reads them', async (_, spec) => {
  const text = `${HEAD}spec:\n${spec}`;
  expect(await readByUsher(text)).toEqual(await readByKubectl(text));
});

test('a null in a map of strings becomes what the API server stores', async () => {
  const text = `
apiVersion: v1
kind: ConfigMap
metadata: { name: nulls, labels: { a: null }, annotations: { b: null } }
data: { c: null }
---
apiVersion: v1
kind: Service
metadata: { name: nulls }
spec: { selector: { d: null }, ports: [{ port: 80 }] }`;
  const mapsOf = (json) => {
    const [{ metadata, data }, { spec }] = JSON.parse(json).items;
    return [metadata.labels, metadata.annotations, data, spec.selector];
  };
  succeeded(await cluster.kubectl(['create', '-f', '-'], text));
  const stored = succeeded(await cluster.kubectl(['get', '-f', '-', '-o', 'json'], text));
  expect(mapsOf(stored)).toEqual([{ a: '' }, { b: '' }, { c: '' }, { d: '' }]);
  expect(mapsOf(await render(text, 'json'))).toEqual(mapsOf(stored));
});
