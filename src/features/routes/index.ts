import { GENERATE, type Feature, type Resource } from '../../core/feature.ts';
import { Service } from '../../kinds/index.ts';
import { ROUTE_KINDS, ROUTE_OBJECT_KINDS } from './kinds/index.ts';

export { recordedClaim, urlOf } from './claim.ts';
export { generateRoute, type GeneratedRoute } from './generated-route.ts';
export { noRoom } from './invalid-route.ts';
export { planRoute, routeIsWanted } from './plan.ts';
export { isGateway, isMeshOnly, MESH } from './gateways.ts';
export { ROUTE_KIND_NAMES, ROUTE_OBJECT_KINDS, routeKindNamed } from './kinds/index.ts';
export { storedRoute } from './stored.ts';
export { HOST_REMEDY, PATH_REMEDY, readHost, readPath } from './syntax.ts';

/** The resources that routes read and write. Pods and apps need them too, even where the feature `routes` is off. */
export const ROUTE_RESOURCES: readonly Resource[] = [
  { kind: Service, verbs: ['patch'] },
  ...ROUTE_KINDS.flatMap(({ reads = [] }) => reads.map((kind) => ({ kind }))),
  ...ROUTE_OBJECT_KINDS.map((kind) => ({ kind, verbs: GENERATE })),
];

/** Routes for Services. They are planned as a step of the Service's own plan, in `features/service.ts`. */
export function routesFeature(): Feature {
  return { resources: ROUTE_RESOURCES, controllers: [], admission: [] };
}
