// Which hosts the generated routes of a Namespace may use.
import { cached } from '../../core/cached.ts';
import { previousOf, type Context } from '../../core/context.ts';
import { ANNOTATION } from '../../core/keys.ts';
import { unique } from '../../core/maps.ts';
import { annotation, commaList, compareText, refOf } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import { unchanged, type Plan } from '../../core/plan.ts';
import { quote, sample, warning, type Problem } from '../../core/problem.ts';
import type { Index, View } from '../../core/view.ts';
import { ANY_HOST, covers, isWildcard, patternsFor, wildcardsOver } from '../../exposure/match.ts';
import { Namespace, Service } from '../../kinds/index.ts';
import { claimsOf, isInMesh } from './claim.ts';
import { ROUTE_OBJECT_KINDS, routeKindNamed } from './kinds/index.ts';
import type { Claim } from './route.ts';
import { HOST_REMEDY, readHost } from './syntax.ts';

const KEY = ANNOTATION.reservedHosts;

/** The valid entries of a Namespace's annotation. It is undefined where the annotation is absent or empty. */
type Reservation = ReadonlySet<string> | undefined;

const cachedReservation = cached(readReservation);

/** Files a Namespace under each entry, and under `within WILDCARD` for each wildcard that covers one. */
const BY_RESERVED_HOST: Index<Namespace> = {
  name: 'reserved-host',
  keysOf(namespace) {
    const hosts = reservedBy(readReservation(namespace));
    const wildcards = new Set(hosts.flatMap(wildcardsOver));
    return [...hosts, ...[...wildcards].map((wildcard) => `within ${wildcard}`)];
  },
};

const WITHOUT_HOST: Index = {
  name: 'without-host',
  keysOf: (object) => (claimsOf(object).some(({ hosts }) => hosts.length === 0) ? [''] : []),
};

export function checkReservedHosts(namespace: Namespace, context: Context): Plan<Namespace> {
  return unchanged(namespace, ...invalidEntries(namespace), ...routesWithoutHost(namespace, context));
}

function invalidEntries(namespace: Namespace): Problem[] {
  const invalid = entriesOf(namespace).filter((entry) => readReservedHost(entry) === undefined);
  const message = `${KEY}: ${sample(invalid.map(quote))} cannot be reserved; ${HOST_REMEDY}`;
  return invalid.length > 0 ? [warning('InvalidRoute', message)] : [];
}

/**
 * At admission of a Namespace's first reserved host: warns of other Namespaces' stored routes with no host, which answer on it too.
 * They stay, or one reservation would take down every game server in the cluster that has a default route.
 */
function routesWithoutHost(namespace: Namespace, context: Context): Problem[] {
  const { view, admission } = context;
  const hosts = reservedBy(readReservation(namespace));
  const previous = previousOf(namespace, context);
  if (!admission || hosts.length === 0 || (previous && reservedBy(readReservation(previous)).length > 0)) return [];
  const covering = new Set(hosts.flatMap(patternsFor));
  const answersThere = (route: KubeObject): boolean => {
    const other = refOf(route).namespace;
    if (other === refOf(namespace).name || reservationOf(view.get(Namespace, '', other))) return false;
    const taken = claimsOf(route).flatMap((claim) => (claim.hosts.length > 0 ? [] : impliedHosts(claim, other, view)));
    return taken.some((host) => covering.has(host));
  };
  const routes = [Service, ...ROUTE_OBJECT_KINDS].flatMap((kind) =>
    view.list(kind, WITHOUT_HOST, '').filter(answersThere),
  );
  const names = unique(routes.map((route) => refOf(route).namespace)).sort(compareText);
  const message = `${KEY}: the generated routes with no host in the Namespace ${sample(names, 3)} answer on these hosts too; give that Namespace hosts of its own in ${KEY}`;
  return names.length > 0 ? [warning('HostShared', message)] : [];
}

/** Returns `HostNotAllowed` if the Namespace may not have a route with this claim. `key` is where the hosts were written. */
export function hostNotAllowed(
  claim: Claim,
  namespace: string,
  context: Context,
  key: string = ANNOTATION.host,
): Problem | undefined {
  const { view } = context;
  // Not `get`, which would miss the reservation of a Namespace that was created a moment ago.
  const own = reservationOf(view.fetch(Namespace, '', namespace));
  const isNamed = claim.hosts.length > 0;
  if (!isNamed && own?.has(ANY_HOST)) return undefined;
  for (const host of hostsTakenBy(claim, namespace, view)) {
    if (isOwnServiceName(host, namespace, context)) continue;
    const reason =
      (isInMesh(claim) ? takesServiceName(host, namespace, context) : undefined) ??
      reservedElsewhere(host, own, view) ??
      (isNamed || own ? coversReservedHost(host, own, context) : undefined);
    if (reason === undefined) continue;
    const subject = isNamed
      ? `${key}: ${quote(host)}`
      : `${key} is not set, and the route would take ${host === ANY_HOST ? 'every host' : quote(host)}, which`;
    return warning('HostNotAllowed', `${subject} ${reason}`);
  }
  return undefined;
}

