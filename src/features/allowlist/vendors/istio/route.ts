// A route's list goes into a DENY policy for its hosts, one for each gateway. ALLOW will not do: the first such policy
// closes every other host.
import type { Context } from '../../../../core/context.ts';
import { ANNOTATION } from '../../../../core/keys.ts';
import { grouped, memoized, unique } from '../../../../core/maps.ts';
import { describe, keyOf, refOf } from '../../../../core/metadata.ts';
import { quote, warning } from '../../../../core/problem.ts';
import { hostsOf } from '../../../../exposure/index.ts';
import { isWildcard, searchIn } from '../../../../exposure/match.ts';
import { AuthorizationPolicy, VirtualService } from '../../../../kinds/index.ts';
import { OTHER_PATHS } from '../../request/paths.ts';
import { recordedPaths } from '../../vendor/by-path.ts';
import type { AllowlistContext, Enforcement, Obstacle, Output, PolicyType } from '../../vendor/output.ts';
import { authorizationPolicy } from './authorization-policy.ts';
import {
  bindingsOf,
  byGateway,
  lacksAGateway,
  MAX_GATEWAYS,
  MAX_HOSTS,
  type Binding,
  type IstioRoute,
} from './bindings.ts';
import { clusterLocalHostsOf } from './cluster-local.ts';
import { othersAtName, othersUnderWildcard } from './other-routes.ts';
import { pathObstacles, regionFor } from './paths.ts';
import { closedBy, emptyPolicyFor, gatewayUnder, storedPoliciesOf, storedPoliciesOn } from './policy.ts';
import {
  attachmentFor,
  maySharePods,
  othersShutOutOnPods,
  podsIdOf,
  reasonsToMissPods,
  tcpPortsOn,
  USE_OWN_POLICY,
  type AnyGateway,
} from './proxies.ts';
import { challengesIn, scopeOf, withChallenges, withScope, type Region, type Scope } from './scope.ts';
import { awaitsSuccessor, unusedPart } from './unused.ts';
import { hasWildcard, WILDCARD_RULE } from './wildcard.ts';

/** A wildcard may be in the way of every route on its pods. */
const MAX_REPORTED = 5;

const policyType: PolicyType<AuthorizationPolicy> = { ...authorizationPolicy, unusedPart, awaitsSuccessor };

/** The output for the requests of which `path` is the longest prefix. Without `allow-paths` that is all of them. */
export function routeOutput<T extends IstioRoute>(path = OTHER_PATHS, paths: readonly string[] = [path]): Output<T> {
  return {
    key: 'security.istio.io/AuthorizationPolicy',
    policy: {
      type: policyType,
      templatesFor: (route, context) => templatesFor(route, path, regionFor(route, path, paths), context),
    },
    read(route, context) {
      const policy = storedPoliciesOf(route, context).find((each) => recordedPaths(each)[0] === path);
      return policy && authorizationPolicy.listOf(policy)?.join(',');
    },
    write: (route) => route,
    remove: (route) => route,
    byPath: { obstaclesOf: pathObstacles, outputAt: routeOutput },
  };
}

/** What closing a route's hosts comes to. Each function is computed on demand, and once. */
interface Closing {
  isClosed: (binding: Binding) => boolean;
  /** Says why closing the binding would shut out clients who are not the route's. */
  shutsOut: (binding: Binding) => Loss[];
  /** The scope for some of the bindings, which are on the same pods. */
  scopeFor: (gateway: AnyGateway, some: readonly Binding[], region: Region) => Scope;
}

interface Loss {
  message: string;
  /** The route's stored policy shuts these clients out already. */
  isInForce: boolean;
}

function closingOf(route: IstioRoute, bindings: readonly Binding[], context: AllowlistContext): Closing {
  const storedOn = storedPoliciesOn(route, context);
  const isClosed = closedBy(storedOn);
  const pods = byPods(bindings);
  const onPods = memoized((gateway: AnyGateway) => othersShutOutOnPods(gateway, context.config, context.view));
  const atName = othersAtName(route, bindings, context);
  const underWildcard = memoized((gateway: AnyGateway) =>
    othersUnderWildcard(route, gateway, pods.get(podsIdOf(gateway)) ?? [], context),
  );
  const lossesAtWildcard = memoized((gateway: AnyGateway) => {
    const stored = storedOn(gateway);
    return underWildcard(gateway)
      .blocked.slice(0, MAX_REPORTED)
      .map(({ route: other, host }) => ({
        message: `${describe(other)} serves ${quote(host)} on the same pods, and ${WILDCARD_RULE}; name this route's hosts, or give both the same request in one namespace`,
        isInForce: stored.some(({ scope }) => scope.allBut?.has(host) === false),
      }));
  });
  return {
    isClosed,
    shutsOut(binding) {
      const { gateway, host } = binding;
      const isInForce = isClosed(binding);
      const losses = onPods(gateway).map((message) => ({ message, isInForce }));
      if (isWildcard(host)) return [...losses, ...lossesAtWildcard(gateway)];
      const atHost = atName(binding).blocked.map(({ route: other }) => ({
        message: `${describe(other)} serves ${quote(host)} too, and Istio can close only a whole host; give both the same request in one namespace, with the same ${ANNOTATION.allowPaths} for the paths that differ`,
        isInForce,
      }));
      return [...losses, ...atHost];
    },
    scopeFor(gateway, some, region) {
      const names = some.filter(({ host }) => !isWildcard(host));
      const others = hasWildcard(some) ? underWildcard(gateway) : undefined;
      const spared = tcpPortsOn(gateway, context.view).filter(({ canSpare }) => canSpare);
      const challenges = [
        ...(others?.challenges ?? []),
        ...names.map((each) => [each.host, atName(each).challenges] as const),
      ];
      return {
        hosts: regionsFor(challenges, region),
        allBut: others?.spared,
        rest: region,
        notPorts: spared.map(({ port }) => String(port)),
      };
    },
  };
}

