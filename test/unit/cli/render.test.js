import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import { ingress, pod, providers, service } from '../../support/objects.js';
import { usher } from '../../support/command.js';
import { scratchFolder } from '../../support/scratch.js';

const LIST = 'nginx.ingress.kubernetes.io/whitelist-source-range';
const OBJECTS = [
  providers({ office: '192.0.2.0/24 # Zürich\n2001:db8::1\n' }),
  ingress({ namespace: 'default', annotations: { 'kube-usher.io/allow': 'office' } }),
  pod({ namespace: 'default', annotations: { synth: 'm42' } }),
];
const YAML = OBJECTS.map((each) => stringify(each)).join('---\n');
const asList = { apiVersion: 'v1', kind: 'List', items: OBJECTS };

async function render(stdin, ...args) {
  const result = await usher(['render', '-o', 'json', '-f', '-', ...args], { stdin });
  return { ...result, items: result.stdout && JSON.parse(result.stdout).items };
}

describe('manifests as people save them', () => {
  let expected;
  beforeAll(async () => (expected = await render(YAML)));

  test('the plain file gives the inputs as stored, then what is generated', () => {
    expect(expected).toMatchObject({ code: 0, stderr: '' });
    expect(expected.items.map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual([
      'ConfigMap dmz-controller',
      'Ingress web',
      'Pod game',
      'Service game-m42',
    ]);
    expect(expected.items[1].metadata.annotations[LIST]).toBe('192.0.2.0/24,2001:db8::1/128');
    expect(expected.items[2].metadata.labels).toEqual({ synth: 'm42', 'kube-usher.io/route-ready': 'm42' });
  });

  test.each(
    Object.entries({
      CRLF: YAML.replaceAll('\n', '\r\n'),
      'a byte-order mark': `\uFEFF${YAML}`,
      'files with marks, joined': OBJECTS.map((each) => `\uFEFF---\n${stringify(each)}`).join(''),
      'UTF-16, as PowerShell redirects': Buffer.from(`\uFEFF${YAML}`, 'utf16le'),
      'empty documents': `---\n# nothing\n---\n\n---\n${YAML}---\n...\n`,
      'a JSON List': JSON.stringify(asList),
      'JSON indented with tabs': JSON.stringify(asList, null, '\t'),
      'a JSON array': JSON.stringify(OBJECTS),
      'JSON objects one after another, as jq prints': OBJECTS.map((each) => JSON.stringify(each, null, 2)).join('\n'),
      'a YAML List': stringify(asList),
      'no namespace': YAML.replaceAll('  namespace: default\n', ''),
      'null fields': YAML.replace('  name: web\n', '  name: web\n  creationTimestamp: null\n  labels:\n'),
      'an object twice': `${YAML}---\n${stringify(OBJECTS[1])}`,
    }),
  )('%s', async (_, text) => {
    const { code, stderr, items } = await render(text);
    expect({ code, stderr, items }).toEqual({ code: 0, stderr: '', items: expected.items });
  });

  test('files and a folder, with YAML as the output', async () => {
    const folder = scratchFolder();
    mkdirSync(join(folder, 'more/nested'), { recursive: true });
    writeFileSync(join(folder, 'first.yaml'), stringify(OBJECTS[0]));
    writeFileSync(join(folder, 'more/a.YML'), stringify(OBJECTS[1]));
    writeFileSync(join(folder, 'more/nested/b.json'), JSON.stringify(OBJECTS[2]));
    writeFileSync(join(folder, 'more/README.md'), 'not: [a manifest');
    const { stdout } = await usher(['render', '-f', 'first.yaml', '-f', 'more'], { cwd: folder });
    expect(parseAllDocuments(stdout).map((each) => each.toJS())).toEqual(expected.items);
  });

  test('its own output renders to itself', async () => {
    expect((await render(expected.stdout)).items).toEqual(expected.items);
  });
});

const HEAD = 'apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n';

test.each([
  ['a tab', `${HEAD}\tlabels: {}\n`, /^usher: broken\.yaml:5: tab characters/],
  [
    'a boolean where text belongs',
    `${HEAD}---\n${HEAD}  labels:\n    kube-usher.io/private: yes\n`,
    /broken\.yaml:11: .*private: must be text/,
  ],
  ['no kind', '# first\napiVersion: v1\n', /broken\.yaml:2: kind: is missing/],
  ['no name', 'apiVersion: v1\nkind: Pod\n', /broken\.yaml:1: metadata\.name: is missing/],
  ['text', 'hello\n', /broken\.yaml:1: expected a Kubernetes object/],
  [
    'a port in quotes',
    `${HEAD}spec:\n  ports:\n    - port: "80"\n`,
    /broken\.yaml:7: spec\.ports\.0\.port: must be a whole number/,
  ],
  ['broken JSON', '{\n "kind": "Pod",\n "metadata": {]\n}', /broken\.yaml:3: /],
  [
    'an Ingress of a removed version',
    'kind: Ingress\napiVersion: extensions/v1beta1\n',
    /broken\.yaml:2: apiVersion: .*networking\.k8s\.io\/v1/,
  ],
  [
    'a kind in the wrong case',
    'apiVersion: networking.k8s.io/v1\nkind: ingress\n',
    /broken\.yaml:2: kind: .*write Ingress/,
  ],
  ['nothing', '# only a comment\n', /no objects in broken\.yaml/],
])('a file with %s is named in one line', async (_, text, message) => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'broken.yaml'), text);
  const { code, stdout, stderr } = await usher(['render', '-f', 'broken.yaml'], { cwd });
  expect({ code, stdout, lines: stderr.trimEnd().split('\n').length }).toEqual({ code: 1, stdout: '', lines: 1 });
  expect(stderr).toMatch(message);
});

