// Stand-ins for other projects' CRDs. They have the real names and versions, and accept any content.
import type { Manifest } from './api.ts';

export const ANYTHING = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };

export interface StandInOptions {
  status?: boolean;
  scope?: 'Namespaced' | 'Cluster';
  /** The schema of `spec`. */
  spec?: object;
}

export function standIn(
  group: string,
  kind: string,
  versions: string[],
  { status = true, scope = 'Namespaced', spec = ANYTHING }: StandInOptions = {},
): Manifest {
  const plural = `${kind
    .toLowerCase()
    .replace(/s$/, 'se')
    .replace(/([cx])y$/, '$1ie')}s`;
  // The API server requires this annotation on any CRD in a group of the Kubernetes project.
  const annotations = group.endsWith('.k8s.io')
    ? { 'api-approved.kubernetes.io': 'unapproved, a stand-in' }
    : undefined;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}`, annotations },
    spec: {
      group,
      scope,
      names: { kind, plural },
      versions: versions.map((name, index) => ({
        name,
        served: true,
        storage: index === 0,
        subresources: status ? { status: {} } : {},
        schema: { openAPIV3Schema: { ...ANYTHING, properties: { spec } } },
      })),
    },
  };
}

/** Traefik starts a provider only when every kind that it watches is served. */
export const TRAEFIK_STAND_INS = [
  ...['IngressRoute', 'IngressRouteTCP', 'IngressRouteUDP', 'Middleware', 'MiddlewareTCP'],
  ...['ServersTransport', 'ServersTransportTCP', 'TLSOption', 'TLSStore', 'TraefikService'],
].map((kind) => standIn('traefik.io', kind, ['v1alpha1'], { status: false }));

export const ISTIO_STAND_INS = [standIn('networking.istio.io', 'VirtualService', ['v1', 'v1beta1', 'v1alpha3'])];
