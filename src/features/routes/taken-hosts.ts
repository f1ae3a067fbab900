// Keeps a new route off the hosts that another Namespace's routes serve. A route that is stored already is not checked.
import { cached } from '../../core/cached.ts';
import type { Context } from '../../core/context.ts';
import { same } from '../../core/diff.ts';
import { ANNOTATION } from '../../core/keys.ts';
import { compareText, describe, refOf } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import { withWrite } from '../../core/overlay-view.ts';
import type { Change } from '../../core/plan.ts';
import { quote, warning, type Problem } from '../../core/problem.ts';
import type { View } from '../../core/view.ts';
import { hostsOf } from '../../exposure/index.ts';
import { ANY_HOST, commonHost } from '../../exposure/match.ts';
import { Service } from '../../kinds/index.ts';
import { claimKeys, claimsOf, recordedClaim } from './claim.ts';
import { claimantOf, isRouteOf } from './claimants.ts';
import { routeKindNamed } from './kinds/index.ts';
import { hostsServedOn, isDefaultGameMapping, proxyNamed, routesNear } from './proxies.ts';
import { hostsTakenBy, isOwnServiceName, reservedHostUnder, reserves } from './reserved-hosts.ts';
import type { Claim } from './route.ts';

export interface TakenHost {
  problem: Problem;
  /** The Service or app config whose generated route has the host. */
  holder?: KubeObject;
}

/** Returns undefined if the claimant, a Service or an app config, may have the claim. `key` is where its hosts were written. */
export function takenHost(
  claimant: KubeObject,
  claim: Claim,
  context: Context,
  key: string = ANNOTATION.host,
): TakenHost | undefined {
  const { namespace } = refOf(claimant);
  if (isExempt(claimant, claim, context.view)) return undefined;
  for (const part of newPartsOf(claimant, claim, context.view)) {
    const reserved = reservedHostUnder(part, namespace, context);
    if (reserved !== undefined) return { problem: notAllowed(claim, key, reserved, 'another Namespace has reserved') };
    const hosts = hostsTakenBy(part, namespace, context.view).filter(
      (host) => !isOwnServiceName(host, namespace, context),
    );
    const found = firstServing(hosts, part, namespace, context);
    if (found) {
      const problem = notAllowed(claim, key, found.host, `${describe(found.route)} serves`);
      return { problem, holder: claimantOf(found.route, context) };
    }
  }
  return undefined;
}

/** Whether the write would take a host that another namespace gets by a write under way. Once stored, both would stay. */
export function racesForHost(change: Change, underWay: Iterable<Change>, context: Context): boolean {
  const route = withNewClaims(change);
  const claimant = route && claimantOf(route, context);
  if (!claimant) return false;
  const rivals = [...underWay]
    .filter(({ after }) => after?.metadata.namespace !== claimant.metadata.namespace)
    .flatMap((other) => withNewClaims(other) ?? []);
  const view = rivals.reduce((current, rival) => withWrite(current, rival, rival), context.view);
  return rivals.length > 0 && claimsOf(route).some((claim) => takenHost(claimant, claim, { ...context, view }));
}

/** The route that the write stores, unless its claims stay as they are. */
function withNewClaims({ before, after }: Change): KubeObject | undefined {
  const claims = after ? claimsOf(after) : [];
  return claims.length > 0 && !same(claims, before && claimsOf(before)) ? after : undefined;
}

/** Whether the routes of two claimants could not both be made, whichever came first. */
export function contestHost(a: KubeObject, ofA: Claim, b: KubeObject, ofB: Claim, { view }: Context): boolean {
  const [first, second] = [refOf(a).namespace, refOf(b).namespace];
  if (first === second || isExempt(a, ofA, view) || isExempt(b, ofB, view)) return false;
  if (ofA.kind !== ofB.kind || !ofA.gateways.some((gateway) => ofB.gateways.includes(gateway))) return false;
  const theirs = hostsTakenBy(ofB, second, view);
  return hostsTakenBy(ofA, first, view).some((host) =>
    theirs.some((other) => contestedHost([first, host], [second, other], view) !== undefined),
  );
}

