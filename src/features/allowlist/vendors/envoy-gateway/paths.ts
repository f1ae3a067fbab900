// Which of a route's rules get the list of a path. The policy sits on the rule itself, so it holds for every request that
// the rule takes, however its path is spelt.
import type { Context } from '../../../../core/context.ts';
import { ANNOTATION } from '../../../../core/keys.ts';
import { grouped, unique } from '../../../../core/maps.ts';
import { readerOf } from '../../../../exposure/index.ts';
import { widened } from '../../../../exposure/match.ts';
import { OTHER_PATHS, prefixOf } from '../../request/paths.ts';
import { prefixesOfRules, ruleObstacles, type RuleSet } from '../../vendor/by-path.ts';
import { canTargetRules, ruleNamesOf, type EnvoyRoute } from './attachment.ts';

function ruleSetOf(route: EnvoyRoute): RuleSet {
  return {
    field: 'spec.rules',
    matches: readerOf(route)?.rulesOf?.(route) ?? [],
    ruleFor: (path) => `with a name and matches: [{path: {type: PathPrefix, value: ${path}}}]`,
  };
}

export function namesOfRulesAt(path: string, paths: readonly string[], route: EnvoyRoute): string[] {
  const prefixAt = prefixesOfRules(() => ruleSetOf(route), paths);
  return (route.spec?.rules ?? []).flatMap(({ name }, i) => (prefixAt(i) === path ? (name ?? []) : []));
}

/** Returns a function that gives the `Access.path` of each part of a rule. Only an edit that is not applied yet makes it several. */
export function prefixesByRule(route: EnvoyRoute, paths: readonly string[]): (rule: number) => (string | undefined)[] {
  const matches = paths.length > 1 ? ruleSetOf(route).matches : [];
  const byRule = grouped(matches.map((match) => [match.position, prefixOf(widened(match), paths)]));
  return (rule) => unique(byRule.get(rule) ?? [OTHER_PATHS]).map((path) => (path === OTHER_PATHS ? undefined : path));
}

export function pathObstacles(route: EnvoyRoute, paths: readonly string[], { view }: Context): string[] {
  if (!canTargetRules(view))
    return [
      `${ANNOTATION.allowPaths}: Envoy Gateway before 1.5 has one list for a route; upgrade it, or give each path a route of its own`,
    ];
  const rules = ruleSetOf(route);
  const prefixAt = prefixesOfRules(() => rules, paths);
  const names = ruleNamesOf(route);
  const unnamed = (route.spec?.rules ?? []).flatMap(({ name }, i) => {
    if (prefixAt(i) === OTHER_PATHS || names.filter((each) => each === name).length === 1) return [];
    return `${ANNOTATION.allowPaths}: Envoy Gateway finds the rule for ${prefixAt(i)} by its name; set spec.rules[${i}].name to one that no other rule has, which needs the CRDs of Gateway API 1.4`;
  });
  const mixed = ruleObstacles(rules, paths);
  return mixed.length > 0 ? mixed : unnamed;
}
