import type { Heading, Row } from './report.ts';

/** The report in pieces, since all the addresses of a large cluster may not fit in memory. Each field, and each path, is one line. */
export function* json(heading: Heading, rows: Iterable<Row>): Generator<string> {
  yield `{\n${fields(heading, '  ')},\n  "objects": [`;
  let separator = '';
  for (const row of rows) {
    yield `${separator}\n    {\n${fields(row, '      ')}\n    }`;
    separator = ',';
  }
  yield '\n  ]\n}\n';
}

function fields(record: object, indent: string, separator = ',\n'): string {
  return Object.entries(record)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${indent}"${key}": ${print(key, value)}`)
    .join(separator);
}

function print(key: string, value: unknown): string {
  if (key === 'addresses') return printAddresses(value as string[]);
  if (key !== 'paths') return JSON.stringify(value);
  const paths = (value as object[]).map((path) => `\n        { ${fields(path, '', ', ')} }`);
  return paths.length === 0 ? '[]' : `[${paths.join(',')}\n      ]`;
}

/** Addresses need no escaping, and looking for it in every row of a cluster with long lists takes a second. */
function printAddresses(addresses: readonly string[]): string {
  return addresses.length === 0 ? '[]' : `["${addresses.join('","')}"]`;
}
