// Finds the routes that may have a URL in common. A thousand routes can share a host, so the index has their paths too,
// and a plan neither goes through them all nor is woken by each of them.
import type { Config } from '../core/config.ts';
import type { Kind } from '../core/kind.ts';
import type { KubeObject } from '../core/objects.ts';
import { unlessUnknown, type Index } from '../core/view.ts';
import { Ingress, IngressRoute } from '../kinds/index.ts';
import type { ReadContext, Rule } from './exposure.ts';
import { exposuresOf, hostsOf, readerOf, routesSharing } from './index.ts';
import { isWildcard, patternsFor, wholeLabels, widened, wildcardsOver } from './match.ts';

const MAX_SEGMENTS = 6;
/** An object with more pairs of a host and a path is filed, and searches, by its hosts alone. */
const MAX_PAIRS = 64;
const MAX_SEGMENT_LENGTH = 24;

/** The path without its last slash, and each one above it, from the root down: for `/a/b/`, '', `/a` and `/a/b`. */
function ancestry(path: string, depth: number): string[] {
  const segments = path
    .split('/', depth + 1)
    .slice(1)
    .filter(Boolean);
  return ['', ...segments.map((_, i) => `/${segments.slice(0, i + 1).join('/')}`)];
}

/** Every search tries several wildcards, so few keys are spent on those. */
function depthFor(host: string): number {
  return isWildcard(host) || host.startsWith('under ') ? 1 : MAX_SEGMENTS;
}

/** The keys under which a path at a host is filed. */
export function keysOfPath(host: string, path: string): string[] {
  const own = wholeLabels(host);
  const places = [own, ...wildcardsOver(own).map((pattern) => `under ${pattern}`)];
  return places.flatMap((place) =>
    ancestry(path, depthFor(place)).map((each, i, all) => `${place} ${i === all.length - 1 ? 'at' : 'below'} ${each}`),
  );
}

/** The keys of those that may take all of the path. */
export function keysAbove(host: string, path: string): string[] {
  return placesFor(host).flatMap((place) => ancestry(path, depthFor(place)).map((each) => `${place} at ${each}`));
}

/** The keys of those that may take a part of it. */
export function keysBelow(host: string, path: string): string[] {
  return placesFor(host).flatMap((place) => {
    const all = ancestry(path, depthFor(place));
    return all.length > depthFor(place) ? [] : `${place} below ${all.at(-1) ?? ''}`;
  });
}

/** Traefik takes a prefix as text, so `/app` also gets `/apple`. These are the keys of such prefixes. */
export function keysWithinSegments(host: string, path: string): string[] {
  return ancestry(path, depthFor(host)).flatMap((each) => {
    const start = each.lastIndexOf('/') + 2;
    const length = Math.min(each.length - start, MAX_SEGMENT_LENGTH);
    return Array.from({ length }, (_, i) => `${host} at ${each.slice(0, start + i)}`);
  });
}

function placesFor(host: string): string[] {
  return [...patternsFor(host), ...(isWildcard(host) ? [`under ${wholeLabels(host)}`] : [])];
}

/** Outside an Ingress, a regular expression without `^` may match anywhere. */
function startsOf(object: KubeObject): string[] {
  const startOf = (rule: Rule): string => {
    const isAnchored = rule.pathType !== 'RegularExpression' || rule.path.startsWith('^') || Ingress.is(object);
    return isAnchored ? widened(rule).path : '/';
  };
  const starts = readerOf(object)?.rulesOf?.(object).map(startOf);
  return [...new Set(starts ?? ['/'])];
}

function byPath(config: Config): Index {
  return {
    name: 'exposed-path',
    keysOf(object) {
      const [hosts, paths] = [hostsOf(object, config), startsOf(object)];
      const filed = hosts.length * paths.length > MAX_PAIRS ? ['/'] : paths;
      return [...new Set(hosts.flatMap((host) => filed.flatMap((path) => keysOfPath(host, path))))];
    },
  };
}

/** The routes that may have a URL in common with this one, which may be among them. */
export function routesOverlapping(route: KubeObject, kinds: readonly Kind[], context: ReadContext): KubeObject[] {
  const named = hostsOf(route, context.config);
  const hosts = named.length > 0 ? named : exposuresOf(route, context).flatMap((exposure) => exposure.hosts);
  const paths = startsOf(route);
  if (hosts.length * paths.length > MAX_PAIRS) return inEach(kinds, (kind) => routesSharing(hosts, [kind], context));
  const keysBy = (...makers: (typeof keysAbove)[]): string[] => [
    ...new Set(hosts.flatMap((host) => paths.flatMap((path) => makers.flatMap((make) => make(host, path))))),
  ];
  const [keys, within] = [keysBy(keysAbove, keysBelow), keysBy(keysWithinSegments)];
  return inEach(kinds, (kind) =>
    filedUnder(kind === Ingress || kind === IngressRoute ? [...keys, ...within] : keys, kind, context),
  );
}

/** The routes of one kind that may take all of a path. */
export function routesAbove(host: string, path: string, kind: Kind, context: ReadContext): KubeObject[] {
  return inEach([kind], () => filedUnder(keysAbove(host, path), kind, context));
}

function filedUnder(keys: readonly string[], kind: Kind, { view, config }: ReadContext): KubeObject[] {
  const index = byPath(config);
  return keys.flatMap((key) => view.list(kind, index, key));
}

/** A kind that Usher cannot see now does not keep it from searching the others. */
function inEach(kinds: readonly Kind[], search: (kind: Kind) => KubeObject[]): KubeObject[] {
  return [...new Set(kinds.flatMap((kind) => unlessUnknown(() => search(kind))))];
}
