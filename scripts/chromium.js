// Opens a page in Chromium, for the report's test and its picture.
import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';

/** Undefined if it is neither named in CHROMIUM nor on PATH. */
export const CHROMIUM =
  process.env.CHROMIUM ??
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync);

const FLAGS = [
  '--headless',
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--host-resolver-rules=MAP * ~NOTFOUND',
  // Chromium does not start as root with its sandbox.
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

/** Loads the HTML from a file, and returns what Chromium prints. */
export async function openPage(html, args, fragment = '') {
  if (!CHROMIUM) throw new Error('Chromium was not found: put chromium on PATH, or name it in CHROMIUM');
  const folder = mkdtempSync(join(tmpdir(), 'usher-page-'));
  try {
    const file = join(folder, 'page.html');
    writeFileSync(file, html);
    const all = [...FLAGS, `--user-data-dir=${join(folder, 'profile')}`, ...args, pathToFileURL(file) + fragment];
    return (await promisify(execFile)(CHROMIUM, all, { maxBuffer: 2 ** 26, timeout: 120_000 })).stdout;
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
