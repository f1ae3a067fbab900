// A claim is the gateways, hosts and path that a route uses. A stored route records it, so that it survives a restart.
import { sourceOf } from '../../children/index.ts';
import { isRecord } from '../../core/fields.ts';
import { parseJson } from '../../core/json.ts';
import { RECORD } from '../../core/keys.ts';
import { annotation } from '../../core/metadata.ts';
import { hash } from '../../core/names.ts';
import type { KubeObject } from '../../core/objects.ts';
import type { View } from '../../core/view.ts';
import { MESH } from '../../exposure/istio.ts';
import { orAnyHost } from '../../exposure/match.ts';
import { AppConfig, Ingress, Service, type IngressRule } from '../../kinds/index.ts';
import { gatewayRef } from './gateways.ts';
import { routeKindNamed } from './kinds/index.ts';
import { ingress } from './kinds/ingress.ts';
import type { Claim, RouteMatch } from './route.ts';
import { MAX_NAMES } from './syntax.ts';

/** Longer index keys are hashed, since one route can have 256 keys and its path 1,023 characters. */
const MAX_KEY_LENGTH = 120;

/** The record on an app's Ingress, whose claims are its rules. */
export const RULES_CLAIM = JSON.stringify({ kind: ingress.name, from: 'spec.rules' });

/** Without a view, the default class is not looked up, and reads as an empty name. */
export function claimOf(
  { kind, service, gateways, listener, hosts, path, ingressClass }: RouteMatch,
  view?: View,
): Claim {
  const qualified = gateways.map((each) =>
    each === MESH || gatewayRef(each).namespace ? each : `${service.namespace}/${each}`,
  );
  const className = ingressClass ?? (view && kind.defaultClass?.(view)) ?? '';
  return { kind: kind.name, gateways: qualified.length > 0 ? qualified : [className], hosts, path, listener };
}

/** The claim of one rule of an app's Ingress, which has one path. */
export function claimOfRule({ host, http }: IngressRule, className = ''): Claim {
  return { kind: ingress.name, gateways: [className], hosts: host ? [host] : [], path: http?.paths[0]?.path ?? '/' };
}

/** The claims of a generated route, or of a Service with an inline route. Any other object has none. */
export function claimsOf(object: KubeObject): Claim[] {
  if (!Service.is(object) && sourceOf(object) === undefined) return [];
  if (isAppIngress(object))
    return (object.spec?.rules ?? []).map((rule) => claimOfRule(rule, object.spec?.ingressClassName));
  const claim = recordedClaim(object);
  return claim ? [claim] : [];
}

/**
 * Whether this is an app's Ingress that release 0.1.0 or anthos-appconfig made. Neither looked for conflicts, so it may
 * have been serving beside another route for a long time.
 */
export function predatesConflicts(route: KubeObject | undefined): boolean {
  return route !== undefined && isAppIngress(route) && annotation(route, RECORD.claim) === undefined;
}

function isAppIngress(object: KubeObject): object is Ingress {
  return Ingress.is(object) && (sourceOf(object)?.startsWith(`${AppConfig.kind}/`) ?? false);
}

/** Reads the annotation `kube-usher.io/claim`. Returns undefined if it is absent or malformed. */
export function recordedClaim(object: KubeObject | undefined): Claim | undefined {
  const { kind: name, gateways, hosts, path, listener } = recordOf(object);
  const kind = routeKindNamed(name)?.name;
  if (kind === undefined || typeof path !== 'string' || !isNames(gateways) || !isNames(hosts)) return undefined;
  return { kind, gateways, hosts, path, listener: typeof listener === 'string' ? listener : undefined };
}

/**
 * The record on a Service that lost a host to another, or a conflict to a younger one, given as `namespace/name`. The
 * winner's claim is on its route, so without this record the loser could take over whenever someone deleted that route.
 */
export function waitingFor(winner: string): string {
  return JSON.stringify({ waitsFor: winner });
}

/** Returns the Service that `waitingFor` recorded, if it still exists. */
export function awaitedService(waiter: KubeObject, view: View): Service | undefined {
  const { waitsFor } = recordOf(waiter);
  const [namespace = '', name] = Service.is(waiter) && typeof waitsFor === 'string' ? waitsFor.split('/') : [];
  return name === undefined ? undefined : view.get(Service, namespace, name);
}

function recordOf(object: KubeObject | undefined): Record<string, unknown> {
  const record = parseJson(annotation(object, RECORD.claim));
  return isRecord(record) ? record : {};
}

function isNames(value: unknown): value is string[] {
  return Array.isArray(value) && value.length <= MAX_NAMES && value.every((each) => typeof each === 'string');
}

/** The index keys of a claim. Claims that overlap share a key. */
export function claimKeys(claim: Claim): string[] {
  const hosts = orAnyHost(claim.hosts);
  return claim.gateways.flatMap((gateway) => {
    const path = isMesh(claim, gateway) ? '' : claim.path;
    const keys = hosts.map((host) => `${claim.kind} ${gateway} ${host} ${path}`);
    return keys.map((key) => (key.length > MAX_KEY_LENGTH ? hash(key) : key));
  });
}

/** Whether two routes would take the same requests. In the mesh a host has only one route, whatever its path. */
export function overlap(a: Claim, b: Claim): boolean {
  const sharesHost = a.hosts.length + b.hosts.length === 0 || a.hosts.some((host) => b.hosts.includes(host));
  if (!sharesHost || a.kind !== b.kind) return false;
  if (a.listener !== undefined && b.listener !== undefined && a.listener !== b.listener) return false;
  return a.gateways.some((gateway) => b.gateways.includes(gateway) && (a.path === b.path || isMesh(a, gateway)));
}

export function isInMesh(claim: Claim): boolean {
  return claim.gateways.some((gateway) => isMesh(claim, gateway));
}

export function isMeshOnly(claim: Claim): boolean {
  return claim.gateways.length === 1 && isInMesh(claim);
}

/** An IngressClass may be called `mesh` too. */
function isMesh({ kind }: Claim, gateway: string): boolean {
  return gateway === MESH && routeKindNamed(kind)?.servesMesh === true;
}
