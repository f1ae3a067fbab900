// Which SecurityPolicies apply to a route, and which of them wins. This follows Envoy Gateway's
// internal/gatewayapi/securitypolicy.go.
import { cached } from '../../../../core/cached.ts';
import type { Kind } from '../../../../core/kind.ts';
import { grouped, memoized, unique } from '../../../../core/maps.ts';
import { byAge, describe, refOf } from '../../../../core/metadata.ts';
import type { KubeObject } from '../../../../core/objects.ts';
import type { Index, View } from '../../../../core/view.ts';
import { hostnamesOf } from '../../../../exposure/gateway-api.ts';
import {
  ENVOY_CONTROLLER_NAME,
  idOf,
  listenersOf,
  parentsServedBy,
  selects,
  servesHttp,
  takesIn,
  type AnyRoute,
  type Parent,
} from '../../../../exposure/gateway-parents.ts';
import { ANY_HOST, overlapsAny } from '../../../../exposure/match.ts';
import {
  CustomResourceDefinition,
  Gateway,
  GATEWAY_API_GROUP,
  GRPCRoute,
  HTTPRoute,
  ListenerSet,
  ReferenceGrant,
  SecurityPolicy,
  TCPRoute,
  type GatewayRoute,
  type Listener,
} from '../../../../kinds/index.ts';
import type { Obstacle } from '../../vendor/output.ts';

export const CRD_NAME = `${SecurityPolicy.plural}.${SecurityPolicy.group}`;

/** The routes that a policy can target. */
export type EnvoyRoute = GatewayRoute | TCPRoute;
export const ROUTE_KINDS: readonly Kind<EnvoyRoute>[] = [HTTPRoute, GRPCRoute, TCPRoute];

type TargetRef = NonNullable<NonNullable<SecurityPolicy['spec']>['targetRef']>;

/** In a scope, it stands for any name or namespace. */
const ANY = '*';

/** The schema of a policy's `spec`, which tells the versions apart. Without the CRD, as in `usher render`, the version counts as new. */
function schemaOf(view: View): { hasMergeType: boolean; validates: (text: string) => boolean } {
  const crd = view.fetch(CustomResourceDefinition, '', CRD_NAME);
  const version = crd?.spec?.versions?.find(({ name }) => SecurityPolicy.apiVersion.endsWith(`/${name ?? ''}`));
  const spec = version?.schema?.openAPIV3Schema?.properties?.spec;
  return {
    hasMergeType: !crd || spec?.properties?.mergeType !== undefined,
    validates: (text) => spec?.['x-kubernetes-validations']?.some(({ rule }) => rule?.includes(text)) === true,
  };
}

/** `mergeType` came in 1.8, and an older CRD drops it. */
export function canMerge(view: View): boolean {
  return schemaOf(view).hasMergeType;
}

export function canTarget({ kind }: Kind, view: View): boolean {
  const { validates } = schemaOf(view);
  return !validates(`'${Gateway.kind}'`) || validates(`'${kind}'`);
}

/** A policy can target one rule since 1.5. */
export function canTargetRules(view: View): boolean {
  return !schemaOf(view).validates('!has(ref.sectionName)');
}

/**
 * Before 1.9 a route's policy is ignored on a ListenerSet, and gets no status that would say so. The CRD tells the versions
 * apart, since the same change let a policy target a ListenerSet.
 */
export function listenerSetObstacles(parents: readonly Parent[], view: View): Obstacle[] {
  const sets = parents.filter(({ object }) => ListenerSet.is(object));
  if (sets.length === 0 || canTarget(ListenerSet, view)) return [];
  return sets.map(({ object }) => ({
    message: `Envoy Gateway before 1.9 ignores the SecurityPolicy of a route on ${describe(object)}; upgrade it, or attach the route to the Gateway`,
  }));
}

export function targetRefsOf({ spec }: SecurityPolicy): TargetRef[] {
  return [...(spec?.targetRef ? [spec.targetRef] : []), ...(spec?.targetRefs ?? [])];
}

/** Where the policy looks for targets, each as `Kind/namespace/name`. */
function scopesOf(policy: SecurityPolicy): string[] {
  const { namespace } = refOf(policy);
  const named = targetRefsOf(policy).map(({ kind, name }) => `${kind}/${namespace}/${name}`);
  const selected = (policy.spec?.targetSelectors ?? []).map(
    ({ kind, namespaces }) => `${kind}/${(namespaces?.from ?? 'Same') === 'Same' ? namespace : ANY}/${ANY}`,
  );
  return unique([...named, ...selected]);
}

/** The scopes that an object lies in. */
function scopesAround(object: KubeObject): string[] {
  return [idOf(object), `${object.kind}/${refOf(object).namespace}/${ANY}`, `${object.kind}/${ANY}/${ANY}`];
}

/** Possible targets, by the scopes that they lie in. */
const TARGETS_BY_SCOPE: Index = { name: 'scope', keysOf: scopesAround };

