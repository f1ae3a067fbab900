import type { Heading, Row } from './report.ts';

/** The report in pieces, since all the addresses of a large cluster may not fit in memory. Each field is one line. */
export function* json(heading: Heading, rows: Iterable<Row>): Generator<string> {
  yield `{\n${fields(heading, '  ')},\n  "objects": [`;
  let separator = '';
  for (const row of rows) {
    yield `${separator}\n    {\n${fields(row, '      ')}\n    }`;
    separator = ',';
  }
  yield '\n  ]\n}\n';
}

function fields(record: object, indent: string): string {
  return Object.entries(record)
    .filter(([, value]) => value !== undefined)
    .map(
      ([key, value]) =>
        `${indent}"${key}": ${key === 'addresses' ? printAddresses(value as string[]) : JSON.stringify(value)}`,
    )
    .join(',\n');
}

/** Addresses need no escaping, and looking for it in every row of a cluster with long lists takes a second. */
function printAddresses(addresses: readonly string[]): string {
  return addresses.length === 0 ? '[]' : `["${addresses.join('","')}"]`;
}
