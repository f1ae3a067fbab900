import { GENERATE, type Feature, type LiveReads, type Resource } from '../../core/feature.ts';
import { GatewayClass, ListenerSet, Service } from '../../kinds/index.ts';
import { ROUTE_KINDS, ROUTE_OBJECT_KINDS } from './kinds/index.ts';
import { HOST_HOLDING_KINDS } from './proxies.ts';

export { claimOfRule, isMeshOnly, predatesConflicts, recordedClaim, RULES_CLAIM } from './claim.ts';
export { isGateway } from './gateways.ts';
export { generateRoute, type GeneratedRoute } from './generated-route.ts';
export { noRoom } from './invalid-route.ts';
export { ROUTE_KIND_NAMES, ROUTE_OBJECT_KINDS, routeKindNamed } from './kinds/index.ts';
export { ingressPathRemedy } from './kinds/ingress.ts';
export { appClaimProblem, planRoute, routeIsWanted } from './plan.ts';
export { asksForRoute } from './read.ts';
export { checkReservedHosts } from './reserved-hosts.ts';
export { routeObjectsOf, storedRoute, type StoredRoute } from './stored.ts';
export { HOST_REMEDY, PATH_REMEDY, readHost, readPath } from './syntax.ts';
export { racesForHost } from './taken-hosts.ts';

const KINDS_READ = ROUTE_KINDS.flatMap(({ reads = [] }) => reads);

/** The resources that routes read and write. Pods and apps need them too, even where the feature `routes` is off. */
export const ROUTE_RESOURCES: readonly Resource[] = [
  { kind: Service, verbs: ['patch'] },
  ...[...KINDS_READ, ...HOST_HOLDING_KINDS, GatewayClass, ListenerSet].map((kind) => ({ kind })),
  ...ROUTE_OBJECT_KINDS.map((kind) => ({ kind, verbs: GENERATE })),
];

/** One `kubectl apply` may create a Gateway, and an instant later the Service that names it. */
const liveReads: LiveReads = {
  inputKinds: [],
  beforeAdmitting: () => [],
  afterVerdict: ({ warnings }) => (warnings.some(({ reason }) => reason === 'RouteNotAccepted') ? KINDS_READ : []),
  beforeWriting: () => [],
};

/** Routes for Services. They are planned as a step of the Service's own plan, in `features/service.ts`. */
export function routesFeature(): Feature {
  return { resources: ROUTE_RESOURCES, controllers: [], admission: [], liveReads };
}
