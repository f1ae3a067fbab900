// A route's list goes into a SecurityPolicy of its own, which is merged with the Gateway's. A path's list goes into one
// for each of its rules, which replaces the route's there.
import { previousOf, type Context } from '../../../../core/context.ts';
import { ANNOTATION, RECORD } from '../../../../core/keys.ts';
import { memoized, unique } from '../../../../core/maps.ts';
import { annotation, describe, keyOf, refOf } from '../../../../core/metadata.ts';
import { warning } from '../../../../core/problem.ts';
import type { View } from '../../../../core/view.ts';
import { orOne } from '../../../../exposure/exposure.ts';
import { ENVOY_CONTROLLER_NAME, idOf, type Parent } from '../../../../exposure/gateway-parents.ts';
import { GATEWAY_API_GROUP, SecurityPolicy, TCPRoute } from '../../../../kinds/index.ts';
import { OTHER_PATHS } from '../../request/paths.ts';
import { recordedPaths } from '../../vendor/by-path.ts';
import { anyOf } from '../../vendor/list-in-force.ts';
import type {
  Access,
  AllowlistContext,
  Enforcement,
  GatewayImplementation,
  Obstacle,
  Output,
} from '../../vendor/output.ts';
import { generatedPolicies, isPolicyOf, policyNameFor, storedPolicyList } from '../../vendor/policy-object.ts';
import {
  canMerge,
  envoyParentsOf,
  listenerSetObstacles,
  policiesAbove,
  policiesOn,
  ruleNamesOf,
  type EnvoyRoute,
  type Section,
} from './attachment.ts';
import { nobodyInCommon, switchedOffIn, unevenLists, withinListsAbove } from './inherited.ts';
import { namesOfRulesAt, pathObstacles, prefixesByRule } from './paths.ts';
import { admittedBy, admittedOverTcp, securityPolicy, statusObstacles } from './security-policy.ts';
import { sharedListenerObstacles } from './shared-listeners.ts';

/** It is the same for each kind of route. */
export const routeOutput = <R extends EnvoyRoute>(): Output<R> => output as Output<R>;

const output: Output<EnvoyRoute> = {
  key: 'gateway.envoyproxy.io/SecurityPolicy',
  policy: { type: securityPolicy, templatesFor: (route, context) => templatesFor(route, [undefined], context) },
  read: (route, { view }) => storedPolicyList(securityPolicy, route, view),
  // A public route needs no policy, and is then under the one above it.
  adapt: (list, route, context) => (list.admitsEveryone ? list : withinListsAbove(list, route, context)),
  write: (route) => route,
  remove: (route) => route,
  byPath: {
    obstaclesOf: pathObstacles,
    outputAt: (path, paths) => (path === OTHER_PATHS ? output : outputForRules(path, paths)),
  },
};

/** Each rule under the path has a policy of its own, so a rule that moves to another path is never without one. */
function outputForRules(path: string, paths: readonly string[]): Output<EnvoyRoute> {
  return {
    ...output,
    policy: {
      type: securityPolicy,
      replacesOthers: true,
      templatesFor: (route, context) => templatesFor(route, namesOfRulesAt(path, paths, route), context),
    },
    read(route, { view }) {
      const policy = storedPoliciesOf(route, view).find((each) => recordedPaths(each)[0] === path);
      return policy && securityPolicy.listOf(policy)?.join(',');
    },
    adapt: withinListsAbove,
  };
}

function templatesFor(route: EnvoyRoute, sections: readonly Section[], { view }: Context): SecurityPolicy[] {
  // A copied route can claim to have a policy already. It gets none that would do harm.
  if (!hasStoredPolicy(route, view) && clashesOf(route, envoyParentsOf(route, view), view).length > 0) return [];
  // Merged with a login, a TCPRoute's policy would be invalid, and apply nothing.
  const mergeType = !TCPRoute.is(route) && canMerge(view) ? 'StrategicMerge' : undefined;
  const target = { group: GATEWAY_API_GROUP, kind: route.kind, name: refOf(route).name };
  return sections.map((sectionName) => ({
    ...SecurityPolicy.type,
    metadata: { name: policyNameFor(route, sectionName) },
    spec: { targetRefs: [sectionName === undefined ? target : { ...target, sectionName }], mergeType },
  }));
}

function sectionOf({ spec }: SecurityPolicy): Section {
  return spec?.targetRefs?.[0]?.sectionName;
}

export function isOwnPolicy(policy: SecurityPolicy, route: EnvoyRoute): boolean {
  const isNamed = (section: Section): boolean =>
    keyOf(refOf(policy)) === keyOf({ ...refOf(route), name: policyNameFor(route, section) });
  return [undefined, sectionOf(policy)].some(isNamed) && isPolicyOf(policy, route);
}

/** Usher's policies for the route and for its rules. One for a rule that it does not have applies to nothing. */
export function storedPoliciesOf(route: EnvoyRoute, view: View): SecurityPolicy[] {
  const sections = new Set([undefined, ...ruleNamesOf(route)]);
  return generatedPolicies(SecurityPolicy, route, view).filter(
    (policy) => isOwnPolicy(policy, route) && sections.has(sectionOf(policy)),
  );
}

