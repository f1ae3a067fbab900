// A claim is the gateways, hosts and path that a route uses. A stored route records it, so that it survives a restart.
import { RECORD } from '../../core/keys.ts';
import { annotation, keyOf, refOf } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import type { View } from '../../core/view.ts';
import type { Service } from '../../kinds/index.ts';
import { gatewayRef, MESH } from './gateways.ts';
import { routeKindNamed } from './kinds/index.ts';
import type { RouteMatch } from './route.ts';

export interface Claim {
  /** The name of the route's kind. */
  kind: string;
  /** `namespace/name` or `mesh`; for an Ingress, its class; else one empty name. */
  gateways: string[];
  /** Empty for any host. */
  hosts: string[];
  path: string;
}

export function claimOf({ kind, service, gateways, hosts, path, ingressClass }: RouteMatch, view: View): Claim {
  const qualified = gateways.map((each) =>
    each === MESH || gatewayRef(each).namespace ? each : `${service.namespace}/${each}`,
  );
  const className = ingressClass ?? kind.defaultClass?.(view) ?? '';
  return { kind: kind.name, gateways: qualified.length > 0 ? qualified : [className], hosts, path };
}

/** Reads the claim of a generated route, or of a Service with an inline route. Returns undefined for a malformed one. */
export function recordedClaim(object: KubeObject | undefined): Claim | undefined {
  const text = annotation(object, RECORD.claim);
  if (text === undefined) return undefined;
  try {
    const { kind, gateways, hosts, path } = JSON.parse(text) as Record<string, unknown>;
    const name = routeKindNamed(kind)?.name;
    const isValid = name !== undefined && typeof path === 'string' && isNames(gateways) && isNames(hosts);
    return isValid ? { kind: name, gateways, hosts, path } : undefined;
  } catch {
    return undefined;
  }
}

/**
 * The record on a Service that lost a conflict to a younger one. The winner's claim is on its route, so without this
 * record the older Service would take over whenever someone deleted that route.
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
