// What a route's list would do to the other routes on its gateways' pods, and what its policy leaves open for them.
import { withoutAdmission, type Context } from '../../../../core/context.ts';
import { same } from '../../../../core/diff.ts';
import { grouped, memoized, unique } from '../../../../core/maps.ts';
import { refOf } from '../../../../core/metadata.ts';
import { idOf } from '../../../../exposure/gateway-parents.ts';
import { hostsOf } from '../../../../exposure/index.ts';
import { isWildcard } from '../../../../exposure/match.ts';
import { listsOf, resolveWithinLimit } from '../../request/limit.ts';
import { pathsAskedBy } from '../../request/paths.ts';
import type { Request } from '../../request/request.ts';
import { namesAskedFor, resolve } from '../../sources/providers.ts';
import type { AllowlistContext } from '../../vendor/output.ts';
import {
  bindingsCovering,
  hasClientsOf,
  onlyRedirects,
  pathsOf,
  routesNaming,
  type AnyRoute,
  type Binding,
  type IstioRoute,
} from './bindings.ts';
import type { AnyGateway } from './proxies.ts';
import { hostHeadersFor, leadsElsewhere, neighboursOf } from './wildcard.ts';

/** The most Host headers that a policy spares, which are at least three for each name. They must fit into one object. */
const MAX_SPARED = 6000;
/** cert-manager has one challenge for a host at a time. */
const MAX_CHALLENGES = 5;

/** Another route, and a host at which its clients would be shut out. */
export interface Blocked {
  route: AnyRoute;
  host: string;
}

export interface AtName {
  blocked: Blocked[];
  /** The paths of the solvers that are there now. */
  challenges: string[];
}

/** Returns a function that tells what closing one of the route's names means for others. `bindings` are all of the route's. */
export function othersAtName(
  route: IstioRoute,
  bindings: readonly Binding[],
  context: AllowlistContext,
): (binding: Binding) => AtName {
  const byHost = grouped(bindings.map((binding) => [binding.host, binding]));
  const sharesList = sameListAs(route, context);
  const losesAt = memoized((other: AnyRoute) => wouldShutOutAt(other, route, context));
  const covering = memoized((other: AnyRoute) => bindingsCovering(other, context));
  const isSolver = memoized((other: AnyRoute) => context.isSolver(other));
  return memoized((binding: Binding) => {
    const { gateway, host } = binding;
    const others = routesNaming(gateway, host, context)
      .filter(
        (other) => idOf(other) !== idOf(route) && (isSolver(other) || (!sharesList(other) && losesAt(other)(host))),
      )
      .filter((other) => hasClientsOf(binding, byHost.get(host) ?? [], covering(other)(host)));
    return {
      blocked: others.filter((other) => !isSolver(other)).map((other) => ({ route: other, host })),
      challenges: challengesOf(others.filter(isSolver)),
    };
  });
}

export interface UnderWildcard {
  blocked: Blocked[];
  /** The Host headers that are left to other routes. */
  spared: Set<string>;
  /** The names that have a solver. They are among `spared`, and have to be closed by name. */
  challenges: Map<string, string[]>;
}

/** What closing the route's wildcards on one gateway's pods means for others. `own` are its bindings on those pods. */
export function othersUnderWildcard(
  route: IstioRoute,
  gateway: AnyGateway,
  own: readonly Binding[],
  context: AllowlistContext,
): UnderWildcard {
  const all = neighboursOf(route, gateway, context);
  const solvers = new Set(all.filter((each) => context.isSolver(each.route)));
  const others = all.filter((each) => !solvers.has(each));
  const [sharesList, canSpare] = [sameListAs(route, context), leadsElsewhere(route, own, others)];
  const named = new Set(own.map(({ host }) => host).filter((host) => !isWildcard(host)));
  const found: UnderWildcard = { blocked: [], spared: new Set(), challenges: new Map() };
  const spare = (binding: Pick<Binding, 'host' | 'ports'>): boolean => {
    if (found.spared.size + binding.ports.size >= MAX_SPARED) return false;
    for (const header of hostHeadersFor(binding)) found.spared.add(header);
    return true;
  };

  // A route with the same list stays under this policy, so that nothing opens when it is deleted.
  for (const { route: other, bindings } of others.filter((each) => !sharesList(each.route))) {
    const losesAt = wouldShutOutAt(other, route, context);
    for (const binding of bindings.filter(({ host }) => !named.has(host))) {
      const { host } = binding;
      if (!(canSpare(host) && spare(binding)) && losesAt(host)) found.blocked.push({ route: other, host });
    }
  }
  const solving = [...solvers].flatMap(({ route: solver, bindings }) =>
    bindings
      .filter(({ host }) => !isWildcard(host) && !found.spared.has(host))
      .map(({ host }) => [host, solver] as const),
  );
  for (const [host, each] of grouped(solving))
    if (spare({ host, ports: new Set() })) found.challenges.set(host, challengesOf(each));
  return found;
}

function challengesOf(solvers: readonly AnyRoute[]): string[] {
  return unique(solvers.flatMap(pathsOf)).sort().slice(0, MAX_CHALLENGES);
}

/** Returns a function that tells whether a list of the route's for a host would be a loss to another route that serves it. */
export function wouldShutOutAt(other: AnyRoute, route: IstioRoute, { config }: Context): (host: string) => boolean {
  if (!onlyRedirects(other)) return () => true;
  // The usual redirect from HTTP to HTTPS only leads to the route that has the list.
  const named = new Set(refOf(other).namespace === refOf(route).namespace ? [] : hostsOf(other, config));
  return (host) => !isWildcard(host) && named.has(host);
}

/**
 * Returns a function that tells whether another route gets the same list as this one. Across namespaces even one request
 * does not mean one list, since each can redefine its providers.
 */
export function sameListAs(route: AnyRoute, context: AllowlistContext): (other: AnyRoute) => boolean {
  const { namespace } = refOf(route);
  const { request } = context.governing(route);
  return (other) =>
    refOf(other).namespace === namespace && askTheSame(context.governing(other).request, request, namespace, context);
}

/** Spacing and order do not count. Two providers that have the same addresses today are not the same, since one may change. */
function askTheSame(a: Request | undefined, b: Request | undefined, namespace: string, context: Context): boolean {
  if (!a || !b) return a === b;
  if (a.paths !== undefined || b.paths !== undefined) {
    const [ours, theirs] = [a, b].map((each) =>
      listsOf(each, resolveWithinLimit(each, namespace, withoutAdmission(context))),
    );
    return (
      same(pathsAskedBy(a), pathsAskedBy(b)) &&
      ours?.every(({ request }, i) => askTheSame(request, theirs?.[i]?.request, namespace, context)) === true
    );
  }
  if (a.text === b.text && a.isInherited === b.isInherited) return true;
  const [first, second] = [
    resolve(a, namespace, withoutAdmission(context)),
    resolve(b, namespace, withoutAdmission(context)),
  ];
  const names = [first, second].map((each) => unique(namesAskedFor(each)).sort());
  return same(names[0], names[1]) && first.list.covers(second.list) && second.list.covers(first.list);
}
