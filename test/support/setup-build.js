import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { mustRun, packagePath } from './sandbox/index.js';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Tests run the built command, so a bundle that is older than the source is rebuilt first. */
export async function setup() {
  const source = packagePath('src');
  const builtAt = changedAt(packagePath('dist/usher.js'));
  const isStale = readdirSync(source, { recursive: true }).some((file) => changedAt(join(source, file)) > builtAt);
  if (isStale) await mustRun(process.execPath, [packagePath('scripts/build.js')]);
}
