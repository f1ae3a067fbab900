// Finds the routes that may have a URL in common. A thousand routes can share a host, so the index has their paths too,
// and a plan neither goes through them all nor is woken by each of them.
//
// Each write of a route is searched for here, so this file has loops where `flatMap` would cost several times as much.
import type { Config } from '../core/config.ts';
import type { Kind } from '../core/kind.ts';
import { unique } from '../core/maps.ts';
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
  const paths = [''];
  if (path === '/') return paths;
  for (const segment of path.split('/', depth + 1).slice(1))
    if (segment) paths.push(`${paths.at(-1) ?? ''}/${segment}`);
  return paths;
}

/** Every search tries several wildcards, so few keys are spent on those. */
function depthFor(host: string): number {
  return isWildcard(host) || host.startsWith('under ') ? 1 : MAX_SEGMENTS;
}

/** The keys under which a path at a host is filed. */
export function keysOfPath(host: string, path: string): string[] {
  const own = wholeLabels(host);
  const keys: string[] = [];
  for (const place of [own, ...wildcardsOver(own).map((pattern) => `under ${pattern}`)]) {
    const paths = ancestry(path, depthFor(place));
    paths.forEach((each, i) => keys.push(`${place} ${i === paths.length - 1 ? 'at' : 'below'} ${each}`));
  }
  return keys;
}

/** The keys of those that may take all of the path. */
function keysAbove(host: string, path: string): string[] {
  return placesFor(host).flatMap((place) => ancestry(path, depthFor(place)).map((each) => `${place} at ${each}`));
}

/** The keys of those that may take all of the path, or a part of it. */
export function keysAround(host: string, path: string): string[] {
  const keys: string[] = [];
  for (const place of placesFor(host)) {
    const paths = ancestry(path, depthFor(place));
    for (const each of paths) keys.push(`${place} at ${each}`);
    if (paths.length <= depthFor(place)) keys.push(`${place} below ${paths.at(-1) ?? ''}`);
  }
  return keys;
}

/** Traefik takes a prefix as text, so `/app` also gets `/apple`. These are the keys of such prefixes. */
export function keysWithinSegments(host: string, path: string): string[] {
  const keys: string[] = [];
  for (const each of ancestry(path, depthFor(host))) {
    const start = each.lastIndexOf('/') + 2;
    const end = Math.min(each.length, start + MAX_SEGMENT_LENGTH);
    for (let length = start; length < end; length++) keys.push(`${host} at ${each.slice(0, length)}`);
  }
  return keys;
}

function placesFor(host: string): string[] {
  return isWildcard(host) ? [...patternsFor(host), `under ${wholeLabels(host)}`] : patternsFor(host);
}

/** Outside an Ingress, a regular expression without `^` may match anywhere. */
function startsOf(object: KubeObject): string[] {
  const startOf = (rule: Rule): string => {
    const isAnchored = rule.pathType !== 'RegularExpression' || rule.path.startsWith('^') || Ingress.is(object);
    return isAnchored ? widened(rule).path : '/';
  };
  const starts = readerOf(object)?.rulesOf?.(object).map(startOf);
  return unique(starts ?? ['/']);
}

type KeysFor = (host: string, path: string) => string[];

function keysOfPairs(hosts: readonly string[], paths: readonly string[], keysFor: KeysFor): readonly string[] {
  const [[host], [path]] = [hosts, paths];
  if (host !== undefined && path !== undefined && hosts.length * paths.length === 1) return keysFor(host, path);
  return unique(hosts.flatMap((host) => paths.flatMap((path) => keysFor(host, path))));
}

function byPath(config: Config): Index {
  return {
    name: 'exposed-path',
    keysOf(object) {
      const [hosts, paths] = [hostsOf(object, config), startsOf(object)];
      return keysOfPairs(hosts, hosts.length * paths.length > MAX_PAIRS ? ['/'] : paths, keysOfPath);
    },
  };
}

/** The routes that may have a URL in common with this one, which may be among them. */
export function routesOverlapping(route: KubeObject, kinds: readonly Kind[], context: ReadContext): KubeObject[] {
  const named = hostsOf(route, context.config);
  const hosts = named.length > 0 ? named : exposuresOf(route, context).flatMap((exposure) => exposure.hosts);
  const paths = startsOf(route);
  if (hosts.length * paths.length > MAX_PAIRS)
    return kinds.flatMap((kind) => unlessUnknown(() => routesSharing(hosts, [kind], context)));
  const keys = keysOfPairs(hosts, paths, keysAround);
  const asText = keys.concat(keysOfPairs(hosts, paths, keysWithinSegments));
  return filedUnder(kinds, (kind) => (kind === Ingress || kind === IngressRoute ? asText : keys), context);
}

/** The routes of one kind that may take all of a path. */
export function routesAbove(host: string, path: string, kind: Kind, context: ReadContext): KubeObject[] {
  return filedUnder([kind], () => keysAbove(host, path), context);
}

function filedUnder(
  kinds: readonly Kind[],
  keysFor: (kind: Kind) => readonly string[],
  { view, config }: ReadContext,
): KubeObject[] {
  const index = byPath(config);
  const found: KubeObject[] = [];
  // A kind that Usher cannot see now does not keep it from searching the others.
  for (const kind of kinds)
    for (const route of unlessUnknown(() => view.list(kind, index, keysFor(kind)))) found.push(route);
  return unique(found);
}
