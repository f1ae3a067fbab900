import { controllerFor } from '../../children/controller.ts';
import type { Config } from '../../core/config.ts';
import type { Context } from '../../core/context.ts';
import { GENERATE, type AdmissionRule, type Feature, type Resource, type WebhookEntry } from '../../core/feature.ts';
import { unique } from '../../core/maps.ts';
import type { KubeObject } from '../../core/objects.ts';
import { chain, unchanged, type Plan, type Step } from '../../core/plan.ts';
import { checkKeys } from '../../core/unknown-keys.ts';
import { HTTP_ROUTE_KINDS } from '../../exposure/index.ts';
import {
  ConfigMap,
  Gateway,
  GatewayClass,
  HTTPRoute,
  Ingress,
  IngressClass,
  ListenerSet,
  Namespace,
  Service,
} from '../../kinds/index.ts';
import { policyDeletionProblems, routeDeletionProblems } from './decide/deletions.ts';
import { listRemoved, pathsOpened } from './decide/list-removed.ts';
import { liveReads } from './decide/live-reads.ts';
import { refuseRequest } from './decide/other-kinds.ts';
import { protect } from './decide/protect.ts';
import { undercutProblems } from './decide/undercuts.ts';
import { checkVia } from './decide/via.ts';
import { forAllowlist, mustStayReachable } from './ownership/governing.ts';
import { isAwaited } from './policies/policy-changes.ts';
import { previewEdit } from './report/preview.ts';
import { requestChanges } from './report/request-changes.ts';
import { withoutNewNodePorts } from './request/node-ports.ts';
import { sources } from './sources/index.ts';
import { policyTypesOf, targetsFor } from './targets/index.ts';
import type { Target, WriteCheck } from './vendor/output.ts';
import { VENDORS } from './vendors/index.ts';
import { loadBalancerTarget } from './vendors/load-balancer.ts';

export { AddressList } from './addresses/address-list.ts';
export { FAMILIES, familyOf, readEntry, type Cidr, type Family } from './addresses/cidr.ts';
export { hasMistypedPrefix, NGINX_FORM } from './addresses/entry-reader.ts';
export { fromNginx, readList } from './addresses/list-reader.ts';
export { askingFor, cannotCarry, needsEnforcing, protectGenerated, tightensList } from './decide/generated-routes.ts';
export { TRAEFIK_2_GROUP, whyTraefik2 } from './decide/other-kinds.ts';
export { checkVia } from './decide/via.ts';
export { requestFor, restrictionOn } from './ownership/governing.ts';
export { handWrittenList, sameAddresses } from './ownership/hand-written.ts';
export { whyUnused } from './report/filled-policies.ts';
export { inspect, type Inspection, type Standing, type State } from './report/inspect.ts';
export {
  contestedPathsOf,
  withPaths,
  type ContestedPath,
  type PathInspection,
  type PathsInspection,
} from './report/paths.ts';
export { knownProxies, withOpenProxies } from './report/proxies.ts';
export { sourceNotes } from './report/source-notes.ts';
export { resolutionsIn } from './request/limit.ts';
export { checkNamespace } from './request/namespace-check.ts';
export { pathsAskedBy } from './request/paths.ts';
export { overlaid, ownRequest, REQUEST_KEYS, type Request } from './request/request.ts';
export { isSolver, SOLVER } from './request/solver.ts';
export { readExpiry } from './sources/expiry.ts';
export { explainAddress } from './sources/explain.ts';
export { addressesOf, readyOf } from './sources/feeds.ts';
export { definitionOf } from './sources/language.ts';
export { REVOCATIONS_CONFIG_MAP, REVOKED } from './sources/lookup.ts';
export { namesAskedFor, resolve } from './sources/providers.ts';
export { unreadableRevocations } from './sources/revocation-check.ts';
export { DIALECT_NAMES } from './targets/ingress.ts';
export { routesAnswering, type Answer, type Url } from './urls/answering.ts';
export { admitsMore, RouteComparison } from './urls/undercut.ts';
export { denyAllList } from './vendor/deny-all.ts';

