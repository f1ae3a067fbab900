// Judges each path of an object by who really gets in there.
import type { Context } from '../../../core/context.ts';
import { grouped, memoized, unique } from '../../../core/maps.ts';
import { describe } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { isHttp } from '../../../exposure/exposure.ts';
import { takesVia } from '../decide/via.ts';
import { resolutionAt } from '../request/limit.ts';
import { pathsOf, type ServedPath } from '../urls/paths.ts';
import { pathsTakenBy } from '../urls/precedence.ts';
import { filledPoliciesAt } from './filled-policies.ts';
import { admittedIn, admittingAnyOf, openFamilies, type Inspection, type Standing } from './inspect.ts';

export interface PathInspection extends Standing, Pick<ServedPath, 'hosts' | 'entryPoints' | 'rule'> {
  /** Its proxy is known to match the list against the connection's address. */
  goesByConnection: boolean;
}

export interface PathsInspection extends Inspection {
  /** Empty for an object that serves no HTTP. */
  paths: readonly PathInspection[];
}

/** A path, with the paths of other routes through which more clients reach it. */
export interface ContestedPath {
  served: ServedPath;
  undercutBy: readonly ServedPath[];
}

/** Where only a part of a path is undercut, that part follows it as a path of its own. */
export function contestedPathsOf(
  object: KubeObject,
  { undercuts = [] }: Inspection,
  context: Context,
): ContestedPath[] {
  const byPath = grouped(undercuts.map((each) => [identityOf(each.path), each] as const));
  return pathsOf(object, context)
    .filter(({ entryPoints }) => entryPoints.some(isHttp))
    .flatMap((served) => {
      const all = undercuts.length > 0 ? (byPath.get(identityOf(served)) ?? []) : [];
      const hosts = new Set(all.filter(({ isWholePath }) => isWholePath).map(({ urls }) => urls.host));
      const isAtEveryHost = served.hosts.every((host) => hosts.has(host));
      const whole = all.filter(({ isWholePath }) => isAtEveryHost && isWholePath);
      const rest = all.filter(({ isWholePath }) => !isAtEveryHost || !isWholePath);
      return [
        { served, undercutBy: unique(whole.map(({ by }) => by)) },
        ...rest.map(({ urls: { host, path: match }, by }) => ({
          served: { ...served, hosts: [host], rule: { ...served.rule, path: match.path, pathType: match.pathType } },
          undercutBy: [by],
        })),
      ];
    });
}

function identityOf({ hosts, rule, entryPoints }: ServedPath): string {
  return JSON.stringify([hosts[0], rule, entryPoints.map(({ scheme, port }) => [scheme, port])]);
}

/** Returns the inspection of the object as far as these paths go. */
export function withPaths(whole: Inspection, contested: readonly ContestedPath[], context: Context): PathsInspection {
  // Most paths of an object have the same parts, and nothing undercuts them.
  const policiesAt = memoized((parts: ServedPath['parts']) => filledPoliciesAt(parts, context));
  const paths = contested.map(({ served, undercutBy }): PathInspection => {
    const { hosts, entryPoints, rule, parts } = served;
    const { enforced, hasUnreadableList } = admittingAnyOf([served, ...undercutBy].map(({ admits }) => admits));
    const policies = policiesAt(parts);
    const own = whole.resolution && resolutionAt(whole.resolution, pathsTakenBy(served));
    const resolution = own ?? policies[0]?.resolution;
    const isOpen =
      undercutBy.length > 0 || (enforced ? openFamilies(enforced, resolution).length > 0 : !hasUnreadableList);
    const isJudged = whole.state === 'protected' || whole.state === 'public';
    return {
      hosts,
      entryPoints,
      rule,
      state: !isJudged ? whole.state : isOpen || whole.mayBeBypassed ? 'public' : 'protected',
      resolution: own,
      policies,
      via: parts.find(({ proxies }) => proxies)?.proxies,
      goesByConnection: parts.some(({ output, proxies }) => output && takesVia(output) && !proxies),
      enforced,
      hasUnreadableList,
      usersEntries: whole.isHandWritten && served.admits !== 'unknown' ? served.admits : whole.usersEntries,
      undercutBy: undercutBy.map(({ route, admits }) => ({ subject: describe(route), admits })),
    };
  });
  const [state, other] = new Set(paths.map((path) => path.state));
  if (!state) return { ...whole, paths };
  return { ...whole, state: other ? 'partial' : state, ...admittingAnyOf(paths.map(admittedIn)), paths };
}
