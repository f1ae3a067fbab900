// Tells the hosts at which one of Usher's policies makes no difference to any client.
import type { Context } from '../../../../core/context.ts';
import { memoized } from '../../../../core/maps.ts';
import { describe, refOf } from '../../../../core/metadata.ts';
import { Gateway, IstioGateway, type AuthorizationPolicy } from '../../../../kinds/index.ts';
import { strictList } from '../../vendor/list-in-force.ts';
import { authorizationPolicy, hostsIn, ruleForHosts } from './authorization-policy.ts';
import { bindingsCovering, hasBackends, routesNaming, type Binding, type IstioRoute } from './bindings.ts';
import { storedPolicyFor } from './policy.ts';
import { maySharePods, type AnyGateway } from './proxies.ts';

/** One plan asks about a policy for each of a route's gateways, and each answer needs the bindings on all of them. */
const bindingsByPlan = new WeakMap<Context, (route: IstioRoute) => (host: string) => Binding[]>();

/** The policy for those of its hosts that no stored route serves, or that another policy closes at least as far. */
export function unusedPart(policy: AuthorizationPolicy, context: Context): AuthorizationPolicy | undefined {
  const gateway = gatewayUnder(policy, context);
  if (!gateway) return policy;
  const addressesIn = (each: AuthorizationPolicy): string => authorizationPolicy.listOf(each)?.join(',') ?? '';
  const list = strictList(addressesIn(policy));
  const bindingsOf = bindingsByPlan.get(context) ?? memoized((route: IstioRoute) => bindingsCovering(route, context));
  bindingsByPlan.set(context, bindingsOf);
  const forwards = memoized(hasBackends);
  const hostsClosedBy = memoized((route: IstioRoute) =>
    memoized((each: AnyGateway) => {
      const other = storedPolicyFor(route, each, context);
      const admitted = other && describe(other) !== describe(policy) ? strictList(addressesIn(other)) : undefined;
      return new Set(other && admitted && list?.covers(admitted) ? hostsIn(other) : []);
    }),
  );
  const isUnused = (host: string): boolean => {
    // Nobody gets in at a route without backends, such as the redirect to HTTPS or a catch-all that answers 404.
    const routes = routesNaming(gateway, host, context).filter((route) => forwards(route));
    const serving = new Set(routes.flatMap((route) => bindingsOf(route)(host)).map((each) => each.gateway));
    return [...serving]
      .filter((each) => maySharePods(each, gateway))
      .every((each) => routes.some((route) => hostsClosedBy(route)(each).has(host)));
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
