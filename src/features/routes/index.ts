import { GENERATE, type Feature, type Resource } from '../../core/feature.ts';
import { IngressClass, Service } from '../../kinds/index.ts';
import { ROUTE_OBJECT_KINDS } from './route.ts';

export { recordedClaim, urlOf } from './claim.ts';
export { generateRoute, type GeneratedRoute } from './generated-route.ts';
export { noRoom } from './invalid-route.ts';
export { planRoute, routeIsWanted } from './plan.ts';
export { isMeshOnly, MESH, ROUTE_KINDS, ROUTE_OBJECT_KINDS } from './route.ts';
export { liveRoute } from './stored.ts';
export { HOST_REMEDY, isGateway, PATH_REMEDY, readHost, readPath } from './syntax.ts';

/** What it takes to make routes. Pods and apps need this too, even where the feature `routes` is off. */
export const ROUTE_RESOURCES: readonly Resource[] = [
  { kind: Service, verbs: ['patch'] },
  { kind: IngressClass },
  ...ROUTE_OBJECT_KINDS.map((kind) => ({ kind, verbs: GENERATE })),
];

/** Routes for Services. They are planned as a step of the Service's own plan, in `features/service.ts`. */
export function routesFeature(): Feature {
  return { resources: ROUTE_RESOURCES, controllers: [], admission: [] };
}
