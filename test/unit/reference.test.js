// The manual must name exactly the keys, reasons and metrics that the code has, and no flag or page that is missing.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { HELP_NOTES } from '../../src/cli/help.ts';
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
const { commands } = createProgram();
const MANUAL = [
  'README.md',
  ...readdirSync(packagePath('docs'))
    .filter((file) => file.endsWith('.md'))
    .map((file) => `docs/${file}`),
];

test('the commands, whose --help explains every flag', () => {
  const [, section] = read('docs/reference.md').split(/^## /m);
  expect(commands.map((each) => each.name()).filter((name) => !section.includes(`\`${name}\``))).toEqual([]);
  expect(commands.flatMap(({ options }) => options).filter(({ description }) => !description)).toEqual([]);
  expect(Object.keys(HELP_NOTES)).toEqual(commands.map((each) => each.name()));
});

test('every command line in the manual has only flags that its command takes', () => {
  const lines = MANUAL.flatMap((page) => [...read(page).matchAll(/(?<![\w-])usher ([a-z]+)([^`|\n]*)/g)]);
  const unknown = lines.flatMap(([line, name, rest]) => {
    const command = commands.find((each) => each.name() === name);
    const known = command?.options.flatMap(({ long, short }) => [long, short]) ?? [];
    const flags = rest.match(/(?<= )--?[a-z][\w-]*/g) ?? [];
    return command && flags.every((flag) => known.includes(flag)) ? [] : [line];
  });
  expect(lines.length).toBeGreaterThan(20);
  expect(unknown).toEqual([]);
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
  const beside = readdirSync(packagePath('.')).filter((file) => file.endsWith('.md'));
  const pages = [...new Set([...MANUAL, ...beside, 'certs/README.md', 'test/support/README.md'])];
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
