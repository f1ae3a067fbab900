// A route is undercut where another admits more, can answer the same URL, and leads to the same Service. One that its
// proxy drops is undercut by any broader route that admits more.
import type { Context } from '../../../core/context.ts';
import type { Kind } from '../../../core/kind.ts';
import { grouped, memoized, once, unique } from '../../../core/maps.ts';
import { compareText, describe, keyOf } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { unlessUnknown } from '../../../core/view.ts';
import { isRoot } from '../../../exposure/contour.ts';
import type { PathMatch, Rule } from '../../../exposure/exposure.ts';
import { HTTP_ROUTE_KINDS, readerOf } from '../../../exposure/index.ts';
import { ANY_HOST, commonHost, commonPath, coversPath, widened } from '../../../exposure/match.ts';
import {
  keysAround,
  keysOfPath,
  keysWithinSegments,
  routesAbove,
  routesOverlapping,
} from '../../../exposure/path-index.ts';
import { HTTPProxy, IngressRouteTCP, OpenShiftRoute } from '../../../kinds/index.ts';
import type { StoredAddresses } from '../addresses/stored-list.ts';
import { targetFor } from '../targets/index.ts';
import { withoutDenyAll } from '../vendor/deny-all.ts';
import { anyOf } from '../vendor/list-in-force.ts';
import type { Dropped } from '../vendor/output.ts';
import { withIncluded } from './answering.ts';
import { pathsOf, type ServedPath } from './paths.ts';
import { canAnswer, pathsTakenBy, whyDropped, type Match, type Urls } from './precedence.ts';

/** These keep the work in proportion to the objects. Beyond each, Usher errs towards "undercut". */
const MAX_MATCHES = 20_000;
const MAX_COMPARISONS = 200_000;
const MAX_ROUTES_ABOVE = 32;
const MAX_OTHERS = 16;

export interface Undercut {
  /** The path whose list does not hold. */
  path: ServedPath;
  /** The other route's path, through which more clients get in. */
  by: ServedPath;
  /** Where both match. */
  urls: Urls;
  /** `urls` covers all of `path`, at one of its hosts. */
  isWholePath: boolean;
  /** Why the proxy leaves `path` out. */
  dropped?: Dropped;
  /** Usher stopped searching here, and assumes that anyone gets in. */
  isIncomplete?: boolean;
}

/** Compares routes. It reads each only once, so it serves one plan or one audit, during which the view does not change. */
export class RouteComparison {
  readonly pathsOf = memoized((route: KubeObject) => pathsOf(route, this.context).filter(hasKnownHost));
  private readonly admittedBy = memoized((route: KubeObject) =>
    anyOf(unique(this.pathsOf(route).map(({ admits }) => admits))),
  );
  private readonly matchesOf = memoized((route: KubeObject) => matchesIn(this.pathsOf(route)));
  private readonly routesAbove = memoized((kind: Kind) =>
    memoized((host: string) =>
      memoized((path: string) => routesAbove(host, path, kind, this.context).slice(0, MAX_ROUTES_ABOVE)),
    ),
  );

  constructor(readonly context: Context) {}

  /** Where the route's lists do not hold because of these neighbours. */
  undercutsOf(route: KubeObject, neighbours: readonly KubeObject[]): Undercut[] {
    // Reading the paths costs far more than this. Only `routingOf` can say that the proxy drops one.
    const mayBeDropped = targetFor(route, this.context.config)?.routingOf !== undefined;
    if (!neighbours.some((other) => mayBeDropped || mayShareBackend(route, other))) return [];
    const closed = this.closedPathsOf(route);
    if (closed.length === 0) return [];
    const lists = unique(closed.map(({ admits }) => admits));
    const isDropped = closed.some((path) => whyDropped(path));
    const others = neighbours
      .filter((other) => isDropped || mayShareBackend(route, other))
      .filter((other) => lists.some((list) => admitsMore(this.admittedBy(other), list, this.context)))
      .map((other) => [describe(other), other] as const)
      .sort(([a], [b]) => compareText(a, b));

    const search = this.searchIn(closed);
    const found: Undercut[][] = [];
    for (const [, other] of others) {
      const undercuts = this.isCopy(other) ? [] : search(other);
      const isIncomplete = found.length === MAX_OTHERS;
      if (undercuts.length > 0) found.push(isIncomplete ? undercuts.map(incomplete) : undercuts);
      if (found.length > MAX_OTHERS) break;
    }
    return found.flat();
  }