export function hasStoredPolicy(route: EnvoyRoute, view: View): boolean {
  return storedPoliciesOf(route, view).length > 0;
}

/** The user's policies that Usher's would lose to or switch off. `accessOf` says which list applies until that is resolved. */
function clashesOf(route: EnvoyRoute, parents: readonly Parent[], view: View): Obstacle[] {
  const policies = policiesOn(route, view);
  const rivals = unique([undefined, ...ruleNamesOf(route)])
    .flatMap((section) => policies.get(section) ?? [])
    .filter((policy) => !isOwnPolicy(policy, route))
    .map(
      (policy) =>
        `${describe(policy)} applies to this ${route.kind} too, and Envoy Gateway takes only one; put ${ANNOTATION.allow} on that policy instead`,
    );
  const above = policiesAbove(route, view, parents).flatMap((policy) => {
    const lost = policy && switchedOffIn(policy, route, view);
    if (!lost) return [];
    return `${describe(policy)} applies to this ${route.kind}'s Gateway, and a list here would switch off ${lost}; put ${ANNOTATION.allow} on that policy, or on a SecurityPolicy for this route that repeats them`;
  });
  return [
    ...unique([...rivals, ...above]).map((message) => ({ message, keepsStoredList: true })),
    ...(TCPRoute.is(route) ? sharedListenerObstacles(route, view) : []),
  ];
}

/** Who gets in at each rule, through any listener. */
export function accessOf<R extends EnvoyRoute>(route: R, context: Context, parents: readonly Parent[]): Access<R>[] {
  const { view } = context;
  const bySection = policiesOn(route, view);
  const own = storedPoliciesOf(route, view);
  const inherited = parents.length > 0 ? policiesAbove(route, view, parents) : [undefined];
  const admitted = TCPRoute.is(route) ? admittedOverTcp : admittedBy;
  const admittedUnder = memoized((policy: SecurityPolicy | undefined) =>
    anyOf(inherited.map((above) => admitted(policy && withCurrentStatus(policy), above))),
  );
  const isFailing = reportedAgainst(route, context).length > 0 && clashesOf(route, parents, view).length === 0;
  const isUsers = (policy: SecurityPolicy): boolean => !own.some((each) => idOf(each) === idOf(policy));
  const forRoute = bySection.get(undefined) ?? [];
  const usersForRoute = forRoute.find(isUsers);
  const prefixesAt = prefixesByRule(route, recordedPaths(...own));
  return orOne<{ name?: string }>(route.spec?.rules).flatMap(({ name }, rule) => {
    const forRule = (name === undefined ? undefined : bySection.get(name)) ?? [];
    const winner = forRule[0] ?? forRoute[0];
    const users = forRule.find(isUsers) ?? usersForRoute;
    // Usher's policy gives way to one that the user wrote for the route. It does not to a Gateway's, which may admit more.
    const isHandWritten = users && hasOwnRules(users) && (usersForRoute ?? own.length === 0);
    return prefixesAt(rule).map((path) => ({
      rule,
      path,
      output: routeOutput<R>(),
      admits: isFailing ? undefined : admittedUnder(winner),
      usersPolicies: isHandWritten ? admittedUnder(users) : undefined,
      hasListAbove: admittedUnder(users) !== undefined,
      behind: [winner ?? inherited].flat().filter((policy) => policy !== undefined),
    }));
  });
}

/** A policy that was prepared for a new rule is reported to have no target, until Envoy Gateway has seen that rule. */
function withCurrentStatus(policy: SecurityPolicy): SecurityPolicy {
  return sectionOf(policy) && annotation(policy, RECORD.pendingWrite) ? { ...policy, status: undefined } : policy;
}

/** A merged policy without rules has those of the Gateway's. */
function hasOwnRules({ spec }: SecurityPolicy): boolean {
  return spec?.authorization !== undefined && (!spec.mergeType || Boolean(spec.authorization.rules?.length));
}

/** What Envoy Gateway reports against Usher's policy. What it said before the route existed is not about this route. */
function reportedAgainst(route: EnvoyRoute, context: Context): Obstacle[] {
  const isNew = context.admission !== undefined && !previousOf(route, context);
  const own = isNew ? [] : storedPoliciesOf(route, context.view);
  // The policies of its paths are meant to override the route's.
  const hasPaths = generatedPolicies(SecurityPolicy, route, context.view).some(sectionOf);
  return own.flatMap((policy) => statusObstacles(withCurrentStatus(policy), !hasPaths));
}

export function enforcementOf<R extends EnvoyRoute>(
  route: R,
  context: AllowlistContext,
  parents: readonly Parent[],
): Enforcement<R> {
  const harmful = [...listenerSetObstacles(parents, context.view), ...clashesOf(route, parents, context.view)];
  return {
    outputs: harmful.length > 0 ? [] : [routeOutput()],
    obstacles: [...harmful, ...unevenLists(route, context)],
    warnings: [
      // As an obstacle this would take a generated route down, and the status with it, over and over.
      ...reportedAgainst(route, context).map(({ message }) => warning('CannotProtect', message)),
      ...nobodyInCommon(route, context),
    ],
  };
}

export const gateway: GatewayImplementation = {
  controllerName: ENVOY_CONTROLLER_NAME,
  outputs: [routeOutput()],
  accessOf,
  enforcementOf,
};
