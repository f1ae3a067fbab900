// Every feature's part in a Service, as one plan.
import { makesRoutes } from '../core/config.ts';
import type { Context } from '../core/context.ts';
import { ANNOTATION } from '../core/keys.ts';
import { chain, unchanged, type Plan, type Step } from '../core/plan.ts';
import { quote, warning } from '../core/problem.ts';
import { checkKeys } from '../core/unknown-keys.ts';
import type { Service } from '../kinds/index.ts';
import { ownRequest, protectService } from './allowlist/index.ts';
import { planRoute, routeIsWanted } from './routes/index.ts';

export function planService(service: Service, context: Context): Plan<Service> {
  const steps: Step<Service>[] = [checkKeys];
  if (context.config.features.has('allowlist')) steps.push(protectService, checkUse);
  if (makesRoutes(context.config)) steps.push(planRoute);
  return chain(service, context, steps);
}

function checkUse(service: Service, { config }: Context): Plan<Service> {
  const request = ownRequest(service);
  const type = service.spec?.type ?? 'ClusterIP';
  if (!request || type === 'LoadBalancer' || routeIsWanted(service, config)) return unchanged(service);
  const message = `${request.key}: ${quote(request.text)} has no effect on a ${type} Service; use type LoadBalancer, or set ${ANNOTATION.route}`;
  return unchanged(service, warning('NothingToProtect', message));
}
