// The names of a route's AuthorizationPolicies.
import { childrenOf, ownerOf, recordedOwnerOf, sourceOf } from '../../../../children/index.ts';
import type { Context } from '../../../../core/context.ts';
import { POLICY_NAME_PREFIX } from '../../../../core/keys.ts';
import { memoized } from '../../../../core/maps.ts';
import { keyOf, refOf } from '../../../../core/metadata.ts';
import { hash, suffixed } from '../../../../core/names.ts';
import type { Index, View } from '../../../../core/view.ts';
import { isWildcard } from '../../../../exposure/match.ts';
import { AuthorizationPolicy, Gateway, IstioGateway } from '../../../../kinds/index.ts';
import type { Binding, IstioRoute } from './bindings.ts';
import { attachmentFor, type AnyGateway } from './proxies.ts';
import { scopeOf, type Scope } from './scope.ts';

export function storedPoliciesOf(route: IstioRoute, { view }: Context): AuthorizationPolicy[] {
  return childrenOf(view, ownerOf(route), [AuthorizationPolicy]);
}

/** A policy without rules. Its name follows from its pods, so one for other pods is stored before this one goes. */
export function emptyPolicyFor(route: IstioRoute, gateway: AnyGateway, { config }: Context): AuthorizationPolicy {
  const { namespace, spec } = attachmentFor(gateway, config);
  const pods = spec.selector ? JSON.stringify(spec.selector.matchLabels) : refOf(gateway).name;
  const name = suffixed(POLICY_NAME_PREFIX + refOf(route).name, hash(route.kind, keyOf(refOf(route)), pods));
  return { ...AuthorizationPolicy.type, metadata: { namespace, name }, spec: { ...spec, action: 'DENY' } };
}

export function storedPolicyFor(
  route: IstioRoute,
  gateway: AnyGateway,
  context: Context,
): AuthorizationPolicy | undefined {
  const { namespace, name } = refOf(emptyPolicyFor(route, gateway, context));
  const stored = context.view.get(AuthorizationPolicy, namespace, name);
  const [recorded, owner] = [stored && recordedOwnerOf(stored), ownerOf(route)];
  return recorded?.namespace === owner.namespace && recorded.source === owner.source ? stored : undefined;
}

/** Returns a function that tells whether the route's stored policies close a name or a wildcard already. */
export function closedBy(route: IstioRoute, context: Context): (binding: Binding) => boolean {
  const scopeOn = storedScopesOf(route, context);
  return ({ gateway, host }) =>
    isWildcard(host) ? scopeOn(gateway)?.allBut !== undefined : scopeOn(gateway)?.hosts.has(host) === true;
}

export function storedScopesOf(route: IstioRoute, context: Context): (gateway: AnyGateway) => Scope | undefined {
  return memoized((gateway: AnyGateway) => {
    const stored = storedPolicyFor(route, gateway, context);
    return stored && scopeOf(stored);
  });
}

/** A gateway that has the pods which the policy applies to. */
export function gatewayUnder(policy: AuthorizationPolicy, { view }: Context): AnyGateway | undefined {
  const { selector, targetRefs = [] } = policy.spec ?? {};
  if (selector) return { ...IstioGateway.type, metadata: {}, spec: { selector: selector.matchLabels } };
  return view.get(Gateway, refOf(policy).namespace, targetRefs[0]?.name ?? '');
}

/** Usher's policies that close a wildcard, by their Gateway, or under `''` if they have a selector. */
const FOR_WILDCARDS: Index<AuthorizationPolicy> = {
  name: 'wildcard',
  keysOf(policy) {
    if (sourceOf(policy) === undefined || !scopeOf(policy).allBut) return [];
    const name = policy.spec?.targetRefs?.[0]?.name;
    return [name === undefined ? '' : keyOf({ namespace: refOf(policy).namespace, name })];
  },
};

/** Usher's policies that may close a wildcard on the gateway's pods. */
export function wildcardPoliciesNear(gateway: AnyGateway, view: View): readonly AuthorizationPolicy[] {
  return view.list(AuthorizationPolicy, FOR_WILDCARDS, Gateway.is(gateway) ? keyOf(refOf(gateway)) : '');
}
