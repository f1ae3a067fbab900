// Fails if the imports in src/, type imports included, form a cycle between files or between folders. In each folder it
// looks at the files and subfolders directly inside, with a subfolder standing for all that it holds. The packages that
// find cycles look at files alone, or count a folder's own files as one.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import ts from 'typescript';

const root = process.argv[2] ?? 'src';

/** The file or subfolder that each of two paths lies in, directly inside the deepest folder that holds both. */
function siblingsOf(...paths) {
  const [a, b] = paths.map((path) => path.split('/'));
  const depth = a.findIndex((name, i) => name !== b[i]) + 1;
  return [a, b].map((names) => names.slice(0, depth).join('/'));
}

function importsOf(file) {
  const text = readFileSync(file, 'utf8');
  return ts
    .preProcessFile(text)
    .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName, pos }) => {
      const [from, to] = siblingsOf(file, posix.join(posix.dirname(file), fileName));
      return { from, to, place: `${file}:${text.slice(0, pos).split('\n').length} imports ${fileName}` };
    });
}

const imports = readdirSync(root, { recursive: true })
  .filter((name) => name.endsWith('.ts'))
  .sort()
  .flatMap((name) => importsOf(posix.join(root, name.replaceAll('\\', '/'))));

function reachableFrom(start) {
  const reached = new Set([start]);
  // The loop also visits what it adds.
  for (const node of reached) for (const { from, to } of imports) if (from === node) reached.add(to);
  return reached;
}

const reachable = new Map([...new Set(imports.map(({ to }) => to))].map((node) => [node, reachableFrom(node)]));
const cyclic = imports.filter(({ from, to }) => reachable.get(to).has(from));
const steps = new Map();
for (const { from, to, place } of cyclic)
  steps.set(`${from} -> ${to}`, [...(steps.get(`${from} -> ${to}`) ?? []), place]);

// The step with the fewest imports is usually the one to remove, so it comes last, next to the prompt.
for (const [step, places] of [...steps].sort(([, a], [, b]) => b.length - a.length))
  console.error([`${step} is part of a cycle:`, ...places].join('\n  '));
process.exitCode = cyclic.length > 0 ? 1 : 0;
