import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/scratch.js';

function check(files) {
  const root = scratchFolder();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  const { status, stderr } = spawnSync(process.execPath, ['scripts/import-cycles.js', root], { encoding: 'utf8' });
  return { status, imports: stderr.replaceAll(`${root}/`, '').match(/\S+ imports \S+/g) ?? [] };
}

test('names each import of a cycle between files or between folders, and no other', () => {
  expect(
    check({
      'a.ts': "import type { B } from './b.ts';",
      'b.ts': "import './one/x.ts';\nexport * from './a.ts';",
      'one/x.ts': "import type { Y } from '../two/y.ts';",
      'two/z.ts': "await import('../one/w.ts');",
    }),
  ).toEqual({
    status: 1,
    imports: [
      'a.ts:1 imports ./b.ts',
      'b.ts:2 imports ./a.ts',
      'one/x.ts:1 imports ../two/y.ts',
      'two/z.ts:1 imports ../one/w.ts',
    ],
  });
});

test('a subfolder may import one file beside it, and be imported by another', () => {
  const files = { 'index.ts': "import './one/x.ts';", 'one/x.ts': "import '../types.ts';" };
  expect(check(files)).toEqual({ status: 0, imports: [] });
});
