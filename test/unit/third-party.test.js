import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { bundledPackages, cycloneDx, licenceTexts } from '../../scripts/third-party.js';
import { scratchFolder } from '../support/scratch.js';

const installed = (folder, name, version, code = '') => ({
  [`${folder}/package.json`]: JSON.stringify({ name, version, license: 'MIT' }),
  [`${folder}/LICENSE.md`]: `Copyright the authors of ${name} ${version}`,
  [`${folder}/index.js`]: code,
});

/** `bytes` says how much of each file the bundle has. */
function packagesIn(files, bytes) {
  const root = scratchFolder();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  const inputs = Object.fromEntries(Object.entries(bytes).map(([path, bytesInOutput]) => [path, { bytesInOutput }]));
  return bundledPackages(root, [{ outputs: { 'dist/usher.js': { inputs } } }]);
}

test('lists each version of a package that has code in the bundle, with its licence', () => {
  const copied = '/* copied-code: Permission is hereby granted */';
  const packages = packagesIn(
    {
      ...installed('node_modules/@scope/outer', '@scope/outer', '1.0.0', `/* A remark. */\n${copied}`),
      ...installed('node_modules/@scope/outer/node_modules/inner', 'inner', '1.0.0'),
      ...installed('node_modules/inner', 'inner', '2.0.0'),
      ...installed('node_modules/shaken-out', 'shaken-out', '1.0.0'),
    },
    {
      'src/cli/main.ts': 10,
      'node_modules/inner/index.js': 10,
      'node_modules/@scope/outer/index.js': 10,
      'node_modules/@scope/outer/node_modules/inner/index.js': 10,
      'node_modules/shaken-out/index.js': 0,
    },
  );

  const { components } = cycloneDx({ name: 'kube-usher', version: '1.0.0', license: 'Apache-2.0' }, packages);
  expect(components.map(({ purl }) => purl)).toEqual([
    'pkg:npm/%40scope/outer@1.0.0',
    'pkg:npm/inner@1.0.0',
    'pkg:npm/inner@2.0.0',
  ]);
  expect(licenceTexts(packages).match(/^(Copyright|\/\*).*/gm)).toEqual([
    'Copyright the authors of @scope/outer 1.0.0',
    copied,
    'Copyright the authors of inner 1.0.0',
    'Copyright the authors of inner 2.0.0',
  ]);
});

test('refuses to bundle a package without a licence text', () => {
  const files = installed('node_modules/bare', 'bare', '1.0.0');
  delete files['node_modules/bare/LICENSE.md'];
  expect(() => packagesIn(files, { 'node_modules/bare/index.js': 10 })).toThrow('bare 1.0.0 cannot be bundled');
});
