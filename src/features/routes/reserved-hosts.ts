// Which hosts the generated routes of a Namespace may use.
import type { Context } from '../../core/context.ts';
import { ANNOTATION } from '../../core/keys.ts';
import type { MemoTable } from '../../core/memo.ts';
import { annotation, commaList, compareText, refOf } from '../../core/metadata.ts';
import { unchanged, type Plan } from '../../core/plan.ts';
import { quote, sample, warning, type Problem } from '../../core/problem.ts';
import type { Index, View } from '../../core/view.ts';
import { Namespace, Service } from '../../kinds/index.ts';
import { isInMesh } from './claim.ts';
import { routeKindNamed } from './kinds/index.ts';
import type { Claim } from './route.ts';
import { HOST_REMEDY, readHost, wildcardCovers } from './syntax.ts';

const KEY = ANNOTATION.reservedHosts;

/** The valid entries of a Namespace's annotation. It is undefined where the annotation is absent or empty. */
type Reservation = ReadonlySet<string> | undefined;

const RESERVATIONS: MemoTable<Reservation> = { name: 'reserved-hosts', bytesOf: (hosts) => 100 * (hosts?.size ?? 0) };

/** Files a Namespace under each entry, and under `within WILDCARD` for each wildcard that covers one. */
const BY_RESERVED_HOST: Index<Namespace> = {
  name: 'reserved-host',
  keysOf(namespace) {
    const hosts = [...(readReservation(namespace) ?? [])];
    return [...hosts, ...new Set(hosts.flatMap(wildcardsCovering).map((wildcard) => `within ${wildcard}`))];
  },
};

/** Warns of entries that reserve nothing. */
export function checkReservedHosts(namespace: Namespace): Plan<Namespace> {
  const invalid = entriesOf(namespace).filter((entry) => readHost(entry) === undefined);
  if (invalid.length === 0) return unchanged(namespace);
  return unchanged(
    namespace,
    warning('InvalidRoute', `${KEY}: ${sample(invalid.map(quote))} cannot be reserved; ${HOST_REMEDY}`),
  );
}

/** Returns `HostNotAllowed` if the Namespace may not have a route with this claim. `key` is where the hosts were written. */
export function hostNotAllowed(
  claim: Claim,
  namespace: string,
  context: Context,
  key: string = ANNOTATION.host,
): Problem | undefined {
  const { view, config } = context;
  // Not `get`, which would miss the reservation of a Namespace that was created a moment ago.
  const own = reservationOf(view.fetch(Namespace, '', namespace), context);
  const isNamed = claim.hosts.length > 0;
  const hosts = isNamed ? claim.hosts : (routeKindNamed(claim.kind)?.impliedHosts?.(claim, namespace, view) ?? ['*']);
  for (const host of hosts) {
    if (host.endsWith(`.${namespace}.svc.${config.clusterDomain}`)) continue;
    const reason =
      (isInMesh(claim) ? takesServiceName(host, namespace, context) : undefined) ??
      reservedElsewhere(host, own, view) ??
      (isNamed ? coversReservedHost(host, own, context) : undefined);
    if (reason === undefined) continue;
    const subject = isNamed
      ? `${key}: ${quote(host)}`
      : `${key} is not set, and the route would take ${host === '*' ? 'every host' : quote(host)}, which`;
    return warning('HostNotAllowed', `${subject} ${reason}`);
  }
  return undefined;
}

/** Whether any Namespace has reserved the host. */
export function isReserved(host: string, view: View): boolean {
  return [host, ...wildcardsCovering(host)].some((entry) => view.list(Namespace, BY_RESERVED_HOST, entry).length > 0);
}

/** The most specific entry that covers the host decides, and every Namespace that lists that entry may use it. */
function reservedElsewhere(host: string, own: Reservation, view: View): string | undefined {
  for (const entry of host === '*' ? [] : [host, ...wildcardsCovering(host)]) {
    if (own?.has(entry)) return undefined;
    const names = view.list(Namespace, BY_RESERVED_HOST, entry).map((each) => refOf(each).name);
    if (names.length > 0)
      return `is reserved for the Namespace ${sample(names.sort(compareText), 3)}; use another host, or have it added to this Namespace's ${KEY}`;
  }
  return (
    own &&
    `is outside this Namespace's ${KEY}; use one of ${own.size > 0 ? sample([...own]) : 'its entries, once they are valid'}`
  );
}

/** A proxy falls back from a host's own routes to a wildcard's, so a wildcard would take some of that host's requests. */
function coversReservedHost(host: string, own: Reservation, context: Context): string | undefined {
  if (!host.startsWith('*.')) return undefined;
  const [covered] = context.view
    .list(Namespace, BY_RESERVED_HOST, `within ${host}`)
    .flatMap(
      (namespace) =>
        [...(reservationOf(namespace, context) ?? [])].find(
          (entry) => wildcardCovers(host, entry) && !own?.has(entry),
        ) ?? [],
    )
    .sort(compareText);
  return covered && `covers ${quote(covered)}, which another Namespace has in its ${KEY}; name the hosts one by one`;
}

/** Every sidecar obeys a mesh route, so one for another namespace's Service would take that Service's traffic. */
function takesServiceName(host: string, namespace: string, { view, config }: Context): string | undefined {
  const domain = `svc.${config.clusterDomain}`;
  const [name = '', other = '', ...rest] = host.split('.');
  const isLongName = wildcardCovers(`*.${domain}`, host) || wildcardCovers(host, domain);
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

function reservationOf(namespace: Namespace | undefined, { memo }: Context): Reservation {
  if (!namespace || annotation(namespace, KEY) === undefined) return undefined;
  return memo.get(RESERVATIONS, String(memo.idOf(namespace)), () => readReservation(namespace));
}

function readReservation(namespace: Namespace): Reservation {
  const entries = entriesOf(namespace);
  return entries.length > 0 ? new Set(entries.flatMap((entry) => readHost(entry) ?? [])) : undefined;
}

/** Commas, spaces and line ends all separate entries. */
function entriesOf(namespace: Namespace): string[] {
  return commaList(annotation(namespace, KEY)?.replace(/\s+/g, ','));
}

/** The other wildcards that cover a host, narrowest first: for `a.b.test`, `*.b.test` and `*.test`. */
function wildcardsCovering(host: string): string[] {
  const labels = host.split('.');
  return labels
    .slice(1)
    .map((_, i) => ['*', ...labels.slice(i + 1)].join('.'))
    .filter((wildcard) => wildcard !== host);
}