/** Whether an entry of the Namespace's reservation covers the host. */
export function reserves(namespace: string, host: string, view: View): boolean {
  const reservation = reservationOf(view.get(Namespace, '', namespace));
  return reservation !== undefined && patternsFor(host).some((entry) => reservation.has(entry));
}

/** A host of another Namespace that a route with no host would take. `hostNotAllowed` spares such a route once it is stored. */
export function reservedHostUnder(claim: Claim, namespace: string, { view }: Context): string | undefined {
  if (claim.hosts.length > 0) return undefined;
  const own = reservationOf(view.get(Namespace, '', namespace));
  return impliedHosts(claim, namespace, view).flatMap((host) => firstReservedUnder(host, own, view) ?? [])[0];
}

export function hostsTakenBy(claim: Claim, namespace: string, view: View): string[] {
  return claim.hosts.length > 0 ? claim.hosts : impliedHosts(claim, namespace, view);
}

export function isOwnServiceName(host: string, namespace: string, { config }: Context): boolean {
  return host.endsWith(`.${namespace}.svc.${config.clusterDomain}`);
}

/** The most specific entry that covers the host decides, and every Namespace that lists that entry may use it. */
function reservedElsewhere(host: string, own: Reservation, view: View): string | undefined {
  for (const entry of patternsFor(host).filter((pattern) => pattern !== ANY_HOST)) {
    if (own?.has(entry)) return undefined;
    const names = view.list(Namespace, BY_RESERVED_HOST, entry).map((each) => refOf(each).name);
    if (names.length > 0)
      return `is reserved for the Namespace ${sample(names.sort(compareText), 3)}; use another host, or have it added to this Namespace's ${KEY}`;
  }
  if (!own || own.has(ANY_HOST)) return undefined;
  return `is outside this Namespace's ${KEY}; use one of ${own.size > 0 ? sample([...own]) : 'its entries, once they are valid'}`;
}

/**
 * A route for a wildcard would take some of a reserved host's requests. Proxies fall back to it where
 * the host's own routes do not match, and Traefik even prefers it if its path is long enough.
 */
function coversReservedHost(host: string, own: Reservation, { view }: Context): string | undefined {
  const covered = firstReservedUnder(host, own, view);
  return covered && `covers ${quote(covered)}, which another Namespace has reserved; name the hosts one by one`;
}

function firstReservedUnder(host: string, own: Reservation, view: View): string | undefined {
  if (!isWildcard(host)) return undefined;
  const isTaken = (entry: string): boolean => covers(host, entry) && !own?.has(entry);
  const others = view.list(Namespace, BY_RESERVED_HOST, `within ${host}`);
  return others.flatMap((other) => reservedBy(reservationOf(other)).find(isTaken) ?? []).sort(compareText)[0];
}

/** The hosts that a route with none would take. */
function impliedHosts(claim: Claim, namespace: string, view: View): string[] {
  return routeKindNamed(claim.kind)?.impliedHosts?.(claim, namespace, view) ?? [ANY_HOST];
}

/** Every sidecar obeys a mesh route, so one for another namespace's Service would take that Service's traffic. */
function takesServiceName(host: string, namespace: string, { view, config }: Context): string | undefined {
  const domain = `svc.${config.clusterDomain}`;
  const [name = '', other = '', ...rest] = host.split('.');
  const isLongName = covers(`*.${domain}`, host) || (host.startsWith('*.') && covers(host, domain));
  // Clients can leave off the end of the name. `cart.shop` also looks like a public name, so it counts only if it exists.
  const isShortName =
    rest.length > 0
      ? `${domain}.`.startsWith(`${rest.join('.')}.`)
      : name === '*'
        ? other === 'svc' || view.get(Namespace, '', other) !== undefined
        : view.get(Service, other, name) !== undefined;
  if (!isLongName && (!isShortName || other === namespace)) return undefined;
  return `names a Service of another namespace; in the mesh, use names that end in ${namespace}.${domain}`;
}

function reservationOf(namespace: Namespace | undefined): Reservation {
  if (!namespace || annotation(namespace, KEY) === undefined) return undefined;
  return cachedReservation(namespace);
}

function readReservation(namespace: Namespace): Reservation {
  const entries = entriesOf(namespace);
  return entries.length > 0 ? new Set(entries.flatMap((entry) => readReservedHost(entry) ?? [])) : undefined;
}

function readReservedHost(entry: string): string | undefined {
  return entry === ANY_HOST ? entry : readHost(entry);
}

/** The hosts that a reservation keeps from other Namespaces. `*` keeps none. */
function reservedBy(reservation: Reservation): string[] {
  return [...(reservation ?? [])].filter((entry) => entry !== ANY_HOST);
}

/** Commas, spaces and line ends all separate entries. */
function entriesOf(namespace: Namespace): string[] {
  return commaList(annotation(namespace, KEY)?.replace(/\s+/g, ','));
}
