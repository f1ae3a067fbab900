// Reads one entry of a list: the text between two commas or line ends.
import { familyOf, readSpan, readV4, type Reading, type Span } from './cidr.ts';

/** A list is read only up to this many entries. */
export const MAX_ENTRIES = 100_000;

// `\s` includes the byte-order mark.
const WRAPPING = /[\s"'`\u2018\u2019\u201c\u201d[\]]/;

/** An IPv4 netmask, one that is malformed, or a wildcard mask. No client has such an address. */
const LOOKS_LIKE_MASK = /^(0|255)\.\d+\.\d+\.\d+$|^(128|192|224|240|248|252|254)\.0\.0\.0$/;

const NEGATING_WORDS =
  'no|not|never|without|minus|but|except(?:ing|ed|ions?)?|exclu(?:des?|ded|ding|sions?)|den(?:y|ies|ied)|block(?:ed)?|' +
  'drop(?:ped)?|reject(?:ed)?|refused?|forbid(?:den)?|disallow(?:ed)?|ban(?:ned)?|(?:black|block|deny)[-_]?list(?:ed)?|' +
  'revoked?|removed?|deleted?|disabled?|ignored?|skip|omit|unless';

/** A word or mark that says that what follows is to be kept out. */
export const NEGATION = new RegExp(`(?:^|\\s)(?:(?:${NEGATING_WORDS})(?:[\\s:=(]|$)|[!~^\u00ac]|-\\d)`, 'i');

/** The marks that begin a comment in other languages. */
export const FOREIGN_COMMENT = /\/\/|\/\*|<!--|(?:^|\s)(?:--|%|rem\s|dnl\s)/i;

export function negatesOrCommentsOut(entry: string): boolean {
  return NEGATION.test(entry) || FOREIGN_COMMENT.test(entry);
}

const NEGATING_WORD = new RegExp(`(?<![a-z])(?:${NEGATING_WORDS})(?![a-z])`, 'i');
export const HOST_NAME = /^([a-z][\w-]*\.)+[a-z]{2,}$/i;

/** The part of an entry before a comment in another language's form. */
export function beforeComment(entry: string): string {
  return entry.split(FOREIGN_COMMENT, 1)[0] ?? '';
}

/** Whether an invalid entry negates in any place, as `deny a`, `a (blocked)` and the heading `denied_ips:` do. */
export function hasNegation(entry: string): boolean {
  const text = beforeComment(entry);
  return NEGATION.test(text) || (NEGATING_WORD.test(text) && !HOST_NAME.test(text.slice(0, 253)));
}

/** Whether an entry such as `198.51.100.7/3` has host bits in so wide a range that its prefix length must be a slip. */
export function hasMistypedPrefix(entry: string): boolean {
  const isMistyped = (span: Span): boolean =>
    span.last - span.first >= (familyOf(span) === 'IPv4' ? 1n << 24n : 1n << 112n);
  // A netmask may stand after a space, and belongs to the address before it.
  return entry
    .replace(/(?<=\d)\s+(?=255\.)/g, '/')
    .split(/\s+/, MAX_ENTRIES)
    .map((word) => readAddresses(unwrap(word)))
    .some((reading) => reading?.hostBitsSet && reading.spans.some(isMistyped));
}

/** Without the spaces, quotes and brackets around it. */
export function unwrap(entry: string): string {
  // A loop, because a pattern anchored at the end takes quadratic time on a long run of quotes.
  let [start, end] = [0, entry.length];
  while (start < end && WRAPPING.test(entry.charAt(start))) start++;
  while (end > start && WRAPPING.test(entry.charAt(end - 1))) end--;
  return entry.slice(start, end);
}

/**
 * Reads addresses, CIDRs, ranges and networks with a netmask. Spaces separate them only where every part is one:
 * `deny 192.0.2.1` must not admit 192.0.2.1.
 */
export function readAddresses(entry: string): Reading | undefined {
  const plain = readSpan(entry);
  if (plain || !/^[\da-f:]/i.test(entry)) return plain;
  const words = entry.split(/\s+/, MAX_ENTRIES + 1).map(unwrap);
  if (words.length > MAX_ENTRIES) return undefined;
  const all: Reading = { spans: [], hostBitsSet: false };
  for (let i = 0; i < words.length;) {
    const [reading, length] = readWords(words[i] ?? '', words[i + 1], words[i + 2]);
    if (!reading) return undefined;
    all.spans.push(...reading.spans);
    all.hostBitsSet ||= reading.hostBitsSet;
    i += length;
  }
  return all;
}

/** Reads what begins with the first word, and says how many words that takes. */
function readWords(word: string, next = '', afterNext = ''): [Reading | undefined, number] {
  if (next === '-') return [readSpan(`${word}-${afterNext}`), 3];
  // `192.0.0.0` could be a netmask or an address, so only what begins with 255 is read as a netmask.
  if (LOOKS_LIKE_MASK.test(next)) return [next.startsWith('255.') ? readNetwork(word, next) : undefined, 2];
  const slash = word.indexOf('/');
  return [readSpan(word) ?? readNetwork(word.slice(0, Math.max(slash, 0)), word.slice(slash + 1)), 1];
}

function readNetwork(address: string, netmask: string): Reading | undefined {
  if (readV4(address) === undefined) return undefined;
  const bits = readV4(netmask)?.toString(2) ?? '';
  // `0.0.0.0` is left out: as a netmask it means every address, and as a wildcard mask just one.
  return bits.length === 32 && /^1+0*$/.test(bits) ? readSpan(`${address}/${bits.lastIndexOf('1') + 1}`) : undefined;
}

/** Every address that can be made out in an invalid entry. It is safe only to keep these out, never to admit them. */
export function addressesIn(text: string): Span[] {
  return (text.match(/[\da-f:][\da-f:./-]+/gi) ?? [])
    .slice(0, MAX_ENTRIES)
    .flatMap((word) => (readAddresses(word) ?? readSpan(word.replace(/^[a-f]*:/i, '')))?.spans ?? []);
}

/**
 * Whether an invalid entry may say something about those after it on its line, as `deny a` does in `deny a, b`. It need
 * not be understood: any word or mark before an address may negate it.
 */
export function governsRestOfLine(entry: string): boolean {
  if (negatesOrCommentsOut(entry) || /^[^\w:]/.test(entry)) return true;
  const isMalformedAddress = /^[\d./*x-]+(:\d+)?$|^[\da-f]*:[\da-f]*:\S*$/i.test(entry.split(/\s/, 1)[0] ?? '');
  const rest = isMalformedAddress ? entry.replace(/^\S+/, '') : entry;
  return /\d\.\d+\.\d+\.\d|[\da-f]::|::[\da-f]|(:[\da-f]{1,4}){7}/i.test(rest);
}

/** What is wrong with an invalid entry. */
interface Cause {
  /** It completes a sentence that begins with the entry, and gives the remedy. */
  text: string;
  /** Set for the causes that a caller who knows the providers can word better. */
  kind?: 'description' | 'unknown';
}

export const NGINX_FORM = `a list in nginx's form may have only "allow ADDRESS;" lines, and "deny all;" at its end`;

/** What Flux or `envsubst` should have replaced. */
export const VARIABLE = /\$\{[^${}]*\}/;

const CAUSES: readonly (readonly [{ test(entry: string): boolean }, string, Cause['kind']?])[] = [
  [VARIABLE, 'has a variable that is not substituted; substitute it before the manifest is applied'],
  [/^allow\s/, `is not read, because ${NGINX_FORM}; remove the rest, or write plain addresses and "except"`],
  [FOREIGN_COMMENT, 'has a comment in a form that Usher does not read; begin it with #'],
  [/^(::|['"])\s/, 'looks like a comment in a form that Usher does not read; begin it with #'],
  [/^\p{Cf}/u, 'begins with an invisible character; type it anew'],
  [/^until\s+\d/i, 'is apart from its entry; write it right after the entry, with no comma or line end between'],
  [/^except\b/i, 'is not a valid exception; write "except" and then providers or addresses'],
  [
    /(^|\s)until(\s|$)/i,
    'has no valid end; write "until 2027-01-31", or a time with its zone, as in 2027-01-31T18:00Z',
  ],
  [{ test: hasNegation }, 'looks negated; remove it, or write "except" before addresses to keep out'],
  [/[^:\d]:$/, 'looks like a heading; put # before it, or write "except" before addresses to keep out'],
  [
    { test: hasMistypedPrefix },
    'has host bits set in a range wider than /8, or /16 for IPv6; correct the prefix length, or write the network address',
  ],
  [/^[\d.]+[\s/]+0\.\d+\.\d+\.\d+$/, 'seems to have a wildcard mask; write a prefix length, such as /24'],
  [/^[\d.]+(\/|\s+)\d+\.\d+\.\d+\.\d+$/, 'has an invalid or ambiguous netmask; write a prefix length, such as /24'],
  [/^[\d./]+\s*[-\u2013\u2014]\s*[\d./]*$/, 'is not a valid range; write two whole IPv4 addresses, the lower first'],
  [{ test: hasDescription }, 'has a description beside the address; put # before it, after the address', 'description'],
  [/^(\d+\.){0,3}0\d[\d./]*$/, 'has a leading zero, which some programs read as octal; remove the zero'],
  [/^[\d.]+:\d+$/, 'has a port; write the address alone'],
  [/^::ffff:/i, 'is an IPv4-mapped address; write it as IPv4'],
  [/^[\da-f:]+%/i, 'has a zone; write the address alone'],
  [/^[\d.]+\*[\d.*]*$/, 'has a wildcard; write a prefix length, such as /24'],
  [
    HOST_NAME,
    'is a host name, which a list does not look up; write its addresses, or name an AddressFeed that has it in spec.hosts',
  ],
];

function hasDescription(entry: string): boolean {
  const words = entry.split(/\s+/).map(unwrap);
  return words.some((word) => readAddresses(word)) && words.some((word) => /^\W?\p{L}/u.test(word) && !readSpan(word));
}

export function causeOf(entry: string): Cause {
  const start = entry.slice(0, 200);
  const [, text, kind] = CAUSES.find(([pattern]) => pattern.test(start)) ?? [];
  return text
    ? { text, kind }
    : { text: 'is not a valid address, CIDR or range; correct or remove it', kind: 'unknown' };
}
