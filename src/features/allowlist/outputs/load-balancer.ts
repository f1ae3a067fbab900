// A Service of type LoadBalancer, whose source ranges kube-proxy or the cloud enforces.
import { same } from '../../../core/diff.ts';
import { Service } from '../../../kinds/index.ts';
import { annotationObstacle, annotationOutput } from './annotation.ts';
import type { Output, Target, Vendor } from './output.ts';

const SECURITY_GROUPS = 'service.beta.kubernetes.io/aws-load-balancer-security-groups';

const field: Output<Service> = {
  key: 'spec.loadBalancerSourceRanges',
  read: ({ spec }) => (spec?.loadBalancerSourceRanges?.length ? spec.loadBalancerSourceRanges.join(',') : undefined),
  write: (service, list) => withRanges(service, list.texts),
  remove: (service) => withRanges(service, undefined),
};

/** Clouds read this only while the field is empty. */
const olderForm = annotationOutput<Service>('service.beta.kubernetes.io/load-balancer-source-ranges');

export const loadBalancerTarget: Target<Service> = {
  kind: Service,
  outputs: [field],
  isExposed: (service) => service.spec?.type === 'LoadBalancer',
  enforcementOf(service, context) {
    const inForce = [field.read(service, context) === undefined ? olderForm : field];
    const obstacle = annotationObstacle(service, SECURITY_GROUPS, 'switches the list off');
    return { outputs: [field], inForce, obstacles: obstacle ? [obstacle] : [] };
  },
};

function withRanges(service: Service, ranges: readonly string[] | undefined): Service {
  if (same(service.spec?.loadBalancerSourceRanges, ranges)) return service;
  return { ...service, spec: { ...service.spec, loadBalancerSourceRanges: ranges } };
}

export const loadBalancer: Vendor = { targets: [loadBalancerTarget] };
