// A route's list goes into a DENY policy for its hosts, one for each gateway. ALLOW will not do: the first such policy
// closes every other host.
import { withoutAdmission, type Context } from '../../../../core/context.ts';
import { same } from '../../../../core/diff.ts';
import { grouped, memoized } from '../../../../core/maps.ts';
import { describe, keyOf, refOf } from '../../../../core/metadata.ts';
import { quote, warning } from '../../../../core/problem.ts';
import { idOf } from '../../../../exposure/gateway-parents.ts';
import { hostsOf } from '../../../../exposure/index.ts';
import { isWildcard } from '../../../../exposure/match.ts';
import { AuthorizationPolicy, VirtualService } from '../../../../kinds/index.ts';
import type { Request } from '../../request/request.ts';
import { namesAskedFor, resolve } from '../../sources/providers.ts';
import type { Access, AllowlistContext, Enforcement, Obstacle, Output, PolicyType } from '../../vendor/output.ts';
import { authorizationPolicy, hostsIn, ruleForHosts } from './authorization-policy.ts';
import {
  bindingsCovering,
  bindingsOf,
  hasClientsOf,
  lacksAGateway,
  MAX_GATEWAYS,
  MAX_HOSTS,
  onlyRedirects,
  routesNaming,
  type Binding,
  type IstioRoute,
} from './bindings.ts';
import { admittedTo, usersPoliciesOn } from './in-force.ts';
import { closedBy, emptyPolicyFor, storedPoliciesOf, storedPolicyFor } from './policy.ts';
import { othersShutOutOnPods, reasonsToMissPods, USE_OWN_POLICY, type AnyGateway } from './proxies.ts';
import { unusedPart } from './unused.ts';

const policyType: PolicyType<AuthorizationPolicy> = { ...authorizationPolicy, unusedPart };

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

function templatesFor(route: IstioRoute, context: AllowlistContext): AuthorizationPolicy[] {
  const { bindings } = bindingsOf(route, context);
  const [isClosed, shutOutBy] = [closedBy(route, context), othersShutOut(route, bindings, context)];
  // Never close a host at the cost of other routes' clients, even if the route claims a list. One that is closed stays so.
  const closable = bindings.filter(
    (each) => isClosed(each) || (!isWildcard(each.host) && shutOutBy([each]).length === 0),
  );
  const templates = new Map<string, { policy: AuthorizationPolicy; hosts: string[][] }>();
  for (const [gateway, own] of byGateway(closable)) {
    const policy = emptyPolicyFor(route, gateway, context);
    const template = templates.get(keyOf(refOf(policy))) ?? { policy, hosts: [] };
    template.hosts.push(own.map(({ host }) => host));
    templates.set(keyOf(refOf(policy)), template);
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
    if (!templates.has(keyOf(refOf(stored)))) templates.set(keyOf(refOf(stored)), { policy, hosts: [hostsIn(stored)] });
  }
  return [...templates.values()].map(({ policy, hosts }) => ({
    ...policy,
    spec: { ...policy.spec, rules: [ruleForHosts(hosts.flat())] },
  }));
}

function byGateway(bindings: readonly Binding[]): Map<AnyGateway, Binding[]> {
  return grouped(bindings.map((binding) => [binding.gateway, binding]));
}

