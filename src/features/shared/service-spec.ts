import type { Strings } from '../../core/objects.ts';
import type { Service, ServicePort, ServiceSpec } from '../../kinds/index.ts';

export const SERVICE_TYPES = ['ClusterIP', 'NodePort', 'LoadBalancer'] as const;
export type ServiceType = (typeof SERVICE_TYPES)[number];

export interface WantedSpec {
  /** If this is undefined, the existing type stays. */
  type?: ServiceType;
  selector: Strings;
  ports: readonly ServicePort[];
}

/** The spec of a generated Service. What the cluster or others set, such as clusterIP and nodePort, stays. */
export function serviceSpec({ type, selector, ports }: WantedSpec, existing: Service | undefined): ServiceSpec {
  const spec = existing?.spec ?? {};
  const finalType = type ?? spec.type ?? 'ClusterIP';
  return {
    ...spec,
    type: finalType,
    selector,
    ports: ports.map((port) => {
      const old = storedVersionOf(port, ports, spec.ports ?? []);
      return {
        appProtocol: old?.appProtocol,
        ...port,
        nodePort: finalType === 'ClusterIP' ? undefined : old?.nodePort,
      };
    }),
    // The API server refuses this field on any other type.
    loadBalancerSourceRanges: finalType === 'LoadBalancer' ? spec.loadBalancerSourceRanges : undefined,
  };
}

/** Finds a port by its name, or else among the stored ports whose names are no longer wanted. */
function storedVersionOf(
  port: ServicePort,
  wanted: readonly ServicePort[],
  stored: readonly ServicePort[],
): ServicePort | undefined {
  const namesake = stored.find(({ name }) => name === port.name);
  if (namesake) return namesake;
  const renamed = stored.filter((old) => !wanted.some(({ name }) => name === old.name));
  return wanted.length === 1
    ? renamed[0]
    : renamed.find((old) => old.port === port.port && old.protocol === port.protocol);
}

export function isTcp({ protocol }: { protocol?: string }): boolean {
  return (protocol ?? 'TCP') === 'TCP';
}
