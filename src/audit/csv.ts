// CSV as in RFC 4180, made safe to open in a spreadsheet. `csv-stringify` escapes no formula after a semicolon.
import { admitsCell, pathCell, printable, probeDetails } from './cells.ts';
import type { Heading, PathRow, Row } from './report.ts';

type Columns = Readonly<Record<string, (row: Row) => string>>;

const OBJECT: Columns = {
  namespace: (row) => row.namespace,
  kind: (row) => row.kind,
  name: (row) => row.name,
  state: (row) => row.state,
  hosts: (row) => row.hosts.join(' '),
  providers: (row) => row.providers.join(', '),
  entries: (row) => (row.unreadableList ? 'unknown' : String(row.entries)),
  addresses: (row) => (row.unreadableList ? 'unknown' : row.addresses.join(' ')),
  notes: (row) => row.notes.join('; '),
};
const VERDICT: Columns = { admits: admitsCell, why: (row) => row.why ?? '' };
const PROBE: Columns = { probe: (row) => row.probe ?? '', requests: (row) => probeDetails(row).join('; ') };

/** One line for each object, then one for each kind that was not checked. */
export function* csv(heading: Heading, rows: Iterable<Row>, withProbe: boolean): Generator<string> {
  const { ip, time, cluster, notChecked } = heading;
  const verdict: Columns = ip === undefined ? {} : { ip: () => ip, ...VERDICT };
  const last: Columns = {
    time: () => time,
    cluster: () => cluster,
    paths: (row) => row.paths.map(pathEntry).join(' | '),
  };
  const columns = Object.entries({ ...OBJECT, ...verdict, ...(withProbe ? PROBE : {}), ...last });
  yield line(columns.map(([title]) => title));
  for (const row of rows) yield line(columns.map(([, cell]) => cell(row)));
  for (const kind of notChecked) {
    const notes = 'the auditor may not list this kind';
    const cells: Record<string, string> = { kind, state: 'not-checked', notes, time, cluster };
    yield line(columns.map(([title]) => cells[title] ?? ''));
  }
}

/** Such as `shop.test /admin: protected (office) 198.51.100.0/24`. */
function pathEntry(path: PathRow): string {
  const { hosts, state, providers, addresses, unreadableList, why } = path;
  return [
    `${hosts.join(' ')} ${pathCell(path)}: ${state}`,
    providers.length > 0 && `(${providers.join(', ')})`,
    unreadableList ? 'unknown' : addresses.join(' '),
    why !== undefined && `admits: ${admitsCell(path)}`,
  ]
    .filter(Boolean)
    .join(' ');
}

function line(cells: readonly string[]): string {
  return `${cells.map(cell).join(',')}\r\n`;
}

/**
 * An apostrophe keeps a spreadsheet from running the text as a formula. One also goes after each semicolon that comes
 * before a formula, because spreadsheets in many countries split a line there.
 */
function cell(value: string): string {
  if (/^[\w.:/ ]*$/.test(value)) return value;
  const text = printable(value).replace(/(^|;)(?=[\s"]*[-=+@＝＋－＠])/g, "$1'");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
