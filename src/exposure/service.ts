import { refOf } from '../core/metadata.ts';
import { Service } from '../kinds/index.ts';
import type { EntryPoint, Reader } from './exposure.ts';
import { exposingAll } from './match.ts';

/** A Service is reached from outside at its node ports, and at its own ports if it has an outside address. */
export const service: Reader<Service> = {
  kind: Service,
  exposuresOf(object) {
    const { type, externalIPs = [], ports = [] } = object.spec ?? {};
    const hasAddress = type === 'LoadBalancer' || externalIPs.length > 0;
    const entryPoints = ports.flatMap(({ protocol, port, nodePort }): EntryPoint[] => {
      const numbers = [...(hasAddress ? [port] : []), ...(nodePort || type === 'NodePort' ? [nodePort] : [])];
      return numbers.map((number) => ({ scheme: protocol === 'UDP' ? 'udp' : 'tcp', port: number }));
    });
    return entryPoints.length > 0 ? [exposingAll(entryPoints, [refOf(object)])] : [];
  },
};
