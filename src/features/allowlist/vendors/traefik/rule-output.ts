// Each rule of a route refers first to a Middleware of Usher's: that of its path, or that of the route. A Middleware is named
// after its path, so it keeps its meaning however the rules are reordered.
import type { Context } from '../../../../core/context.ts';
import { memoized } from '../../../../core/maps.ts';
import type { KubeObject } from '../../../../core/objects.ts';
import { OTHER_PATHS, pathsAskedBy } from '../../request/paths.ts';
import { ownRequest } from '../../request/request.ts';
import { prefixesOfRules, recordedPaths, ruleObstacles, type RuleSet } from '../../vendor/by-path.ts';
import { accessThrough } from '../../vendor/list-in-force.ts';
import { managedKeysOf, type Access, type Output } from '../../vendor/output.ts';
import { endsInPolicyName, policyNameFor } from '../../vendor/policy-object.ts';
import type { OwnMiddleware } from './own-middleware.ts';

/** How one kind of route refers to Middlewares. */
export interface References<T extends KubeObject> {
  key: string;
  policy: OwnMiddleware;
  /** For each rule, the names that it refers to in the route's namespace. Any other entry is undefined. */
  namesIn(route: T): (string | undefined)[][];
  /** Puts a reference to `name`, or none, in the place of Usher's in the chosen rules, and keeps the user's. */
  withFirst(route: T, name: string | undefined, isChosen: (position: number) => boolean): T;
  ruleSetOf(route: T): RuleSet;
}

export function ruleOutput<T extends KubeObject>(references: References<T>): Output<T> {
  return {
    ...outputAt(references, OTHER_PATHS, [OTHER_PATHS]),
    byPath: {
      obstaclesOf: (route, paths) => ruleObstacles(references.ruleSetOf(route), paths),
      outputAt: (path, paths) => outputAt(references, path, paths),
    },
  };
}

function outputAt<T extends KubeObject>(references: References<T>, path: string, paths: readonly string[]): Output<T> {
  const { key, policy } = references;
  const isAtPath = (route: T): ((position: number) => boolean) => {
    const prefixAt = prefixesOfRules(() => references.ruleSetOf(route), paths);
    return (position) => prefixAt(position) === path;
  };
  return {
    key,
    policy: { ...policy, templatesFor: (route, context) => policy.templatesFor(route, context, path) },
    read(route, context) {
      const [name, isChosen] = [policyNameFor(route, path), isAtPath(route)];
      const isReferred = references.namesIn(route).every((names, i) => !isChosen(i) || names.includes(name));
      return isReferred ? policy.storedList(route, context, path) : undefined;
    },
    write: (route) => references.withFirst(route, policyNameFor(route, path), isAtPath(route)),
    remove: (route) => references.withFirst(route, undefined, isAtPath(route)),
  };
}

/** Returns a function that tells whom Usher's own Middleware admits at a rule. */
export function ownAccess<T extends KubeObject>(
  references: References<T>,
  output: Output<T>,
  route: T,
  context: Context,
): (position: number) => Access<T> {
  const paths = recordedPaths(route);
  const prefixAt = prefixesOfRules(() => references.ruleSetOf(route), paths);
  const accessAt = memoized((path: string) => ({
    ...accessThrough(outputAt(references, path, paths), route, context),
    output,
    path,
  }));
  return (position) => accessAt(prefixAt(position));
}

/** Tells Usher's reference in a list. It may have written the first for another name, if the route is a copy or had `generateName`. */
export function ownNameTest(route: KubeObject, key: string): (name: string | undefined, position: number) => boolean {
  const paths = new Set([...recordedPaths(route), ...pathsAskedBy(ownRequest(route))]);
  const own = new Set([...paths].map((path) => policyNameFor(route, path)));
  const firstIsManaged = managedKeysOf(route).includes(key);
  return (name = '', position) => own.has(name) || (position === 0 && firstIsManaged && endsInPolicyName(name));
}
