// Decides between routes whose claims overlap. A stored route keeps its claim, and a free claim goes to the oldest.
import { cached } from '../../core/cached.ts';
import type { Context } from '../../core/context.ts';
import { same } from '../../core/diff.ts';
import { ANNOTATION } from '../../core/keys.ts';
import { grouped, unique } from '../../core/maps.ts';
import { byAge, keyOf } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import { quote, sample, warning, type Problem } from '../../core/problem.ts';
import type { Index } from '../../core/view.ts';
import { Ingress, Service } from '../../kinds/index.ts';
import { oldestOf } from '../shared/oldest.ts';
import { awaitedService, claimKeys, claimOf, claimsOf, isInMesh, overlap, predatesConflicts } from './claim.ts';
import { claimantOf, claimantRefOf, isRouteOf } from './claimants.ts';
import { routeKindNamed } from './kinds/index.ts';
import { readMatch } from './read.ts';
import type { Claim } from './route.ts';

/** Only this many of the oldest rivals are planned, to see whether one of them can take a free claim. */
const MAX_RIVALS_PLANNED = 16;
/** Once this many rivals have been found, a claim's other hosts and gateways are not searched for more. */
const MAX_RIVALS_LISTED = 1000;

const BY_STORED_CLAIM: Index = { name: 'claim', keysOf: (object) => claimsOf(object).flatMap(claimKeys) };
const claimsByKey = cached((route: KubeObject) =>
  grouped(claimsOf(route).flatMap((claim) => claimKeys(claim).map((key) => [key, claim] as const))),
);

export interface Conflict {
  /** The winner's route, or a Service that has none yet. */
  winner: KubeObject;
  /** Set if the winner is a younger Service, whose age alone would not get it the claim back. */
  waitsFor?: Service;
}

/** A stored route, with those of its claims that overlap the one in question. */
interface Overlap {
  route: KubeObject;
  claims: Claim[];
}

/** Returns a Service's claim only if its route can be made, so that a broken request blocks nobody. */
export type ViableClaim = (rival: Service) => Claim | undefined;

/** Returns undefined if the claimant, a Service or an app config, may have the claim. */
export function conflictOf(
  claimant: KubeObject,
  claim: Claim,
  viableClaim: ViableClaim,
  context: Context,
): Conflict | undefined {
  const stored = routesOverlapping(claim, context);
  const own = stored.find(({ route }) => isRouteOf(route, claimant));
  // Two routes can be stored at the same moment. The older claimant then keeps its route, but an upgrade deletes none.
  const losesTo = ({ route, claims }: Overlap): boolean => {
    if (!own?.claims.some((held) => claims.some((each) => overlap(each, held)))) return true;
    if (predatesConflicts(route) || predatesConflicts(own.route)) return false;
    const rival = claimantOf(route, context);
    return rival !== undefined && byAge(rival, claimant) < 0;
  };
  // A route that is in place reads no list of rivals, so their edits never plan it again.
  const isInPlace = own?.claims.some((held) => same(held, claim));
  const winner =
    stored.find((each) => !isRouteOf(each.route, claimant) && losesTo(each))?.route ??
    (isInPlace ? undefined : nextInLine(claimant, claim, viableClaim, context));
  if (!winner) return undefined;
  const rival = claimantOf(winner, context);
  return { winner, waitsFor: Service.is(rival) && byAge(claimant, rival) < 0 ? rival : undefined };
}

/** Returns the Service that gets a free claim before the claimant: the one that it waits for, else an older one. */
function nextInLine(
  claimant: KubeObject,
  claim: Claim,
  viableClaim: ViableClaim,
  context: Context,
): Service | undefined {
  const canTake = (rival: Service, contested: Claim | undefined): boolean => {
    const wanted = viableClaim(rival);
    if (!wanted || !contested || !overlap(wanted, contested)) return false;
    return routesOverlapping(wanted, context).every(({ route }) => isRouteOf(route, rival));
  };
  // A Service waits only for a younger one, so that no two can wait for each other.
  const awaited = (waiter: KubeObject, contested: Claim | undefined): Service | undefined => {
    const other = awaitedService(waiter, context.view);
    return other && byAge(waiter, other) < 0 && canTake(other, contested) ? other : undefined;
  };
  const isOlder = (rival: Service): boolean => byAge(rival, claimant) < 0 && !isRouteOf(rival, claimant);
  return (
    awaited(claimant, claim) ??
    oldestOf(servicesAskingFor(claim, context), MAX_RIVALS_PLANNED)
      .filter(isOlder)
      .find((rival) => canTake(rival, claim) && !awaited(rival, viableClaim(rival)))
  );
}

function servicesAskingFor(claim: Claim, { view, config }: Context): Iterable<Service> {
  const byRequestedClaim: Index<Service> = {
    name: 'requested-claim',
    keysOf(service) {
      const match = readMatch(service, config);
      return match ? claimKeys(claimOf(match)) : [];
    },
  };
  // An index cannot look up the default class, so it files a Service that names none under an empty name.
  const isDefaultClass = routeKindNamed(claim.kind)?.defaultClass?.(view) === claim.gateways[0];
  const keys = claimKeys(isDefaultClass ? { ...claim, gateways: [...claim.gateways, ''] } : claim);
  let found: readonly Service[] = [];
  for (const key of keys) {
    if (found.length < MAX_RIVALS_LISTED) found = found.concat(view.list(Service, byRequestedClaim, key));
  }
  return keys.length > 1 ? new Set(found) : found;
}

/** The stored routes whose claims overlap this one, oldest first. */
function routesOverlapping(claim: Claim, context: Context): Overlap[] {
  const kind = routeKindNamed(claim.kind)?.output.kind ?? Service;
  const keys = claimKeys(claim);
  const found = keys.flatMap((key): readonly KubeObject[] => context.view.list(kind, BY_STORED_CLAIM, key));
  return unique(found)
    .map((route) => ({ route, claims: storedClaims(route, keys).filter((each) => overlap(each, claim)) }))
    .filter(({ claims }) => claims.length > 0)
    .sort((a, b) => byAge(a.route, b.route));
}

/** Returns at least the claims that have one of the keys. An app's Ingress is asked about once for each of its rules. */
function storedClaims(route: KubeObject, keys: readonly string[]): Claim[] {
  const isLarge = Ingress.is(route) && (route.spec?.rules?.length ?? 0) > 16;
  return isLarge ? unique(keys.flatMap((key) => claimsByKey(route).get(key) ?? [])) : claimsOf(route);
}

/** `keys` names the settings that the user can change to end the conflict. */
export function routeConflict(
  claim: Claim,
  { winner }: Conflict,
  keys = `${ANNOTATION.host} or ${ANNOTATION.path}`,
): Problem {
  const other = claimantRefOf(winner);
  const hosts = claim.hosts.length > 0 ? sample(claim.hosts.map(quote)) : 'any host';
  const start = `${other.kind} ${keyOf(other)} has the ${claim.kind} route for`;
  const message = isInMesh(claim)
    ? `${start} ${hosts}, and in the mesh a host takes only one; change ${ANNOTATION.host}`
    : `${start} ${quote(claim.path)} on ${hosts}; change ${keys}`;
  return warning('RouteConflict', message);
}
