// What a route occupies. A stored route records its claim, so that who holds what survives a restart.
import { RECORD } from '../../core/keys.ts';
import { annotation, keyOf, refOf } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import type { View } from '../../core/view.ts';
import type { Service } from '../../kinds/index.ts';
import { defaultClassName } from '../ingress-class.ts';
import { gatewayRef, isRouteKind, MESH, type Route, type RouteKind } from './route.ts';

export interface Claim {
  kind: RouteKind;
  /** `namespace/name` or `mesh`; for an Ingress, its class; else one empty name. */
  gateways: string[];
  /** Empty for any host. */
  hosts: string[];
  path: string;
}

export function claimOf({ kind, service, gateways, hosts, path, ingressClass }: Route, view: View): Claim {
  const qualified = gateways.map((each) =>
    each === MESH || gatewayRef(each).namespace ? each : `${service.namespace}/${each}`,
  );
  const entrance = kind === 'ingress' ? (ingressClass ?? defaultClassName(view) ?? '') : '';
  return { kind, gateways: qualified.length > 0 ? qualified : [entrance], hosts, path };
}

/** The claim on a generated route, or on a Service with Mappings. Nothing if there is none, or it is damaged. */
export function recordedClaim(object: KubeObject | undefined): Claim | undefined {
  const text = annotation(object, RECORD.claim);
  if (text === undefined) return undefined;
  try {
    const { kind, gateways, hosts, path } = JSON.parse(text) as Record<string, unknown>;
    const isValid = isRouteKind(kind) && typeof path === 'string' && isNames(gateways) && isNames(hosts);
    return isValid ? { kind, gateways, hosts, path } : undefined;
  } catch {
    return undefined;
  }
}

/**
 * The record on a Service whose place a younger one holds. The holder's own claim is on its route, and would be lost
 * with a route that someone deletes.
 */
export function waitingFor(holder: Service): string {
  return JSON.stringify({ waitsFor: keyOf(refOf(holder)) });
}

export function isWaitingFor(service: Service, holder: Service): boolean {
  return annotation(service, RECORD.claim) === waitingFor(holder);
}

function isNames(value: unknown): value is string[] {
  return Array.isArray(value) && value.length <= 64 && value.every((each) => typeof each === 'string');
}

/** Index keys: claims that overlap share one. */
export function placesOf(claim: Omit<Claim, 'gateways'> | undefined): string[] {
  if (!claim) return [];
  return (claim.hosts.length > 0 ? claim.hosts : ['*']).map((host) => `${claim.kind} ${host} ${claim.path}`);
}

export function overlap(a: Claim | undefined, b: Claim | undefined): boolean {
  if (!a || !b || !a.gateways.some((gateway) => b.gateways.includes(gateway))) return false;
  const places = placesOf(b);
  return placesOf(a).some((place) => places.includes(place));
}

export function urlOf({ hosts, path }: Claim): string {
  return (hosts.find((host) => !host.startsWith('*')) ?? '') + path;
}
