// Who gets in through an HTTPProxy as it is stored.
import type { Context } from '../../../../core/context.ts';
import { unique } from '../../../../core/maps.ts';
import { includedBy, isRoot } from '../../../../exposure/contour.ts';
import { HTTPProxy, type ProxyRoute } from '../../../../kinds/index.ts';
import { AddressList } from '../../addresses/address-list.ts';
import { ownRequest } from '../../request/request.ts';
import { recordedPaths } from '../../vendor/by-path.ts';
import { anyOf, strictList } from '../../vendor/list-in-force.ts';
import type { Access, Routing } from '../../vendor/output.ts';
import { outputOf, whyNoList } from './outputs.ts';
import { prefixesOfRoutes } from './paths.ts';
import {
  admittedBy,
  answersItself,
  hasManagedRoutes,
  isChallenge,
  isManaged,
  rootsOf,
  routesOf,
  textOf,
} from './proxy.ts';

/** One part for each route, and one for all that it includes. */
export function accessOf(proxy: HTTPProxy, context: Context): Access<HTTPProxy>[] {
  if (whyNoList(proxy)) return [];
  const roots = isRoot(proxy) ? [proxy] : ownRequest(proxy) ? [] : rootsOf(proxy, context);
  const ofHost = anyOf(roots.map(({ spec }) => admittedBy(spec?.virtualhost)));
  const hostsAbove = (): (AddressList | undefined)[] =>
    (isRoot(proxy) ? [proxy] : rootsOf(proxy, context)).map(({ spec }) => admittedBy(spec?.virtualhost));
  const admittedAt = (route: ProxyRoute): AddressList | undefined => {
    const hosts = answersItself(route) ? hostsAbove() : [];
    return hosts.length > 0 ? anyOf(hosts) : (admittedBy(route) ?? ofHost);
  };
  const output = outputOf(proxy, context);
  // The lists on a root's routes would not cover what it includes, and those on a managed HTTPProxy's are Usher's.
  const hasUsersLists = isRoot(proxy) ? !proxy.spec?.includes?.length && !hasManagedRoutes(proxy) : !isManaged(proxy);
  const prefixAt = prefixesOfRoutes(proxy, recordedPaths(proxy), context);
  const positions = new Map(proxy.spec?.routes?.map((route, position) => [route, position]));
  const own = routesOf(proxy).map((route) => ({
    rule: positions.get(route),
    path: prefixAt(positions.get(route) ?? 0),
    output,
    admits: admittedAt(route),
    usersPolicies:
      hasUsersLists && !(isRoot(proxy) && answersItself(route))
        ? strictList(textOf(route.ipAllowPolicy) ?? '')
        : undefined,
  }));
  const included = includedBy(proxy, context.view).flatMap(routesOf);
  if (included.length === 0) return own.length > 0 ? own : [{ output, admits: ofHost }];
  const admits = anyOf(unique(included.map(admittedAt)));
  return [...own, { output, admits, usersPolicies: anyOf(own.map(({ usersPolicies }) => usersPolicies)) }];
}

export function routingOf(proxy: HTTPProxy): Routing {
  return {
    isForSolver({ position = -1 }) {
      const route = proxy.spec?.routes?.[position];
      return route !== undefined && isChallenge(route, proxy);
    },
  };
}
