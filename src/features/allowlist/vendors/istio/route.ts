// A route's list goes into a DENY policy for its hosts, one for each gateway. ALLOW will not do: the first such policy
// closes every other host.
import type { Context } from '../../../../core/context.ts';
import { describe, keyOf, refOf } from '../../../../core/metadata.ts';
import { quote, warning } from '../../../../core/problem.ts';
import { AuthorizationPolicy, VirtualService } from '../../../../kinds/index.ts';
import type { AddressList } from '../../addresses/address-list.ts';
import { namespaceRequest, ownRequest } from '../../request/request.ts';
import { anyOf } from '../../vendor/list-in-force.ts';
import type { Enforcement, Obstacle, Output, PolicyType } from '../../vendor/output.ts';
import { authorizationPolicy, hostsIn, ruleForHosts } from './authorization-policy.ts';
import {
  bindingsOf,
  hasClientsOf,
  hostsOf,
  lacksAGateway,
  neighboursOf,
  onlyRedirects,
  type Binding,
  type IstioRoute,
} from './bindings.ts';
import { admittedTo, usersPoliciesOn, type Applying } from './in-force.ts';
import { emptyPolicyFor, storedPoliciesOf, storedPolicyFor } from './policy.ts';
import { harmsOf, missesOf, USE_OWN_POLICY } from './proxies.ts';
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

/** Whether the route's stored policy closes this host already. */
export function isClosed(route: IstioRoute, { gateway, host }: Binding, context: Context): boolean {
  const stored = storedPolicyFor(route, gateway, context);
  return stored !== undefined && hostsIn(stored).includes(host);
}

function templatesFor(route: IstioRoute, context: Context): AuthorizationPolicy[] {
  const bindings = bindingsOf(route, context);
  const templates = new Map<string, AuthorizationPolicy>();
  const add = (policy: AuthorizationPolicy, hosts: readonly string[]): void => {
    const key = keyOf(refOf(policy));
    const rules = [ruleForHosts([...hostsIn(templates.get(key) ?? policy), ...hosts])];
    templates.set(key, { ...policy, spec: { ...policy.spec, rules } });
  };
  // No host is closed to the harm of others, whatever the route claims to have had. One that is closed stays so.
  const closable = bindings.filter(
    (binding) =>
      isClosed(route, binding, context) ||
      (!isWildcard(binding.host) && harmsAt(route, binding, bindings, context).length === 0),
  );
  for (const { gateway, host } of closable) add(emptyPolicyFor(route, gateway, context), [host]);
  // A gateway may be back in a moment, or select the same pods by other labels. Until that is clear, no policy goes.
  const isUnsettled = closable.length < bindings.length || lacksAGateway(route, context.view);
  for (const stored of isUnsettled ? storedPoliciesOf(route, context) : []) {
    const { selector, targetRefs } = stored.spec ?? {};
    const spec = { selector, targetRefs, action: 'DENY' };
    if (!templates.has(keyOf(refOf(stored))))
      add({ ...AuthorizationPolicy.type, metadata: refOf(stored), spec }, hostsIn(stored));
  }
  return [...templates.values()];
}

function isWildcard(host: string): boolean {
  return host.startsWith('*');
}

/** Why closing one host would shut out clients who are not the route's. */
function harmsAt(route: IstioRoute, binding: Binding, bindings: readonly Binding[], context: Context): string[] {
  const neighbours = neighboursOf(route, binding, context)
    .filter((other) => losesClients(other, route, binding, context))
    .filter((other) => hasClientsOf(binding, bindings, bindingsOf(other, context)))
    .map(
      (other) =>
        `${describe(other)} serves ${quote(binding.host)} too, and Istio can close only a whole host; give both the same request in one namespace, or ${USE_OWN_POLICY} that names the paths`,
    );
  return [...harmsOf(binding.gateway, context.config, context.view), ...neighbours];
}

/**
 * Whether the route's list for a host would be a loss to another route that serves it. Across namespaces even one request
 * does not mean one list, since each can redefine its providers.
 */
export function losesClients(other: IstioRoute, route: IstioRoute, { host }: Binding, context: Context): boolean {
  const { namespace } = refOf(route);
  const isLocal = refOf(other).namespace === namespace;
  // The usual redirect from HTTP to HTTPS only leads to the route that has the list.
  if (onlyRedirects(other) && (isLocal || !hostsOf(other, context).includes(host))) return false;
  const requestOf = (each: IstioRoute): string | undefined =>
    (ownRequest(each) ?? namespaceRequest(context.view, namespace))?.text;
  return !isLocal || requestOf(other) !== requestOf(route);
}

/** Why the route's own hosts cannot all be closed. */
function hostObstacles(route: IstioRoute, bindings: readonly Binding[], context: Context): string[] {
  const field = VirtualService.is(route) ? 'spec.hosts' : 'spec.hostnames';
  return hostsOf(route, context).flatMap((host) => {
    if (isWildcard(host))
      return `${field}: Istio cannot close ${host === '*' ? 'every host of a route' : quote(host)}, since a Host header with a port gets past a wildcard; name each host, or ${USE_OWN_POLICY} for the whole Gateway`;
    if (bindings.some((binding) => binding.host === host)) return [];
    return `${field}: no HTTP listener of its Istio gateways takes ${quote(host)} from the namespace ${refOf(route).namespace}; allow it there first, or remove the host`;
  });
}

/** Who can get in through any of the route's hosts. */
function admitted(bindings: readonly Binding[], policiesOn: (binding: Binding) => Applying): AddressList | undefined {
  return anyOf(bindings.map((binding) => admittedTo(binding, policiesOn(binding))));
}

/** `known` are the obstacles that only one kind of route has. */
export function enforcementOf<T extends IstioRoute>(
  route: T,
  context: Context,
  known: readonly string[] = [],
): Enforcement<T> {
  const bindings = bindingsOf(route, context);
  const harms = (closed: boolean): string[] =>
    bindings
      .filter((binding) => !isWildcard(binding.host) && isClosed(route, binding, context) === closed)
      .flatMap((binding) => harmsAt(route, binding, bindings, context));
  const messages =
    known.length > 0
      ? known
      : [
          ...hostObstacles(route, bindings, context),
          ...bindings.flatMap(({ gateway }) => missesOf(gateway)),
          ...harms(false),
        ];
  const obstacles = [...new Set(messages)].map((message): Obstacle => ({ message, keepsStoredList: true }));

  const withOwn = ({ gateway }: Binding): Applying => {
    const { certain, possible } = usersPoliciesOn(gateway, context);
    const own = missesOf(gateway).length > 0 ? undefined : storedPolicyFor(route, gateway, context);
    return { possible, certain: own ? [...certain, own] : certain };
  };
  // Lists add up, so one for a whole gateway does not take the place of a private Namespace's. One for the host does.
  const forHost = ({ gateway, host }: Binding): Applying => {
    const { certain, possible } = usersPoliciesOn(gateway, context);
    return { possible, certain: certain.filter((policy) => hostsIn(policy).includes(host)) };
  };
  return {
    outputs: obstacles.length > 0 ? [] : [routeOutput()],
    inForce: [routeOutput()],
    obstacles,
    // The list was there first, and holds. To refuse the route now would let a newcomer take it down.
    warnings: [...new Set(harms(true))].map((message) => warning('CannotProtect', message)),
    usersList: () => admitted(bindings, forHost),
    listInForce: () => admitted(bindings, withOwn),
  };
}
