import { sample } from '../core/problem.ts';
import type { State } from '../features/allowlist/index.ts';
import { admitsCell, printable, probeDetails } from './cells.ts';
import type { Row } from './report.ts';

const COLOURS: Readonly<Record<State, number>> = { protected: 32, public: 33, 'out-of-step': 31, unprotectable: 31 };

interface Column {
  title: string;
  cell(row: Row): string;
}

const STATE: Column = { title: 'STATE', cell: (row) => row.state };
const OBJECT: Column[] = [
  { title: 'NAMESPACE', cell: (row) => row.namespace },
  { title: 'KIND', cell: (row) => row.kind },
  { title: 'NAME', cell: (row) => row.name },
  STATE,
];
const PROVIDERS: Column = { title: 'PROVIDERS', cell: (row) => sample(row.providers, 4) || '-' };
const NOTES: Column = { title: 'NOTES', cell: (row) => [...probeNote(row), ...row.notes].join('; ') };
const ADMITS: Column = { title: 'ADMITS', cell: admitsCell };
const WHY: Column = { title: 'WHY', cell: (row) => [row.why, ...probeNote(row)].join('; ') };
const PROBE: Column = { title: 'PROBE', cell: (row) => row.probe ?? '-' };

/** Aligned columns, as kubectl prints them. It keeps only the cells of each row, and is empty if there are no rows. */
export function table(rows: Iterable<Row>, colour: boolean, withProbe = false): string {
  let columns: Column[] | undefined;
  const lines = Array.from(rows, (row) => {
    columns ??= columnsFor(row, withProbe);
    return { cells: columns.map((column) => printable(column.cell(row))), colour: colour ? COLOURS[row.state] : 0 };
  });
  if (!columns) return '';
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
