// Decides between Services that claim the same place.
import { sourceOf } from '../../core/children.ts';
import type { Context } from '../../core/context.ts';
import { ANNOTATION } from '../../core/keys.ts';
import { byAge, describe, keyOf, refOf } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import { quote, sample, warning, type Problem } from '../../core/problem.ts';
import type { Index, View } from '../../core/view.ts';
import { Service } from '../../kinds/index.ts';
import { isWaitingFor, overlap, placesOf, recordedClaim, type Claim } from './claim.ts';
import { readMatch } from './read.ts';
import { routeKindNamed } from './kinds/index.ts';

const BY_HELD_PLACE: Index = {
  name: 'held',
  keysOf: (object) => (Service.is(object) || sourceOf(object) ? placesOf(recordedClaim(object)) : []),
};

export interface Conflict {
  problem: Problem;
  /** The winner, where it is the younger: its age alone would not get it the place back. */
  waitsFor?: Service;
}

/** Another Service's claim if its route could be made, since one that cannot must not keep the place empty. */
type ViableClaim = (rival: Service) => Claim | undefined;

/** A holder keeps its place, also while its route is being restored. Of several holders, or with none, the oldest wins. */
export function conflictOf(
  service: Service,
  claim: Claim,
  viableClaim: ViableClaim,
  context: Context,
): Conflict | undefined {
  const { view } = context;
  const holders = holdersOf(claim, view);
  const own = holders.find((holder) => isSame(holder, service));
  const serviceOf = (holder: KubeObject): Service | undefined =>
    view.get(Service, refOf(holder).namespace, refOf(holder).name);
  const losesTo = (holder: KubeObject): boolean => {
    const rival = serviceOf(holder);
    return !overlap(recordedClaim(own), recordedClaim(holder)) || (rival !== undefined && byAge(rival, service) < 0);
  };
  const winner =
    holders.filter((each) => each !== own).find(losesTo) ?? nextInLine(service, claim, viableClaim, context);
  if (!winner) return undefined;
  const rival = serviceOf(winner);
  return { problem: routeConflict(claim, winner), waitsFor: rival && byAge(service, rival) < 0 ? rival : undefined };
}

/** Who comes before the Service at a place that nobody holds: the one it waits for, else an elder that waits for none. */
function nextInLine(
  service: Service,
  claim: Claim,
  viableClaim: ViableClaim,
  { view, config }: Context,
): Service | undefined {
  const byWantedPlace: Index<Service> = {
    name: 'wanted',
    keysOf(each) {
      const match = readMatch(each, config);
      return placesOf(match && { ...match, kind: match.kind.name });
    },
  };
  const rivalsAt = (place: Claim | undefined): Service[] =>
    placesOf(place).flatMap((key) => view.list(Service, byWantedPlace, key));
  const couldTake = (rival: Service, place: Claim | undefined): boolean => {
    const wanted = viableClaim(rival);
    return !!wanted && overlap(wanted, place) && holdersOf(wanted, view).every((each) => isSame(each, rival));
  };
  // Only for a younger one, so that no two can wait for each other.
  const awaited = (waiter: Service, place: Claim | undefined): Service | undefined =>
    rivalsAt(place).find((each) => isWaitingFor(waiter, each) && byAge(waiter, each) < 0 && couldTake(each, place));
  return (
    awaited(service, claim) ??
    rivalsAt(claim)
      .filter((rival) => !isSame(rival, service) && byAge(rival, service) < 0)
      .sort(byAge)
      .find((rival) => couldTake(rival, claim) && !awaited(rival, viableClaim(rival)))
  );
}

function holdersOf(claim: Claim, view: View): KubeObject[] {
  const kind = routeKindNamed(claim.kind)?.output.kind ?? Service;
  const found = placesOf(claim).flatMap((place): readonly KubeObject[] => view.list(kind, BY_HELD_PLACE, place));
  return [...new Set(found)].filter((holder) => overlap(recordedClaim(holder), claim)).sort(byAge);
}

/** A route has its Service's name. */
function isSame(a: KubeObject, b: KubeObject): boolean {
  return keyOf(refOf(a)) === keyOf(refOf(b));
}

function routeConflict({ kind, hosts, path }: Claim, winner: KubeObject): Problem {
  const place = `${quote(path)} on ${hosts.length > 0 ? sample(hosts.map(quote)) : 'any host'}`;
  const other = describe({ ...winner, ...Service.type });
  return warning(
    'RouteConflict',
    `${other} has the ${kind} route for ${place}; change ${ANNOTATION.host} or ${ANNOTATION.path}`,
  );
}
