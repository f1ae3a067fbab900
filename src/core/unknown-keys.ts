import { ANNOTATION, LABEL, PREFIX, RECORD } from './keys.ts';
import type { KubeObject, Strings } from './objects.ts';
import { unchanged, type Plan } from './plan.ts';
import { quote, warning, type Problem } from './problem.ts';

type Place = 'annotation' | 'label';

const KNOWN: Readonly<Record<Place, ReadonlySet<string>>> = {
  annotation: new Set([...Object.values(ANNOTATION), ...Object.values(RECORD)]),
  label: new Set(Object.values(LABEL)),
};

/** The keys that a user may have meant. */
const SUGGESTIONS = [...Object.values(ANNOTATION), ...Object.values(LABEL)];
/** `usher.io/`, `kube-usher/`, `kubeusher.com/`, `allowlist.kube-usher.io/` and the like. */
const LOOKS_LIKE_PREFIX = /^([-\w.]*\.)?(kube[-_.]?)?usher(\.\w+)?\//i;
/** Whoever writes one of these means to keep addresses out, and must never be led to a key that lets them in. */
const MEANS_DENY = /block|black|deny|denied|ban|drop|reject|revoke|except|exclude|(dis|un|not?)[-_]?allow/i;
const MAX_REPORTED = 10;

/** Warns of keys that look like Usher's and mean nothing to it, or that are a label where an annotation is meant. */
export function checkKeys<T extends KubeObject>(object: T): Plan<T> {
  const { annotations, labels } = object.metadata;
  return unchanged(object, ...unknownAmong(annotations, 'annotation'), ...unknownAmong(labels, 'label'));
}

function unknownAmong(entries: Strings | undefined, place: Place): Problem[] {
  const unknown = Object.keys(entries ?? {}).filter((key) => !KNOWN[place].has(key) && looksLikeUshers(key));
  return unknown
    .slice(0, MAX_REPORTED)
    .map((key) => warning('UnknownKey', `the ${place} ${quote(key)} has no effect; ${remedyFor(key)}`));
}

function looksLikeUshers(key: string): boolean {
  const prefix = key.slice(0, key.indexOf('/') + 1).toLowerCase();
  // Every annotation of every object comes through here, so the cheap tests go first.
  if (!prefix.includes('sher') && !(prefix.startsWith('kube-') && prefix.length <= PREFIX.length + 1)) return false;
  return LOOKS_LIKE_PREFIX.test(prefix) || editDistance(prefix, PREFIX) <= 2;
}

function remedyFor(key: string): string {
  const name = key.slice(key.indexOf('/') + 1);
  if (MEANS_DENY.test(name)) return 'to keep an address out, add it to _revoked in the providers ConfigMap';
  const meant = likelyMeant(name);
  if (meant === undefined) return "remove it, or see the reference for Usher's keys";
  return `did you mean the ${KNOWN.label.has(meant) ? 'label' : 'annotation'} ${meant}?`;
}

/** The key whose name this is a likely typo of, or another form of, as `allowed` and `allowlist` are of `allow`. */
function likelyMeant(name: string): string | undefined {
  const letters = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, '');
  const typed = letters(name);
  const candidates = SUGGESTIONS.map((key) => {
    const known = letters(key.slice(PREFIX.length));
    const distance = typed.replace(/(s|ed|list)$/, '') === known ? 1 : editDistance(typed, known);
    return { key, distance, isLikely: distance <= (known.length > 6 ? 2 : 1) };
  });
  return candidates.filter(({ isLikely }) => isLikely).sort((a, b) => a.distance - b.distance)[0]?.key;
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