function isExempt(claimant: KubeObject, claim: Claim, view: View): boolean {
  if (claim.hosts.length > 0) return false;
  return isDefaultGameMapping(claim, claimant) || reserves(refOf(claimant).namespace, ANY_HOST, view);
}

const storedKeysOf = cached((route: KubeObject) => new Set(claimsOf(route).flatMap(claimKeys)));

/** For each gateway, the part of the claim that the claimant's stored route does not have yet. */
function newPartsOf(claimant: KubeObject, claim: Claim, view: View): Claim[] {
  const { namespace, name } = refOf(claimant);
  const kind = routeKindNamed(claim.kind);
  const stored = view.get<KubeObject>(kind?.output.kind ?? Service, namespace, name);
  const listener = recordedClaim(stored)?.listener ?? claim.listener;
  const held = stored && isRouteOf(stored, claimant) && listener === claim.listener ? storedKeysOf(stored) : undefined;
  return claim.gateways.flatMap((gateway) => {
    // An Ingress that was stored with no class is in the default one.
    const gateways = gateway === kind?.defaultClass?.(view) ? [gateway, ''] : [gateway];
    const isHeld = (hosts: string[]): boolean =>
      claimKeys({ ...claim, gateways, hosts }).some((each) => held?.has(each));
    const hosts = claim.hosts.filter((host) => !isHeld([host]));
    const isNew = claim.hosts.length > 0 ? hosts.length > 0 : !isHeld([]);
    return isNew ? [{ ...claim, gateways: [gateway], hosts }] : [];
  });
}

interface Serving {
  route: KubeObject;
  host: string;
}

/** Of the other Namespaces' routes that hold one of the hosts on the claim's one gateway, the first by name. */
function firstServing(hosts: string[], claim: Claim, namespace: string, context: Context): Serving | undefined {
  const { view, config } = context;
  const proxy = proxyNamed(claim.kind, claim.gateways[0] ?? '', view);
  let first: Serving | undefined;
  for (const route of routesNear(hosts, proxy, context)) {
    const other = refOf(route).namespace;
    if (other === namespace || (first && compareText(describe(first.route), describe(route)) < 0)) continue;
    // A route with no host that its Namespace permits shares every host, also those that it has from its listeners.
    const hasNoHost = (served: string): boolean => served === ANY_HOST || hostsOf(route, config).join() === ANY_HOST;
    const sharesAll = reserves(other, ANY_HOST, view);
    const [host] = hostsServedOn(route, proxy, context)
      .filter((served) => !(sharesAll && hasNoHost(served)))
      .flatMap((served) => hosts.flatMap((each) => contestedHost([namespace, each], [other, served], view) ?? []));
    if (host !== undefined) first = { route, host };
  }
  return first;
}

type HostIn = readonly [namespace: string, host: string];

/**
 * The host that a new route would take from another. A Namespace that has reserved a host need not wait for a wider
 * route to go, or one route with no host would keep everyone off their own hosts.
 */
function contestedHost([own, wanted]: HostIn, [other, served]: HostIn, view: View): string | undefined {
  const host = commonHost(wanted, served);
  if (host === undefined || !reserves(own, host, view)) return host;
  const isOwnAlone = host !== served && !reserves(own, served, view);
  return isOwnAlone || reserves(other, host, view) ? undefined : host;
}

function notAllowed({ hosts }: Claim, key: string, host: string, cause: string): Problem {
  const reserving = ANNOTATION.reservedHosts;
  const taken = host === ANY_HOST ? 'every host' : quote(host);
  const message =
    hosts.length > 0
      ? `${key}: the route would take ${taken}, which ${cause}; use another host, or have it listed in ${reserving} of both Namespaces`
      : `${key} is not set, and the route would take ${taken}, which ${cause}; name a host, or have "*" listed in this Namespace's ${reserving}`;
  return warning('HostNotAllowed', message);
}
