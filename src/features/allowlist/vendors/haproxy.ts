// What all controllers that run HAProxy share. HAProxy also compares an IPv4 client with the IPv6 entries of a list, as
// `::ffff:a.b.c.d`, so a range such as `::/0` admits all of IPv4.
import type { Ingress } from '../../../kinds/index.ts';
import { AddressList } from '../addresses/address-list.ts';
import { MAPPED } from '../addresses/cidr.ts';
import { isStrictList } from '../addresses/list-reader.ts';
import { annotationObstacle } from '../vendor/annotation.ts';
import { annotationDialect, type AnnotationDialect } from '../vendor/dialect.ts';
import { strictList, wholeFamilies } from '../vendor/list-in-force.ts';
import type { Dialect, Obstacle } from '../vendor/output.ts';

const ALL_IPV4 = AddressList.EVERYONE.ofFamily('IPv4');
/** The other half of the smallest range around the mapped addresses. It is left wherever those were cut out of a range. */
const BESIDE_MAPPED = { first: MAPPED.first - (1n << 32n), last: MAPPED.first - 1n };
const AROUND_MAPPED = new AddressList([{ first: BESIDE_MAPPED.first, last: MAPPED.last }]);

export function haproxyDialect(spec: AnnotationDialect): Dialect {
  return annotationDialect({ ...spec, adapt: withoutMapped });
}

/** Returns an obstacle for each of the Ingress's keys by which HAProxy takes the client's address from a header. */
export function addressHeaders(ingress: Ingress, keys: RegExp): (Obstacle | undefined)[] {
  const effect =
    "lets a client choose its address, and belongs in the controller's ConfigMap if a proxy sets that header";
  const found = Object.keys(ingress.metadata.annotations ?? {}).filter((key) => keys.test(key));
  return found.map((key) => annotationObstacle(ingress, key, effect));
}

/** The list with IPv6 ranges that admit no IPv4 client. */
export function withoutMapped(list: AddressList): AddressList {
  if (!list.overlaps(MAPPED) || wholeFamilies(list).includes('IPv4')) return list;
  // No list can hold the mapped addresses alone, so the range around them is cut out, and its other half put back.
  return list.without(AROUND_MAPPED).concat(new AddressList([BESIDE_MAPPED]).intersect(list));
}

/** The clients that HAProxy finds in a list between commas. Returns undefined if the list is malformed. */
export function haproxyList(text: string): AddressList | undefined {
  const list = strictList(text) ?? strictList(text.split(',').map(unmapped).join(','));
  if (list?.overlaps(MAPPED)) return wholeFamilies(list).includes('IPv4') ? list : list.concat(ALL_IPV4);
  if (!list?.contains(BESIDE_MAPPED)) return list;
  // No IPv6 client has a mapped address, so a range that lacks only those is read as the whole range.
  return list.ofFamily('IPv4').concat(list.ofFamily('IPv6').concat(AROUND_MAPPED).merged);
}

/** The same for a controller that skips the entries which are not valid. */
export function listOfValid(entries: readonly string[]): AddressList | undefined {
  return haproxyList(entries.filter((entry) => isStrictList(unmapped(entry))).join(','));
}

/** Rewrites an entry such as `::ffff:192.0.2.0/120`, which Usher does not read, as one that admits the same clients. */
function unmapped(entry: string): string {
  const [, address = '', length = '128'] = /^\s*([0:]+ffff:[\da-f.:]+)(?:\/(\d+))?\s*$/i.exec(entry) ?? [];
  // A URL gives every spelling of an IPv6 address one form.
  const url = `http://[${address}]`;
  const groups = address && URL.canParse(url) ? /^\[::ffff:(\w+):(\w+)]$/.exec(new URL(url).hostname) : null;
  if (!groups) return entry;
  if (Number(length) < 96) return `::fffe:0:0/${length}`;
  const octets = groups.slice(1).flatMap((group) => [parseInt(group, 16) >> 8, parseInt(group, 16) & 255]);
  return `${octets.join('.')}/${Number(length) - 96}`;
}
