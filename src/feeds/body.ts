// What a feed's body comes to. It is taken whole or not at all: a body with one bad entry is probably not the list.
import { quote } from '../core/problem.ts';
import {
  AddressList,
  FAMILIES,
  familyOf,
  fromNginx,
  hasMistypedPrefix,
  NGINX_FORM,
  readEntry,
  readList,
  type Cidr,
} from '../features/allowlist/index.ts';
import { FeedFailure } from './failure.ts';
import { select } from './select.ts';
import type { FeedSettings } from './settings.ts';

/** This many of the longest IPv6 ranges still fit into the 1.5 MiB that etcd allows an object. The CRD has it too. */
const MAX_FEED_ENTRIES = 30_000;

export type BodySettings = Pick<FeedSettings, 'select' | 'minPrefixLength' | 'allowEmpty'>;

/** The entries at one place of the body, which are undefined if they are not valid. */
interface Found {
  place: string;
  cidrs: readonly Cidr[] | undefined;
}

const COMMENT = /#.*/g;

/**
 * Returns canonical CIDRs in ascending order, so that a server which shuffles its list causes no write. Throws a
 * `FeedFailure` for a body that must not replace the last good list.
 */
export function readBody(body: string, settings: BodySettings): string[] {
  const text = body.replace(/^\ufeff/, '');
  const entries = new Map<string, Cidr>();
  for (const { place, cidrs } of settings.select.length > 0 ? selected(text, settings) : listed(fromNginx(text))) {
    if (!cidrs) throw new FeedFailure(`${place} is not a valid address, CIDR or range${hintFor(text, settings)}`);
    for (const cidr of cidrs) {
      checkWidth(cidr, place, settings);
      entries.set(cidr.text, cidr);
    }
    if (entries.size > MAX_FEED_ENTRIES)
      throw new FeedFailure(`the body has over ${MAX_FEED_ENTRIES} entries; narrow it with spec.select`);
  }
  if (entries.size === 0 && !settings.allowEmpty)
    throw new FeedFailure('the body has no addresses; check spec.url, or set spec.allowEmpty');
  const sorted = [...entries.values()].sort((a, b) => Number(a.first - b.first || a.last - b.last));
  checkNotEveryone(new AddressList(sorted), settings);
  return sorted.map((cidr) => cidr.text);
}

function* listed(text: string): Iterable<Found> {
  const seen = new Set<string>();
  for (let start = 0, number = 1; start < text.length; number++) {
    const end = text.indexOf('\n', start) + 1 || text.length;
    const line = text.slice(start, end).replace(COMMENT, '').trim();
    start = end;
    if (line === '' || seen.has(line)) continue;
    seen.add(line);
    // This reads addresses alone, so whoever publishes a feed cannot reach other providers through it.
    const { list, invalid, hostBitsSet } = readList(geofeedPrefix(line) ?? line);
    yield {
      place: `line ${number} of the body`,
      cidrs: invalid.length === 0 && !hostBitsSet.some(hasMistypedPrefix) ? list.entries : undefined,
    };
  }
}

/** The first field of a line of a geofeed (RFC 8805). Returns undefined if the others may be more than a place. */
function geofeedPrefix(line: string): string | undefined {
  const [prefix = '', country, region, ...rest] = line.split(',').map((field) => field.trim());
  // DigitalOcean writes `None` for a country that it does not know. A lone `no` need not be Norway.
  const hasCountry = country !== undefined && /^([A-Z]{2}|None)$/.test(country);
  const hasEveryField = rest.length > 0 && /^([a-z]{2})?$/i.test(country ?? '');
  const hasAddress = [region ?? '', ...rest].some((field) => /\d\.\d+\.\d|:/.test(field));
  return (hasCountry || hasEveryField) && !hasAddress && readEntry(prefix) ? prefix : undefined;
}

function* selected(text: string, { select: selectors, allowEmpty }: BodySettings): Iterable<Found> {
  const document = parseJson(text);
  for (const selector of selectors) {
    const name = `spec.select ${quote(selector)}`;
    let count = 0;
    for (const value of select(selector, document)) {
      // `$.hooks` is taken to mean `$.hooks[*]`.
      for (const item of Array.isArray(value) ? (value as unknown[]) : [value]) {
        const entry = typeof item === 'string' ? item.trim() : '';
        const reading = readEntry(entry);
        const cidrs = reading?.hostBitsSet && hasMistypedPrefix(entry) ? undefined : reading?.cidrs;
        yield { place: `value ${++count} of ${name}`, cidrs };
      }
    }
    if (count === 0 && !allowEmpty) throw new FeedFailure(`${name} finds nothing in the body; correct or remove it`);
  }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the body.
    throw new FeedFailure('the body is not valid JSON; check spec.url, or remove spec.select for a plain list');
  }
}

function hintFor(text: string, settings: BodySettings): string {
  if (settings.select.length > 0) return '; make the selector find only addresses';
  if (/^[ \t]*(allow|deny)\s/m.test(text)) return `; ${NGINX_FORM}`;
  return /^\s*(\[\s*)?\{/.test(text) ? '; a JSON body needs spec.select' : '; check spec.url';
}

function checkWidth(cidr: Cidr, place: string, { minPrefixLength }: BodySettings): void {
  const family = familyOf(cidr);
  if (Number(cidr.text.split('/')[1]) >= minPrefixLength[family]) return;
  throw new FeedFailure(
    `${place} is wider than /${minPrefixLength[family]}; lower spec.minPrefixLength.${family.toLowerCase()} if that is meant`,
  );
}

/** Ranges that are each narrow enough can still add up to the whole internet. */
function checkNotEveryone(list: AddressList, { minPrefixLength }: BodySettings): void {
  const whole = FAMILIES.find((family) => minPrefixLength[family.name] > 0 && list.contains(family));
  if (!whole) return;
  throw new FeedFailure(
    `the body admits every ${whole.name} address; set spec.minPrefixLength.${whole.name.toLowerCase()} to 0 if that is meant`,
  );
}
