// Large lists. They are the published ones where those lie beside the checkout, and otherwise made up, at the same size.
import { existsSync, readFileSync } from 'node:fs';
import { packagePath } from '../../test/support/sandbox/index.js';
import { times } from './rounds.js';

function published(name, standIn) {
  const file = packagePath(`../shared/data/ip-ranges/${name}.txt`);
  return existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : standIn();
}

/** No two are adjacent, so they cannot be merged. */
export const ipv4Ranges = (first, count) => times(count, (index) => `${first}.${index >> 7}.${(index % 128) * 2}.0/24`);
const ipv6Ranges = (count) => times(count, (index) => `2001:db8:1000:${(4096 + index * 2).toString(16)}::/64`);

/** About 130 KB. */
export const github = () => [
  ...published('github-ipv4', () => ipv4Ranges(100, 5700)),
  ...published('github-ipv6', () => ipv6Ranges(1500)),
];

/** About 123 KB. */
export const amazon = () => published('amazon-ipv4', () => ipv4Ranges(101, 7450));

/** A different address for each index, in none of the lists above. */
export const ownAddress = (index) => `198.18.${index >> 8}.${index % 256}`;
