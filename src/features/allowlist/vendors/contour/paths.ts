// Under `allow-paths` every route has a list of Usher's, in a root too. The paths are those of the URL, so an HTTPProxy that is
// included finds its routes below the prefixes of the includes.
import type { Context } from '../../../../core/context.ts';
import { ANNOTATION } from '../../../../core/keys.ts';
import { httpProxy } from '../../../../exposure/contour.ts';
import { commonPath, widened } from '../../../../exposure/match.ts';
import type { HTTPProxy, ProxyRoute } from '../../../../kinds/index.ts';
import { OTHER_PATHS, under } from '../../request/paths.ts';
import { prefixesOfRules, ruleObstacles, type RuleMatch, type RuleSet } from '../../vendor/by-path.ts';
import { answersItself, isChallenge } from './proxy.ts';

/** Until a root includes the HTTPProxy, its conditions count from `/`. */
function matchesOf(proxy: HTTPProxy, routes: ProxyRoute[] | undefined, context: Context): RuleMatch[] {
  const rulesWith = (fields: HTTPProxy['spec']): RuleMatch[] =>
    httpProxy
      .exposuresOf({ ...proxy, spec: { ...proxy.spec, routes, includes: undefined, ...fields } }, context)
      .flatMap((exposure) => exposure.rules());
  const served = rulesWith({});
  return served.length > 0 ? served : rulesWith({ virtualhost: { fqdn: '' } });
}

/** A `prefix` compares text, so `/hooks` would also take `/hooksmith`. */
function ruleSetOf(proxy: HTTPProxy, context: Context): RuleSet {
  const routes = proxy.spec?.routes ?? [];
  return {
    field: 'spec.routes',
    matches: matchesOf(proxy, routes, context).filter(
      ({ position = 0 }) => !isChallenge(routes[position] ?? {}, proxy),
    ),
    ruleFor: (path) => `as two routes with the conditions "exact: ${path}" and "prefix: ${path}/"`,
  };
}

/** The prefix whose list each route gets, by its position. */
export function prefixesOfRoutes(
  proxy: HTTPProxy,
  paths: readonly string[],
  context: Context,
): (position: number) => string {
  return prefixesOfRules(() => ruleSetOf(proxy, context), paths);
}

export function pathObstacles(proxy: HTTPProxy, paths: readonly string[], context: Context): string[] {
  const included = matchesOf(proxy, proxy.spec?.includes, context).flatMap((match) => {
    const path = paths.slice(0, -1).find((each) => commonPath(widened(match), under(each)));
    return path === undefined
      ? []
      : `spec.includes[${match.position ?? 0}] may serve ${path}; give that include another prefix, or put the path on the included HTTPProxy`;
  });
  const prefixAt = prefixesOfRoutes(proxy, paths, context);
  const answering = (proxy.spec?.routes ?? []).flatMap((route, position) =>
    answersItself(route) && prefixAt(position) !== OTHER_PATHS
      ? `spec.routes[${position}]: Contour ignores the list of ${prefixAt(position)} on a requestRedirectPolicy or directResponsePolicy; let a Service answer there`
      : [],
  );
  const [first] = [...included, ...answering];
  return first === undefined ? ruleObstacles(ruleSetOf(proxy, context), paths) : [`${ANNOTATION.allowPaths}: ${first}`];
}
