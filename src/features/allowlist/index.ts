import type { Config } from '../../core/config.ts';
import type { Context } from '../../core/context.ts';
import { controllerFor } from '../../core/controller.ts';
import { GENERATE, type Feature, type Resource } from '../../core/feature.ts';
import type { KubeObject } from '../../core/objects.ts';
import { chain, type Plan, type Step } from '../../core/plan.ts';
import { checkKeys } from '../../core/unknown-keys.ts';
import { Gateway, GatewayClass, IngressClass, Namespace, Service } from '../../kinds/index.ts';
import { listRemoved } from './list-removed.ts';
import { liveReads } from './live-reads.ts';
import { VENDORS } from './outputs/index.ts';
import { loadBalancerTarget } from './outputs/load-balancer.ts';
import type { Target } from './outputs/output.ts';
import { protect } from './protect.ts';
import { sources } from './sources/index.ts';
import { policyKindsOf, TARGETS } from './targets/index.ts';

export { AddressList } from './addresses/address-list.ts';
export { readEntry, type Cidr } from './addresses/cidr.ts';
export {
  askingFor,
  cannotCarry,
  needsEnforcing,
  protectGenerated,
  requestForRoute,
  tightensList,
} from './generated-routes.ts';
export { inspect, type Inspection, type State } from './inspect.ts';
export { checkNamespace } from './request/namespace-check.ts';
export { ownRequest, REQUEST_KEYS } from './request/request.ts';
export * from './sources/feeds/index.ts';
export { readExpiry } from './sources/expiry.ts';
export { explainAddress, type Explanation } from './sources/explain.ts';
export { describeChanges, providerChanges, type ProviderChange } from './sources/provider-changes.ts';
export { REVOKED } from './sources/providers.ts';
export { DIALECT_NAMES } from './targets/ingress.ts';

/** IP allowlists. All that it declares follows from the vendors in `outputs/index.ts`. */
export function allowlist(config: Config): Feature {
  const parts = [sources(config), ...TARGETS.map(partFor)];
  const reads = [IngressClass, Gateway, GatewayClass, ...VENDORS.flatMap((vendor) => vendor.reads ?? [])];
  return {
    resources: [...parts.flatMap((part) => part.resources), ...reads.map((kind) => ({ kind }))],
    controllers: parts.flatMap((part) => part.controllers),
    admission: [...parts.flatMap((part) => part.admission), { kind: Namespace, webhooks: ['advice'] }],
    liveReads,
    observers: [listRemoved],
  };
}

/** The allowlist's step in the plan of a Service, which other features take part in too. */
export function protectService(service: Service, context: Context): Plan<Service> {
  return protect(loadBalancerTarget, service, context);
}

function partFor(target: Target): Feature {
  const { kind } = target;
  const childKinds = policyKindsOf(target);
  const resources: Resource[] = [
    { kind, verbs: ['patch'] },
    ...childKinds.map((each) => ({ kind: each, verbs: GENERATE })),
  ];
  const webhooks = ['allowlist', 'private'] as const;
  if (kind === Service) return { resources, controllers: [], admission: [{ kind, webhooks }] };

  const steps: Step<KubeObject>[] = [checkKeys, (object, context) => protect(target, object, context)];
  const step: Step<KubeObject> = (object, context) => chain(object, context, steps);
  return {
    resources,
    controllers: [controllerFor({ name: kind.kind.toLowerCase(), kind, childKinds, step })],
    admission: [{ kind, webhooks, step }],
  };
}
