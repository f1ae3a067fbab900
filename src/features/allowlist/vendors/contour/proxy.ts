// What all parts of this vendor read from an HTTPProxy.
import { previousOf, type Context } from '../../../../core/context.ts';
import { RECORD } from '../../../../core/keys.ts';
import { annotation } from '../../../../core/metadata.ts';
import { including, isRoot } from '../../../../exposure/contour.ts';
import { HTTPProxy, type IpFilter, type ProxyRoute } from '../../../../kinds/index.ts';
import { AddressList } from '../../addresses/address-list.ts';
import type { LimitedResolution } from '../../request/limit.ts';
import { SOLVER } from '../../request/solver.ts';
import { recordedPaths } from '../../vendor/by-path.ts';
import { strictList } from '../../vendor/list-in-force.ts';
import { managedKeysOf, type AllowlistContext } from '../../vendor/output.ts';
import { solverBehind } from './challenges.ts';

export const isManaged = (proxy: HTTPProxy): boolean => annotation(proxy, RECORD.managedKeys) !== undefined;

export const ROUTES_KEY = 'spec.routes.ipAllowPolicy';

export function hasManagedRoutes(proxy: HTTPProxy): boolean {
  return managedKeysOf(proxy).includes(ROUTES_KEY);
}

/** Returns a function that tells the lists that Usher has put on the routes of a root, or under `allow-paths`. */
export function pathListTest(proxy: HTTPProxy, context: Context): (filter: IpFilter) => boolean {
  const stored = context.admission ? previousOf(proxy, context) : proxy;
  const hasSome = stored && hasManagedRoutes(stored) && (isRoot(stored) || recordedPaths(stored).length > 1);
  const lists = new Set(hasSome ? routesOf(stored).map(({ ipAllowPolicy }) => textOf(ipAllowPolicy)) : []);
  return ({ ipAllowPolicy }) => lists.has(textOf(ipAllowPolicy));
}

/** Usher rewrites such routes with the list. Beside a list of the user's, one must lead to cert-manager's Service. */
export function isChallenge(route: ProxyRoute, proxy: HTTPProxy): boolean {
  const service = isRoot(proxy) ? solverBehind(route) : undefined;
  return service !== undefined && (isManaged(proxy) || service.startsWith(SOLVER.servicePrefix));
}

export const routesOf = (proxy: HTTPProxy): ProxyRoute[] =>
  proxy.spec?.routes?.filter((route) => !isChallenge(route, proxy)) ?? [];

/** Contour ignores the policy of such a route, so only the virtual host's applies there. */
export const answersItself = (route: ProxyRoute): boolean =>
  Boolean(route.directResponsePolicy ?? route.requestRedirectPolicy);

export const denies = (filter: IpFilter | undefined): boolean => Boolean(filter?.ipDenyPolicy?.length);

export const textOf = (policy: IpFilter['ipAllowPolicy']): string | undefined =>
  policy?.length ? policy.map(({ cidr }) => cidr).join(',') : undefined;

export function rootsOf(proxy: HTTPProxy, context: Context): HTTPProxy[] {
  return including(proxy, context.view).filter(isRoot);
}

/** Returns undefined where there is no policy. One that denies, or that is malformed, counts as admitting everyone. */
export function admittedBy(filter: IpFilter | undefined): AddressList | undefined {
  if (denies(filter)) return AddressList.EVERYONE;
  const text = textOf(filter?.ipAllowPolicy);
  return text === undefined ? undefined : (strictList(text) ?? AddressList.EVERYONE);
}

/** The list that Usher keeps on the HTTPProxy. What is stored may be behind that for a moment. */
export function askedFor(proxy: HTTPProxy, context: AllowlistContext): LimitedResolution | undefined {
  const { request, resolution, handWritten } = context.governing(proxy);
  return request && !handWritten() ? resolution() : undefined;
}
