// Bundles the command into dist/. Each command is a chunk of its own, so `usher run` loads nothing of the others.
// The bundle needs only Node, which is why package.json has every package under devDependencies.
import { readFile, rm, writeFile } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { bundledPackages, cycloneDx, licenceTexts } from './third-party.js';

const root = fileURLToPath(new URL('..', import.meta.url));

/**
 * Imports that serve only functions which Usher never calls, and which make up half of the code that `usher run` would
 * load. Each is replaced by functions that throw, so a call that does reach one fails loudly.
 */
const UNUSED = [
  // KubeConfig's typed API clients and its support for `fetch`.
  {
    importer: /client-node.dist.config\.js$/,
    path: './gen/index.js',
    names: ['createConfiguration', 'ServerConfiguration'],
  },
  { importer: /client-node.dist.config\.js$/, path: 'node-fetch', names: ['Headers'] },
  // The character sets of express's body parsers.
  { importer: /body-parser|raw-body/, path: 'iconv-lite', names: ['decode', 'encodingExists', 'getDecoder'] },
  // `debug` takes this if anything else has installed it.
  { importer: /node_modules.debug./, path: 'supports-color', names: [] },
];

const leaveOutUnused = {
  name: 'leave-out-unused',
  setup(bundler) {
    bundler.onResolve(
      { filter: /gen\/index\.js$|^node-fetch$|^iconv-lite$|^supports-color$/ },
      ({ path, importer }) => {
        const unused = UNUSED.find((each) => each.path === path && each.importer.test(importer));
        return unused && { path, namespace: 'unused', pluginData: unused.names };
      },
    );
    bundler.onLoad({ filter: /./, namespace: 'unused' }, ({ path, pluginData: names }) => ({
      contents: names
        .map((name) => `export function ${name}() { throw new Error('${path} is not in the bundle'); }`)
        .join('\n'),
    }));
  },
};

/** To `import` a built-in module runs all its lazy getters. For node:http on Node 24 that loads undici, 11 MiB. */
const requireBuiltins = {
  name: 'require-builtins',
  setup(bundler) {
    bundler.onResolve({ filter: /^(node:)?\w+$/ }, ({ path, kind }) =>
      kind === 'import-statement' && isBuiltin(path) ? { path, namespace: 'builtin' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
  },
};

const options = {
  absWorkingDir: root,
  outdir: 'dist',
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  plugins: [leaveOutUnused, requireBuiltins],
  // V8 keeps the source in memory. Names stay, for stack traces and profiles.
  minifyWhitespace: true,
  lineLimit: 200,
  // The CommonJS packages in the bundle expect `require`.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
  metafile: true,
  logLevel: 'warning',
};

await rm(`${root}/dist`, { recursive: true, force: true });
const results = await Promise.all([
  build({ ...options, entryPoints: { usher: 'src/cli/main.ts' }, splitting: true }),
  // `usher run` starts this as a process of its own.
  build({ ...options, entryPoints: { 'feed-reader': 'src/feeds/reader-main.ts' } }),
]);

const manifest = JSON.parse(await readFile(`${root}/package.json`, 'utf8'));
const metafiles = results.map(({ metafile }) => metafile);
const packages = bundledPackages(root, metafiles);
await writeFile(`${root}/dist/THIRD-PARTY-LICENSES.txt`, licenceTexts(packages));
await writeFile(`${root}/dist/sbom.cdx.json`, JSON.stringify(cycloneDx(manifest, packages), null, 2) + '\n');
