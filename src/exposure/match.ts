// The one comparison of hosts, and of paths.
import { grouped, unique } from '../core/maps.ts';
import type { Backend, EntryPoint, Exposure, PathMatch } from './exposure.ts';

export const ANY_HOST = '*';
/** No valid name is longer, so no longer wildcard is looked for. */
const MAX_HOST_LENGTH = 253;

export function isWildcard(host: string): boolean {
  return host.startsWith('*');
}

/** Whether a name or a wildcard matches the host, at any depth. The host may be a wildcard itself. */
export function covers(pattern: string, host: string): boolean {
  return host === pattern || (isWildcard(pattern) && host.endsWith(pattern.slice(1)));
}

/** The hosts that both patterns match, as the narrower of the two. Returns undefined if there are none. */
export function commonHost(a: string, b: string): string | undefined {
  return covers(a, b) ? b : covers(b, a) ? a : undefined;
}

/** The host, and each wildcard of whole labels that covers it, narrowest first: for `a.test`, also `*.test` and `*`. */
export function patternsFor(host: string): string[] {
  const patterns = [host];
  for (let dot = host.indexOf('.', host.length - MAX_HOST_LENGTH); dot >= 0; dot = host.indexOf('.', dot + 1))
    patterns.push(`*${host.slice(dot)}`);
  patterns.push(ANY_HOST);
  return isWildcard(host) ? unique(patterns) : patterns;
}

/** The same without the host itself. */
export function wildcardsOver(host: string): string[] {
  return patternsFor(host).slice(1);
}

/** A route that names no host serves every host. */
export function orAnyHost(hosts: string[] | undefined): string[] {
  return hosts?.length ? hosts : [ANY_HOST];
}

/** Returns a function that finds the patterns that cover a host, without going through them all. */
export function searchIn(patterns: Iterable<string>): (host: string) => string[] {
  const all = new Set(patterns);
  // Istio also takes a wildcard for part of a label, so the ends of a host are tried by length and not by label.
  const wildcards = [...all].filter((each) => isWildcard(each) && each.length <= MAX_HOST_LENGTH);
  const lengths = unique(wildcards.map(({ length }) => length - 1));
  return (host) => {
    const ends = lengths.filter((length) => length <= host.length).map((length) => host.slice(host.length - length));
    return unique([host, ...ends.map((end) => `*${end}`)]).filter((pattern) => all.has(pattern));
  };
}

/** Returns a function that tells whether a name or a wildcard of whole labels has a host in common with any of these. */
export function overlapsAny(hosts: readonly string[]): (pattern: string) => boolean {
  const [search, wider] = [searchIn(hosts), new Set(hosts.flatMap(patternsFor))];
  return (pattern) => wider.has(pattern) || search(pattern).length > 0;
}

/** For an object that takes every connection, whatever its host and path. */
export function exposingAll(entryPoints: readonly EntryPoint[], backends: readonly Backend[]): Exposure {
  return { hosts: [ANY_HOST], entryPoints, rules: () => [{ path: '/', pathType: 'Prefix', backends }] };
}

/** An entry point, after the name or wildcard that it accepts. */
export type Offer = readonly [hostname: string, EntryPoint];

/** Where a route's hosts meet the hostnames of its listeners. There is one exposure for each hostname that is met. */
export function attached(hosts: readonly string[], offers: readonly Offer[], rules: Exposure['rules']): Exposure[] {
  const offered = grouped(offers);
  const [hostnamesOver, hostsOver] = [searchIn(offered.keys()), searchIn(hosts)];
  const hostsUnder = grouped(hosts.flatMap((host) => hostnamesOver(host).map((hostname) => [hostname, host] as const)));
  return [...offered].flatMap(([hostname, entryPoints]) => {
    const common = new Set(hostsUnder.get(hostname));
    if (hostsOver(hostname).length > 0) common.add(hostname);
    return common.size > 0 ? { hosts: [...common], entryPoints, rules } : [];
  });
}

/** Whether the first match takes every path that the second does. A regular expression is never run. */
export function coversPath(outer: PathMatch, { path, pathType }: PathMatch): boolean {
  if (outer.path === path && outer.pathType === pathType) return true;
  if (pathType === 'RegularExpression') return false;
  if (outer.pathType !== 'Prefix') return outer.pathType === 'StringPrefix' && path.startsWith(outer.path);
  return (pathType === 'StringPrefix' ? path : `${path}/`).startsWith(outer.path.replace(/\/?$/, '/'));
}

/** The paths that both take, as the narrower of the two. Returns undefined if there are none. Neither is a regular expression. */
export function commonPath(a: PathMatch, b: PathMatch): PathMatch | undefined {
  if (coversPath(a, b)) return b;
  if (coversPath(b, a)) return a;
  // The text `/app/` takes most of the segments `/app`, although neither covers the other.
  return [a, b].find((each) => [a, b].every((other) => coversPath(other, { path: each.path, pathType: 'Exact' })));
}

/** A match that takes every path that this one may. For a regular expression, that is the text that it starts with. */
export function widened(match: PathMatch): PathMatch {
  if (match.pathType !== 'RegularExpression') return match;
  const hasAlternatives = match.path.replace(/\([^()]*\)/g, '').includes('|');
  const start = hasAlternatives ? undefined : /^\^?(\/(?:[-\w/~](?![?*{]))*)/.exec(match.path)?.[1];
  return { path: start ?? '/', pathType: 'StringPrefix' };
}

/** Widens Istio's wildcard for part of a label, such as `*-api.example.com`, to the whole label. */
export function wholeLabels(host: string): string {
  return host.replace(/^\*[^.]*/, '*');
}
