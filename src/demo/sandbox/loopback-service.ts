import type { Manifest } from './api.ts';

/** Returns a Service for a port on this machine. It is an ExternalName, since Endpoints reject loopback addresses. */
export function loopbackService(name: string, namespace: string, port: number): Manifest {
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name, namespace },
    spec: { type: 'ExternalName', externalName: 'localhost', ports: [{ name: 'http', port, targetPort: port }] },
  };
}
