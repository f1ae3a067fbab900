// The names of a route's AuthorizationPolicies.
import { childrenOf, ownerOf } from '../../../../children/index.ts';
import type { Context } from '../../../../core/context.ts';
import { POLICY_NAME_PREFIX } from '../../../../core/keys.ts';
import { keyOf, refOf } from '../../../../core/metadata.ts';
import { hash, suffixed } from '../../../../core/names.ts';
import { AuthorizationPolicy } from '../../../../kinds/index.ts';
import type { IstioRoute } from './bindings.ts';
import { attachmentFor, type AnyGateway } from './proxies.ts';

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
  const key = keyOf(refOf(emptyPolicyFor(route, gateway, context)));
  return storedPoliciesOf(route, context).find((policy) => keyOf(refOf(policy)) === key);
}
