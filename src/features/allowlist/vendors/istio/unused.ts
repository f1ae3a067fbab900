// Tells the hosts at which one of Usher's policies makes no difference to any client.
import type { Context } from '../../../../core/context.ts';
import { describe, refOf } from '../../../../core/metadata.ts';
import { Gateway, IstioGateway, type AuthorizationPolicy } from '../../../../kinds/index.ts';
import { commonHost } from '../../vendor/gateway-parents.ts';
import { strictList } from '../../vendor/list-in-force.ts';
import { authorizationPolicy, hostsIn, ruleForHosts } from './authorization-policy.ts';
import { bindingsOf, onlyRedirects, routesNaming, type Binding, type IstioRoute } from './bindings.ts';
import { storedPolicyFor } from './policy.ts';
import { maySharePods, type AnyGateway } from './proxies.ts';

/** The policy for those of its hosts that no stored route serves, or that another policy closes at least as far. */
export function unusedPart(policy: AuthorizationPolicy, context: Context): AuthorizationPolicy | undefined {
  const gateway = gatewayUnder(policy, context);
  if (!gateway) return policy;
  const addressesIn = (each: AuthorizationPolicy): string => authorizationPolicy.listOf(each)?.join(',') ?? '';
  const list = strictList(addressesIn(policy));
  const bindings = new Map<IstioRoute, Binding[]>();
  const closedBy = new Map<AuthorizationPolicy, Set<string>>();

  const gatewaysServing = (route: IstioRoute, host: string): AnyGateway[] => {
    if (!bindings.has(route)) bindings.set(route, bindingsOf(route, context));
    return (bindings.get(route) ?? [])
      .filter((each) => commonHost(each.host, host) === host && maySharePods(each.gateway, gateway))
      .map((each) => each.gateway);
  };
  const closes = (other: AuthorizationPolicy | undefined, host: string): boolean => {
    if (!other || describe(other) === describe(policy)) return false;
    if (!closedBy.has(other)) {
      const admitted = strictList(addressesIn(other));
      closedBy.set(other, new Set(admitted && list?.covers(admitted) ? hostsIn(other) : []));
    }
    return closedBy.get(other)?.has(host) === true;
  };
  const isUnused = (host: string): boolean => {
    // Nobody gets in at a redirect, which usually leads to the route that the policy is for.
    const routes = routesNaming(gateway, host, context).filter((route) => !onlyRedirects(route));
    return [...new Set(routes.flatMap((route) => gatewaysServing(route, host)))].every((each) =>
      routes.some((route) => closes(storedPolicyFor(route, each, context), host)),
    );
  };

  const hosts = hostsIn(policy);
  const unused = hosts.filter(isUnused);
  if (unused.length === hosts.length) return policy;
  return unused.length > 0 ? { ...policy, spec: { ...policy.spec, rules: [ruleForHosts(unused)] } } : undefined;
}

/** A gateway that has the pods which the policy applies to. */
function gatewayUnder(policy: AuthorizationPolicy, { view }: Context): AnyGateway | undefined {
  const { selector, targetRefs = [] } = policy.spec ?? {};
  if (selector) return { ...IstioGateway.type, metadata: {}, spec: { selector: selector.matchLabels } };
  return view.get(Gateway, refOf(policy).namespace, targetRefs[0]?.name ?? '');
}
