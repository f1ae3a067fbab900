// A feed of host names: looks them up, and works out the list. Each host keeps its own last answer, so one that fails
// holds back no change of another.
import { Resolver } from 'node:dns/promises';
import { sample } from '../core/problem.ts';
import { readEntry } from '../features/allowlist/index.ts';
import type { AddressFeed } from '../kinds/index.ts';
import { FeedFailure } from './failure.ts';
import type { FeedSettings } from './settings.ts';

/** For each host and family. With more, the owner of one host could make the status too large to store. */
const MAX_RECORDS = 64;

/** The CIDRs of one family, or why there was no answer. NXDOMAIN is an answer, and has no CIDRs. */
type Records = readonly string[] | string;

export interface Lookup {
  name: string;
  ipv4: Records;
  ipv6: Records;
}

type HostAddresses = NonNullable<NonNullable<AddressFeed['status']>['hosts']>;

/** Never uses a search domain, under which a tenant's Service `home` in the Namespace `example` would be `home.example`. */
export async function lookUp(hosts: readonly string[], signal: AbortSignal): Promise<Lookup[]> {
  const resolver = new Resolver({ timeout: 2000, tries: 3 });
  const servers = process.env.FEED_DNS_SERVERS?.match(/[^\s,]+/g);
  try {
    if (servers) resolver.setServers(servers);
  } catch {
    throw new FeedFailure("FEED_DNS_SERVERS is not a list of addresses; correct it in Usher's environment");
  }
  const cancel = (): void => resolver.cancel();
  signal.throwIfAborted();
  signal.addEventListener('abort', cancel);
  const lookups = hosts.map(async (name) => {
    const absolute = name.replace(/\.?$/, '.');
    const [ipv4, ipv6] = await Promise.all([
      recordsOf(resolver.resolve4(absolute)),
      recordsOf(resolver.resolve6(absolute)),
    ]);
    return { name, ipv4, ipv6 };
  });
  return Promise.all(lookups).finally(() => signal.removeEventListener('abort', cancel));
}

async function recordsOf(query: Promise<string[]>): Promise<Records> {
  try {
    const found = await query;
    if (found.length > MAX_RECORDS) return `over ${MAX_RECORDS} records`;
    // An IPv4-mapped address is not a valid entry, and is left out.
    return found.flatMap((address) => readEntry(address)?.cidrs.map(({ text }) => text) ?? []).sort();
  } catch (error) {
    const { code = 'an unknown error' } = error as NodeJS.ErrnoException;
    return code === 'ENOTFOUND' || code === 'ENODATA' ? [] : code;
  }
}

/** Names the hosts that gave no answer, and those that have no address unless the feed allows that. */
export function failureOf(lookups: readonly Lookup[], { allowEmpty }: FeedSettings): string | undefined {
  const failed = lookups.flatMap(({ name, ipv4, ipv6 }) => {
    const cause = [ipv4, ipv6].find(isFailure);
    return cause === undefined ? [] : `${name} (${cause})`;
  });
  const missing = allowEmpty ? [] : lookups.filter(hasNoRecords).map(({ name }) => name);
  const messages = [
    failed.length > 0 && `the lookup of ${sample(failed)} failed; check the name servers`,
    missing.length > 0 && `there is no A or AAAA record for ${sample(missing)}; correct it, or set spec.allowEmpty`,
  ].filter(Boolean);
  return messages.length > 0 ? `spec.hosts: ${messages.join('; ')}` : undefined;
}

/** The addresses of each host, given those in the status. Returns undefined if the feed's last list must stay whole. */
export function addressesByHost(lookups: readonly Lookup[], { spec, status }: AddressFeed): HostAddresses | undefined {
  const withFallback = (keepsLast: boolean): HostAddresses =>
    lookups.map(({ name, ipv4, ipv6 }) => {
      const last = status?.hosts?.find((host) => host.name === name)?.addresses ?? [];
      const of = (records: Records, mark: string): readonly string[] =>
        isFailure(records) || keepsLast ? last.filter((cidr) => cidr.endsWith(mark)) : records;
      return { name, addresses: [...of(ipv4, '/32'), ...of(ipv6, '/128')] };
    });
  // A first list must be whole, because it may serve as an exception.
  if (!status?.hosts && !lookups.every((lookup) => hasAddresses(lookup) || hasNoRecords(lookup))) return undefined;
  const current = withFallback(false);
  if (spec?.allowEmpty === true || current.some(({ addresses }) => addresses?.length)) return current;
  // If every name is gone at once, the resolver is more likely at fault than the names. Even then, a host that has been
  // taken out of the spec keeps nothing.
  return status?.hosts && withFallback(true);
}

function isFailure(records: Records): records is string {
  return typeof records === 'string';
}

export function hasAddresses({ ipv4, ipv6 }: Lookup): boolean {
  return [ipv4, ipv6].some((records) => !isFailure(records) && records.length > 0);
}

function hasNoRecords({ ipv4, ipv6 }: Lookup): boolean {
  return ipv4.length === 0 && ipv6.length === 0;
}
