// Lets Node itself import src/, which Node 20 cannot. Pass this file to `--import`. Node loads it again, in another
// thread, for its hook.
import { readFile } from 'node:fs/promises';
import { register } from 'node:module';
import { isMainThread } from 'node:worker_threads';
import { transform } from 'esbuild';

if (isMainThread) register(import.meta.url);

export async function load(url, context, nextLoad) {
  const loader = url.endsWith('?raw') ? 'text' : url.endsWith('.ts') ? 'ts' : undefined;
  if (!loader) return nextLoad(url, context);
  const options = { loader, format: 'esm', target: 'node20.19', sourcefile: url, sourcemap: 'inline' };
  const { code } = await transform(await readFile(new URL(url), 'utf8'), options);
  return { format: 'module', source: code, shortCircuit: true };
}
