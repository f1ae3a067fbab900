// Usage: node scripts/record-release.js CHECKOUT. Records a release's built checkout for the upgrade test.
// The recorder imports the sandbox's TypeScript, which Node 20 cannot load, so it is bundled first.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const [checkout] = process.argv.slice(2);
if (!checkout || !existsSync(resolve(checkout, 'dist/usher.js'))) {
  console.error("Usage: node scripts/record-release.js CHECKOUT, after `npm ci` in that release's checkout");
  process.exit(2);
}

const bundle = new URL('../node_modules/.cache/usher-releases/record.mjs', import.meta.url);
await build({
  entryPoints: [fileURLToPath(new URL('../test/releases/record.js', import.meta.url))],
  outfile: fileURLToPath(bundle),
  bundle: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  logLevel: 'warning',
});
const { record } = await import(bundle.href);
console.log(`Recorded in ${await record(resolve(checkout))}`);
