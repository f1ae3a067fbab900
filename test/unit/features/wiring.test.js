// A kind or a vendor that is only half wired must fail here, and never reach a cluster.
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { VENDORS } from '../../../src/features/allowlist/vendors/index.ts';
import { targetsFor } from '../../../src/features/allowlist/targets/index.ts';
import { DIALECT_NAMES } from '../../../src/features/allowlist/index.ts';
import { FEATURES, plannerFor, sharedPart } from '../../../src/features/index.ts';
import * as indexed from '../../../src/kinds/index.ts';
import { packagePath, readManifests } from '../../support/sandbox/index.js';
import { configWith } from '../../support/config.js';
import { readerOf } from '../../../src/exposure/index.ts';

const config = configWith();
const { scheme, watches } = plannerFor(config).features;
const rules = [sharedPart, ...Object.values(FEATURES)].flatMap((feature) => feature(config).admission);

const filesIn = (folder) => readdirSync(packagePath(folder)).filter((file) => file !== 'index.ts');
const exportsOf = async (path) => Object.values(await import(packagePath(path)));
const isKind = (value) => value?.plural !== undefined;
const isVendor = (value) => ['dialects', 'gateway', 'targets', 'unprotectable'].some((part) => value?.[part]);

describe.each(filesIn('src/kinds'))('kinds/%s', (file) => {
  test('is in kinds/index.ts, and some feature declares its kinds', async () => {
    const values = await exportsOf(`src/kinds/${file}`);
    expect(Object.values(indexed)).toEqual(expect.arrayContaining(values));
    expect(values.filter((value) => isKind(value) && scheme.kindOf(value) !== value).map(({ id }) => id)).toEqual([]);
  });
});

test('no two kinds share a name in logs and metrics', () => {
  const names = Object.values(indexed)
    .filter(isKind)
    .map(({ resourceName }) => resourceName);
  expect(names).toEqual([...new Set(names)]);
});

test('every vendor in vendors/ is in vendors/index.ts', async () => {
  const unlisted = [];
  for (const name of filesIn('src/features/allowlist/vendors')) {
    const file = name.endsWith('.ts') ? name : `${name}/index.ts`;
    const vendors = (await exportsOf(`src/features/allowlist/vendors/${file}`)).filter(isVendor);
    if (!vendors.every((vendor) => VENDORS.includes(vendor))) unlisted.push(file);
  }
  expect(unlisted).toEqual([]);
});

test('every kind that a webhook sends has a step at admission', () => {
  const planned = rules.filter(({ step }) => step).map(({ kind }) => kind);
  const sent = rules.filter(({ webhooks }) => webhooks.length > 0).map(({ kind }) => kind);
  expect(sent.filter((kind) => !planned.includes(kind)).map(({ id }) => id)).toEqual([]);
});

test.each(targetsFor(config).map((target) => [target.kind.kind, target]))(
  'a %s is watched whole, and has one target',
  (_, target) => {
    expect(watches.find(({ kind }) => kind === target.kind)?.selector).toEqual({});
    // A kind without outputs must say why, or its objects would be open in a private Namespace without a word.
    expect(target.outputs.length > 0 || target.openWay !== undefined).toBe(true);
    expect(targetsFor(config).filter(({ kind }) => kind === target.kind)).toHaveLength(1);
  },
);

test('the manual has a row for every dialect and every kind that takes a list', () => {
  const rows = readFileSync(packagePath('docs/proxies.md'), 'utf8')
    .split('\n')
    .filter((line) => line.startsWith('|'))
    .join('\n');
  const names = [...DIALECT_NAMES.map((name) => `\`${name}\``), ...targetsFor(config).map(({ kind }) => kind.kind)];
  expect(names.filter((name) => !rows.includes(name))).toEqual([]);
});

test("the auditor's role may list all that an audit reads, and nothing else", () => {
  const [{ rules: granted }] = readManifests(packagePath('examples/allowlist/audit-role.yaml'));
  const listable = granted
    .filter(({ verbs }) => verbs.includes('list'))
    .flatMap(({ apiGroups, resources }) =>
      apiGroups.flatMap((group) => resources.map((resource) => `${resource}.${group}`)),
    );
  const read = plannerFor(configWith('--features', 'allowlist,routes')).features.watches;
  expect(new Set(listable)).toEqual(new Set(read.map(({ kind }) => `${kind.plural}.${kind.group}`)));
  // The rest lets it read the installed Usher's settings.
  expect(granted.filter(({ verbs }) => verbs.join() !== 'list')).toMatchObject([
    { resources: ['clusterrolebindings'], resourceNames: ['kube-usher'], verbs: ['get'] },
    { resources: ['leases'], resourceNames: ['kube-usher'], verbs: ['get'] },
  ]);
});

test('every route that takes a list has a reader in exposure/', () => {
  const routes = targetsFor(config).filter(({ outputs, fillsInPlace }) => outputs.length > 0 && !fillsInPlace);
  expect(routes.filter(({ kind }) => !readerOf(kind.type)).map(({ kind }) => kind.id)).toEqual([]);
});