test('a duplicate key is a warning, and the last value is used', async () => {
  const { code, stderr, items } = await render(`${HEAD}  name: other\n`);
  expect({ code, name: items[0].metadata.name }).toEqual({ code: 0, name: 'other' });
  expect(stderr).toBe('Warning: <stdin>:5: duplicate key "name"; the last value is used\n');
});

test('an allow annotation with no value admits nobody', async () => {
  const stdin = stringify(ingress({ annotations: { 'kube-usher.io/allow': null } }), { nullStr: '' });
  const { items } = await render(stdin);
  expect(items[0].metadata.annotations).toMatchObject({ 'kube-usher.io/allow': '', [LIST]: '192.0.2.0/32' });
});

test.each([
  ['kustomization.yaml', 'resources: [web.yaml]\n', 'kubectl kustomize app | usher render -f -'],
  ['Chart.yaml', 'apiVersion: v2\nname: app\n', 'helm template app | usher render -f -'],
  ['values.yaml', 'replicas: 2\n', 'helm template CHART -f app/values.yaml | usher render -f -'],
  ['prod-values.yml', 'kind: Deployment\n', 'helm template CHART -f app/prod-values.yml | usher render -f -'],
])('a folder with %s gets the command to run', async (name, text, command) => {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, 'app'));
  writeFileSync(join(cwd, 'app/web.yaml'), HEAD);
  writeFileSync(join(cwd, 'app', name), text);
  const { code, stdout, stderr } = await usher(['render', '-f', 'app'], { cwd });
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  expect(stderr).toContain(command);
});

test('a manifest may be named values.yaml', async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'values.yaml'), HEAD);
  expect(await usher(['render', '-f', '.'], { cwd })).toMatchObject({ code: 0, stderr: '' });
});

test('other kinds, and values that look like dates, pass unchanged', async () => {
  const text =
    'apiVersion: serving.knative.dev/v1\nkind: Service\nmetadata: {name: a, annotations: {since: 2026-01-02, at: 1:30}}\n';
  const metadata = { name: 'a', annotations: { since: '2026-01-02', at: '1:30' } };
  expect((await render(text)).items).toEqual([{ apiVersion: 'serving.knative.dev/v1', kind: 'Service', metadata }]);
});

test('a refused object is left out with status 1, and a policy flag can remedy it', async () => {
  const stdin = JSON.stringify([
    ingress({ className: null, annotations: { 'kube-usher.io/allow': '192.0.2.1' } }),
    service(),
  ]);
  const refused = await render(stdin);
  expect(refused.code).toBe(1);
  expect(refused.stderr).toMatch(/^Refused: Ingress default\/web: CannotProtect: .*--default-dialect/);
  expect(refused.items.map(({ kind }) => kind)).toEqual(['Service']);

  const { code, items } = await render(stdin, '--default-dialect', 'ingress-nginx');
  expect([code, items[0].metadata.annotations[LIST]]).toEqual([0, '192.0.2.1/32']);
});

test('a warning goes to standard error once, with status 0', async () => {
  const { code, stderr } = await render(JSON.stringify(ingress({ annotations: { 'kube-usher.io/dialet': 'alb' } })));
  expect(code).toBe(0);
  expect(stderr).toMatch(
    /^Warning: Ingress default\/web: UnknownKey: .*did you mean the annotation kube-usher.io\/dialect\?\n$/,
  );
});

test('pods with one generateName each get a name and a Service of their own', async () => {
  const replica = pod({ generateName: 'arena-', labels: { 'kube-usher.io/expose': 'true' } });
  const { items } = await render(JSON.stringify([replica, replica]));
  const ids = items.filter(({ kind }) => kind === 'Service').map(({ spec }) => spec.selector.synth);
  expect(new Set(ids).size).toBe(2);
  expect(ids).toEqual(items.slice(0, 2).map(({ metadata }) => metadata.labels.synth));
});
