// A policy's `*.example.com` does not match a Host header with a port, which the proxy routes all the same. So a wildcard is
// closed by denying every host, except the names that surely lead to other routes.
//
// A name is spared only as it is, and with the ports of its listeners. The proxy cuts a Host header at its last colon, so
// `blog.test:1:2` would match `blog.test:*`, and `shop.test:.blog.test` would match `*.blog.test`, yet both reach the wildcard.
import { idOf as identityOf } from '../../../../core/cached.ts';
import type { Context } from '../../../../core/context.ts';
import { grouped, memoized, unique } from '../../../../core/maps.ts';
import { keyOf, label, refOf } from '../../../../core/metadata.ts';
import type { KubeObject } from '../../../../core/objects.ts';
import { orOne } from '../../../../exposure/exposure.ts';
import { idOf } from '../../../../exposure/gateway-parents.ts';
import { istioGatewayRef } from '../../../../exposure/istio.ts';
import { isWildcard, searchIn } from '../../../../exposure/match.ts';
import { HTTPRoute, Ingress, VirtualService } from '../../../../kinds/index.ts';
import { REVISION } from './authorization-policy.ts';
import { bindingsOnPods, routesOnPods, type AnyRoute, type Binding, type IstioRoute } from './bindings.ts';
import { podsIdOf, type AnyGateway } from './proxies.ts';
import { closes, withoutPort, type Scope } from './scope.ts';

export const WILDCARD_RULE =
  "a list for a wildcard closes every host but the names that an HTTPRoute, GRPCRoute or VirtualService surely serves on each of the wildcard's listeners";

interface Neighbour {
  route: AnyRoute;
  bindings: readonly Binding[];
}

/** The other routes on the gateway's pods, in an order that does not depend on the view. */
export function neighboursOf(route: IstioRoute, gateway: AnyGateway, context: Context): Neighbour[] {
  return routesOnPods(gateway, context)
    .filter((other) => idOf(other) !== idOf(route))
    .sort((a, b) => (idOf(a) < idOf(b) ? -1 : 1))
    .map((other) => ({ route: other, bindings: bindingsOnPods(other, gateway, context) }));
}

/**
 * Returns a function that tells whether a request for a name can never reach the route's bindings, which are all on the
 * same pods. That holds where each table that has the route's wildcard for the name also has the name itself.
 */
export function leadsElsewhere(
  route: IstioRoute,
  own: readonly Binding[],
  neighbours: readonly Neighbour[],
): (host: string) => boolean {
  const tablesByHost = (bindings: readonly Binding[]): Map<string, ReadonlySet<string>[]> =>
    grouped(bindings.map(({ host, tables }) => [host, tables]));
  const pods = new Set(own.map(({ gateway }) => podsIdOf(gateway)));
  const ownGateways = new Set(own.map(({ gateway }) => gateway));
  const sharesRevision = (object: KubeObject): boolean =>
    [undefined, label(route, REVISION)].includes(label(object, REVISION));
  const certain = neighbours.flatMap(({ route: other, bindings }) => {
    const isServedAt = memoized(
      (gateway: AnyGateway) =>
        (ownGateways.has(gateway) || (pods.has(podsIdOf(gateway)) && sharesRevision(gateway))) &&
        sharesRevision(other) &&
        hasRuleAt(other, gateway),
    );
    return bindings.filter(({ gateway }) => isServedAt(gateway));
  });
  const [ours, theirs] = [tablesByHost(own), tablesByHost(certain)];
  const search = searchIn(ours.keys());

  // Most hosts are on the same listeners, whose tables are then compared only once.
  const results = new Map<string, boolean>();
  return (host) => {
    if (!/^[-.a-z0-9]+$/.test(host) || ours.has(host)) return false;
    const [needed, taken] = [search(host).flatMap((pattern) => ours.get(pattern) ?? []), theirs.get(host) ?? []];
    const key = `${needed.map(identityOf).join()} ${taken.map(identityOf).join()}`;
    const isTaken = (table: string): boolean => taken.some((tables) => tables.has(table));
    if (!results.has(key))
      results.set(
        key,
        needed.every((tables) => [...tables].every(isTaken)),
      );
    return results.get(key) === true;
  };
}

/**
 * Returns a function that tells whether the scope has every Host header and port by which a request reaches a binding.
 * `bindings` are all of the route's on one gateway.
 */
export function takenIn(
  scope: Scope,
  route: IstioRoute,
  bindings: readonly Binding[],
  context: Context,
): (binding: Binding) => boolean {
  const sparesOnlyOthers = memoized((gateway: AnyGateway) => {
    const spared = [...(scope.allBut ?? [])].map(withoutPort).filter((host) => !scope.hosts.has(host));
    return spared.length === 0 || spared.every(leadsElsewhere(route, bindings, neighboursOf(route, gateway, context)));
  });
  return ({ gateway, host, ports }) =>
    closes(scope, host) &&
    !scope.notPorts.some((port) => ports.has(Number(port))) &&
    (!isWildcard(host) || sparesOnlyOthers(gateway));
}

/** The Host headers with which clients ask for a name on these ports. A load balancer in front has the web's. */
export function hostHeadersFor({ host, ports }: Pick<Binding, 'host' | 'ports'>): string[] {
  return [host, ...unique([80, 443, ...ports]).flatMap((port) => (port ? `${host}:${port}` : []))];
}

export function hasWildcard(bindings: readonly Binding[]): boolean {
  return bindings.some(({ host }) => isWildcard(host));
}

const KNOWN_FILTERS = [
  'RequestHeaderModifier',
  'ResponseHeaderModifier',
  'RequestRedirect',
  'RequestMirror',
  'URLRewrite',
];
/** The fields of a match by which Istio leaves a rule out of a gateway's table, other than `gateways`. */
const SELECTS_PROXIES = ['port', 'sourceLabels', 'sourceNamespace'];

/** Istio enters a route's hosts in a table only if it makes a rule of it there. Otherwise they fall to the wildcard. */
function hasRuleAt(route: AnyRoute, gateway: AnyGateway): boolean {
  // Whether and where Istio serves Ingresses is in the mesh's settings, which Usher does not read.
  if (Ingress.is(route)) return false;
  if (!VirtualService.is(route)) {
    const isRejected = route.status?.parents?.some(({ conditions }) =>
      conditions?.some(({ type, status }) => type === 'Accepted' && status === 'False'),
    );
    // The API server gives a rule only to an HTTPRoute that omits the field.
    const rules = route.spec?.rules ?? (HTTPRoute.is(route) ? [{}] : []);
    const isKnown = rules.some((rule) =>
      [rule, ...(rule.backendRefs ?? [])].every(({ filters = [] }) =>
        filters.every(({ type }) => KNOWN_FILTERS.includes(type)),
      ),
    );
    return isKnown && !isRejected;
  }
  const { exportTo = [], http = [] } = route.spec ?? {};
  const isThisGateway = (name: string): boolean =>
    keyOf(istioGatewayRef(name, refOf(route).namespace)) === keyOf(refOf(gateway));
  const matches = http.filter(({ delegate }) => !delegate).flatMap(({ match }) => orOne(match));
  return (
    (exportTo.length === 0 || exportTo.includes('*')) &&
    matches.some(
      (match) =>
        !SELECTS_PROXIES.some((key) => key in match) && (!match.gateways?.length || match.gateways.some(isThisGateway)),
    )
  );
}
