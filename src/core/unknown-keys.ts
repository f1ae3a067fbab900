import { ANNOTATION, LABEL, PREFIX, RECORD } from './keys.ts';
import { withAnnotations, withLabels } from './metadata.ts';
import type { KubeObject, Strings } from './objects.ts';
import { unchanged, type Plan } from './plan.ts';
import { blocker, quote, warning, type Problem } from './problem.ts';

type Place = 'annotation' | 'label';

const KNOWN: Readonly<Record<Place, ReadonlySet<string>>> = {
  annotation: new Set([...Object.values(ANNOTATION), ...Object.values(RECORD)]),
  label: new Set(Object.values(LABEL)),
};

/** The keys that a user may have meant. */
const SUGGESTIONS = [...Object.values(ANNOTATION), ...Object.values(LABEL)];
/** Without one of these an object admits more clients, or is served in more places. */
const RESTRICTING: ReadonlySet<string | undefined> = new Set([
  ANNOTATION.allow,
  ANNOTATION.allowPaths,
  ANNOTATION.allowAtMost,
  ANNOTATION.via,
  ANNOTATION.host,
  ANNOTATION.path,
  ANNOTATION.gateway,
  ANNOTATION.listener,
  ANNOTATION.ingressClass,
  ANNOTATION.routeAnnotations,
  ANNOTATION.reservedHosts,
  LABEL.private,
]);

/**
 * Usher's prefix and its likely misspellings: `usher.io/`, `kube-usher/`, `kubeusher.com/`, `kube-uhser.io/` and the
 * like. The chart's webhook conditions use this pattern too, also without regard to letter case.
 */
export const LIKE_PREFIX = `^(([-a-z0-9_.]*[.])?(kube[-_.]?)?usher([.][a-z0-9]+|io)?|${typosOf('kube')}-usher[.]io|kube-${typosOf('usher')}[.]io)/`;
export const LOOKS_LIKE_PREFIX = new RegExp(LIKE_PREFIX, 'i');
const CERTAIN_PREFIX = /^(kube[-_.]?usher[.a-z]*|usher([.]io)?)[/]/i;
/** Whoever writes one of these means to keep addresses out, and must never be led to a key that lets them in. */
const MEANS_DENY = /block|black|deny|denied|ban(?!d|ner)|drop|reject|revoke|except|exclude|(dis|un|not?)[-_]?allow/i;
const MEANS_ALLOW = /allow|^al+o?w|white-?list|source-?range|cidr|^ips?$/i;
const MAX_REPORTED = 10;

/** Reports the keys that look like Usher's and mean nothing to it, or that are a label where an annotation is meant. */
export function checkKeys<T extends KubeObject>(object: T): Plan<T> {
  const unknown = unknownKeysOf(object);
  if (unknown.length === 0) return unchanged(object);
  const harmless = unknown.filter((each) => !restricts(each)).slice(0, MAX_REPORTED);
  return unchanged(object, ...nearMisses(object), ...harmless.map((each) => warning('UnknownKey', messageFor(each))));
}

/**
 * The unknown keys that were meant to restrict something. To ignore one would admit more than its author wrote, so it is
 * refused, and nothing is generated from an object that has one.
 */
export function nearMisses(object: KubeObject): Problem[] {
  const found = unknownKeysOf(object).filter(restricts).slice(0, MAX_REPORTED);
  return found.map((each) => blocker('UnknownKey', messageFor(each)));
}

/** For an object that takes its settings from another, as a pod does from its GameServer: it takes the mistakes too. */
export function withNearMissesOf<T extends KubeObject>(object: T, source: KubeObject): T {
  return unknownKeysOf(source)
    .filter(restricts)
    .reduce(
      (current, { place, key }) => (place === 'label' ? withLabels : withAnnotations)(current, { [key]: '' }),
      object,
    );
}

interface UnknownKey {
  place: Place;
  key: string;
  /** The part after the prefix. */
  name: string;
}

function unknownKeysOf({ metadata }: KubeObject): UnknownKey[] {
  const unknown: UnknownKey[] = [];
  const search = (entries: Strings | undefined, place: Place): void => {
    for (const key in entries)
      if (!KNOWN[place].has(key) && LOOKS_LIKE_PREFIX.test(key))
        unknown.push({ place, key, name: key.slice(key.indexOf('/') + 1) });
  };
  search(metadata.annotations, 'annotation');
  search(metadata.labels, 'label');
  return unknown;
}

function restricts({ key, name }: UnknownKey): boolean {
  if (CERTAIN_PREFIX.test(key)) return MEANS_DENY.test(name) || RESTRICTING.has(likelyMeant(name));
  // A prefix such as `usher.dev/` may be someone else's, so the name has to be close to one of Usher's own.
  const meant = closestKey(name);
  return /^kube/i.test(key)
    ? RESTRICTING.has(meant)
    : meant === ANNOTATION.allow || meant === ANNOTATION.allowPaths || meant === LABEL.private;
}

function messageFor({ place, key, name }: UnknownKey): string {
  return `the ${place} ${quote(key)} has no effect; ${remedyFor(name)}`;
}

function remedyFor(name: string): string {
  if (MEANS_DENY.test(name)) return 'to keep an address out, add it to _revoked in the providers ConfigMap';
  const meant = likelyMeant(name);
  if (meant === undefined) return "remove it, or see the reference for Usher's keys";
  return `did you mean the ${KNOWN.label.has(meant) ? 'label' : 'annotation'} ${meant}?`;
}

/** A pattern for the word with a letter left out, doubled, moved or replaced. */
function typosOf(word: string): string {
  const replaced = Array.from(word, (_, i) => `${word.slice(0, i)}.${word.slice(i + 1)}`);
  return `([${word}]{${word.length - 1},${word.length + 1}}|${replaced.join('|')})`;
}

function likelyMeant(name: string): string | undefined {
  const allowKey = /path/i.test(name) ? ANNOTATION.allowPaths : ANNOTATION.allow;
  return closestKey(name) ?? (MEANS_ALLOW.test(name) ? allowKey : undefined);
}

/** The key whose name this is a likely typo of, or another form of, as `allowed` and `allowlist` are of `allow`. */
function closestKey(name: string): string | undefined {
  const letters = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, '');
  const typed = letters(name);
  const candidates = SUGGESTIONS.map((key) => {
    const known = letters(key.slice(PREFIX.length));
    const distance = typed.replace(/(s|ed|list|names?)$/, '') === known ? 1 : editDistance(typed, known);
    return { key, distance, isLikely: distance <= (known.length > 6 ? 2 : 1) };
  });
  const [closest] = candidates.filter(({ isLikely }) => isLikely).sort((a, b) => a.distance - b.distance);
  return closest?.key;
}

/** The fewest insertions, deletions, replacements and swaps of two neighbours that turn one text into the other. */
function editDistance(a: string, b: string): number {
  let [twoBack, row]: [number[], number[]] = [[], Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const swapped = a[i] === b[j - 1] && a[i - 1] === b[j] ? (twoBack[j - 1] ?? Infinity) + 1 : Infinity;
      next.push(Math.min((row[j] ?? 0) + Number(a[i] !== b[j]), (row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1, swapped));
    }
    [twoBack, row] = [row, next];
  }
  return row[b.length] ?? 0;
}
