// Tells the hosts at which one of Usher's policies makes no difference to any client.
import type { Context } from '../../../../core/context.ts';
import { memoized } from '../../../../core/maps.ts';
import { describe, refOf } from '../../../../core/metadata.ts';
import { AuthorizationPolicy, Ingress } from '../../../../kinds/index.ts';
import type { AddressList } from '../../addresses/address-list.ts';
import { OTHER_PATHS } from '../../request/paths.ts';
import { recordedPaths } from '../../vendor/by-path.ts';
import { strictEntries } from '../../vendor/list-in-force.ts';
import { authorizationPolicy } from './authorization-policy.ts';
import {
  bindingsCovering,
  bindingsOnPods,
  hasBackends,
  pathsOf,
  routesNaming,
  routesOnPods,
  type AnyRoute,
  type Binding,
} from './bindings.ts';
import { gatewayUnder, storedPolicyFor, wildcardPoliciesNear } from './policy.ts';
import { maySharePods, type AnyGateway } from './proxies.ts';
import { challengesIn, closes, coversRegion, regionAt, scopeOf, withScope, type Region } from './scope.ts';

/** One plan asks about a policy for each of a route's gateways, and each answer needs the bindings on all of them. */
const bindingsByPlan = new WeakMap<Context, (route: AnyRoute) => (host: string) => Binding[]>();

/** The policy for those of its hosts that no stored route serves, or that another policy closes at least as far. */
export function unusedPart(policy: AuthorizationPolicy, context: Context): AuthorizationPolicy | undefined {
  const gateway = gatewayUnder(policy, context);
  if (!gateway) return policy;
  const scope = scopeOf(policy);
  const list = listIn(policy);
  const [path = OTHER_PATHS] = recordedPaths(policy);
  const isAsNarrow = (other: AuthorizationPolicy | undefined): other is AuthorizationPolicy => {
    const admitted = other && listIn(other);
    return admitted !== undefined && list?.covers(admitted) === true;
  };
  const bindingsOf = bindingsByPlan.get(context) ?? memoized((route: AnyRoute) => bindingsCovering(route, context));
  bindingsByPlan.set(context, bindingsOf);
  // Nobody gets in at a route without backends, such as the redirect to HTTPS or a catch-all that answers 404.
  const forwards = memoized(hasBackends);
  const otherScopeOf = memoized((route: AnyRoute) =>
    memoized((each: AnyGateway) => {
      const other = Ingress.is(route) ? undefined : storedPolicyFor(route, each, path, context);
      return isAsNarrow(other) && describe(other) !== describe(policy) ? scopeOf(other) : undefined;
    }),
  );
  const isClosedBy = (route: AnyRoute, each: AnyGateway, host: string, region: Region): boolean => {
    const other = otherScopeOf(route)(each);
    return other !== undefined && closes(other, host) && coversRegion(regionAt(other, host), region);
  };

  const isUnused = ([host, region]: readonly [string, Region]): boolean => {
    const openPaths = challengesIn(region);
    const isSpared = (route: AnyRoute): boolean =>
      openPaths.length > 0 && pathsOf(route).every((each) => openPaths.includes(each));
    const routes = routesNaming(gateway, host, context).filter((route) => forwards(route) && !isSpared(route));
    const serving = new Set(routes.flatMap((route) => bindingsOf(route)(host)).map((each) => each.gateway));
    return [...serving]
      .filter((each) => maySharePods(each, gateway))
      .every((each) => routes.some((route) => isClosedBy(route, each, host, region)));
  };
  const isRestUnused = (spared: ReadonlySet<string>): boolean => {
    // A name that the stored version of this policy closes is no more closed by its wildcard.
    const stored = context.view.get(AuthorizationPolicy, refOf(policy).namespace, refOf(policy).name);
    const named = isAsNarrow(stored) ? scopeOf(stored).hosts : undefined;
    const isNamed = (host: string): boolean =>
      [named?.get(host) ?? []].flat().some((each) => coversRegion(each, scope.rest));
    return routesOnPods(gateway, context)
      .filter(forwards)
      .every((route) =>
        bindingsOnPods(route, gateway, context).every(
          (each) =>
            spared.has(each.host) || isNamed(each.host) || isClosedBy(route, each.gateway, each.host, scope.rest),
        ),
      );
  };

  const hosts = new Map([...scope.hosts].filter(isUnused));
  // A name that is taken out of the wildcard only to be closed by name must not be left open.
  const isLeftOpen = (host: string): boolean => !hosts.has(host) && scope.allBut?.has(host) === true;
  const allBut =
    scope.allBut && ![...scope.hosts.keys()].some(isLeftOpen) && isRestUnused(scope.allBut) ? scope.allBut : undefined;
  if (hosts.size === scope.hosts.size && allBut === scope.allBut) return policy;
  return hosts.size > 0 || allBut ? withScope(policy, { ...scope, hosts, allBut }) : undefined;
}

/**
 * Whether the policy closes a name that no route has any more, and that a wildcard's policy still spares. That name now
 * leads to the wildcard's backend, so it stays closed until the wildcard's policy has taken it back.
 */
export function awaitsSuccessor(policy: AuthorizationPolicy, context: Context): boolean {
  const gateway = gatewayUnder(policy, context);
  if (!gateway) return false;
  const wildcards = wildcardPoliciesNear(gateway, context.view).map((other) => ({
    scope: scopeOf(other),
    pods: gatewayUnder(other, context),
  }));
  const isSpared = (host: string): boolean =>
    wildcards.some(({ scope, pods }) => pods && maySharePods(pods, gateway) && !closes(scope, host));
  const isNamed = (host: string): boolean =>
    routesNaming(gateway, host, context).some((route) =>
      bindingsOnPods(route, gateway, context).some((each) => each.host === host),
    );
  return wildcards.length > 0 && [...scopeOf(policy).hosts.keys()].some((host) => isSpared(host) && !isNamed(host));
}

function listIn(policy: AuthorizationPolicy): AddressList | undefined {
  return strictEntries(authorizationPolicy.listOf(policy));
}
