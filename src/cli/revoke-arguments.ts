// Reads the command line of `usher revoke`. It is apart from the command, whose code is loaded only when it runs.
import { InvalidArgumentError } from 'commander';
import { durationMs, timestampOf } from '../core/time.ts';
import { readEntry, readExpiry, type Cidr } from '../features/allowlist/index.ts';
import type { Revocation } from '../revoke/entry.ts';

const PROVIDER_NAME = /^[-.\w]*[a-z][-.\w]*$/i;
const DURATION = /^(\d{1,6}[smhd])+$/;

/** Returns the addresses, or a provider's name. */
export function subjectToRevoke(text: string): Cidr[] | string {
  if (PROVIDER_NAME.test(text)) return text;
  const { cidrs = [], hostBitsSet } = readEntry(text.trim()) ?? {};
  const [first] = cidrs;
  if (!first)
    throw new InvalidArgumentError("Give one IPv4 or IPv6 address, a CIDR, an IPv4 range a-b, or a provider's name.");
  if (hostBitsSet) throw new InvalidArgumentError(`It has host bits set. Give ${first.text}, or a single address.`);
  if (first.text.endsWith('/0'))
    throw new InvalidArgumentError('That would shut everyone out. If you mean it, edit _revoked by hand.');
  return cidrs;
}

/** As after `until` in a list, a bare date lasts through that day. A duration counts from now. */
export function revocationEnd(text: string): Revocation['until'] {
  if (DURATION.test(text)) {
    const inHours = text.replace(/(\d+)d/g, (_, days: string) => `${24 * Number(days)}h`);
    return revocationEnd(timestampOf(Date.now() + durationMs(inHours)));
  }
  const time = readExpiry(text);
  if (time === undefined)
    throw new InvalidArgumentError(
      'Give a duration such as 8h, a date, or a time with its zone, such as 2027-01-31T18:00Z.',
    );
  return { text, time };
}
