// A route's list goes into a DENY policy for its hosts, one for each gateway. ALLOW will not do: the first such policy
// closes every other host.
import type { Context } from '../../../../core/context.ts';
import { same } from '../../../../core/diff.ts';
import { grouped, memoized } from '../../../../core/maps.ts';
import { describe, keyOf, label, refOf } from '../../../../core/metadata.ts';
import { quote, warning } from '../../../../core/problem.ts';
import { hostsOf } from '../../../../exposure/index.ts';
import { isWildcard, searchIn } from '../../../../exposure/match.ts';
import { AuthorizationPolicy, VirtualService } from '../../../../kinds/index.ts';
import type { Access, AllowlistContext, Enforcement, Obstacle, Output, PolicyType } from '../../vendor/output.ts';
import { authorizationPolicy, hostsIn, REVISION } from './authorization-policy.ts';
import { bindingsOf, lacksAGateway, MAX_GATEWAYS, MAX_HOSTS, type Binding, type IstioRoute } from './bindings.ts';
import { clusterLocalHostsOf } from './cluster-local.ts';
import { admittedTo, usersPoliciesOn } from './in-force.ts';
import { othersAtName, othersUnderWildcard } from './other-routes.ts';
import { closedBy, emptyPolicyFor, gatewayUnder, storedPoliciesOf, storedPolicyFor, storedScopesOf } from './policy.ts';
import {
  maySharePods,
  othersShutOutOnPods,
  podsIdOf,
  reasonsToMissPods,
  tcpPortsOn,
  USE_OWN_POLICY,
  type AnyGateway,
} from './proxies.ts';
import { ruleFor, scopeOf, withScope, type Scope } from './scope.ts';
import { awaitsSuccessor, unusedPart } from './unused.ts';
import { hasWildcard, takesIn, WILDCARD_RULE } from './wildcard.ts';

/** A wildcard may be in the way of every route on its pods. */
const MAX_REPORTED = 5;

const policyType: PolicyType<AuthorizationPolicy> = { ...authorizationPolicy, unusedPart, awaitsSuccessor };

export function routeOutput<T extends IstioRoute>(): Output<T> {
  return {
    key: 'security.istio.io/AuthorizationPolicy',
    policy: { type: policyType, templatesFor },
    read(route, context) {
      const [policy] = storedPoliciesOf(route, context);
      return policy && authorizationPolicy.listOf(policy)?.join(',');
    },
    write: (route) => route,
    remove: (route) => route,
  };
}

/** What closing a route's hosts comes to. Each function is computed on demand, and once. */
interface Closing {
  isClosed: (binding: Binding) => boolean;
  /** Says why closing the binding would shut out clients who are not the route's. */
  shutsOut: (binding: Binding) => Loss[];
  /** The scope for some of the bindings, which are on the same pods. */
  scopeFor: (gateway: AnyGateway, some: readonly Binding[]) => Scope;
}

interface Loss {
  message: string;
  /** The route's stored policy shuts these clients out already. */
  isInForce: boolean;
}

function closingOf(route: IstioRoute, bindings: readonly Binding[], context: AllowlistContext): Closing {
  const [isClosed, storedOn] = [closedBy(route, context), storedScopesOf(route, context)];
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
        isInForce: stored?.allBut?.has(host) === false,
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
        message: `${describe(other)} serves ${quote(host)} too, and Istio can close only a whole host; give both the same request in one namespace, or ${USE_OWN_POLICY} that names the paths`,
        isInForce,
      }));
      return [...losses, ...atHost];
    },
    scopeFor(gateway, some) {
      const names = some.filter(({ host }) => !isWildcard(host));
      const others = hasWildcard(some) ? underWildcard(gateway) : undefined;
      const spared = tcpPortsOn(gateway, context.view).filter(({ canSpare }) => canSpare);
      return {
        hosts: new Map([
          ...(others?.challenges ?? []),
          ...names.map((each) => [each.host, atName(each).challenges] as const),
        ]),
        allBut: others?.spared,
        notPorts: spared.map(({ port }) => String(port)),
      };
    },
  };
}