/** The region at each of these hosts, less its solvers' paths. */
function regionsFor(hosts: readonly (readonly [string, readonly string[]])[], region: Region): Map<string, Region> {
  return new Map(hosts.map(([host, challenges]) => [host, withChallenges(region, challenges)]));
}

function templatesFor(
  route: IstioRoute,
  path: string,
  region: Region,
  context: AllowlistContext,
): AuthorizationPolicy[] {
  const { bindings, isTooLarge } = bindingsOf(route, context);
  const { isClosed, shutsOut, scopeFor } = closingOf(route, bindings, context);
  // Never close a host at the cost of other routes' clients, even if the route claims a list. One that is closed stays so.
  const closable = bindings.filter((each) => isClosed(each) || (!isTooLarge && shutsOut(each).length === 0));
  const templates = new Map<string, AuthorizationPolicy>();
  for (const own of byPods(closable).values()) {
    const [{ gateway }] = own as [Binding];
    const policy = emptyPolicyFor(route, attachmentFor(gateway, context.config), path);
    templates.set(keyOf(refOf(policy)), withScope(policy, scopeFor(gateway, own, region)));
  }
  // A gateway may be back in a moment, or select the same pods by other labels. Until that is clear, no policy goes.
  const isUnsettled = closable.length < bindings.length || lacksAGateway(route, context.view);
  // Each path needs its policy on those pods, and takes the hosts from another path's if it has none yet.
  const isOtherPath = (policy: AuthorizationPolicy): number => Number(recordedPaths(policy)[0] !== path);
  const kept = isUnsettled ? storedPoliciesOf(route, context).toSorted((a, b) => isOtherPath(a) - isOtherPath(b)) : [];
  for (const stored of kept) {
    const { selector, targetRefs } = stored.spec ?? {};
    const policy = emptyPolicyFor(route, { namespace: refOf(stored).namespace, spec: { selector, targetRefs } }, path);
    if (!templates.has(keyOf(refOf(policy))))
      templates.set(keyOf(refOf(policy)), withScope(policy, keptScope(route, bindings, stored, region, context)));
  }
  return [...templates.values()];
}

/** A policy that is only kept closes the same hosts. Under a wildcard it must still follow the other routes on its pods. */
function keptScope(
  route: IstioRoute,
  bindings: readonly Binding[],
  stored: AuthorizationPolicy,
  region: Region,
  context: AllowlistContext,
): Scope {
  const [scope, gateway] = [scopeOf(stored), gatewayUnder(stored, context)];
  const closed = [...scope.hosts].map(([host, each]) => [host, challengesIn(each)] as const);
  if (!scope.allBut || !gateway) return { ...scope, hosts: regionsFor(closed, region), rest: region };
  const own = bindings.filter((each) => maySharePods(each.gateway, gateway));
  const { spared, challenges } = othersUnderWildcard(route, gateway, own, context);
  const named = new Set(hostsOf(route, context.config));
  const hosts = closed.filter(([host]) => named.has(host));
  return { ...scope, hosts: regionsFor([...hosts, ...challenges], region), allBut: spared, rest: region };
}

function byPods(bindings: readonly Binding[]): Map<string, Binding[]> {
  const idFor = memoized(podsIdOf);
  return grouped(bindings.map((binding) => [idFor(binding.gateway), binding]));
}

/** Why the route's own hosts cannot all be closed. */
function hostObstacles(
  route: IstioRoute,
  { bindings, isTooLarge }: ReturnType<typeof bindingsOf>,
  context: Context,
): string[] {
  const field = VirtualService.is(route) ? 'spec.hosts' : 'spec.hostnames';
  if (isTooLarge)
    return [
      `${field}: Usher closes at most ${MAX_HOSTS} hosts of one route, counted once for each of at most ${MAX_GATEWAYS} gateways; split the route, or ${USE_OWN_POLICY} for the whole Gateway`,
    ];
  const served = bindings.map(({ host }) => host);
  // A listener may take only some of the hosts that a wildcard stands for.
  const search = searchIn(hostsOf(route, context.config));
  const taken = new Set([...served.flatMap(search), ...clusterLocalHostsOf(route, context)]);
  return hostsOf(route, context.config)
    .filter((host) => !taken.has(host))
    .map(
      (host) =>
        `${field}: no HTTP listener of its Istio gateways takes ${quote(host)} from the namespace ${refOf(route).namespace}; allow it there first, or remove the host`,
    );
}

/** `known` are the obstacles that only one kind of route has. */
export function enforcementOf<T extends IstioRoute>(
  route: T,
  context: AllowlistContext,
  known: readonly string[] = [],
): Enforcement<T> {
  const found = bindingsOf(route, context);
  const { bindings } = found;
  const losses = found.isTooLarge ? [] : bindings.flatMap(closingOf(route, bindings, context).shutsOut);
  const shutOut = (inForce: boolean): string[] =>
    losses.filter(({ isInForce }) => isInForce === inForce).map(({ message }) => message);
  const messages =
    known.length > 0
      ? known
      : [
          ...hostObstacles(route, found, context),
          ...[...byGateway(bindings).keys()].flatMap((gateway) => reasonsToMissPods(gateway, context.view)),
          ...shutOut(false),
        ];
  const obstacles = unique(messages).map((message): Obstacle => ({ message, keepsStoredList: true }));
  return {
    outputs: obstacles.length > 0 ? [] : [routeOutput()],
    obstacles,
    // The list was there first, and holds. To refuse the route now would let a newcomer take it down.
    warnings: unique(shutOut(true)).map((message) => warning('CannotProtect', message)),
  };
}