  /** The paths that keep somebody out. A default backend beside rules is not what its Ingress's list was meant for. */
  private closedPathsOf(route: KubeObject): ServedPath[] {
    const closed = this.pathsOf(route).filter(({ admits }) => admits === 'unknown' || admits?.admitsEveryone === false);
    if (closed.length === 0 || this.isCopy(route)) return [];
    return closed.every(({ rule }) => rule.isDefault) ? closed : closed.filter(({ rule }) => !rule.isDefault);
  }

  /** What a controller generates from another route is judged with that route. */
  private isCopy(route: KubeObject): boolean {
    return targetFor(route, this.context.config)?.copiedFrom?.(route, this.context) !== undefined;
  }

  /** Returns a function that finds where another route undercuts these paths. */
  private searchIn(paths: readonly ServedPath[]): (other: KubeObject) => Undercut[] {
    const table = once(() =>
      grouped(
        matchesIn(paths).flatMap((match) => {
          const { path } = widened(match.served.rule);
          const keys = [keysAround, keysWithinSegments].flatMap((keysFor) => keysFor(match.host, path));
          return keys.map((key) => [key, match] as const);
        }),
      ),
    );
    const budget = { left: MAX_COMPARISONS };
    return (other) => {
      const found: Undercut[] = [];
      for (const theirs of this.matchesOf(other))
        for (const key of keysOfPath(theirs.host, pathsTakenBy(theirs.served).path))
          for (const own of table().get(key) ?? []) {
            const urls = { host: own.host, path: own.served.rule };
            if (budget.left-- < 0)
              return [incomplete({ path: own.served, by: theirs.served, urls, isWholePath: true })];
            const undercut = this.compare(own, theirs, budget);
            if (undercut) found.push(undercut);
          }
      return found;
    };
  }

  private compare(own: Match, theirs: Match, budget: { left: number }): Undercut | undefined {
    const [path, by] = [own.served, theirs.served];
    const [host, meant] = [commonHost(own.host, theirs.host), pathsMeantBy(path)];
    const isBroader = coversPath(pathsTakenBy(by), widened(meant));
    const common = isBroader ? meant : commonPath(widened(meant), pathsTakenBy(by));
    if (host === undefined || !common || by.rule.backends.length === 0) return undefined;
    const dropped = whyDropped(path);
    // Manifests often leave the Services out, or have them last. Then neither route is served.
    const takesItsPlace = dropped && isBroader && !(dropped.lacksService && whyDropped(by));
    // A route's other rules have the lists that it asks for, so they count only in the place of a dropped one.
    if (!takesItsPlace && (by.route === path.route || !leadToOneService(path.rule, by.rule))) return undefined;
    if (!admitsMore(by.admits, path.admits, this.context)) return undefined;
    const urls = { host, path: common };
    return canAnswer(withoutGatewaysClosedBy(path, theirs), urls, this.mayGoFirst(own, by.route, urls, budget))
      ? { path, by, urls, isWholePath: isBroader, dropped }
      : undefined;
  }

  /** The rules that may keep a route from answering. Most often the first is enough, and the rest are not looked for. */
  private *mayGoFirst(own: Match, route: KubeObject, urls: Urls, budget: { left: number }): Generator<Match> {
    yield own;
    const kind = readerOf(route)?.kind;
    for (const each of kind ? this.routesAbove(kind)(urls.host)(widened(urls.path).path) : [])
      for (const match of this.matchesOf(each)) {
        if (budget.left-- < 0) return;
        yield match;
      }
  }
}

/** Whether `other` may admit a client whom `own` keeps out. No list admits everyone. */
export function admitsMore(
  other: StoredAddresses | undefined,
  own: StoredAddresses | undefined,
  context: Context,
): boolean {
  if (own === undefined || other === own) return false;
  if (other === undefined || other === 'unknown' || own === 'unknown') return true;
  if (own.covers(other)) return false;
  const real = withoutDenyAll(other, context);
  return real === 'unknown' || !own.covers(real);
}

