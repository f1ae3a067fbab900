// A kind of route that is only half wired must fail here.
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { plannerFor } from '../../../../../src/features/index.ts';
import { ROUTE_KINDS } from '../../../../../src/features/routes/kinds/index.ts';
import { packagePath } from '../../../../support/sandbox/index.js';
import { configWith } from '../../../../support/config.js';

const FOLDER = 'src/features/routes/kinds';

test('every kind in the folder is in its index, once', async () => {
  const modules = await Promise.all(
    readdirSync(packagePath(FOLDER)).map((file) => import(packagePath(`${FOLDER}/${file}`))),
  );
  const defined = modules.flatMap(Object.values).filter((value) => value.output);
  const names = (kinds) => kinds.map(({ name }) => name).sort();
  expect(names(defined)).toEqual([...new Set(names(ROUTE_KINDS))]);
});

describe.each(ROUTE_KINDS)('$name', ({ name, output, reads = [] }) => {
  test.each(['routes', 'pods', 'apps'])('has its kinds watched with the feature %s alone', (feature) => {
    const watched = plannerFor(configWith('--features', feature)).features.watches.map(({ kind }) => kind);
    expect(watched).toEqual(expect.arrayContaining([output.kind ?? [], reads].flat()));
  });

  test('has a row in the manual', () => {
    expect(readFileSync(packagePath('docs/routes.md'), 'utf8')).toContain(`\n| \`${name}\` `);
  });
});