/** Returns a function that says why closing some of the route's bindings would shut out clients who are not the route's. */
function othersShutOut(
  route: IstioRoute,
  bindings: readonly Binding[],
  context: AllowlistContext,
): (some: readonly Binding[]) => string[] {
  const byHost = grouped(bindings.map((binding) => [binding.host, binding]));
  const onPods = memoized((gateway: AnyGateway) => othersShutOutOnPods(gateway, context.config, context.view));
  const sharesList = sameListAs(route, context);
  const losesAt = memoized((other: IstioRoute) => wouldShutOutAt(other, route, context));
  const covering = memoized((other: IstioRoute) => bindingsCovering(other, context));
  const onHost = (binding: Binding): string[] => {
    const { gateway, host } = binding;
    return routesNaming(gateway, host, context)
      .filter((other) => !sharesList(other) && idOf(other) !== idOf(route))
      .filter((other) => losesAt(other)(host) && hasClientsOf(binding, byHost.get(host) ?? [], covering(other)(host)))
      .map(
        (other) =>
          `${describe(other)} serves ${quote(host)} too, and Istio can close only a whole host; give both the same request in one namespace, or ${USE_OWN_POLICY} that names the paths`,
      );
  };
  return (some) => [...[...byGateway(some).keys()].flatMap(onPods), ...some.flatMap(onHost)];
}

/** Returns a function that tells whether a list of the route's for a host would be a loss to another route that serves it. */
export function wouldShutOutAt(other: IstioRoute, route: IstioRoute, { config }: Context): (host: string) => boolean {
  if (!onlyRedirects(other)) return () => true;
  // The usual redirect from HTTP to HTTPS only leads to the route that has the list.
  const named = new Set(refOf(other).namespace === refOf(route).namespace ? [] : hostsOf(other, config));
  return (host) => named.has(host);
}

/**
 * Returns a function that tells whether another route gets the same list as this one. Across namespaces even one request
 * does not mean one list, since each can redefine its providers.
 */
export function sameListAs(route: IstioRoute, context: AllowlistContext): (other: IstioRoute) => boolean {
  const { namespace } = refOf(route);
  const { request } = context.governing(route);
  return (other) =>
    refOf(other).namespace === namespace && askTheSame(context.governing(other).request, request, namespace, context);
}

/** Spacing and order do not count. Two providers that have the same addresses today are not the same, since one may change. */
function askTheSame(a: Request | undefined, b: Request | undefined, namespace: string, context: Context): boolean {
  if (!a || !b) return a === b;
  if (a.text === b.text && a.isInherited === b.isInherited) return true;
  const [first, second] = [
    resolve(a, namespace, withoutAdmission(context)),
    resolve(b, namespace, withoutAdmission(context)),
  ];
  const names = [first, second].map((each) => [...new Set(namesAskedFor(each))].sort());
  return same(names[0], names[1]) && first.list.covers(second.list) && second.list.covers(first.list);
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
  const served = new Set(bindings.map(({ host }) => host));
  return hostsOf(route, context.config).flatMap((host) => {
    if (isWildcard(host))
      return `${field}: Istio cannot close ${host === '*' ? 'every host of a route' : quote(host)}, since a Host header with a port gets past a wildcard; name each host, or ${USE_OWN_POLICY} for the whole Gateway`;
    if (served.has(host)) return [];
    return `${field}: no HTTP listener of its Istio gateways takes ${quote(host)} from the namespace ${refOf(route).namespace}; allow it there first, or remove the host`;
  });
}

/** Who gets in through each of the route's gateways. */
export function accessOf<T extends IstioRoute>(route: T, context: Context): Access<T>[] {
  const named = memoized((policy: AuthorizationPolicy) => new Set(hostsIn(policy)));
  const output = routeOutput<T>();
  const parts = [...byGateway(bindingsOf(route, context).bindings)].map(([gateway, bindings]) => {
    const users = usersPoliciesOn(gateway, context);
    const own = reasonsToMissPods(gateway).length > 0 ? undefined : storedPolicyFor(route, gateway, context);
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
  const [isClosed, shutOutBy] = [closedBy(route, context), othersShutOut(route, bindings, context)];
  const shutOut = (closed: boolean): string[] =>
    shutOutBy(bindings.filter((binding) => !isWildcard(binding.host) && isClosed(binding) === closed));
  const messages =
    known.length > 0
      ? known
      : [
          ...hostObstacles(route, found, context),
          ...[...byGateway(bindings).keys()].flatMap(reasonsToMissPods),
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