/** The other routes that may answer one of this route's URLs. */
export function neighboursOf(route: KubeObject, context: Context): KubeObject[] {
  const kinds: readonly Kind[] = IngressRouteTCP.is(route) ? [IngressRouteTCP] : HTTP_ROUTE_KINDS;
  if (!kinds.some((kind) => kind.is(route))) return [];
  // A plan of the reconciler would depend on each key of each kind, served or not.
  const served = context.admission
    ? kinds
    : kinds.filter((kind) => unlessUnknown(() => [context.view.serves(kind)])[0]);
  const { name, namespace } = route.metadata;
  const found = routesOverlapping(route, served, context);
  if (found.length === 0) return [];
  // Each of a thousand HTTPProxies under one root would read all of the others.
  const all = HTTPProxy.is(route) && !isRoot(route) ? found : withIncluded(found, context);
  return all.filter((other) => {
    const isItself =
      other.metadata.name === name && other.metadata.namespace === namespace && other.kind === route.kind;
    return !isItself && !(HTTPProxy.is(other) && !other.spec?.routes?.length);
  });
}

function incomplete(undercut: Undercut): Undercut {
  return { ...undercut, by: { ...undercut.by, admits: undefined }, isIncomplete: true };
}

/** The other route's match, less the gateways that hold the path's list by host, and so apply it to every route there. */
function withoutGatewaysClosedBy({ parts, entryPoints }: ServedPath, { served, host }: Match): Match {
  if (parts.some(({ hosts }) => !hosts)) return { served, host };
  const closed = new Set(entryPoints.map(({ gateway }) => gateway));
  return { served: { ...served, entryPoints: served.entryPoints.filter(({ gateway }) => !closed.has(gateway)) }, host };
}

/** A list on `/admin` is meant for those segments, also where the proxy would apply it to `/administrivia`. */
function pathsMeantBy(served: ServedPath): PathMatch {
  const { path, pathType } = served.rule;
  if (pathType === 'StringPrefix' && !path.endsWith('/')) return { path, pathType: 'Prefix' };
  const taken = pathType === 'Prefix' ? commonPath({ path, pathType }, pathsTakenBy(served)) : undefined;
  return taken ?? { path, pathType };
}

/** A match for each path and host. If those are too many, one for each path, at any host and never sure to win. */
function matchesIn(paths: readonly ServedPath[]): Match[] {
  if (paths.reduce((sum, { hosts }) => sum + hosts.length, 0) <= MAX_MATCHES)
    return paths.flatMap((served) => served.hosts.map((host) => ({ served, host })));
  return paths.map((served) => ({
    served: { ...served, rule: { ...served.rule, needs: 'its host' } },
    host: ANY_HOST,
  }));
}

/** OpenShift gives a Route without a host one of its own. */
function hasKnownHost({ route }: ServedPath): boolean {
  return !OpenShiftRoute.is(route) || Boolean(route.spec?.host);
}

function leadToOneService(a: Rule, b: Rule): boolean {
  const names = new Set(a.backends.map(keyOf));
  return b.backends.some((backend) => names.has(keyOf(backend)));
}

/** A thousand routes may ask this of one another, which is too often for `cached`. */
const backendsByRoute = new WeakMap<KubeObject, ReadonlySet<string> | undefined>();

function backendsOf(route: KubeObject): ReadonlySet<string> | undefined {
  if (!backendsByRoute.has(route)) {
    const rules = readerOf(route)?.rulesOf?.(route);
    backendsByRoute.set(route, rules && new Set(rules.flatMap(({ backends }) => backends.map(keyOf))));
  }
  return backendsByRoute.get(route);
}

/** Returns false only where the two objects show, without reading any others, that they have no backend in common. */
function mayShareBackend(route: KubeObject, other: KubeObject): boolean {
  const [own, theirs] = [backendsOf(route), backendsOf(other)];
  if (!own || !theirs) return true;
  for (const name of theirs) if (own.has(name)) return true;
  return false;
}
