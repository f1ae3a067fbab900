// The routes that can answer a URL.
import type { Context } from '../../../core/context.ts';
import { unique } from '../../../core/maps.ts';
import { compareText, describe } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { includedBy } from '../../../exposure/contour.ts';
import type { PathMatch } from '../../../exposure/exposure.ts';
import { HTTP_ROUTE_KINDS, routesSharing } from '../../../exposure/index.ts';
import { commonPath, covers } from '../../../exposure/match.ts';
import { HTTPProxy, Service } from '../../../kinds/index.ts';
import { pathsOf, type ServedPath } from './paths.ts';
import { canAnswer, pathsTakenBy, whyDropped, type Match } from './precedence.ts';

/** A part that is absent may be anything. */
export interface Url {
  scheme?: 'http' | 'https';
  host: string;
  port?: number;
  path?: string;
}

export interface Answer extends ServedPath {
  /** Says why the proxy seems to leave this rule out. The broader ones are then among the answers too. */
  dropped?: string;
}

/** Every rule that may get a request for the URL, with whom it admits. A client whom none admits is kept out. */
export function routesAnswering(url: Url, context: Context): Answer[] {
  const host = url.host.toLowerCase();
  const all = withIncluded(routesSharing([host], HTTP_ROUTE_KINDS, context), context)
    .sort((a, b) => compareText(describe(a), describe(b)))
    .flatMap((route) => pathsOf(route, context))
    .flatMap((served) => served.hosts.filter((each) => covers(each, host)).map((each) => ({ served, host: each })));
  const answering = pathsIn(url).flatMap((path) => {
    const matches = all.filter(({ served }) => commonPath(pathsTakenBy(served), path));
    // For a whole host, no rule is left out for another's sake.
    const others = url.path === undefined ? [] : matches;
    return matches.filter(
      (match) => canAnswer(match, { ...url, host, path }, others) && !hasLongerPrefix(match, others),
    );
  });
  // A rule with no Service leads nowhere. If none of them has one, the Services may just be still to come.
  const hasService = ({ served }: Match): boolean =>
    served.rule.backends.some(({ namespace, name }) => context.view.get(Service, namespace, name));
  const leadsNowhere = (match: Match): boolean =>
    !match.served.admits && whyDropped(match.served)?.lacksService === true && !hasService(match);
  const shown = answering.some(hasService) ? answering.filter((match) => !leadsNowhere(match)) : answering;
  const distinct = new Set(shown.map(({ served }) => served));
  return [...distinct].map((served) => ({ ...served, dropped: whyDropped(served)?.message }));
}

/** Where a proxy holds lists by path and not by rule, only that of the longest prefix applies, whichever rule answers. */
function hasLongerPrefix({ served, host }: Match, others: readonly Match[]): boolean {
  const lengthOf = ({ parts }: ServedPath): number =>
    parts.every(({ rule }) => rule === undefined) ? (parts[0]?.path ?? '').length : NaN;
  return others.some(
    (other) => other.served.route === served.route && other.host === host && lengthOf(other.served) > lengthOf(served),
  );
}

/** Some proxies match a path as it is sent. Others first decode it and merge its slashes. */
function pathsIn({ path }: Url): PathMatch[] {
  if (path === undefined) return [{ path: '/', pathType: 'StringPrefix' }];
  const decoded = path.replace(/%[2-7][\da-f]/gi, (escape) => {
    const character = decodeURIComponent(escape);
    return /[-\w.~/]/.test(character) ? character : escape;
  });
  const spellings = new Set([path, new URL(`http://host${decoded.replace(/\/+/g, '/')}`).pathname]);
  return [...spellings].map((each) => ({ path: each, pathType: 'Exact' }));
}

/** An HTTPProxy that is not a root names no host, and so is found through its root. */
export function withIncluded(routes: readonly KubeObject[], { view }: Context): KubeObject[] {
  const roots = routes.filter((route) => HTTPProxy.is(route));
  if (roots.length === 0) return [...routes];
  return unique([...routes, ...roots.flatMap((root) => includedBy(root, view))]);
}
