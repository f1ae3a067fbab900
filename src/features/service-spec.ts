import type { Strings } from '../core/objects.ts';
import type { Service, ServicePort, ServiceSpec } from '../kinds/index.ts';

export interface SinglePort {
  /** If this is undefined, the existing type stays. */
  type?: 'ClusterIP' | 'NodePort';
  selector: Strings;
  port: ServicePort;
}

/** The spec of a generated Service. What the cluster or others set, such as clusterIP and nodePort, stays. */
export function serviceSpec({ type, selector, port }: SinglePort, existing: Service | undefined): ServiceSpec {
  const spec = existing?.spec ?? {};
  const finalType = type ?? spec.type ?? 'ClusterIP';
  const old = spec.ports?.find((other) => other.name === port.name) ?? spec.ports?.[0];
  return {
    ...spec,
    type: finalType,
    selector,
    ports: [
      { appProtocol: old?.appProtocol, ...port, nodePort: finalType === 'ClusterIP' ? undefined : old?.nodePort },
    ],
    // The API server refuses this field on any other type.
    loadBalancerSourceRanges: finalType === 'LoadBalancer' ? spec.loadBalancerSourceRanges : undefined,
  };
}

export function isTcp({ protocol }: { protocol?: string }): boolean {
  return (protocol ?? 'TCP') === 'TCP';
}