/** IP allowlists. All that it declares follows from the vendors in `vendors/index.ts`. */
export function allowlist(config: Config): Feature {
  const parts = [sources(config, previewEdit), ...targetsFor(config).map(partFor)];
  const reads = [IngressClass, Gateway, GatewayClass, ListenerSet, ...VENDORS.flatMap((vendor) => vendor.reads ?? [])];
  const named = VENDORS.flatMap((vendor) => vendor.readsByName ?? []);
  return {
    resources: [
      ...parts.flatMap((part) => part.resources),
      ...reads.map((kind) => ({ kind })),
      ...named.map(({ kind, name }) => ({ kind, selectors: [{ name }] })),
    ],
    controllers: parts.flatMap((part) => part.controllers),
    admission: [
      ...parts.flatMap((part) => part.admission),
      { kind: ListenerSet, webhooks: ['allowlist-other'], step: refuseRequest },
      ...HTTP_ROUTE_KINDS.map((kind): AdmissionRule => ({
        kind,
        webhooks: ['conflicts'],
        seesDeletions: true,
        refusesDeletion: routeDeletionProblems,
      })),
      ...targetsFor(config)
        .filter((target) => target.routesBehind !== undefined)
        .map((target): AdmissionRule => ({
          kind: target.kind,
          webhooks: ['conflicts'],
          seesDeletions: 'only',
          refusesDeletion: (policy, context) => policyDeletionProblems(target, policy, context),
        })),
      ...rulesFor(VENDORS.flatMap((vendor) => vendor.checks ?? [])),
      { kind: Namespace, webhooks: ['allowlist', 'advice'], preview: previewEdit, record: requestChanges },
      { kind: IngressClass, webhooks: ['advice'], step: checkClass, preview: previewEdit },
      { kind: GatewayClass, webhooks: ['advice'], step: checkClass },
      { kind: Gateway, webhooks: [], preview: previewEdit },
      { kind: ConfigMap, webhooks: [], step: refuseRequest },
    ],
    admitOtherKinds: refuseRequest,
    liveReads,
    observers: [listRemoved, pathsOpened],
  };
}

/** The allowlist's step in the plan of a Service, which other features take part in too. */
export function protectService(service: Service, context: Context): Plan<Service> {
  const steps: Step<Service>[] = [(each) => protect(loadBalancerTarget, each, context)];
  return chain(service, context, mustStayReachable(service, context) ? steps : [...steps, withoutNewNodePorts]);
}

function checkClass(object: KubeObject, context: Context): Plan<KubeObject> {
  return chain(object, context, [checkKeys, refuseRequest, checkVia]);
}

function protectRoute(target: Target, object: KubeObject, context: Context): Plan<KubeObject> {
  const decision = protect(target, object, context);
  const { children, problems } = decision;
  return { object: decision.object, children, problems: problems.concat(undercutProblems(target, decision, context)) };
}

function partFor(target: Target): Feature {
  const { kind } = target;
  const policyTypes = policyTypesOf(target);
  const childKinds = policyTypes.map((type) => type.kind);
  const resources: Resource[] = [
    { kind, verbs: target.outputs.length > 0 ? ['patch'] : [] },
    ...policyTypes.map((type) => ({
      kind: type.kind,
      verbs: GENERATE,
      locked: { annotations: type.lockedAnnotations ?? [], labels: type.lockedLabels ?? [] },
    })),
  ];
  const webhooks = webhooksFor(target);
  if (kind === Service) return { resources, controllers: [], admission: [{ kind, webhooks, record: requestChanges }] };

  const name = kind.resourceName === kind.plural ? kind.kind : kind.id;
  const steps: Step<KubeObject>[] = [checkKeys, (object, context) => protectRoute(target, object, context)];
  const step: Step<KubeObject> = (object, context) => chain(object, context, steps);
  // Nobody else may delete a policy object, so Usher deletes it with its route, unless that is about to be created.
  const isGarbage = (policy: KubeObject, context: Context): boolean =>
    !policyTypes.some((type) => type.kind.is(policy) && isAwaited(type, policy, undefined, context));
  return {
    resources,
    controllers: [controllerFor({ name: name.toLowerCase(), kind, childKinds, step, isGarbage })],
    admission: [{ kind, webhooks, step, record: requestChanges }],
  };
}

/** One rule for each checked kind. No controller runs these: a clash that got past them shows in the plan of the route. */
function rulesFor(checks: readonly WriteCheck[]): AdmissionRule[] {
  return unique(checks.map(({ kind }) => kind)).map((kind) => {
    const own = checks.filter((check) => check.kind === kind);
    return {
      kind,
      webhooks: own.some((check) => check.guardsPrivateNamespaces) ? ['private-other', 'conflicts'] : ['conflicts'],
      step(object, given) {
        const context = forAllowlist(given);
        return unchanged(object, ...own.flatMap((check) => check.problemsOf(object, context)));
      },
    };
  });
}

/**
 * The three commonest kinds have entries of their own, which keeps the conditions of the other kinds off their writes.
 */
function webhooksFor({ kind, outputs, fillsInPlace }: Target): WebhookEntry[] {
  if (fillsInPlace) return ['allowlist-other', 'advice'];
  if (kind === Service) return ['allowlist', 'private', 'private-open'];
  if (kind === Ingress || kind === HTTPRoute) return ['allowlist', 'private'];
  return ['allowlist-other', outputs.length > 0 ? 'private-other' : 'private-open', 'advice'];
}
