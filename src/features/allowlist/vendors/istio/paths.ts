// A path's list goes into a DENY policy for that prefix, which the policies of shorter prefixes leave out. A policy and a
// route see the same path, but a policy knows no rules, so each rule must take what the policy does. And by default Istio
// leaves `//admin` and `/admin%2F` as they are, which are then other paths to Istio, and may be `/admin` to the backend.
import { ANNOTATION } from '../../../../core/keys.ts';
import { keyOf } from '../../../../core/metadata.ts';
import { quote } from '../../../../core/problem.ts';
import { orOne, type PathMatch, type Rule } from '../../../../exposure/exposure.ts';
import { commonPath, coversPath, widened } from '../../../../exposure/match.ts';
import { VirtualService } from '../../../../kinds/index.ts';
import { OTHER_PATHS, under } from '../../request/paths.ts';
import { ruleObstacles } from '../../vendor/by-path.ts';
import type { AllowlistContext } from '../../vendor/output.ts';
import { rulesOf, type IstioRoute } from './bindings.ts';
import { segmentsOf, type Region } from './scope.ts';

/** A VirtualService's `prefix: /hooks` takes `/hooks-old` too. */
function isTextOf(path: string, match: PathMatch): boolean {
  return match.pathType === 'StringPrefix' && match.path === path;
}

/** What the policy for one of the paths closes. Where a rule takes more than whole segments, so does the policy. */
export function regionFor(route: IstioRoute, path: string, paths: readonly string[]): Region {
  const longer = paths.filter((each) => each !== path && coversPath(under(path), under(each)));
  const notPaths = longer.flatMap(segmentsOf);
  if (path === OTHER_PATHS) return { paths: [], notPaths };
  return { paths: rulesOf(route).some((rule) => isTextOf(path, rule)) ? [`${path}*`] : segmentsOf(path), notPaths };
}

interface Match extends Rule {
  /** Its place among all matches, which is the order in which a VirtualService tries them. */
  position: number;
  /** Such as `spec.http[2]`. */
  field: string;
  ignoresCase?: boolean;
  delegates?: boolean;
}

function matchesOf(route: IstioRoute): Match[] {
  const http = VirtualService.is(route) ? (route.spec?.http ?? []) : [];
  const settings = http.flatMap(({ match, delegate }, i) =>
    orOne(match).map((each) => ({ field: `spec.http[${i}]`, ignoresCase: each.ignoreUriCase, delegates: !!delegate })),
  );
  return rulesOf(route).map((rule, i) => ({
    ...rule,
    field: `spec.rules[${rule.position ?? 0}]`,
    ...settings[i],
    position: i,
  }));
}

const overlaps = (match: PathMatch, path: string): boolean => commonPath(widened(match), under(path)) !== undefined;
const isInside = (match: PathMatch, path: string): boolean =>
  isTextOf(path, match) || coversPath(under(path), widened(match));

export function pathObstacles(route: IstioRoute, paths: readonly string[], context: AllowlistContext): string[] {
  const lists = context.governing(route).lists();
  const open = lists.filter(({ resolution }) => resolution.isPublic).map(({ path }) => path);
  const matches = matchesOf(route);
  return paths
    .slice(0, -1)
    .flatMap((path) => {
      const unclear = matches.flatMap((match) => whyUnclear(match, path) ?? []);
      if (unclear.length > 0 || open.includes(path)) return unclear;
      const isAmidOpen = open.some((each) => coversPath(under(each), under(path)));
      return [...swallowed(path, matches, paths), ...(isAmidOpen ? reachedByOtherSpellings(route, path, matches) : [])];
    })
    .slice(0, 3)
    .map((message) => `${ANNOTATION.allowPaths}: ${message}`);
}

/** Why a policy could not tell which requests the match is meant for. */
function whyUnclear(match: Match, path: string): string | undefined {
  const { field, pathType, ignoresCase, delegates } = match;
  const inLowerCase = { ...match, path: match.path.toLowerCase() };
  if (ignoresCase && match.path !== '/' && overlaps(inLowerCase, path.toLowerCase()))
    return `${field} takes ${path} in any letter case, and a policy only in one; remove ignoreUriCase`;
  if (!overlaps(match, path) || isInside(match, path)) return undefined;
  if (pathType === 'RegularExpression')
    return `${field} would need two lists, since ${quote(match.path)} may match both ${path} and other paths; start it with a fixed path, or match by prefix`;
  return delegates
    ? `${field} delegates both ${path} and other paths, to rules that Usher does not follow; match only one of them there`
    : undefined;
}

/** A policy that follows a rule beyond whole segments must not close what belongs to another rule or list. */
function swallowed(path: string, matches: readonly Match[], paths: readonly string[]): string[] {
  const text = matches.find((match) => isTextOf(path, match));
  const other = [...matches.map(widened), ...paths.map(under)].find(
    (each) => each.path.startsWith(path) && !isInside(each, path),
  );
  if (!text || !other) return [];
  return [
    `${text.field} would need two lists, since its prefix ${path} takes ${quote(other.path)} too; write two matches, {uri: {exact: ${path}}} and {uri: {prefix: ${path}/}}`,
  ];
}

/** Amid public paths, a path stays closed only if its backends get nothing but the requests that its policy sees. */
function reachedByOtherSpellings(route: IstioRoute, path: string, matches: readonly Match[]): string[] {
  const taking = matches.filter((match) => overlaps(match, path));
  const inside = taking.filter((match) => isInside(match, path));
  const broader = taking.filter((match) => !inside.includes(match) && match.backends.length > 0);
  const hasOwnRule =
    ruleObstacles(
      {
        field: '',
        matches: taking.map((match) => (isTextOf(path, match) ? { ...match, ...under(path) } : match)),
        ruleFor: () => '',
        goesBefore: (a, b) => !VirtualService.is(route) || (a.position ?? 0) < (b.position ?? 0),
      },
      [path, OTHER_PATHS],
    ).length === 0;
  const backends = new Set(inside.flatMap((match) => match.backends.map(keyOf)));
  const open = broader.find((match) => !hasOwnRule || match.backends.some((each) => backends.has(keyOf(each))));
  if (!open) return [];
  return [
    `Istio would pass /${path} through ${open.field} for everyone, and its backend may read that as ${path}; close the route with ${ANNOTATION.allow} and list the public paths, or give ${path} a rule and a Service of its own`,
  ];
}
