import { sample } from '../core/problem.ts';
import type { State } from '../features/allowlist/index.ts';
import type { Row } from './report.ts';

const COLOURS: Readonly<Record<State, number>> = { protected: 32, public: 33, 'out-of-step': 31, unprotectable: 31 };

interface Column {
  title: string;
  cell(row: Row): string;
}

const OBJECT: Column[] = [
  { title: 'NAMESPACE', cell: (row) => row.namespace },
  { title: 'KIND', cell: (row) => row.kind },
  { title: 'NAME', cell: (row) => row.name },
  { title: 'STATE', cell: (row) => row.state },
];
const LISTS: Column[] = [
  { title: 'PROVIDERS', cell: (row) => sample(row.providers, 4) || '-' },
  { title: 'NOTES', cell: (row) => row.notes.join('; ') },
];
const VERDICT: Column[] = [
  { title: 'ADMITS', cell: (row) => (row.admits ? 'yes' : 'no') },
  { title: 'WHY', cell: (row) => row.why ?? '' },
];

/** Aligned columns, as kubectl prints them. */
export function table(rows: readonly Row[], colour: boolean): string {
  const columns = [...OBJECT, ...(rows[0]?.admits === undefined ? LISTS : VERDICT)];
  const widths = columns.map((column) =>
    rows.reduce((most, row) => Math.max(most, column.cell(row).length), column.title.length),
  );
  const line = (row?: Row): string => {
    const cells = columns.map((column, i) => {
      const text = (row ? column.cell(row) : column.title).padEnd(i < columns.length - 1 ? (widths[i] ?? 0) : 0);
      return colour && row && column.title === 'STATE' ? `\x1b[${COLOURS[row.state]}m${text}\x1b[0m` : text;
    });
    return `${cells.join('   ').trimEnd()}\n`;
  };
  return line() + rows.map(line).join('');
}

/** Such as `3 objects: 2 protected, 1 public`. */
export function summary(rows: readonly Row[]): string {
  const counts = Object.keys(COLOURS).flatMap((state) => {
    const count = rows.filter((row) => row.state === state).length;
    return count > 0 ? [`${count} ${state}`] : [];
  });
  return rows.length === 0 ? 'no exposed objects' : `${rows.length} exposed: ${counts.join(', ')}`;
}