function templatesFor(route: IstioRoute, context: AllowlistContext): AuthorizationPolicy[] {
  const { bindings, isTooLarge } = bindingsOf(route, context);
  const { isClosed, shutsOut, scopeFor } = closingOf(route, bindings, context);
  // Never close a host at the cost of other routes' clients, even if the route claims a list. One that is closed stays so.
  const closable = bindings.filter((each) => isClosed(each) || (!isTooLarge && shutsOut(each).length === 0));
  const templates = new Map<string, AuthorizationPolicy>();
  for (const own of byPods(closable).values()) {
    const [{ gateway }] = own as [Binding];
    const policy = emptyPolicyFor(route, gateway, context);
    templates.set(keyOf(refOf(policy)), withScope(policy, scopeFor(gateway, own)));
  }
  // A gateway may be back in a moment, or select the same pods by other labels. Until that is clear, no policy goes.
  const isUnsettled = closable.length < bindings.length || lacksAGateway(route, context.view);
  for (const stored of isUnsettled ? storedPoliciesOf(route, context) : []) {
    const { selector, targetRefs } = stored.spec ?? {};
    const policy = {
      ...AuthorizationPolicy.type,
      metadata: refOf(stored),
      spec: { selector, targetRefs, action: 'DENY' },
    };
    if (!templates.has(keyOf(refOf(stored))))
      templates.set(keyOf(refOf(stored)), withScope(policy, keptScope(route, bindings, stored, context)));
  }
  return [...templates.values()];
}

/** A policy that is only kept closes the same hosts. Under a wildcard it must still follow the other routes on its pods. */
function keptScope(
  route: IstioRoute,
  bindings: readonly Binding[],
  stored: AuthorizationPolicy,
  context: AllowlistContext,
): Scope {
  const [scope, gateway] = [scopeOf(stored), gatewayUnder(stored, context)];
  if (!scope.allBut || !gateway) return scope;
  const own = bindings.filter((each) => maySharePods(each.gateway, gateway));
  const { spared, challenges } = othersUnderWildcard(route, gateway, own, context);
  const named = new Set(hostsOf(route, context.config));
  const hosts = [...scope.hosts].filter(([host]) => named.has(host));
  return { ...scope, hosts: new Map([...hosts, ...challenges]), allBut: spared };
}

function byGateway(bindings: readonly Binding[]): Map<AnyGateway, Binding[]> {
  return grouped(bindings.map((binding) => [binding.gateway, binding]));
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

/**
 * The route's stored policy on the gateway. If its scope takes in all of these bindings, it is given as one for every host,
 * which is how `admittedTo` can read it.
 */
function ownPolicyOn(
  route: IstioRoute,
  gateway: AnyGateway,
  bindings: readonly Binding[],
  context: Context,
): AuthorizationPolicy | undefined {
  const stored = storedPolicyFor(route, gateway, context);
  if (!stored || label(stored, REVISION) !== undefined || reasonsToMissPods(gateway, context.view).length > 0)
    return undefined;
  const scope = scopeOf(stored);
  const [rule, ...more] = stored.spec?.rules ?? [];
  if (more.length > 0 || !same(rule?.to, ruleFor(scope).to)) return stored;
  const holds = takesIn(scope, route, bindings, context);
  return holds ? { ...stored, spec: { ...stored.spec, rules: [{ ...rule, to: undefined }] } } : stored;
}

/** Who gets in through each of the route's gateways. */
export function accessOf<T extends IstioRoute>(route: T, context: Context): Access<T>[] {
  const named = memoized((policy: AuthorizationPolicy) => new Set(hostsIn(policy)));
  const output = routeOutput<T>();
  const parts = [...byGateway(bindingsOf(route, context).bindings)].map(([gateway, bindings]) => {
    const users = usersPoliciesOn(gateway, context);
    const own = ownPolicyOn(route, gateway, bindings, context);
    return {
      hosts: bindings.map(({ host }) => host),
      output,
      admits: admittedTo(bindings, own ? { ...users, certain: [...users.certain, own] } : users),
      // Lists add up, so one for a whole gateway does not take the place of a private Namespace's. One for the host does.
      usersPolicies: admittedTo(bindings, users, (policy, host) => named(policy).has(host)),
      behind: users.certain.filter(
        (each) => named(each).size === 0 || bindings.some(({ host }) => named(each).has(host)),
      ),
    };
  });
  return parts.length > 0 ? parts : [{ output, admits: undefined }];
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
  const obstacles = [...new Set(messages)].map((message): Obstacle => ({ message, keepsStoredList: true }));
  return {
    outputs: obstacles.length > 0 ? [] : [routeOutput()],
    obstacles,
    // The list was there first, and holds. To refuse the route now would let a newcomer take it down.
    warnings: [...new Set(shutOut(true))].map((message) => warning('CannotProtect', message)),
  };
}
