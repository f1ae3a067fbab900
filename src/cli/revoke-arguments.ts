// Reads the command line of `usher revoke`. It is apart from the command, whose code is loaded only when it runs.
import { InvalidArgumentError } from 'commander';
import { readEntry, readExpiry, type Cidr } from '../features/allowlist/index.ts';
import type { Revocation } from '../revoke/entry.ts';

export function addressesToRevoke(text: string): Cidr[] {
  const { cidrs = [], hostBitsSet } = readEntry(text.trim()) ?? {};
  const [first] = cidrs;
  if (!first) throw new InvalidArgumentError('Give one IPv4 or IPv6 address, a CIDR, or an IPv4 range a-b.');
  if (hostBitsSet) throw new InvalidArgumentError(`It has host bits set. Give ${first.text}, or a single address.`);
  if (first.text.endsWith('/0'))
    throw new InvalidArgumentError('That would shut everyone out. If you mean it, edit _revoked by hand.');
  return cidrs;
}

/** As after `until` in a list, a bare date lasts through that day. */
export function revocationEnd(text: string): Revocation['until'] {
  const time = readExpiry(text);
  if (time === undefined)
    throw new InvalidArgumentError('Give a date, or a time with its zone, such as 2027-01-31T18:00Z.');
  return { text, time };
}
