// Every feature's part in a Service, as one plan.
import { makesRoutes, type Config } from '../core/config.ts';
import type { Context } from '../core/context.ts';
import { ANNOTATION } from '../core/keys.ts';
import { chain, unchanged, type Plan, type Step } from '../core/plan.ts';
import { quote, warning, type Problem } from '../core/problem.ts';
import { checkKeys } from '../core/unknown-keys.ts';
import type { Service } from '../kinds/index.ts';
import { ownRequest, protectService } from './allowlist/index.ts';
import { planRoute, routeIsWanted } from './routes/index.ts';
import { gameIdOf } from './shared/game-source.ts';
import { isTcp } from './shared/service-spec.ts';

export function planService(service: Service, context: Context): Plan<Service> {
  const steps: Step<Service>[] = [checkKeys];
  if (context.config.features.has('allowlist')) steps.push(protectService, checkUse);
  if (makesRoutes(context.config)) steps.push(planRoute);
  return chain(service, context, steps);
}

function checkUse(service: Service, { config }: Context): Plan<Service> {
  // A game's Service cannot be mended by editing it, so its pods are told instead.
  if (config.features.has('pods') && gameIdOf(service) !== undefined) return unchanged(service);
  return unchanged(service, ...unusedRequest(service, config, 'use type LoadBalancer'));
}

/** Warns of a request on a Service that has neither a load balancer nor a route. */
export function unusedRequest(service: Service, config: Config, howToGetLoadBalancer: string): Problem[] {
  const request = ownRequest(service);
  const type = service.spec?.type ?? 'ClusterIP';
  // A request on a NodePort is refused, unless it asks to be public.
  if (!request || (type !== 'ClusterIP' && type !== 'ExternalName') || routeIsWanted(service, config)) return [];
  const takesRoute = service.spec?.ports?.some(isTcp) ?? true;
  const remedy = takesRoute ? `${howToGetLoadBalancer}, or set ${ANNOTATION.route}` : howToGetLoadBalancer;
  const message = `${request.key}: ${quote(request.hasOnlyPaths ? (request.paths ?? '') : request.text)} has no effect on a ${type} Service; ${remedy}`;
  return [warning('NothingToProtect', message)];
}