const BY_SCOPE: Index<SecurityPolicy> = { name: 'scope', keysOf: scopesOf };
const BY_NAMESPACE: Index = { name: 'namespace', keysOf: (object) => [refOf(object).namespace] };

/** The name of a listener or a rule, or undefined for the whole object. */
export type Section = string | undefined;

/** The policies for each section of the target. The first of each is the oldest, which wins. */
export function policiesOn(target: KubeObject, view: View): ReadonlyMap<Section, SecurityPolicy[]> {
  const candidates = new Set(scopesAround(target).flatMap((scope) => view.list(SecurityPolicy, BY_SCOPE, scope)));
  return grouped(
    [...candidates]
      .sort(byAge)
      .flatMap((policy) => [...sectionsOf(policy, target, view)].map((section) => [section, policy] as const)),
  );
}

/** The routes that the policy targets, as a whole or by one of their rules. */
export function routesOf(policy: SecurityPolicy, view: View): EnvoyRoute[] {
  return inScopesOf(policy, ROUTE_KINDS, view).filter((route) => appliesTo(policy, route, view));
}

/** The Gateways and ListenerSets that the policy may target. */
export function parentsNear(policy: SecurityPolicy, view: View): (Gateway | ListenerSet)[] {
  return inScopesOf<Gateway | ListenerSet>(policy, [Gateway, ListenerSet], view);
}

function inScopesOf<T extends KubeObject>(policy: SecurityPolicy, kinds: readonly Kind<T>[], view: View): T[] {
  return unique(scopesOf(policy).flatMap((scope) => kinds.flatMap((kind) => view.list(kind, TARGETS_BY_SCOPE, scope))));
}

function appliesTo(policy: SecurityPolicy, route: EnvoyRoute, view: View): boolean {
  const sections = sectionsOf(policy, route, view);
  return [undefined, ...ruleNamesOf(route)].some((section) => sections.has(section));
}

/** A policy can name thousands of routes, and is asked about once for each. */
const namedSections = cached((policy: SecurityPolicy) =>
  grouped(targetRefsOf(policy).map(({ kind, name, sectionName }) => [`${kind}/${name}`, sectionName])),
);

function sectionsOf(policy: SecurityPolicy, target: KubeObject, view: View): Set<Section> {
  const { namespace, name } = refOf(target);
  const isLocal = refOf(policy).namespace === namespace;
  const sections = new Set(isLocal ? namedSections(policy).get(`${target.kind}/${name}`) : []);
  const isSelected = policy.spec?.targetSelectors?.some(
    (selector) =>
      selector.kind === target.kind &&
      selects(selector, target.metadata.labels) &&
      takesIn(selector.namespaces, policy, namespace, view),
  );
  return isSelected && (isLocal || isGranted(policy, target, view)) ? sections.add(undefined) : sections;
}

function isGranted(policy: SecurityPolicy, target: KubeObject, view: View): boolean {
  const { namespace, name } = refOf(target);
  return view
    .list(ReferenceGrant, BY_NAMESPACE, namespace)
    .some(
      ({ spec }) =>
        spec?.from?.some(
          (from) =>
            from.group === SecurityPolicy.group &&
            from.kind === policy.kind &&
            from.namespace === refOf(policy).namespace,
        ) &&
        spec.to?.some((to) => to.group === GATEWAY_API_GROUP && to.kind === target.kind && (to.name ?? name) === name),
    );
}

export function ruleNamesOf({ spec }: EnvoyRoute): string[] {
  return (spec?.rules ?? []).flatMap(({ name }) => name ?? []);
}

/** The route's parents that Envoy Gateway serves. */
export function envoyParentsOf(route: AnyRoute, view: View): Parent[] {
  return parentsServedBy(ENVOY_CONTROLLER_NAME, route, view);
}

/** For each listener that may serve the route, the closest policy above the route, or undefined where there is none. */
export function policiesAbove(
  route: EnvoyRoute,
  view: View,
  parents: readonly Parent[] = envoyParentsOf(route, view),
): (SecurityPolicy | undefined)[] {
  const isServed = overlapsAny(TCPRoute.is(route) ? [ANY_HOST] : hostnamesOf(route));
  const serves = TCPRoute.is(route) ? servesTcp : servesHttp;
  const policies = memoized((target: KubeObject) => policiesOn(target, view));
  const winnerOn = (target: KubeObject, section?: string): SecurityPolicy | undefined =>
    policies(target).get(section)?.[0];
  const inherited = parents.flatMap((parent) => {
    const { object, gateway } = parent;
    const forAll = winnerOn(object) ?? winnerOn(gateway);
    // A listener that turns the namespace away counts too, since no check runs when a Namespace's labels change that.
    const listeners = listenersOf(parent, serves).filter(({ hostname = ANY_HOST }) => isServed(hostname));
    return listeners.length === 0 ? [forAll] : listeners.map(({ name }) => winnerOn(object, name) ?? forAll);
  });
  return unique(inherited);
}

/** A TLS listener can pass on to a TCPRoute what it has decrypted. */
export function servesTcp({ protocol }: Listener): boolean {
  return protocol === 'TCP' || protocol === 'TLS';
}
