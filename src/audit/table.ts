import { unique } from '../core/maps.ts';
import { sample } from '../core/problem.ts';
import type { State } from '../features/allowlist/index.ts';
import { admitsCell, pathCell, pathNotes, printable, probeDetails } from './cells.ts';
import type { Finding, PathRow, Row } from './report.ts';

const COLOURS: Readonly<Record<State, number>> = {
  protected: 32,
  partial: 33,
  public: 33,
  'out-of-step': 31,
  unprotectable: 31,
  unused: 36,
  unverified: 36,
};

interface Column {
  title: string;
  cell(row: Row): string;
  /** The cell in the line of one path. Default: empty. */
  pathCell?(path: PathRow): string;
}

const shared = (title: string, cell: (finding: Finding) => string): Column => ({ title, cell, pathCell: cell });

const STATE = shared('STATE', ({ state }) => state);
const OBJECT: Column[] = [
  { title: 'NAMESPACE', cell: (row) => row.namespace },
  { title: 'KIND', cell: (row) => row.kind },
  { title: 'NAME', cell: (row) => row.name },
  shared('HOSTS', ({ hosts }) => sample(hosts, 2) || '-'),
  { title: 'PATHS', cell: (row) => sample(unique(row.paths.map(pathCell)), 2) || '-', pathCell },
  STATE,
];
const PROVIDERS = shared('PROVIDERS', ({ providers }) => sample(providers, 4) || '-');
const NOTES: Column = {
  title: 'NOTES',
  cell: (row) => [...probeNote(row), ...row.notes].join('; '),
  pathCell: (path) => pathNotes(path).join('; '),
};
const ADMITS = shared('ADMITS', admitsCell);
const WHY: Column = {
  title: 'WHY',
  cell: (row) => [row.why, ...probeNote(row)].join('; '),
  pathCell: ({ why = '' }) => why,
};
const PROBE = shared('PROBE', ({ probe = '-' }) => probe);

/** Aligned columns, as kubectl prints them. It keeps only the cells of each row, and is empty if there are no rows. */
export function table(rows: Iterable<Row>, colour: boolean, withProbe = false): string {
  let columns: Column[] = [];
  const lines: { cells: string[]; colour: number }[] = [];
  const add = ({ state }: Finding, cellIn: (column: Column) => string): void => {
    lines.push({ cells: columns.map(cellIn).map(printable), colour: colour ? COLOURS[state] : 0 });
  };
  for (const row of rows) {
    if (lines.length === 0) columns = columnsFor(row, withProbe);
    add(row, (column) => column.cell(row));
    for (const path of pathsDiffer(row) ? row.paths : []) add(path, (column) => column.pathCell?.(path) ?? '');
  }
  if (lines.length === 0) return '';
  lines.unshift({ cells: columns.map(({ title }) => title), colour: 0 });

  const widths = columns
    .slice(0, -1)
    .map((_, i) => lines.reduce((most, { cells }) => Math.max(most, cells[i]?.length ?? 0), 0));
  const print = (line: (typeof lines)[number]): string =>
    line.cells
      .map((cell, i) => cell.padEnd(widths[i] ?? 0))
      .map((cell, i) => (line.colour && OBJECT[i] === STATE ? `\x1b[${line.colour}m${cell}\x1b[0m` : cell))
      .join('   ')
      .trimEnd();
  return `${lines.map(print).join('\n')}\n`;
}

function columnsFor({ admits }: Row, withProbe: boolean): Column[] {
  const probe = withProbe ? [PROBE] : [];
  return admits === undefined ? [...OBJECT, PROVIDERS, ...probe, NOTES] : [...OBJECT, ADMITS, ...probe, WHY];
}

function probeNote(row: Row): string[] {
  return row.probe === undefined || row.probe === 'refused' ? [] : [sample(probeDetails(row), 2)];
}

/** Paths get lines of their own only where the object's line cannot speak for all of them. */
function pathsDiffer({ paths }: Row): boolean {
  const gist = ({ state, providers, addresses, why, probe }: PathRow): string =>
    [state, providers.join(), addresses.join(), why, probe].join(' ');
  return paths.length > 1 && new Set(paths.map(gist)).size > 1;
}
