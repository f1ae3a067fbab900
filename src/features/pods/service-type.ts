// The type of a pod's Service.
import type { Context } from '../../core/context.ts';
import { ANNOTATION } from '../../core/keys.ts';
import { annotation } from '../../core/metadata.ts';
import { quote, warning, type Problem } from '../../core/problem.ts';
import type { Pod } from '../../kinds/index.ts';
import { restrictionOn } from '../allowlist/index.ts';
import { SERVICE_TYPES, type ServiceType } from '../shared/service-spec.ts';

/** Returns the type that the pod asks for, why it cannot have it, or undefined if it asks for none. */
export function serviceTypeOf(pod: Pod, context: Context): ServiceType | Problem | undefined {
  const { allowedServiceTypes, features } = context.config;
  const asked = annotation(pod, ANNOTATION.serviceType)?.trim();
  if (!asked) return undefined;
  const type = SERVICE_TYPES.find((each) => each.toLowerCase() === asked.toLowerCase());
  if (type === 'ClusterIP') return type;
  const start = `${ANNOTATION.serviceType}: ${quote(asked)}`;
  if (!type)
    return warning('InvalidServiceType', `${start} is not a valid type; use one of ${SERVICE_TYPES.join(', ')}`);
  if (!allowedServiceTypes.includes(type))
    return warning(
      'InvalidServiceType',
      `${start} is not allowed, so the Service is a ClusterIP; add it to --allowed-service-types`,
    );

  if (type === 'LoadBalancer' && features.has('allowlist')) return type;
  const request = restrictionOn(pod, context);
  if (!request) return type;
  const remedy = type === 'NodePort' ? 'use LoadBalancer' : 'run Usher with the feature allowlist';
  return warning('CannotProtect', `${start} cannot enforce ${request.key}, so the Service is a ClusterIP; ${remedy}`);
}
