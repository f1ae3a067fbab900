// The names of a route's AuthorizationPolicies.
import { ownerOf, recordedOwnerOf, sourceOf } from '../../../../children/index.ts';
import type { Context } from '../../../../core/context.ts';
import { POLICY_NAME_PREFIX } from '../../../../core/keys.ts';
import { memoized } from '../../../../core/maps.ts';
import { keyOf, refOf } from '../../../../core/metadata.ts';
import { hash, suffixed } from '../../../../core/names.ts';
import type { Index, View } from '../../../../core/view.ts';
import { isWildcard } from '../../../../exposure/match.ts';
import { AuthorizationPolicy, Gateway, IstioGateway } from '../../../../kinds/index.ts';
import { OTHER_PATHS } from '../../request/paths.ts';
import { recordedPaths } from '../../vendor/by-path.ts';
import { generatedPolicies } from '../../vendor/policy-object.ts';
import type { Binding, IstioRoute } from './bindings.ts';
import { attachmentFor, sortedLabels, type AnyGateway } from './proxies.ts';
import { scopeOf, type Scope } from './scope.ts';

export function storedPoliciesOf(route: IstioRoute, { view }: Context): AuthorizationPolicy[] {
  return generatedPolicies(AuthorizationPolicy, route, view);
}

/** Where a policy goes, and the fields that attach it to some pods. */
type Attachment = ReturnType<typeof attachmentFor>;

/** A policy without rules. Its name follows from its pods and its path, so one for others is stored before this one goes. */
export function emptyPolicyFor(route: IstioRoute, { namespace, spec }: Attachment, path: string): AuthorizationPolicy {
  const labels = spec.selector && sortedLabels(spec.selector.matchLabels ?? {});
  const pods = labels ? JSON.stringify(labels) : (spec.targetRefs?.[0]?.name ?? '');
  const suffix = hash(route.kind, keyOf(refOf(route)), pods, ...(path === OTHER_PATHS ? [] : [path]));
  const name = suffixed(POLICY_NAME_PREFIX + refOf(route).name, suffix);
  return { ...AuthorizationPolicy.type, metadata: { namespace, name }, spec: { ...spec, action: 'DENY' } };
}

export function storedPolicyFor(
  route: IstioRoute,
  gateway: AnyGateway,
  path: string,
  { view, config }: Context,
): AuthorizationPolicy | undefined {
  const { namespace, name } = refOf(emptyPolicyFor(route, attachmentFor(gateway, config), path));
  const stored = view.get(AuthorizationPolicy, namespace, name);
  const [recorded, owner] = [stored && recordedOwnerOf(stored), ownerOf(route)];
  return recorded?.namespace === owner.namespace && recorded.source === owner.source ? stored : undefined;
}

export interface StoredPolicy {
  policy: AuthorizationPolicy;
  scope: Scope;
}

/** Returns a function that finds the route's policies on a gateway: one for each path that has a list. */
export function storedPoliciesOn(route: IstioRoute, context: Context): (gateway: AnyGateway) => StoredPolicy[] {
  const paths = recordedPaths(...storedPoliciesOf(route, context));
  return memoized((gateway: AnyGateway) =>
    paths
      .flatMap((path) => storedPolicyFor(route, gateway, path, context) ?? [])
      .map((policy) => ({ policy, scope: scopeOf(policy) })),
  );
}

/** Returns a function that tells whether the route's stored policies close a name or a wildcard already, at any path. */
export function closedBy(storedOn: (gateway: AnyGateway) => StoredPolicy[]): (binding: Binding) => boolean {
  return ({ gateway, host }) =>
    storedOn(gateway).some(({ scope }) => (isWildcard(host) ? scope.allBut !== undefined : scope.hosts.has(host)));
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
