// The reference pages must name exactly the flags, keys, reasons and metrics that the code has.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createProgram } from '../../src/cli/program.ts';
import { ANNOTATION, LABEL, RECORD } from '../../src/core/keys.ts';
import { REASONS } from '../../src/core/problem.ts';
import { packagePath } from '../support/sandbox/index.js';
import { Metrics } from '../../src/telemetry/metrics.ts';

const read = (page) => readFileSync(packagePath(page), 'utf8');

/** The rows of the tables under a heading of the second level, without the backticks. */
function rowsUnder(page, heading) {
  const section = read(page)
    .split(/^## /m)
    .find((each) => each.startsWith(heading));
  const lines = section.split('\n').filter((line) => line.startsWith('| `'));
  return lines.map((line) =>
    line
      .split('|')
      .slice(1)
      .map((cell) => cell.trim().replaceAll('`', '')),
  );
}

const firstTwo = (rows) => Object.fromEntries(rows.map((row) => row.slice(0, 2)));
const optionsOf = (name) => createProgram().commands.find((command) => command.name() === name).options;

test.each(['run', 'render', 'certs', 'demo'])('the flags of usher %s, with their defaults', (name) => {
  const shared = name === 'run' ? [] : optionsOf('run').map(({ long }) => long);
  const flags = optionsOf(name).filter(({ long }) => !shared.includes(long));
  const rows = rowsUnder('docs/command.md', `usher ${name}`).filter(([cell]) => cell.startsWith('--'));
  expect(firstTwo(rows)).toEqual(
    Object.fromEntries(flags.map((flag) => [flag.long, flag.defaultValueDescription ?? flag.defaultValue ?? ''])),
  );
});

test('the keys, each as a label or an annotation', () => {
  const rows = ['Keys that you write', 'Keys that Usher writes'].flatMap((heading) =>
    rowsUnder('docs/reference.md', heading),
  );
  const as = (sort, keys) => Object.values(keys).map((key) => [key, sort]);
  expect(firstTwo(rows)).toEqual(
    Object.fromEntries([...as('annotation', ANNOTATION), ...as('annotation', RECORD), ...as('label', LABEL)]),
  );
});

test('the Event reasons', () => {
  expect(
    rowsUnder('docs/reference.md', 'Event reasons')
      .map(([reason]) => reason)
      .sort(),
  ).toEqual([...REASONS].sort());
});

test('the metrics, with their labels', () => {
  const metrics = new Metrics().registry.getMetricsAsArray();
  expect(firstTwo(rowsUnder('docs/reference.md', 'Metrics'))).toEqual(
    Object.fromEntries(metrics.map(({ name, labelNames }) => [name, labelNames.join(', ')])),
  );
});

test('every link in the manual leads to a file, and to a heading where it names one', () => {
  const pages = [
    'README.md',
    ...readdirSync(packagePath('docs'))
      .filter((file) => file.endsWith('.md'))
      .map((file) => `docs/${file}`),
  ];
  const anchorsIn = (page) =>
    [...read(page).matchAll(/^#+ (.+)$/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)]
      .filter(([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(packagePath(target)) || (anchor && !anchorsIn(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});
