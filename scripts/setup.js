// Makes a fresh clone runnable: installs the locked packages when they are missing or outdated, then builds.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const root = new URL('..', import.meta.url);
const packagesIn = (file) => JSON.parse(readFileSync(new URL(file, root), 'utf8')).packages;

function isInstalled() {
  const record = 'node_modules/.package-lock.json';
  if (!existsSync(new URL(record, root))) return false;
  const installed = packagesIn(record);
  return Object.entries(packagesIn('package-lock.json')).every(
    ([path, locked]) => path === '' || locked.optional || installed[path]?.version === locked.version,
  );
}

// Without the level, Node 20 gets a page of warnings about the engines that ESLint's packages ask for.
if (!isInstalled())
  execSync('npm ci --include=dev --ignore-scripts --loglevel=error', { cwd: root, stdio: ['ignore', 2, 2] });
await import('./build.js');
