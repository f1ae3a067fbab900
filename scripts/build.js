// Bundles the command into dist/. Each command is a chunk of its own, so `usher run` loads nothing of the others.
// The bundle needs only Node, which is why package.json has every package under devDependencies.
import { readFile, rm, writeFile } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { bundledPackages, cycloneDx, licenceTexts } from './third-party.js';

const root = fileURLToPath(new URL('..', import.meta.url));

const anyOf = (paths) => new RegExp(`^(${paths.join('|').replaceAll('.', '\\.')})$`);

/**
 * Imports that serve only functions which Usher never calls, and which make up half of the code that `usher run` would
 * load. They are listed by the file that has them, each with the names that it takes.
 */
const UNUSED = {
  // KubeConfig's typed API clients and its support for `fetch`.
  '@kubernetes/client-node/dist/config.js': {
    './gen/index.js': ['createConfiguration', 'ServerConfiguration'],
    'node-fetch': ['Headers'],
  },
  // express routes each review and handles errors. It parses no body or query, serves no file, and picks no media type.
  'express/lib/express.js': { 'body-parser': ['json', 'raw', 'text', 'urlencoded'], 'serve-static': [] },
  'express/lib/request.js': { accepts: [], 'type-is': [], 'proxy-addr': ['all'] },
  'express/lib/response.js': { 'content-disposition': [], 'mime-types': ['contentType'], send: [] },
  'express/lib/utils.js': { 'mime-types': ['lookup'], qs: ['parse'] },
  // Usher has counters, gauges and histograms of its own, in one process.
  'prom-client/index.js': {
    './lib/cluster': [],
    './lib/defaultMetrics': [],
    './lib/pushgateway': [],
    './lib/summary': [],
  },
  // It logs from its main thread.
  'pino/lib/transport.js': { 'thread-stream': [] },
  // `debug` takes this if anything else has installed it.
  'debug/src/node.js': { 'supports-color': [] },
};

/** Replaces them by functions that throw, so a call that does reach one fails loudly. */
const leaveOutUnused = {
  name: 'leave-out-unused',
  setup(bundler) {
    const filter = anyOf(Object.values(UNUSED).flatMap(Object.keys));
    bundler.onResolve({ filter }, ({ path, importer }) => {
      const file = importer.replaceAll('\\', '/').split('/node_modules/').at(-1);
      const names = UNUSED[file]?.[path];
      return names && { path: `${file} ${path}`, namespace: 'unused', pluginData: { path, names } };
    });
    bundler.onLoad({ filter: /./, namespace: 'unused' }, ({ pluginData: { path, names } }) => ({
      contents: [
        `module.exports = function () { throw new Error('${path} is not in the bundle; see scripts/build.js'); };`,
        ...names.map((name) => `module.exports.${name} = module.exports;`),
      ].join('\n'),
    }));
  },
};

/** What KubeConfig takes from other packages for the few kubeconfigs with a SOCKS proxy or an `auth-provider`. */
const ON_DEMAND = {
  'socks-proxy-agent': ['SocksProxyAgent'],
  'jsonpath-plus': ['JSONPath'],
  'openid-client': ['discovery', 'refreshTokenGrant'],
};

/** Each of those packages is a file of its own, which the first call loads. */
const loadOnDemand = {
  name: 'load-on-demand',
  setup(bundler) {
    bundler.onResolve({ filter: anyOf(Object.keys(ON_DEMAND)) }, ({ path }) => ({ path, namespace: 'on-demand' }));
    bundler.onResolve({ filter: /./, namespace: 'on-demand' }, ({ path }) => ({ path, external: true }));
    bundler.onLoad({ filter: /./, namespace: 'on-demand' }, ({ path }) => ({
      contents: ON_DEMAND[path]
        .map(
          (name) => `export function ${name}(...args) {
            const real = require('./${path}.cjs').${name};
            return new.target ? new real(...args) : real(...args);
          }`,
        )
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

const common = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  // V8 keeps the source in memory. Names stay, for stack traces and profiles.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  metafile: true,
  logLevel: 'warning',
};

const program = {
  ...common,
  outdir: 'dist',
  format: 'esm',
  plugins: [leaveOutUnused, loadOnDemand, requireBuiltins],
  // The CommonJS packages in the bundle expect `require`.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
};

await rm(`${root}/dist`, { recursive: true, force: true });
const results = await Promise.all([
  build({ ...program, entryPoints: { usher: 'src/cli/main.ts' }, splitting: true }),
  // `usher run` starts this as a process of its own.
  build({ ...program, entryPoints: { 'feed-reader': 'src/feeds/reader-main.ts' } }),
  ...Object.entries(ON_DEMAND).map(([name, names]) =>
    build({
      ...common,
      stdin: { contents: `export { ${names.join()} } from '${name}';`, resolveDir: root },
      outfile: `dist/${name}.cjs`,
      format: 'cjs',
      plugins: [leaveOutUnused],
    }),
  ),
]);

const manifest = JSON.parse(await readFile(`${root}/package.json`, 'utf8'));
const metafiles = results.map(({ metafile }) => metafile);
const packages = bundledPackages(root, metafiles);
await writeFile(`${root}/dist/THIRD-PARTY-LICENSES.txt`, licenceTexts(packages));
await writeFile(`${root}/dist/sbom.cdx.json`, JSON.stringify(cycloneDx(manifest, packages), null, 2) + '\n');
